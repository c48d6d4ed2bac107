"""Writes the table of pairs, which only a survey has."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import stacked
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table
from tanglebank.workflow.survey_tables import undirected_pairs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    networks = snakemake.params.analysis.networks()
    write_table(snakemake.output.undirected, stacked(networks, undirected_pairs))
