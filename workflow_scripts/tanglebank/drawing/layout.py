"""Where a graph's nodes, edges and numbers go, so that none hides another. All in points."""

import math

import networkx as nx
import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from tanglebank.arrays import Floats, Integers

MOST_ON_A_CIRCLE = 14
# Free slots let the nodes stay near where the layout wants them.
SLOTS_PER_NODE = 2.6
ROW_HEIGHT = 38.0
COLUMN_GAP = 24.0
# A wider drawing would shrink on the page until its names are hard to read, so it grows down.
WIDEST = 900.0
# An arc's control point lies this share of its length to one side. The first that is free wins.
BENDS = np.array([0.1, -0.1, 0.22, -0.22, 0.35, -0.35, 0.5, -0.5])
CLEARANCE = 10.0
ALONG = np.linspace(0, 1, 41)[:, None]
NUMBER_SIZE = np.array([24.0, 11.0])


def positions(count: int, edges: Integers, label_width: float) -> Floats:
    """(count, 2), for labels of at most this width. An edge is a row of two node numbers."""
    if count <= MOST_ON_A_CIRCLE:
        angles = 2 * np.pi * np.arange(count) / count
        height = max(60, 18 * count)
        width = max(1.3 * height, (label_width + COLUMN_GAP) * max(1, count / 5))
        return np.column_stack([width * np.sin(angles), height * np.cos(angles)])
    return _snapped(_spread(count, edges), label_width + COLUMN_GAP)


def _spread(count: int, edges: Integers) -> Floats:
    """Kamada and Kawai's layout. Capping the distances keeps separate parts close together."""
    links = nx.empty_graph(count)
    links.add_edges_from(edges.tolist())
    steps = nx.floyd_warshall_numpy(links)
    steps = np.minimum(steps, max(3, 0.55 * math.sqrt(count)))
    distances = {node: dict(enumerate(row)) for node, row in enumerate(steps)}
    start = nx.spring_layout(links, seed=1)
    return np.array(list(nx.kamada_kawai_layout(links, distances, start).values()))


def _snapped(places: Floats, column_width: float) -> Floats:
    """Give each node its own slot in a brick pattern, moving the nodes as little as possible."""
    slot_count = SLOTS_PER_NODE * len(places)
    columns = math.ceil(math.sqrt(slot_count * ROW_HEIGHT / column_width))
    columns = min(columns, max(3, int(WIDEST / column_width)))
    row, column = np.divmod(np.arange(columns * math.ceil(slot_count / columns)), columns)
    slots = np.column_stack([(column + row % 2 / 2) * column_width, row * ROW_HEIGHT])
    wanted = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9) * slots.max(axis=0)
    return slots[linear_sum_assignment(((wanted[:, None] - slots) ** 2).sum(axis=2))[1]]


def bends(places: Floats, sizes: Floats, edges: Integers) -> Floats:
    """(edges,): for each, the slightest bend that passes behind the fewest other nodes."""
    chosen: dict[tuple[int, int], float] = {}
    for start, end in edges:
        points = np.array([arc(places[start], places[end], bend) for bend in BENDS])
        others = np.delete(np.arange(len(places)), [start, end])
        offsets = np.abs(points[:, :, None] - places[others]) - sizes[others] / 2
        behind = offsets.max(axis=3) < CLEARANCE
        # The opposite edge runs the other way, so the opposite bend would lie on top of it.
        taken = np.equal(BENDS, -chosen.get((end, start), 0))
        chosen[start, end] = BENDS[np.where(taken, np.inf, behind.sum(axis=(1, 2))).argmin()]
    return np.array(list(chosen.values()))


def arc(start: Floats, end: Floats, bend: float) -> Floats:
    """(points, 2) along what matplotlib draws for the connection style `arc3`."""
    dx, dy = end - start
    return start + ALONG * (end - start) + 2 * ALONG * (1 - ALONG) * bend * np.array([dy, -dx])


def number_places(arcs: list[Floats]) -> list[Floats]:
    """A point in the middle half of each arc, as far as may be from other arcs and numbers."""

    def room(spots: Floats, others: Floats) -> Floats:
        distances = (np.abs(spots[:, None] - others) / NUMBER_SIZE).max(axis=2)
        return distances.min(axis=1, initial=1.0)

    placed: list[Floats] = []
    for index, points in enumerate(arcs):
        spots = points[len(points) // 4 : -len(points) // 4]
        others = np.delete(arcs, index, axis=0).reshape(-1, 2)
        off_centre = np.abs(np.linspace(-0.01, 0.01, len(spots)))
        merit = 3 * room(spots, np.reshape(placed, (-1, 2))) + room(spots, others) - off_centre
        placed.append(spots[merit.argmax()])
    return placed
