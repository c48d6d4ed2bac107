"""Writes the edges into one target of an analysis."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import target_edges
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    edges = target_edges(snakemake.params.analysis, snakemake.wildcards.target)
    write_table(snakemake.output.edges, edges)
