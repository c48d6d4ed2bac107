"""Draws a study's figures, and writes their statistics and the study's part of the report."""

from typing import TYPE_CHECKING

from tanglebank.report.page import Page
from tanglebank.workflow.figures import draw_study
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_figures, write_optional_tables, write_value

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    study = snakemake.params.study
    chapter = draw_study(study, snakemake.params.report_folder)
    write_figures(snakemake.output.figures, Page(study.name, [chapter.section]).pictures())
    write_value(snakemake.output.chapter, chapter)
    tables = {f"{study.folder}/{name}.tsv": table for name, table in chapter.tables.items()}
    write_optional_tables(snakemake.output.chapter, tables)
