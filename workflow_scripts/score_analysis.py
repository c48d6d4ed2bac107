"""Scores an analysis against its truth."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import analysis_scores
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    write_table(snakemake.output.scores, analysis_scores(snakemake.params.analysis))
