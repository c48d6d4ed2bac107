"""The distribution of real levels against that of simulated ones (thesis Appendix A)."""

import numpy as np

from tanglebank.drawing.style import GREY
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    Findings,
    extremes,
)
from tanglebank.studies.figures.panels import grid
from tanglebank.studies.results import Results
from tanglebank.studies.schema import Quantiles
from tanglebank.studies.statistics import percentiles, standardised_levels


def draw_quantiles(plot: Quantiles, results: Results) -> Findings:
    scaled = standardised_levels(results.example()[0])
    genes = list(scaled[0])
    chosen = {"All together": genes} | {gene: [gene] for gene in genes}

    figure, panels = grid(len(chosen), height=2.4, columns=4, sharex=True, sharey=True)
    distances = {}
    for axes, (title, columns) in zip(panels, chosen.items(), strict=True):
        quantiles = [percentiles(table[columns]) for table in scaled]
        distances[title] = np.abs(np.subtract(*quantiles)).mean()
        axes.plot(*quantiles, ".", markersize=4)
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.7)
        axes.set_title(title)
    figure.supxlabel("Simulated level, in standard deviations from the mean", size="medium")
    figure.supylabel("Real level, likewise", size="medium")
    caption = (
        "Percentiles 1 to 99 of the real levels against those of one data set from the clock "
        "simulator, each gene standardised. Distributions of one shape lie on the line. "
        f"Mean absolute difference, in standard deviations: {distances.pop('All together'):.3f} "
        f"together; by gene, {extremes(distances)}."
    )
    return Findings([Picture.of(figure, "", caption)])
