"""Where a series' change-points lie, and each edge's coefficient between them."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator

from tanglebank.data import Series
from tanglebank.drawing.style import GREY, INK, PALETTE, label, styled
from tanglebank.fit import Timeline
from tanglebank.report.page import Section
from tanglebank.report.result import Result
from tanglebank.report.strips import Strip, panel_stacks

MOST_TARGETS, MOST_REGULATORS = 12, 4
FAINTEST_CHANGE = 0.005
AXES = {"response": "The target's scaled response", "light": "Light"}


def timelines_section(series: Series, result: Result) -> Section:
    timelines = {
        target: outcome.fit.timeline
        for target, outcome in result.network.results.items()
        if outcome.fit.timeline
    }
    if not timelines:
        return Section("Change-points", [])
    clearest = sorted(timelines, key=lambda name: -timelines[name].change_points.max(initial=0))
    shown = {target: timelines[target] for target in sorted(clearest[:MOST_TARGETS])}
    caption = (
        "Above: the probability that what drives a target changes between one sample and the "
        "next. Below: the posterior mean coefficient of its regulators in the network (or of its "
        "best candidate), in standard deviations. A step shows where an effect changes."
    )
    if len(shown) < len(timelines):
        caption += f" These {len(shown)} targets have the clearest changes."
    figure = _timelines_figure(series, result, shown)
    return Section("Change-points", [result.picture(figure, "change_points", caption)])


@styled()
def _timelines_figure(series: Series, result: Result, timelines: dict[str, Timeline]) -> Figure:
    samples = max(len(timeline.positions) for timeline in timelines.values())
    figure, panels = panel_stacks(len(timelines), samples)
    for (target, timeline), (upper, lower) in zip(timelines.items(), panels, strict=True):
        x = timeline.positions
        if timeline.along == "time":
            strip = Strip(timeline.series, x, series.given_order)
            strip.mark(lower, labelled=True)
            strip.mark(upper, labelled=False)
            x = strip.x
        else:
            lower.xaxis.set_major_locator(AutoLocator())
            lower.set_xlabel(AXES[timeline.along], size=8, labelpad=1)

        visible = timeline.change_points >= FAINTEST_CHANGE
        middles = (x[:-1] + x[1:]) / 2
        upper.vlines(middles[visible], 0, timeline.change_points[visible], color=INK, zorder=3)
        upper.set_ylim(0, 1)
        upper.set_title(result.target_label(target), y=1, pad=4, weight="bold")

        # Regulators that were forced into the fit come last, and have no coefficients.
        regulators = result.network.results[target].regulators[: len(timeline.coefficients)]
        edges = result.edges[result.edges["target"] == target]
        edges = edges[edges["regulator"].isin(regulators)]
        count = np.clip(edges.index.isin(result.found.index).sum(), 1, MOST_REGULATORS)
        names = edges["regulator"].head(count)
        lower.axhline(0, color=GREY, linewidth=0.5)
        lines = []
        for name, colour in zip(names, PALETTE, strict=False):
            row = regulators.index(name)
            lines += lower.step(x, timeline.coefficients[row], where="mid", color=colour)
        lower.legend(
            lines,
            [label(name, longest=56 // count) for name in names],
            loc=(0, 1),
            ncols=count,
            handlelength=1,
            columnspacing=1,
            fontsize=8,
            borderpad=0.1,
        )
        upper.set_xlim(lower.get_xlim())
    return figure
