"""Grids of panels, their colours and legends, and the box plots that several kinds share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
lazy import seaborn

from tanglebank.arrays import Floats
from tanglebank.drawing.style import BLUE, INK, PALETTE, WIDTH, label_width
from tanglebank.studies.figures.findings import (
    level_label,
)
from tanglebank.studies.results import Results

COLOURS = (*PALETTE, INK)
DASHES = ("-", "--", ":", "-.")
# In inches.
PANEL_WIDTH, PANEL_HEIGHT, BOX_HEIGHT, MARGINS = 4.5, 2.9, 0.19, 0.9
# The share of a row that its boxes fill.
BOX_SHARE = 0.8
FEWEST_FOR_A_BOX = 5


def grid(
    count: int, height: float = PANEL_HEIGHT, columns: int = 0, **sharing: bool
) -> tuple[Figure, list[Axes]]:
    columns = min(count, columns or (2 if count == 4 else 3))
    rows = math.ceil(count / columns)
    width = min(WIDTH, PANEL_WIDTH * columns + 2)
    figure = Figure((width, height * rows), layout="constrained")
    options: dict[str, Any] = {"squeeze": False, **sharing}
    panels = list(figure.subplots(rows, columns, **options).ravel())
    for axes in panels:
        axes.tick_params(labelbottom=True)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def line_style(index: int) -> dict[str, Any]:
    """Dashes tell lines apart once the colours run out."""
    lap, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": DASHES[lap % len(DASHES)]}


def add_legend(figure: Figure, title: str, names: Sequence[str]) -> None:
    """Above the panels, with `line_style` in the order of the names."""
    handles = [Line2D([], [], linewidth=2, **line_style(index)) for index in range(len(names))]
    entry = max(map(label_width, names)) / 72 + 0.6
    columns = int(np.clip(figure.get_figwidth() // entry, 1, len(names)))
    figure.set_figheight(figure.get_figheight() + 0.2 * (1 + math.ceil(len(names) / columns)))
    figure.legend(handles, names, title=title, loc="outside upper center", ncols=columns)


def draw_means(axes: Axes, places: Floats, means: pd.Series) -> None:
    axes.plot(means, places, "D", color=INK, markersize=3.5, zorder=4)


def draw_intervals(axes: Axes, places: Floats, table: pd.DataFrame, centre: str) -> None:
    axes.hlines(places, table["low"], table["high"], color=INK, linewidth=1.4, zorder=4)
    draw_means(axes, places, table[centre])


def name_rows(axes: Axes, results: Results, factor: str, levels: Sequence[str]) -> None:
    axes.set_yticks(range(len(levels)), [level_label(results, factor, level) for level in levels])
    axes.set_ylim(len(levels) - 0.5, -0.5)


class Boxes:
    """A row for each level of `by`, and in it a box for each level of `colour`."""

    def __init__(self, results: Results, table: pd.DataFrame, by: str, colour: str | None) -> None:
        self._results, self._by, self._colour = results, by, colour
        self._rows = list(table[by].unique())
        self._hues = list(table[colour].unique()) if colour else [""]

    def grid(self, count: int, scores: Sequence[str]) -> tuple[Figure, list[Axes]]:
        """The panels take the scores in turn. Those of one score share its axis."""
        height = BOX_HEIGHT * len(self._rows) * (len(self._hues) + 0.3) + MARGINS
        figure, panels = grid(count, height, len(scores) if len(scores) > 1 else 0, sharey=True)
        for index in range(len(scores), count):
            panels[index].sharex(panels[index % len(scores)])
        if factor := self._colour:
            names = [level_label(self._results, factor, level) for level in self._hues]
            add_legend(figure, factor, names)
        return figure, panels

    def draw(self, axes: Axes, table: pd.DataFrame, column: str) -> None:
        look: dict[str, Any] = {"color": BLUE}
        if self._colour:
            palette = [line_style(index)["color"] for index in range(len(self._hues))]
            look = {"hue": self._colour, "hue_order": self._hues, "palette": palette, "dodge": True}
        look |= {"x": column, "y": self._by, "order": self._rows, "orient": "y", "legend": False}
        if len(table) >= FEWEST_FOR_A_BOX * len(self._rows) * len(self._hues):
            seaborn.boxplot(
                table,
                ax=axes,
                width=BOX_SHARE,
                gap=0.2,
                fill=False,
                linewidth=1,
                fliersize=2,
                **look,
            )
        else:
            seaborn.stripplot(table, ax=axes, jitter=False, size=6, alpha=0.6, **look)
        name_rows(axes, self._results, self._by, self._rows)
        axes.set_ylabel(self._by)

    def places(self, table: pd.DataFrame) -> Floats:
        """The height of the box for each row's levels."""
        rows = table[self._by].map(self._rows.index).to_numpy(float)
        hues = table[self._colour].map(self._hues.index).to_numpy(float) if self._colour else 0
        return rows + BOX_SHARE * ((hues + 0.5) / len(self._hues) - 0.5)
