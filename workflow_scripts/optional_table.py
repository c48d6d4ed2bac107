"""Writes a table that only some results have."""

from typing import TYPE_CHECKING

from tanglebank.archive import read_archive
from tanglebank.workflow.gathering import optional_table
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_named_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    networks = read_archive(snakemake.input.networks)
    write_named_table(snakemake.output.table, optional_table(networks, snakemake.wildcards.table))
