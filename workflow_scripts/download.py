"""Fetches one published file, and checks it."""

from typing import TYPE_CHECKING

from tanglebank.simulate.published.files import FILES, fetch
from tanglebank.workflow.job import running
from tanglebank.workflow.stamps import stamped

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake), stamped(snakemake.output.file) as draft:
    name = snakemake.wildcards.name
    draft.write_bytes(fetch(name, FILES[name], snakemake.params.source))
