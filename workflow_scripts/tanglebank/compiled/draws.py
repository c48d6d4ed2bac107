"""Random choices in kernels. Weights come in whole Lanes."""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, lane_max, lane_sum, packed
from tanglebank.compiled.vector_math import exp


@inlined
def below(bound: int, rng: np.random.Generator) -> int:
    return int(rng.random() * bound)


@inlined
def accept(log_ratio: float, rng: np.random.Generator) -> bool:
    """Metropolis's rule, which rejects a NaN."""
    return log_ratio >= 0 or (log_ratio > -40 and rng.random() < math.exp(log_ratio))


@inlined
def exponentiate(weights: Floats) -> tuple[float, float]:
    """Turn log weights into weights of at most 1. Returns the log of their unit, and their sum."""
    lanes, largest, total = packed(weights), -np.inf, 0.0
    for block in range(len(lanes)):
        largest = max(largest, lanes[block])
    log_unit = lane_max(largest)
    for block in range(len(lanes)):
        lanes[block] = exp(lanes[block] - log_unit)
        total += lanes[block]
    return log_unit, lane_sum(total)


@inlined
def draw(weights: Floats, total: float, rng: np.random.Generator) -> int:
    """An index, given the weights' total. Rounding never yields one of weight 0."""
    lanes, remaining = packed(weights), total * rng.random()
    for block in range(len(lanes)):
        passed = lane_sum(lanes[block])
        if remaining >= passed:
            remaining -= passed
            continue
        for index in range(block * LANES, (block + 1) * LANES):
            remaining -= weights[index]
            if remaining < 0:
                return index
    last = len(weights) - 1
    while last and not weights[last] > 0:
        last -= 1
    return last


@inner
def draw_by_logs(weights: Floats, rng: np.random.Generator) -> int:
    """Turn log weights into probabilities, and draw an index."""
    total, lanes = exponentiate(weights)[1], packed(weights)
    for block in range(len(lanes)):
        lanes[block] *= 1 / total
    return draw(weights, 1.0, rng)


@inner
def draw_cumulative(cumulative: Floats, rng: np.random.Generator) -> int:
    """An index, given the running totals of any number of weights."""
    goal, low, size = rng.random() * cumulative[-1], 0, len(cumulative)
    while size > 1:
        half = size // 2
        low += half * (cumulative[low + half - 1] <= goal)
        size -= half
    return low
