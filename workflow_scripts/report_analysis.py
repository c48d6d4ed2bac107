"""Writes the report of an analysis, its figures, and its networks for other programs."""

from pathlib import Path
from typing import TYPE_CHECKING

from tanglebank.report.analysis import analysis_page
from tanglebank.report.exports import graphml, undirected_table
from tanglebank.report.pictures import save_pictures
from tanglebank.report.result import results_of
from tanglebank.workflow.gathering import analysis_scores
from tanglebank.workflow.job import running
from tanglebank.workflow.storage import write_table, write_text

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with running(snakemake):
    analysis = snakemake.params.analysis
    networks = analysis.networks()
    results = results_of(analysis.read(), networks, analysis.variants)
    scores = analysis_scores(analysis) if analysis.settings.truth else None
    page = analysis_page(Path(analysis.settings.data).name, results, scores)

    save_pictures(Path(analysis.folder, "figures"), page.pictures())
    write_text(snakemake.output.graph, graphml(results))
    if analysis.kind == "survey":
        write_table(snakemake.output.undirected, undirected_table(networks))
    write_text(snakemake.output.page, page.html())
