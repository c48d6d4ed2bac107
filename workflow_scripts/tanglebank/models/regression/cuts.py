"""Partitions of the lattice into boxes, their priors, and reversible-jump moves between them.

A partition is a list of cuts in order of their times, which lie in (0, 1). A cut has an axis, a
gap along it and an anchor cell across it. A global cut (BRAM) splits every box that spans its gap,
and its time and anchor are idle, uniform marks. A local cut splits only the box that holds its
anchor at its time, which makes the list a Mondrian process (BRAMP).

Editing the list does what takes several kinds of move on a tree. An early birth or death inserts or
removes an inner cut, and later cuts shorten or lengthen to fit; a new time rotates the tree.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Records
from tanglebank.compiled.draws import below
from tanglebank.compiled.jit import inlined

CUT = np.dtype([("axis", np.int64), ("gap", np.int64), ("anchor", np.int64), ("time", np.float64)])
MAX_SEGMENTS = 1024


class CutPrior(NamedTuple):
    """A Partition as the kernels take it."""

    cells: Integers
    positions: Floats
    """(2, most cells): the total length of the gaps before each cell."""
    log_rates: Floats
    """(2, most cells): the log of each gap's length times the budget."""
    log_integers: Floats
    budget: float
    by_counts: Floats
    by_span: Floats
    borders: Integers
    """(2, most cells + 2): room to sort global cuts."""
    fewest_rows: int


@inlined
def lay_out(prior: CutPrior, cuts: Records, boxes: Integers) -> tuple[int, float]:
    """Write the boxes (x from, y from, x to, y to). Returns their number and the log prior density.

    A list with a cut that splits nothing has density 0, as has one with more boxes than fit.
    """
    if prior.budget > 0:
        return _lay_out_local(prior, cuts, boxes)
    return _lay_out_global(prior, cuts, boxes)


@inlined
def _lay_out_local(prior: CutPrior, cuts: Records, boxes: Integers) -> tuple[int, float]:
    """Under the Mondrian prior a gap of length g is cut at the rate g · budget. A cut at time t
    across a box of breadth h leaves h - g more length in which no cut may fall for the time 1 - t,
    and its anchor is uniform over the box."""
    boxes[0, 0], boxes[0, 1], boxes[0, 2], boxes[0, 3] = 0, 0, prior.cells[0], prior.cells[1]
    count, density = 1, 0.0
    for cut in cuts:
        along, gap, anchor = cut["axis"] & 1, cut["gap"], cut["anchor"]
        across, split = 1 - along, -1
        for index in range(count):
            box = boxes[index]
            spans = (box[along] < gap) & (gap < box[2 + along])
            split = index if spans & (box[across] <= anchor) & (anchor < box[2 + across]) else split
        if split < 0 or count == len(boxes):
            return 0, -np.inf
        box = boxes[split]
        for side in range(4):
            boxes[count, side] = box[side]
        box[2 + along] = boxes[count, along] = gap
        count += 1
        low, high = box[across], box[2 + across]
        breadth = prior.positions[across, high - 1] - prior.positions[across, low]
        length = prior.positions[along, gap] - prior.positions[along, gap - 1]
        density += prior.log_rates[along, gap] - prior.log_integers[high - low]
        density -= prior.budget * (1 - cut["time"]) * (breadth - length)
    return count, density


@inlined
def _lay_out_global(prior: CutPrior, cuts: Records, boxes: Integers) -> tuple[int, float]:
    """The boxes are those of a grid, in order along x. Anchors are uniform."""
    borders, y_cuts = prior.borders, 0
    for cut in cuts:
        along, gap, place, alike = cut["axis"] & 1, cut["gap"], 1, 0
        # Counting sorts these few without a branch to mispredict.
        for other in cuts:
            place += (other["axis"] == along) & (other["gap"] < gap)
            alike += (other["axis"] == along) & (other["gap"] == gap)
        if alike > 1 or not 0 < gap < prior.cells[along]:
            return 0, -np.inf
        borders[along, place] = gap
        y_cuts += along
    x_cuts, count = len(cuts) - y_cuts, 0
    if x_cuts >= prior.by_counts.shape[0] or y_cuts >= prior.by_counts.shape[1]:
        return 0, -np.inf
    if (x_cuts + 1) * (y_cuts + 1) > len(boxes):
        return 0, -np.inf

    borders[0, x_cuts + 1], borders[1, y_cuts + 1] = prior.cells[0], prior.cells[1]
    density = prior.by_counts[x_cuts, y_cuts]
    density -= (
        x_cuts * prior.log_integers[prior.cells[1]] + y_cuts * prior.log_integers[prior.cells[0]]
    )
    for x in range(x_cuts + 1):
        left, right = borders[0, x], borders[0, x + 1]
        if len(prior.by_span) > 1:
            density += prior.by_span[left, right]
        for y in range(y_cuts + 1):
            box = boxes[count]
            box[0], box[1], box[2], box[3] = left, borders[1, y], right, borders[1, y + 1]
            count += 1
    return count, density


@inlined
def _birth_log_density(prior: CutPrior, along: int) -> float:
    axes = (prior.cells[0] > 1) + (prior.cells[1] > 1)
    logs = prior.log_integers
    return -(logs[axes] + logs[prior.cells[along] - 1] + logs[prior.cells[1 - along]])


@inlined
def _remove(cuts: Records, count: int, index: int) -> None:
    for later in range(index, count - 1):
        cuts[later] = cuts[later + 1]


@inlined
def insert_cut(cuts: Records, count: int, along: int, gap: int, anchor: int, time: float) -> None:
    index = count
    while index > 0 and cuts[index - 1]["time"] > time:
        cuts[index] = cuts[index - 1]
        index -= 1
    cut = cuts[index]
    cut["axis"], cut["gap"], cut["anchor"], cut["time"] = along, gap, anchor, time


@inlined
def edit_cuts(
    prior: CutPrior, cuts: Records, count: int, rng: np.random.Generator
) -> tuple[int, float]:
    """Make one random edit in place. Returns the new count and log q(back) - log q(forth)."""
    choice = rng.random()
    if choice < 0.25:
        if count == len(cuts) or prior.cells[0] * prior.cells[1] == 1:
            return count, -np.inf
        along = (
            below(2, rng) if min(prior.cells[0], prior.cells[1]) > 1 else int(prior.cells[1] > 1)
        )
        gap, anchor = 1 + below(prior.cells[along] - 1, rng), below(prior.cells[1 - along], rng)
        insert_cut(cuts, count, along, gap, anchor, rng.random())
        return count + 1, -prior.log_integers[count + 1] - _birth_log_density(prior, along)
    if count == 0:
        return count, -np.inf

    index = below(count, rng)
    cut = cuts[index]
    along, gap, anchor = cut["axis"], cut["gap"], cut["anchor"]
    if choice < 0.5:
        _remove(cuts, count, index)
        return count - 1, prior.log_integers[count] + _birth_log_density(prior, along)
    if choice < 0.8 or prior.budget == 0:
        # Steps of every scale, the short ones most often.
        step = int(math.exp(rng.random() ** 2 * prior.log_integers[prior.cells[along]]))
        cut["gap"] = gap + step if rng.random() < 0.5 else gap - step
    elif choice < 0.9:
        cut["anchor"] = below(prior.cells[1 - along], rng)
    else:
        _remove(cuts, count, index)
        insert_cut(cuts, count - 1, along, gap, anchor, rng.random())
    return count, 0.0
