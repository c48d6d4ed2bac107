"""Figures with panels for each variable, and an axis on which series lie side by side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tanglebank.arrays import Floats, Integers
from tanglebank.drawing.style import FONT_SIZE, GREY, PALE, WIDTH, axes_at, label, label_width

# In inches.
PANEL_HEIGHT, TITLE_HEIGHT, FOOTER, TICKS_WIDTH, GAP = 0.62, 0.24, 0.4, 0.7, 0.15
LONE_HEIGHT, GRID_COLUMNS = 0.95, 4
# Samples that a panel half as wide as the page can tell apart.
MOST_IN_HALF_WIDTH = 100
GAP_SHARE = 0.08
NAME_STYLE: dict[str, Any] = {"size": 7, "color": GREY, "ha": "center", "va": "top"}


def panel_stacks(count: int, samples: int, depth: int = 2) -> tuple[Figure, list[list[Axes]]]:
    """For each variable, `depth` panels from the top down."""
    columns = 2 if samples <= MOST_IN_HALF_WIDTH and count > 1 else 1
    figure, stacks = _panels(count, columns, depth, PANEL_HEIGHT if depth > 1 else LONE_HEIGHT)
    for axes in figure.axes:
        axes.set_xticks([])
    return figure, stacks


def panel_grid(count: int) -> tuple[Figure, list[Axes]]:
    figure, stacks = _panels(count, GRID_COLUMNS, 1, LONE_HEIGHT)
    for axes in figure.axes:
        axes.xaxis.set_major_locator(MaxNLocator(3))
    return figure, [axes for (axes,) in stacks]


def _panels(count: int, columns: int, depth: int, each: float) -> tuple[Figure, list[list[Axes]]]:
    width, step = WIDTH / columns, each + TITLE_HEIGHT
    height = math.ceil(count / columns) * (depth * step + FOOTER)
    figure = Figure((WIDTH, height))

    def panel(index: int, place: int) -> Axes:
        row, column = divmod(index, columns)
        bottom = height - row * (depth * step + FOOTER) - (place + 1) * step
        left = column * width + TICKS_WIDTH
        axes = axes_at(figure, left, bottom, width - TICKS_WIDTH - GAP, each)
        axes.yaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5]))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.tick_params(labelsize=8)
        return axes

    return figure, [[panel(index, place) for place in range(depth)] for index in range(count)]


class Strip:
    """An axis on which series follow one another. Each one's rows are together, in time order."""

    def __init__(self, series: Integers, times: Floats, names: Sequence[str]) -> None:
        self._times, self._breaks = times, np.flatnonzero(np.diff(series)) + 1
        first, last = np.r_[0, self._breaks], np.r_[self._breaks, len(times)] - 1
        lengths = times[last] - times[first]
        self._gap = GAP_SHARE * lengths.mean() or 1.0
        starts = np.r_[0, np.cumsum(lengths + self._gap)[:-1]]
        self._spans = np.column_stack([starts, starts + lengths])
        self._names = [_series_name(names[number]) for number in series[first]]
        self.x = times + np.repeat(starts - times[first], last - first + 1)

    def line(self, values: Floats) -> tuple[Floats, Floats]:
        """Points that join across missing values, but not across series."""
        x, y = (np.insert(column, self._breaks, np.nan) for column in (self.x, values))
        drawn = np.isnan(x) | ~np.isnan(y)
        return x[drawn], y[drawn]

    def mark(self, axes: Axes, *, labelled: bool) -> None:
        """Shade every other series; name them or, if there is only one, show its times."""
        margin = self._gap / 2
        axes.set_xlim(-margin, self._spans[-1, 1] + margin)
        bands = [(start - margin, end - start + self._gap) for start, end in self._spans[1::2]]
        axes.broken_barh(
            bands, (0, 1), transform=axes.get_xaxis_transform(), color=PALE, alpha=0.6, lw=0
        )
        if not labelled:
            return
        if len(self._names) == 1:
            ticks = np.array(MaxNLocator(6).tick_values(self._times[0], self._times[-1]))
            ticks = ticks[(ticks >= self._times[0]) & (ticks <= self._times[-1])]
            axes.set_xticks(ticks - self._times[0], [f"{tick:g}" for tick in ticks])
            axes.set_xlabel("Time", size=8, labelpad=1)
            return
        points = 72 * WIDTH * axes.get_position().width / np.ptp(axes.get_xlim())
        for name, (start, end) in zip(self._names, self._spans, strict=True):
            room = (end - start + self._gap) * points
            if text := _fitted(name, room):
                place = axes.get_xaxis_transform()
                axes.text((start + end) / 2, -0.08, text, transform=place, **NAME_STYLE)


def _series_name(name: str) -> str:
    """A bare number below the axis would be read as a time."""
    return name if any(map(str.isalpha, name)) else f"series {name}"


def _fitted(name: str, room: float) -> str:
    """The name in two lines of at most `room` points, or nothing if that would leave a stub."""
    letters = int(room / (label_width(name) / len(name) * NAME_STYLE["size"] / FONT_SIZE))
    if letters < min(len(name), 3):
        return ""
    text = label(name, 2 * letters)
    return "\n".join(filter(None, [text[:letters], text[letters:]]))
