"""Joins an analysis's checks, for `tb.load` and as a table."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import held_out_errors, stacked
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_optional_tables, write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    analysis, (table,) = snakemake.params.analysis, snakemake.params.optional
    networks = analysis.checked_networks()
    checks = {name: network.checks for name, network in networks.items()}
    write_value(snakemake.output.checks, (analysis.fits_key, checks))
    write_optional_tables(snakemake.output.checks, {table: stacked(networks, held_out_errors)})
