"""Fits one method to one block of targets."""

from typing import TYPE_CHECKING

from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table, write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    result, edges = snakemake.params.investigation.fit(snakemake.params.job, snakemake.threads)
    write_table(snakemake.output.edges, edges)
    write_value(snakemake.output.result, result)
