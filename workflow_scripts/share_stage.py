"""Works out what all blocks of a method's targets start from."""

from typing import TYPE_CHECKING

from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    shared = snakemake.params.analysis.shared_stage(snakemake.wildcards.variant)
    write_value(snakemake.output.shared, shared)
