"""Scores every method on every data set of a study."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import study_scores, write_provenance
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    write_table(snakemake.output.scores, study_scores(snakemake.params.study))
    write_provenance(snakemake.output.provenance, snakemake.params.study)
