"""Scores an analysis against its truth."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import analysis_scores
from tanglebank.workflow.job import logged
from tanglebank.workflow.storage import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_table(snakemake.output.scores, analysis_scores(snakemake.params.analysis))
