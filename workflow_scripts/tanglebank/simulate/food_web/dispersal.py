"""Dispersal with weight exp(-decay × distance), in which no individual leaves the grid."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers

# Moves with less weight than this, against 1 for staying, are left out.
LEAST_WEIGHT = 1e-6


class Dispersal(NamedTuple):
    """Moves on a flattened grid whose rows are `stride` apart, so that none wraps round."""

    stride: int
    offsets: Integers
    """(moves,), in increasing order."""
    weights: Floats
    """(moves,)."""
    shares: Floats
    """(x, y): 1 over the total weight of the moves that stay on the grid."""


def dispersal_on(size: int, decay: float) -> Dispersal:
    steps = np.arange(1 - size, size)
    weights = np.exp(-decay * np.hypot(steps[:, None], steps))
    weights[weights < LEAST_WEIGHT] = 0
    across, along = steps[np.argwhere(weights).T]
    stride = size + int(along.max())
    destinations = np.arange(size)[:, None] + steps
    inside = ((destinations >= 0) & (destinations < size)).astype(float)
    shares = 1 / (inside @ weights @ inside.T)
    return Dispersal(stride, across * stride + along, weights[weights > 0], shares)
