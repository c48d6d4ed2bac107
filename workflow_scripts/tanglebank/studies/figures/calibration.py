"""Stated probabilities against the share of such edges that are true."""

from tanglebank.drawing.style import GREY
from tanglebank.evaluate.calibration import BIN_EDGES, calibration_table
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    Findings,
    level_label,
)
from tanglebank.studies.figures.panels import add_legend, grid, line_style
from tanglebank.studies.results import LeftOut, Results
from tanglebank.studies.schema import Calibration


def draw_calibration(plot: Calibration, results: Results) -> Findings:
    tables = {}
    for levels, part in results.split("method"):
        outcomes = part.outcomes()
        if outcomes[0].network.probabilities:
            name = level_label(results, "method", levels["method"])
            tables[name] = calibration_table(outcome.curves for outcome in outcomes)
    if not tables:
        raise LeftOut("none of its methods gives probabilities")

    figure, (axes,) = grid(1, height=3.8)
    for index, table in enumerate(tables.values()):
        axes.plot(table["probability"], table["true_share"], marker="o", **line_style(index))
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7)
    axes.set(xlabel="Stated probability", ylabel="Share of edges that are true")
    add_legend(figure, "method", list(tables))
    tops = [
        f"{name} {top.true_share:.0%} of {top.edges:,}"
        for name, table in tables.items()
        for top in table[table.index == len(BIN_EDGES)].itertuples()
    ]
    caption = (
        "Edges are pooled over the data sets and binned by probability. On the grey line, "
        "probabilities mean what they say. "
        f"True among those above 0.9: {'; '.join(tops) or 'none'}."
    )
    return Findings([Picture.of(figure, "", caption)])
