"""Fills in the user's table by each method that can predict."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import predictions
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    write_table(snakemake.output.predictions, predictions(snakemake.params.analysis))
