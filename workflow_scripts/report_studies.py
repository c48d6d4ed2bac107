"""Joins the studies' parts into one report."""

from typing import TYPE_CHECKING

from tanglebank.report.studies.chapter import studies_page
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import load, write_text

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    write_text(snakemake.output.page, studies_page([*map(load, snakemake.input)]).html())
