"""The size of each edge's effect, with its interval, from the methods that estimate them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tanglebank.drawing.graph import SIGNS
from tanglebank.drawing.style import GREY, PALE, axes_at, label, label_width, styled
from tanglebank.network import EFFECT_COLUMNS
from tanglebank.report.page import Section
from tanglebank.report.result import Result

EFFECT_HEADINGS = dict(zip(EFFECT_COLUMNS, ["Size", "90% from", "90% to"], strict=True))
MOST_EFFECTS = 50
PAIRS_KEY = (
    "A pair stands once, by its stronger direction: the effect of the first species on the second. "
    "edges.tsv has both. "
)
# In inches.
ROW_HEIGHT, PLOT_WIDTH = 0.21, 5.0


def effects_section(result: Result) -> Section:
    title = "Sizes of the effects"
    if "effect" not in result.edges or (found := result.found.dropna(subset="effect")).empty:
        return Section(title, [])
    shown = found.head(MOST_EFFECTS)
    caption = f"The best {len(shown)} of {len(found):,} {result.noun}s. " * (
        len(shown) < len(found)
    )
    caption += PAIRS_KEY * result.paired
    caption += (
        f"A dot is the size of an effect if its {result.noun} exists, and the line its 90% "
        "interval. Where the line crosses 0, the dot is hollow and the sign is in doubt."
    )
    figure = _effects_figure(result, shown.sort_values("effect", kind="stable"))
    return Section(title, [result.picture(figure, "effects", caption)])


@styled()
def _effects_figure(result: Result, edges: pd.DataFrame) -> Figure:
    names = [
        f"{label(edge.regulator)} → {result.target_label(edge.target)}"
        for edge in edges.itertuples()
    ]
    left, height = max(map(label_width, names)) / 72 + 0.2, ROW_HEIGHT * (len(edges) + 1)
    figure = Figure((left + PLOT_WIDTH + 1, height + 0.8))
    axes = axes_at(figure, left, 0.5, PLOT_WIDTH, height)

    rows = np.arange(len(edges))
    colours = [SIGNS[sign].colour for sign in edges["sign"]]
    doubtful = edges["effect_low"] * edges["effect_high"] < 0
    axes.axvline(0, color=GREY, linewidth=0.7)
    axes.hlines(rows, edges["effect_low"], edges["effect_high"], colours)
    filling = np.where(doubtful, "white", colours)
    axes.scatter(edges["effect"], rows, 22, filling, edgecolors=colours, zorder=3)

    axes.set(xlabel="Effect", ylim=(-1, len(edges)), axisbelow=True)
    axes.set_yticks(rows, names)
    axes.grid(axis="y", color=PALE, linewidth=0.5)
    scores = axes.secondary_yaxis("right")
    scores.set_ticks(rows.tolist(), [f"{score:.2f}" for score in edges["score"]])
    axes.annotate(result.score_name, (1.01, 1), xycoords="axes fraction")
    for each in (axes, scores):
        each.tick_params(axis="y", length=0)
        each.spines[:].set_visible(False)
    axes.spines["bottom"].set_visible(True)
    return figure
