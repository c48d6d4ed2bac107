"""Writes the report of an analysis, its figures, and its networks for other programs."""

from pathlib import Path
from typing import TYPE_CHECKING

from tanglebank.report.analysis import analysis_page
from tanglebank.report.exports import graphml
from tanglebank.report.result import results_of
from tanglebank.workflow.gathering import analysis_scores
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_figures, write_text

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    analysis = snakemake.params.analysis
    results = results_of(analysis.read(), analysis.networks(), analysis.variants)
    scores = analysis_scores(analysis) if analysis.settings.truth else None
    page = analysis_page(Path(analysis.settings.data).name, results, scores)

    write_figures(snakemake.output.figures, page.pictures())
    write_text(snakemake.output.graph, graphml(results))
    write_text(snakemake.output.page, page.html())
