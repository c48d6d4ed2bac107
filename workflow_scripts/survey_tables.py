"""Writes the tables that only a survey has."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import stacked
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table
from tanglebank.workflow.survey_tables import likely_coefficients, undirected_pairs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    networks, output = snakemake.params.analysis.networks(), snakemake.output
    write_table(output.boundaries, stacked(networks, lambda network: network.boundaries))
    write_table(output.coefficients, stacked(networks, likely_coefficients))
    write_table(output.undirected, stacked(networks, undirected_pairs))
