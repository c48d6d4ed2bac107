"""The ways in which a regulator can act: a lag from its level to its protein, then a response.

A gate is a number from 0 to 1 for each step. All are tabulated once, and shared by the targets.
"""

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.lanes import LANES, aligned_zeros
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
NODES = np.array([1, 3, 5])[:, None] / 6


def gate_table(levels: Floats, points: Steps, point: Integers) -> Floats:
    """Activations (sources, LAGS, measurements · LANES), from `levels` (sources, points)."""
    table, after = aligned_zeros(len(levels), LAGS, len(point) * LANES), levels[:, None]
    before = np.where(points.kinds == FOLLOWING, np.roll(after, 1, axis=2), after)
    table[:, CURRENT] = _activations(after, point)
    table[:, HELD] = _activations(before, point)
    table[:, INTERPOLATED] = _activations(before + (after - before) * NODES, point)
    for index, lifetime in enumerate(LIFETIMES):
        for past, cyclic in enumerate((False, True)):
            protein = proteins(before, after, points, lifetime, cyclic=cyclic)
            table[:, INTERPOLATED + 1 + 2 * index + past] = _activations(protein, point)
    return table


def proteins(
    before: Floats, after: Floats, points: Steps, lifetime: float, *, cyclic: bool
) -> Floats:
    """(sources, NODES, points): the solution p of τ dp/dt = x - p, with x linear within a step.

    `before` and `after` (sources, 1, points) are x at each step's ends. What came before a series
    is unknown: p starts in balance with x or, if `cyclic`, where the series leaves it.
    """
    lag = (after - before) * lifetime / points.lengths
    kept = np.exp(-points.lengths / lifetime)
    starts = before.copy()
    for first, stop in zip(points.bounds[:-1], points.bounds[1:], strict=True):
        protein = before[..., first]
        for step in [*range(first + 1, stop)] * (1 + cyclic):
            starts[..., step] = protein
            transient = protein - before[..., step] + lag[..., step]
            protein = after[..., step] - lag[..., step] + transient * kept[step]
    return before + (after - before) * NODES - lag + (starts - before + lag) * kept**NODES


def activation_curves(share: Floats) -> list[Floats]:
    """Each activation, by a protein at this share of its peak."""
    return [share, *(1 - 1 / (1 + (share / half) ** power) for half, power in HILL_CURVES)]


def _activations(protein: Floats, point: Integers) -> Floats:
    """(sources, measurements · LANES): means over the nodes."""
    share = protein.clip(0) / protein.max(axis=(1, 2), keepdims=True).clip(1e-12)
    means = np.stack([curve.mean(axis=1) for curve in activation_curves(share)], axis=2)
    return means[:, point].reshape(len(protein), -1)
