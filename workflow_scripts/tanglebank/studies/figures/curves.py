"""ROC and precision-recall curves, averaged over data sets."""

from collections.abc import Iterable

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.drawing.style import GREY
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    Findings,
    level_label,
)
from tanglebank.studies.figures.panels import add_legend, grid, line_style
from tanglebank.studies.results import Results
from tanglebank.studies.schema import Curves

STEPS = np.linspace(0, 1, 201)


def draw_curves(plot: Curves, results: Results) -> Findings:
    figure, (roc, precision) = grid(2, height=3.8)
    names, true_shares = [], []
    for index, (levels, part) in enumerate(results.split(plot.colour)):
        curves, style = [outcome.curves for outcome in part.outcomes()], line_style(index)
        roc.plot(np.r_[0, STEPS], np.r_[0, mean_curve(each.roc for each in curves)], **style)
        precision.plot(STEPS, mean_curve(each.precision_recall for each in curves), **style)
        true_shares += [each.precision_recall[-1, 1] for each in curves]
        auroc, auprec = part.scores[["auroc", "auprec"]].mean()
        name = level_label(results, plot.colour, levels[plot.colour])
        names.append(f"{name} ({auroc:.2f}, {auprec:.2f})")
    roc.plot([0, 1], [0, 1], color=GREY, linewidth=0.7)
    roc.set(xlabel="False positive rate", ylabel="True positive rate")
    precision.axhline(float(np.mean(true_shares)), color=GREY, linewidth=0.7)
    precision.set(xlabel="Recall", ylabel="Precision", ylim=(0, 1.02))
    add_legend(figure, f"{plot.colour} (mean AUROC, mean AUPREC)", names)
    caption = (
        f"Each curve is the mean height of {len(results.scores) // len(names):,} fits' curves. "
        "The grey lines are what guessing gives."
    )
    return Findings([Picture.of(figure, "", caption)])


def mean_curve(curves: Iterable[Floats]) -> Floats:
    """The mean height at STEPS. Its area is the mean of the curves' areas."""
    return np.mean([np.interp(STEPS, *curve.T) for curve in curves], axis=0)
