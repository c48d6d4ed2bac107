"""Running sums over the states of a chain's top rungs."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inner
from tanglebank.models.regression.model import Model
from tanglebank.models.regression.parents import Sweep


class Tally(NamedTuple):
    """Maps hold differences at the corners of boxes; cumulative sums turn them into values."""

    edges: Floats
    """(targets, C)"""
    evidence: Floats
    """(targets, 2): the log likelihood and its square."""
    segments: Floats
    """(targets,)"""
    effects: Floats
    """(targets, X + 1, Y + 1, C): each column's coefficient, 0 when it is no parent."""
    boundaries: Floats
    """(targets, 2, X + 1, Y + 1): a boundary before the cell, along x and along y."""
    spans: Floats
    """(targets, X + 1, X + 1): the height of the segments that run from one x to another."""
    refusals: Floats
    """(rungs - 1,): the chances with which neighbouring rungs refused to trade."""


def make_tally(model: Model, rungs: int) -> Tally:
    corners, width = np.add(model.cells, 1), model.regressions.response + 1
    return Tally(
        edges=np.zeros((model.targets, width)),
        evidence=np.zeros((model.targets, 2)),
        segments=np.zeros(model.targets),
        effects=np.zeros((model.targets, *corners, width)),
        boundaries=np.zeros((model.targets, 2, *corners)),
        spans=np.zeros((model.targets, corners[0], corners[0])),
        refusals=np.zeros(rungs - 1),
    )


@inner
def record(tally: Tally, target: int, sweep: Sweep, boxes: Integers, evidence: float) -> None:
    edges = tally.edges[target]
    for column in range(len(edges)):
        edges[column] += sweep.edges[column]
    tally.evidence[target, 0] += evidence
    tally.evidence[target, 1] += evidence**2
    tally.segments[target] += len(boxes)
    boundaries = tally.boundaries[target]
    for segment in range(len(boxes)):
        left, bottom, right, top = boxes[segment]
        for x, y, sign in (
            (left, bottom, 1),
            (right, bottom, -1),
            (left, top, -1),
            (right, top, 1),
        ):
            corner, effects = tally.effects[target, x, y], sweep.effects[segment]
            for column in range(len(corner)):
                corner[column] += sign * effects[column]
        tally.spans[target, left, right] += top - bottom
        boundaries[0, left, bottom] += 1
        boundaries[0, left, top] -= 1
        boundaries[1, left, bottom] += 1
        boundaries[1, right, bottom] -= 1
