"""Scores every method on every data set of a study."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import study_scores, write_provenance
from tanglebank.workflow.job import logged
from tanglebank.workflow.storage import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with logged(snakemake.log[0]):
    write_table(snakemake.output.scores, study_scores(snakemake.params.study))
    write_provenance(snakemake.params.study)
