"""What a survey's model says beside its links: responses, and the sources of variation."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tanglebank.drawing.style import (
    BLUE,
    GREEN,
    ORANGE,
    PALE,
    PINK,
    axes_at,
    label,
    label_width,
    styled,
)
from tanglebank.errors import counted
from tanglebank.report.effects import PLOT_WIDTH, ROW_HEIGHT
from tanglebank.report.fitted import BAND
from tanglebank.report.page import Section
from tanglebank.report.result import Result
from tanglebank.report.strips import panel_grid

MOST_RESPONSES, MOST_BARS = 24, 50
CAUSES = {
    "environment": (GREEN, "the environment"),
    "space": (ORANGE, "space"),
    "gradients": (PINK, "shared gradients"),
    "links": (BLUE, "links"),
    "unexplained": (PALE, "unexplained"),
}


def community_sections(result: Result) -> list[Section]:
    if not (result.paired and result.network.predictor):
        return []
    return [_responses_section(result), _variation_section(result)]


def _responses_section(result: Result) -> Section:
    title, responses = "Responses to the environment", result.network.responses
    if responses.empty:
        return Section(title, [])
    curves = [curve for _, curve in responses.groupby(["environment", "species"])]
    clarity = [np.ptp(each["mean"]) / ((each["high"] - each["low"]).mean() or 1) for each in curves]
    shown = np.sort(np.argsort(np.negative(clarity), kind="stable")[:MOST_RESPONSES])
    caption = (
        "A species' expected record along each column of the environment, with the other columns "
        "at their usual values, and its 90% interval."
    )
    caption += f" These are the {len(shown)} clearest." * (len(shown) < len(curves))
    figure = _responses_figure([curves[index] for index in shown])
    return Section(
        title, [result.picture(figure, "responses", f"{caption} responses.tsv has all.")]
    )


@styled()
def _responses_figure(curves: list[pd.DataFrame]) -> Figure:
    figure, panels = panel_grid(len(curves))
    for curve, axes in zip(curves, panels, strict=True):
        axes.fill_between(curve["value"], curve["low"], curve["high"], **BAND)
        axes.plot(curve["value"], curve["mean"], color=BLUE, linewidth=1.1)
        axes.set_title(label(curve["species"].iloc[0]), y=1, pad=4, weight="bold", size=8)
        axes.set_xlabel(label(curve["environment"].iloc[0]), size=8, labelpad=1)
    return figure


def _variation_section(result: Result) -> Section:
    shares = result.network.variation.set_index("species")
    means = ", ".join(f"{words} {shares[name].mean():.0%}" for name, (_, words) in CAUSES.items())
    text = f"On average over {counted(len(shares), 'species')}, the shares are: {means}."
    shown = shares.sort_values("links", kind="stable").tail(MOST_BARS)
    caption = "Each species' variation between sites, by its source."
    caption += f" Links explain most of these {len(shown)}." * (len(shown) < len(shares))
    caption += " variation.tsv has the numbers."
    picture = result.picture(_variation_figure(shown), "variation", caption)
    return Section("Sources of variation", [text, picture])


@styled()
def _variation_figure(shares: pd.DataFrame) -> Figure:
    names, rows = [label(name) for name in shares.index], np.arange(len(shares))
    left, height = max(map(label_width, names)) / 72 + 0.2, ROW_HEIGHT * (len(shares) + 1)
    figure = Figure((left + PLOT_WIDTH + 1.3, height + 0.8))
    axes = axes_at(figure, left, 0.45, PLOT_WIDTH + 1, height)
    ends = shares[list(CAUSES)].cumsum(axis="columns")
    for name, (colour, words) in CAUSES.items():
        starts = ends[name] - shares[name]
        axes.hlines(rows, starts, ends[name], colour, linewidth=0.8 * 72 * ROW_HEIGHT, label=words)
    axes.set(xlabel="Share of the variation", xlim=(0, 1), ylim=(-1, len(shares)))
    axes.set_yticks(rows, names)
    axes.tick_params(axis="y", length=0)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=5, handlelength=0.8, columnspacing=1)
    return figure
