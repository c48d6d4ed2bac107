"""The ways in which a regulator can act: a lag from its level to its protein, then a response.

A gate is a number from 0 to 1 for each step. All are tabulated once, and shared by the targets.
`protein` and `activation` take arrays for that table, and single numbers in a simulation.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.lanes import LANES, Number, aligned_zeros
from tanglebank.models.kinetic.priors import (
    CURRENT,
    HELD,
    HILL_CURVES,
    INTERPOLATED,
    LAGS,
    LIFETIMES,
)
from tanglebank.models.kinetic.steps import FOLLOWING, Steps

# A linear activation and one for each curve. The repressions are 1 less each.
ACTIVATIONS = 1 + len(HILL_CURVES)
RESPONSES = 2 * ACTIVATIONS
assert ACTIVATIONS == LANES, "kernels weigh a protein's activations side by side"
# Where in a step a gate is evaluated, to be averaged.
NODES = (1 / 6, 3 / 6, 5 / 6)
FIRST_PROTEIN = INTERPOLATED + 1


class Gates(NamedTuple):
    activations: Floats
    """(sources, LAGS, measurements · LANES)"""
    peaks: Floats
    """(sources, LAGS): each protein's highest level."""
    proteins: Floats
    """(sources, LAGS, points)"""


@register_jitable  # type: ignore[untyped-decorator]
def protein(
    lag: int, start: Number, before: Number, after: Number, length: Number, node: Number
) -> Number:
    """What acts at the share `node` of a step, in which a level x goes from `before` to `after`.

    That is x itself, or the solution p of τ dp/dt = x - p from `start`, with x linear in time.
    """
    level = before + (after - before) * (1.0 if lag == CURRENT else node * (lag != HELD))
    if lag < FIRST_PROTEIN:
        return level
    lifetimes = length / LIFETIMES[(lag - FIRST_PROTEIN) // 2]
    behind = (after - before) / lifetimes
    return level - behind + (start - before + behind) * np.exp(-lifetimes * node)


@register_jitable  # type: ignore[untyped-decorator]
def activation(curve: int, share: Number) -> Number:
    """By a protein at this share of its peak."""
    if curve == 0:
        return share
    half, exponent = HILL_CURVES[curve - 1]
    return 1 - 1 / (1 + (share / half) ** exponent)


def activation_curves(share: Floats) -> list[Floats]:
    return [activation(curve, share) for curve in range(ACTIVATIONS)]


def gate_table(levels: Floats, points: Steps, point: Integers) -> Gates:
    """From the sources' `levels` (sources, points), for measurements made at each `point`."""
    sources, nodes = len(levels), np.array(NODES)[:, None, None]
    table, peaks = aligned_zeros(sources, LAGS, len(point) * LANES), np.zeros((sources, LAGS))
    before = np.where(points.kinds == FOLLOWING, np.roll(levels, 1, axis=1), levels)
    proteins = np.stack([proteins_at_points(lag, levels, points) for lag in range(LAGS)], axis=1)
    for lag in range(LAGS):
        starts = np.roll(proteins[:, lag], 1, axis=1)
        acting = protein(lag, starts, before, levels, points.lengths, nodes)
        acting = acting.reshape(-1, *levels.shape).clip(0)
        peaks[:, lag] = acting.max(axis=(0, 2)).clip(1e-12)
        curves = activation_curves(acting / peaks[:, lag, None])
        means = np.stack([curve.mean(axis=0) for curve in curves], axis=2)
        table[:, lag] = means[:, point].reshape(sources, -1)
    return Gates(table, peaks, proteins)


def proteins_at_points(lag: int, levels: Floats, points: Steps) -> Floats:
    """(sources, points). What came before a series is unknown: a protein starts in balance with its
    source or, from a cyclic past, where the series would then leave it."""
    proteins = levels.copy()
    if lag < FIRST_PROTEIN:
        return proteins
    for first, stop in zip(points.bounds[:-1], points.bounds[1:], strict=True):
        for turn in range(1 + (lag - FIRST_PROTEIN) % 2):
            if turn and points.kinds[stop - 1] == FOLLOWING:
                proteins[:, first] = proteins[:, stop - 1]
            for step in range(first + 1, stop):
                ends = (levels[:, step - 1], levels[:, step], points.lengths[step])
                proteins[:, step] = protein(lag, proteins[:, step - 1], *ends, 1.0)
    return proteins
