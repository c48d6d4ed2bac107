"""Edges drawn as arrows between named boxes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Patch

from tanglebank.arrays import Floats
from tanglebank.data.edges import PAIR
from tanglebank.drawing.layout import MOST_ON_A_CIRCLE, arc, bends, number_places, positions
from tanglebank.drawing.style import BLUE, GREY, RED, label, label_width, styled
from tanglebank.drawing.svg import svg_text
from tanglebank.errors import InputError
from tanglebank.ranking import Ranking, variables_in

MOST_DRAWN = 100
MOST_DRAWN_ON_REQUEST = 500
MOST_NUMBERED = 30
NODE_HEIGHT = 16.0
# In points: around the drawing, for the legend below it, and the least that the legend needs.
MARGIN, LEGEND_HEIGHT, LEAST_WIDTH = 10.0, 24.0, 460.0


class Sign(NamedTuple):
    meaning: str
    colour: str
    head: str


SIGNS = {
    1: Sign("positive", BLUE, "-|>,head_length=7,head_width=3"),
    -1: Sign("negative", RED, "|-|,widthA=0,widthB=4.5"),
    0: Sign("no sign", GREY, "->,head_length=6,head_width=3"),
}


def network_figure(ranking: Ranking, threshold: float | None = None) -> Figure:
    if threshold is None:
        return draw_network(ranking, ranking.found.head(MOST_DRAWN))
    edges = ranking.at_least(threshold)
    if len(edges) > MOST_DRAWN_ON_REQUEST:
        raise InputError(
            f"{len(edges):,} edges score at least {threshold:g}, and a drawing holds "
            f"{MOST_DRAWN_ON_REQUEST}. Raise the threshold, or use to_networkx()."
        )
    return draw_network(ranking, edges)


class Drawing(Figure):
    def _repr_svg_(self) -> str:
        """A notebook shows a plain Figure only once pyplot has drawn one."""
        return svg_text(self)


@styled()
def draw_network(ranking: Ranking, edges: pd.DataFrame) -> Figure:
    """Variables without an edge are drawn only in a small network."""
    names = ranking.participants
    if len(names) > MOST_ON_A_CIRCLE:
        names = variables_in(edges, *PAIR)
    if not names:
        figure = Drawing((LEAST_WIDTH / 72, 1))
        figure.text(0.5, 0.5, "No edge reaches the threshold.", ha="center")
        return figure
    ends = np.column_stack([pd.Index(names).get_indexer(edges[role]) for role in PAIR])
    sizes = np.array([[label_width(label(name)) + 8, NODE_HEIGHT] for name in names])
    places = positions(len(names), ends, sizes[:, 0].max())
    bent = bends(places, sizes, ends)
    arcs = [
        arc(places[start], places[end], bend) for (start, end), bend in zip(ends, bent, strict=True)
    ]

    figure, axes = _canvas(np.concatenate([places - sizes / 2, places + sizes / 2, *arcs]))
    unconverged = set(ranking.unconverged).intersection(names)
    boxes = [
        _draw_node(axes, name, place, size, dashed=name in unconverged)
        for name, place, size in zip(names, places, sizes, strict=True)
    ]
    best = 1.0 if ranking.probabilities else edges["score"].abs().max() or 1.0
    for edge, (start, end), bend in zip(edges.itertuples(), ends, bent, strict=True):
        arrow = FancyArrowPatch(
            tuple(places[start]),
            tuple(places[end]),
            arrowstyle="-" if ranking.paired else SIGNS[edge.sign].head,
            connectionstyle=f"arc3,rad={bend}",
            patchA=boxes[start],
            patchB=boxes[end],
            shrinkA=0,
            shrinkB=0 if ranking.paired else 4,
            color=SIGNS[edge.sign].colour,
            linewidth=0.5 + 1.5 * (edge.score / best) ** 2,
            linestyle="-" if edge.converged else (0, (3, 1.5)),
        )
        axes.add_artist(arrow)
    if len(edges) <= MOST_NUMBERED and len(names) <= MOST_ON_A_CIRCLE:
        _write_scores(axes, edges, arcs, ".2f" if ranking.probabilities else ".3g")

    signs = [SIGNS[sign] for sign in sorted(set(edges["sign"]), reverse=True)]
    keys = [Line2D([], [], color=sign.colour, label=sign.meaning) for sign in signs]
    if unconverged:
        keys.append(Line2D([], [], color=GREY, linestyle="--", label="target has not converged"))
    figure.legend(handles=keys, loc="lower center", ncols=4)
    return figure


def _canvas(points: Floats) -> tuple[Drawing, Axes]:
    """Axes that hold these points and a legend, and whose unit is a printer's point."""
    low, high = points.min(axis=0) - MARGIN, points.max(axis=0) + MARGIN
    spare = max(LEAST_WIDTH - (high - low)[0], 0) / 2
    low -= spare, LEGEND_HEIGHT
    high += spare, 0
    figure = Drawing(tuple((high - low) / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()
    return figure, axes


def _draw_node(axes: Axes, name: str, place: Floats, size: Floats, *, dashed: bool) -> Patch:
    box = FancyBboxPatch(
        tuple(place - size / 2),
        size[0],
        size[1],
        "round,pad=0,rounding_size=6",
        facecolor="#f1f3f5",
        edgecolor=GREY,
        linestyle="--" if dashed else "-",
        zorder=3,
    )
    axes.add_artist(box)
    axes.text(place[0], place[1], label(name), ha="center", va="center_baseline", zorder=4)
    return box


def _write_scores(axes: Axes, edges: pd.DataFrame, arcs: list[Floats], spec: str) -> None:
    backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
    for edge, (x, y) in zip(edges.itertuples(), number_places(arcs), strict=True):
        text, colour = format(edge.score, spec), SIGNS[edge.sign].colour
        axes.text(x, y, text, color=colour, size=8, ha="center", va="center", bbox=backing)
