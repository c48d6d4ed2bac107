"""A series' data: each variable's levels, its rates, and how well the network explains them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
lazy from scipy.interpolate import CubicSpline

from tanglebank.arrays import Floats, Integers
from tanglebank.data import Series
from tanglebank.drawing.style import BLUE, GREY, INK, label, styled
from tanglebank.problems import Problem, SeriesProblems
from tanglebank.ranking import leading
from tanglebank.report.page import Section
from tanglebank.report.pictures import Picture
from tanglebank.report.result import Result
from tanglebank.report.strips import Strip, panel_stacks

MOST_TARGETS, MOST_SERIES = 12, 24
# Beyond this, a dot per sample makes a smear and a heavy file.
MOST_DOTS = 400
MOST_FITTED_REGULATORS = 5
RESPONSES = {
    "forward": "rate of change, from the step to the next sample",
    "central": "rate of change, from the samples on either side",
    "gp": "rate of change, as the slope of the curve above",
    "next": "next value",
    "measured": "rate of change, as supplied",
}


def courses_section(series: Series, result: Result) -> Section:
    """A model's own fitted courses take its place."""
    series = series.without_steady_states()
    targets = [
        name for name in leading(result.edges, MOST_TARGETS, "target") if name in series.levels
    ]
    if not targets or result.checks.fitted is not None:
        return Section("Time courses", [])
    if result.method.uses_rates:
        figure, caption = _with_rates(series, result, targets)
    else:
        figure = _levels_figure(series, result, targets)
        caption = "Each target's level over time, with the series side by side."
    if len(targets) < len(result.network.results):
        caption += f" These {len(targets)} targets have the best edges."
    if len(series.given_order) > MOST_SERIES:
        caption += f" The first {MOST_SERIES} series are shown."
    return Section("Time courses", [Picture.of(figure, "time_courses", caption)])


def _with_rates(series: Series, result: Result, targets: list[str]) -> tuple[Figure, str]:
    rates = result.method.default_rates if series.rates is None else series.rates
    kind = rates if isinstance(rates, str) else "measured"
    caption = (
        f"Above: each target's level over time, with the series side by side"
        f"{' and a fitted Gaussian process' * (kind == 'gp')}. "
        f"Below: what {result.name} had to explain, its {RESPONSES[kind]} (grey). The blue line "
        "is one least-squares fit of that to the target's own level and the regulators named, "
        "which are those in the network. It leaves out samples in which the target is perturbed."
    )
    return _courses_figure(series, result, targets, kind), caption


def _strip(series: Series) -> tuple[Strip, Integers, Floats, Integers]:
    """With each row's series and time, and the rows that are shown."""
    numbers = pd.Index(series.given_order).get_indexer(series.samples["series"])
    times = series.samples["time"].to_numpy()
    shown = np.lexsort([times, numbers])[: (numbers < MOST_SERIES).sum()]
    return Strip(numbers[shown], times[shown], series.given_order), numbers, times, shown


@styled()
def _levels_figure(series: Series, result: Result, targets: list[str]) -> Figure:
    strip, _, _, shown = _strip(series)
    figure, panels = panel_stacks(len(targets), len(shown), depth=1)
    dot = "." if len(shown) <= MOST_DOTS else ""
    for target, (axes,) in zip(targets, panels, strict=True):
        line = strip.line(series.levels[target].to_numpy()[shown])
        axes.plot(*line, color=INK, linewidth=0.5, marker=dot, markersize=3.5)
        axes.set_title(result.target_label(target), y=1, pad=4, weight="bold")
        strip.mark(axes, labelled=True)
    return figure


@styled()
def _courses_figure(series: Series, result: Result, targets: list[str], kind: str) -> Figure:
    problems = SeriesProblems(series, result.method.default_rates)
    strip, numbers, times, shown = _strip(series)
    figure, panels = panel_stacks(len(targets), len(shown))
    dot = "." if len(shown) <= MOST_DOTS else ""

    for target, (upper, lower) in zip(targets, panels, strict=True):
        levels, response = series.levels[target].to_numpy()[shown], problems.response(target)
        parents = result.found.loc[result.found["target"] == target, "regulator"].tolist()
        parents = [name for name in parents if name in series.levels][:MOST_FITTED_REGULATORS]
        fitted = fitted_response(problems.problem(target, parents), response, numbers, times)
        explained = 1 - np.nanvar(response - fitted) / np.var(response[~np.isnan(fitted)])

        curve = levels
        if kind == "gp":
            curve = integrated(numbers[shown], times[shown], levels, response[shown])
        upper.plot(*strip.line(curve), color=GREY, linewidth=0.8)
        upper.plot(strip.x, levels, color=INK, linestyle="", marker=dot, markersize=3.5)
        lower.plot(
            *strip.line(response[shown]), color=GREY, linewidth=0.4, marker=dot, markersize=3.5
        )
        lower.plot(*strip.line(fitted[shown]), color=BLUE, linewidth=1.1)
        upper.set_title(result.target_label(target), y=1, pad=4, weight="bold")
        names = label(", ".join(parents), longest=48) or "its own level alone"
        lower.set_title(
            f"{'Next value' if kind == 'next' else 'Rate'} from {names}: R² = {explained:.2f}",
            y=1,
            pad=4,
            size=8,
        )
        strip.mark(upper, labelled=False)
        strip.mark(lower, labelled=True)
    return figure


def fitted_response(problem: Problem, response: Floats, series: Integers, times: Floats) -> Floats:
    """The least-squares fit to an unscaled response, at every sample; NaN outside the problem."""
    assert problem.timing
    samples = pd.MultiIndex.from_arrays([series, times])
    rows = samples.get_indexer(list(zip(problem.timing.series, problem.timing.times, strict=True)))
    design = np.column_stack([np.ones(len(rows)), problem.forced, problem.candidates])
    fitted = np.full(len(response), np.nan)
    fitted[rows] = design @ np.linalg.lstsq(design, response[rows])[0]
    return fitted


def integrated(series: Integers, times: Floats, levels: Floats, slopes: Floats) -> Floats:
    """The smooth curve that has these slopes and, within each series, the levels' mean."""
    curve = np.full(len(levels), np.nan)
    for number in np.unique(series):
        rows = (series == number) & ~np.isnan(slopes)
        if rows.any():
            rise = CubicSpline(times[rows], slopes[rows]).antiderivative()(times[rows])
            curve[rows] = rise + np.mean(levels[rows] - rise)
    return curve
