"""Fits one method to one block of targets."""

from typing import TYPE_CHECKING

from tanglebank.workflow.job import running
from tanglebank.workflow.storage import save, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    result, edges = snakemake.params.unit.fit(snakemake.params.job)
    write_table(snakemake.output.edges, edges)
    save(snakemake.output.result, result)
