"""Draws a study's figures, and writes their statistics and the study's part of the report."""

from pathlib import Path
from typing import TYPE_CHECKING

from tanglebank.report.page import Page
from tanglebank.report.pictures import save_pictures
from tanglebank.workflow.figures import draw_study
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import save, write_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    study = snakemake.params.study
    chapter = draw_study(study, snakemake.params.report_folder)
    save_pictures(Path(study.folder, "figures"), Page(study.name, [chapter.section]).pictures())
    for name, table in chapter.tables.items():
        write_table(snakemake.output[name], table)
    save(snakemake.output.chapter, chapter)
