"""Whether samplers settle: their diagnostics over time, and two runs' edges (thesis 5.5.1)."""

import numpy as np
import pandas as pd

from tanglebank.drawing.style import BLUE, GREY
from tanglebank.errors import counted
from tanglebank.mcmc.convergence import MAX_PSRF
from tanglebank.report.pictures import Picture
from tanglebank.studies.figures.findings import (
    Findings,
    heading,
    level_label,
)
from tanglebank.studies.figures.pairs import paired_fits
from tanglebank.studies.figures.panels import add_legend, grid, line_style
from tanglebank.studies.results import LeftOut, Results, described, groups
from tanglebank.studies.schema import Agreement, Convergence


def draw_convergence(plot: Convergence, results: Results) -> Findings:
    histories = {}
    for levels, part in results.split("method"):
        checks = [outcome.network.history for outcome in part.outcomes()]
        if sampled := [table for table in checks if len(table)]:
            histories[levels["method"]] = pd.concat(dict(enumerate(sampled)), names=["fit"])
    if not histories:
        raise LeftOut("no method in this run used Markov chains")

    figure, (psrf, spread, share) = grid(3, sharex=True)
    sentences = []
    for index, (method, history) in enumerate(histories.items()):
        style = line_style(index)
        for _, trace in history.loc[0].groupby("target"):
            for axes, column in ((psrf, "psrf"), (spread, "spread")):
                axes.plot(trace["iterations"], trace[column], marker=".", lw=0.7, ms=3, **style)
        converged = converged_by_iteration(history.reset_index("fit"))
        share.plot(converged.mean(axis=1), drawstyle="steps-post", marker=".", **style)
        sentences.append(
            f"{method}: {int(converged.iloc[-1].sum()):,} of "
            f"{counted(converged.shape[1], 'target')} converged, within "
            f"{converged.index[-1]:,} iterations."
        )
    psrf.axhline(MAX_PSRF, color=GREY, linewidth=0.7)
    psrf.set(title="Largest PSRF of an edge")
    spread.set(title="Largest gap between two chains", ylim=(0, None))
    share.set(title="Share of targets converged", ylim=(-0.03, 1.03))
    for axes in (psrf, spread, share):
        axes.set_xlabel("Iterations")
    add_legend(figure, "", [level_label(results, "method", method) for method in histories])
    caption = (
        "Left and centre: a line for each target of the first data set, until its chains stopped. "
        f"The potential scale reduction factor (PSRF) should fall below {MAX_PSRF}, in grey; the "
        "gap is in an edge's probability. Right: the targets of all data sets."
    )
    return Findings([sentences, Picture.of(figure, "", caption)])


def converged_by_iteration(history: pd.DataFrame) -> pd.DataFrame:
    """A column per fit and target, which keeps the verdict of its latest check: 1 or 0."""
    history = history.astype({"converged": float})
    checks = history.pivot(index="iterations", columns=["fit", "target"], values="converged")
    return checks.ffill().fillna(0)


def draw_agreement(plot: Agreement, results: Results) -> Findings:
    cells = list(groups(paired_fits(plot, results), [plot.compare]))
    figure, panels = grid(len(cells), height=3.6)
    sentences = []
    for axes, (levels, pairs) in zip(panels, cells, strict=True):
        focus, other = (results.store.outcomes(list(pairs[rows])) for rows in ("row_focus", "row"))
        edges = pd.concat(
            first.network.edges.merge(second.network.edges, on=["regulator", "target"])
            for first, second in zip(focus, other, strict=True)
        )
        axes.plot(edges["score_x"], edges["score_y"], ".", color=BLUE, alpha=0.5, rasterized=True)
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.7)
        axes.set_box_aspect(1)
        axes.set(
            xlabel=heading(results, {plot.compare: plot.focus}), ylabel=heading(results, levels)
        )
        gaps = np.abs(edges["score_x"] - edges["score_y"])
        sentences.append(
            f"The scores of {described({plot.compare: plot.focus})} and {described(levels)} "
            f"differ by {gaps.mean():.3f} on average and "
            f"{gaps.max():.3f} at most, over {counted(len(edges), 'edge')} in "
            f"{counted(len(pairs), 'data set')}."
        )
    caption = f"Each dot is an edge's score in two fits that differ only in {plot.compare}."
    return Findings([sentences, Picture.of(figure, "", caption)])
