"""Joins an analysis's blocks into its tables."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import gather_analysis
from tanglebank.workflow.job import running

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    gather_analysis(snakemake.params.analysis)
