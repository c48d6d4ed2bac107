"""Joins an analysis's blocks into its tables and networks."""

from pathlib import Path
from typing import TYPE_CHECKING

from tanglebank.workflow.gathering import (
    optional_table,
    remove_former_tables,
    stacked,
    write_provenance,
)
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_optional_tables, write_table, write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    analysis, output = snakemake.params.analysis, snakemake.output
    networks = analysis.networks()
    write_table(output.edges, stacked(networks))
    tables = {path: optional_table(networks, Path(path).stem) for path in snakemake.params.optional}
    write_optional_tables(output.edges, tables)
    write_value(output.networks, networks)
    write_provenance(output.provenance, analysis)
    remove_former_tables(analysis)
