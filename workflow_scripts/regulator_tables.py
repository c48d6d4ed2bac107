"""Writes what a method such as regulon finds out about the regulators."""

from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import stacked
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    networks, output = snakemake.params.analysis.networks(), snakemake.output
    networks = {name: network for name, network in networks.items() if network.regulons}
    write_table(output.regulators, stacked(networks, lambda network: network.regulators))
    write_table(output.activities, stacked(networks, lambda network: network.activities))
