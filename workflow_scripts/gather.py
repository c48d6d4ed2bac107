"""Joins an analysis's blocks into its tables and networks."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import remove_former_tables, stacked, write_provenance
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table, write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    analysis, output = snakemake.params.analysis, snakemake.output
    networks = analysis.networks()
    write_table(output.edges, stacked(networks))
    write_table(output.convergence, stacked(networks, lambda network: network.convergence))
    write_value(output.networks, networks)
    write_provenance(output.provenance, analysis)
    remove_former_tables(analysis)
