"""Writes a table that only studies with a certain kind of figure have."""

from typing import TYPE_CHECKING

from tanglebank.archive import read_archive
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_named_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    chapter = read_archive(snakemake.input.chapter)
    tables = {**chapter.tables, **chapter.details}
    write_named_table(snakemake.output.table, tables[snakemake.wildcards.table])
