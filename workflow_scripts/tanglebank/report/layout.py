"""Where a graph's nodes go, so that no two labels overlap."""

import math

import networkx as nx
import numpy as np

from tanglebank.arrays import Floats

MOST_ON_A_CIRCLE = 14
# Free slots let the nodes stay near where the layout wants them.
SLOTS_PER_NODE = 2.6
ROW_HEIGHT = 34.0
COLUMN_GAP = 16.0


def positions(graph: nx.DiGraph, label_width: float) -> Floats:
    """(nodes, 2), in points, for labels of at most this width."""
    count = len(graph)
    if count <= MOST_ON_A_CIRCLE:
        angles = 2 * np.pi * np.arange(count) / count
        height = max(60, 16 * count)
        width = max(1.3 * height, (label_width + COLUMN_GAP) * max(1, count / 5))
        return np.column_stack([width * np.sin(angles), height * np.cos(angles)])
    return _snapped(_spread(graph), label_width + COLUMN_GAP)


def _spread(graph: nx.DiGraph) -> Floats:
    """Kamada and Kawai's layout. Capping the distances keeps separate parts close together."""
    links = nx.convert_node_labels_to_integers(graph.to_undirected())
    steps = nx.floyd_warshall_numpy(links, weight=None)
    steps = np.minimum(steps, max(3, 0.55 * math.sqrt(len(graph))))
    distances = {node: dict(enumerate(row)) for node, row in enumerate(steps)}
    start = nx.spring_layout(links, weight=None, seed=1)
    return np.array(list(nx.kamada_kawai_layout(links, distances, start).values()))


def _snapped(places: Floats, column_width: float) -> Floats:
    """Give each node its own slot in a brick pattern, moving the nodes as little as possible."""
    from scipy.optimize import linear_sum_assignment

    slot_count = SLOTS_PER_NODE * len(places)
    columns = math.ceil(math.sqrt(slot_count * ROW_HEIGHT / column_width))
    row, column = np.divmod(np.arange(columns * math.ceil(slot_count / columns)), columns)
    slots = np.column_stack([(column + row % 2 / 2) * column_width, row * ROW_HEIGHT])
    wanted = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9) * slots.max(axis=0)
    return slots[linear_sum_assignment(((wanted[:, None] - slots) ** 2).sum(axis=2))[1]]
