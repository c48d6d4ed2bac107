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
    truth, directed = analysis.settings.truth, analysis.settings.directed
    networks = analysis.checked_networks()
    results = results_of(analysis.read(), networks, analysis.variants, truth, directed)
    scores = analysis_scores(analysis) if truth else None
    page = analysis_page(Path(analysis.settings.data).name, results, scores)

    write_figures(snakemake.output.figures, page.pictures())
    write_text(snakemake.output.graph, graphml(results))
    write_text(snakemake.output.page, page.html())
