"""Writes a table that only studies with a certain kind of figure have."""

from typing import TYPE_CHECKING

from tanglebank.archive import read_archive
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    chapter = read_archive(snakemake.input.chapter)
    write_table(snakemake.output.table, chapter.details[snakemake.wildcards.table])
