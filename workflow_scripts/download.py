"""Fetches one published file, and checks it."""

from typing import TYPE_CHECKING

from tanglebank.data.published import FILES, fetch
from tanglebank.drafts import replacing
from tanglebank.workflow.job import running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake), replacing(snakemake.output.file) as draft:
    name = snakemake.wildcards.name
    draft.write_bytes(fetch(name, FILES[name], snakemake.params.folder))
