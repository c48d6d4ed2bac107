"""Running sums over the states of a chain's top rung."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.bayes.model import Model
from tanglebank.bayes.parents import Sweep
from tanglebank.bayes.scan import Scan
from tanglebank.jit import inlined

EVIDENCE, EVIDENCE_SQUARED, SEGMENTS, LOG_DELTA = range(4)


class Tally(NamedTuple):
    """Maps hold differences at the corners of boxes; cumulative sums turn them into values."""

    edges: Floats
    """(C,)"""
    scalars: Floats
    """(4,)"""
    effects: Floats
    """(X + 1, Y + 1, C): each column's coefficient, 0 when it is no parent."""
    boundaries: Floats
    """(2, X + 1, Y + 1): a boundary before the cell, along x and along y."""
    refusals: Floats
    """(rungs - 1,): the chances with which neighbouring rungs refused to trade."""


def make_tally(model: Model, rungs: int) -> Tally:
    x_corners, y_corners, _, width = model.regression.moments.shape
    return Tally(
        edges=np.zeros(width),
        scalars=np.zeros(4),
        effects=np.zeros((x_corners, y_corners, width)),
        boundaries=np.zeros((2, x_corners, y_corners)),
        refusals=np.zeros(rungs - 1),
    )


@inlined
def record(
    tally: Tally, sweep: Sweep, scan: Scan, boxes: Integers, evidence: float, log_delta: float
) -> None:
    for column in range(len(tally.edges)):
        tally.edges[column] += sweep.edges[column]
    tally.scalars[EVIDENCE] += evidence
    tally.scalars[EVIDENCE_SQUARED] += evidence**2
    tally.scalars[SEGMENTS] += len(boxes)
    tally.scalars[LOG_DELTA] += log_delta
    for segment in range(len(boxes)):
        left, bottom, right, top = boxes[segment]
        for x, y, sign in (
            (left, bottom, 1),
            (right, bottom, -1),
            (left, top, -1),
            (right, top, 1),
        ):
            corner, effects = tally.effects[x, y], sweep.effects[segment]
            for column in range(len(corner)):
                corner[column] += sign * effects[column]
        tally.boundaries[0, left, bottom] += 1
        tally.boundaries[0, left, top] -= 1
        tally.boundaries[1, left, bottom] += 1
        tally.boundaries[1, right, bottom] -= 1
