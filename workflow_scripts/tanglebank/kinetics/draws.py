"""Random choices in kernels."""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.jit import inlined, inner
from tanglebank.lanes import lane_max, lane_sum, packed
from tanglebank.vector_math import exp


@inlined
def below(rng: np.random.Generator, bound: int) -> int:
    return int(rng.random() * bound)


@inner
def draw_cumulative(rng: np.random.Generator, cumulative: Floats) -> int:
    """An index, given the running totals of the weights."""
    goal, low, size = rng.random() * cumulative[-1], 0, len(cumulative)
    while size > 1:
        half = size // 2
        low += half * (cumulative[low + half - 1] <= goal)
        size -= half
    return low


@inner
def draw_weighted(rng: np.random.Generator, weights: Floats) -> int:
    """Turn log weights, in whole Lanes, into probabilities, and draw an index."""
    lanes = packed(weights)
    largest = lanes[0]
    for row in range(1, len(lanes)):
        largest = max(largest, lanes[row])
    best, total = lane_max(largest), 0.0
    for row in range(len(lanes)):
        lanes[row] = exp(lanes[row] - best)
        total += lanes[row]
    scale = 1 / lane_sum(total)
    for row in range(len(lanes)):
        lanes[row] *= scale
    # Rounding never yields an index of probability 0.
    remainder, chosen = rng.random(), 0
    for index in range(len(weights)):
        if weights[index] > 0:
            remainder, chosen = remainder - weights[index], index
            if remainder < 0:
                break
    return chosen
