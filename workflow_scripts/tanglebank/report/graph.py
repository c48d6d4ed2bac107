"""A network as a drawing and as a networkx graph."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from tanglebank.errors import InputError
from tanglebank.methods import method_class
from tanglebank.network import Network
from tanglebank.report.layout import MOST_ON_A_CIRCLE, positions
from tanglebank.report.ranking import PAIR, Ranking
from tanglebank.report.style import BLUE, GREY, RED, label, label_width, styled

MOST_DRAWN = 100
MOST_DRAWN_ON_REQUEST = 500
MOST_NUMBERED = 30
NODE_HEIGHT = 16.0
BEND = 0.12
# In points: around the drawing, for the legend below it, and the least that the legend needs.
MARGIN, LEGEND_HEIGHT, LEAST_WIDTH = 20.0, 24.0, 460.0
SIGNS = {
    1: ("positive", BLUE, "-|>,head_length=7,head_width=3"),
    -1: ("negative", RED, "|-|,widthA=0,widthB=4.5"),
    0: ("no sign", GREY, "->,head_length=6,head_width=3"),
}


def to_networkx(network: Network, threshold: float | None = None) -> nx.DiGraph:
    """Every variable that took part, and edges with `score`, `sign` and `converged`."""
    edges = network.edges
    graph = nx.DiGraph(method=network.method)
    graph.add_nodes_from(participants(network))
    kept = edges if threshold is None else edges[edges["score"] >= threshold]
    graph.add_edges_from(
        (edge.pop("regulator"), edge.pop("target"), edge) for edge in kept.to_dict("records")
    )
    return graph


def participants(network: Network) -> list[str]:
    regulators = (result.regulators for result in network.results.values())
    return sorted(set(network.results).union(*regulators))


def network_figure(network: Network, threshold: float | None = None) -> Figure:
    ranking = Ranking(network, method_class(network.method).gives_probabilities)
    if threshold is None:
        return draw_network(ranking, ranking.found.head(MOST_DRAWN))
    edges = ranking.at_least(threshold)
    if len(edges) > MOST_DRAWN_ON_REQUEST:
        raise InputError(
            f"{len(edges):,} edges score at least {threshold:g}, and a drawing holds "
            f"{MOST_DRAWN_ON_REQUEST}. Raise the threshold, or use to_networkx()."
        )
    return draw_network(ranking, edges)


@styled()
def draw_network(ranking: Ranking, edges: pd.DataFrame) -> Figure:
    """Variables without an edge are drawn only in a small network."""
    names = participants(ranking.network)
    if len(names) > MOST_ON_A_CIRCLE:
        names = sorted(set(edges[PAIR].to_numpy().ravel()))
    if not names:
        figure = Figure((LEAST_WIDTH / 72, 1))
        figure.text(0.5, 0.5, "No edge reaches the threshold.", ha="center")
        return figure
    graph = nx.DiGraph()
    graph.add_nodes_from(names)
    graph.add_edges_from(edges[PAIR].to_numpy())
    widths = {name: label_width(label(name)) + 8 for name in names}
    places = positions(graph, max(widths.values()))

    size = np.ptp(places, axis=0) + [max(widths.values()), LEGEND_HEIGHT] + 2 * MARGIN
    size[0] = max(size[0], LEAST_WIDTH)
    places += (size + [0, LEGEND_HEIGHT] - places.min(axis=0) - places.max(axis=0)) / 2  # noqa: RUF005
    place = dict(zip(names, places, strict=True))
    figure = Figure(tuple(size / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, size[0]), ylim=(0, size[1]))
    axes.set_axis_off()

    boxes, unconverged = {}, set(ranking.unconverged)
    for name, (x, y) in place.items():
        boxes[name] = FancyBboxPatch(
            (x - widths[name] / 2, y - NODE_HEIGHT / 2),
            widths[name],
            NODE_HEIGHT,
            "round,pad=0,rounding_size=6",
            facecolor="#f1f3f5",
            edgecolor=GREY,
            linestyle="--" if name in unconverged else "-",
            zorder=3,
        )
        axes.add_artist(boxes[name])
        axes.text(x, y, label(name), ha="center", va="center_baseline", zorder=4)

    best = 1.0 if ranking.probabilities else edges["score"].abs().max() or 1.0
    for edge in edges.itertuples():
        _, colour, head = SIGNS[edge.sign]
        start, end = place[edge.regulator], place[edge.target]
        arrow = FancyArrowPatch(
            tuple(start),
            tuple(end),
            arrowstyle=head,
            connectionstyle=f"arc3,rad={BEND}",
            patchA=boxes[edge.regulator],
            patchB=boxes[edge.target],
            shrinkA=0,
            shrinkB=4,
            color=colour,
            linewidth=0.5 + 1.5 * (edge.score / best) ** 2,
            linestyle="-" if edge.converged else (0, (3, 1.5)),
        )
        axes.add_artist(arrow)
        if len(edges) <= MOST_NUMBERED and len(names) <= MOST_ON_A_CIRCLE:
            # On the arc and short of its middle, where the chords of a circle meet.
            along, (dx, dy) = 0.4, end - start
            x, y = start + along * (end - start) + 2 * along * (1 - along) * BEND * np.r_[dy, -dx]
            axes.text(
                x,
                y,
                format(edge.score, ".2f" if ranking.probabilities else ".3g"),
                color=colour,
                size=8,
                ha="center",
                va="center",
                bbox={"facecolor": "white", "linewidth": 0, "pad": 1},
            )

    keys = [
        Line2D([], [], color=colour, label=meaning)
        for sign, (meaning, colour, _) in SIGNS.items()
        if (edges["sign"] == sign).any()
    ]
    if unconverged.intersection(names):
        keys.append(Line2D([], [], color=GREY, linestyle="--", label="target has not converged"))
    figure.legend(handles=keys, loc="lower center", ncols=4)
    return figure
