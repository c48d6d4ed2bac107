"""Writes a table that only studies with a certain kind of figure have."""

from typing import TYPE_CHECKING

from tanglebank.workflow.job import running
from tanglebank.workflow.storage import load, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    chapter = load(snakemake.input.chapter)
    write_table(snakemake.output.table, chapter.details[snakemake.wildcards.table])
