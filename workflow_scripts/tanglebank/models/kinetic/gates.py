"""The ways in which a regulator can act: a lag from its level to its protein, then a response.

A gate is a number from 0 to 1 for each step. All are tabulated once, and shared by the targets.
"""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.lanes import LANES, aligned_zeros
from tanglebank.models.kinetic.steps import Steps

# A protein's mean lifetime, in median steps.
LIFETIMES = (0.35, 0.75, 1.5, 3.0)
# The level itself, held or interpolated; then each lifetime from a steady and a cyclic past.
HELD, INTERPOLATED = range(2)
LAGS = 2 + 2 * len(LIFETIMES)
# Each Hill curve's threshold, as a share of the protein's peak, and its exponent.
HILL_CURVES = ((0.1, 2), (0.25, 2), (0.6, 2), (0.2, 4), (0.4, 4), (0.7, 4), (0.85, 4))
# A linear activation and one for each curve. The repressions are 1 less each.
ACTIVATIONS = 1 + len(HILL_CURVES)
RESPONSES = 2 * ACTIVATIONS
assert ACTIVATIONS == LANES, "kernels weigh a protein's activations side by side"
# Where in a step a gate is evaluated, to be averaged.
NODES = np.array([1, 3, 5])[:, None] / 6


def gate_table(levels: Floats, steps: Steps) -> Floats:
    """Activations (sources, LAGS, steps · LANES), from `levels` (sources, samples) from 0 to 1."""
    table = aligned_zeros(len(levels), LAGS, len(steps.first) * LANES)
    before, after = levels[:, None, steps.first], levels[:, None, steps.first + 1]
    table[:, HELD] = _activations(before)
    table[:, INTERPOLATED] = _activations(before + (after - before) * NODES)
    for index, lifetime in enumerate(LIFETIMES):
        for past, cyclic in enumerate((False, True)):
            protein = proteins(before, after, steps, lifetime, cyclic=cyclic)
            table[:, 2 + 2 * index + past] = _activations(protein)
    return table


def proteins(
    before: Floats, after: Floats, steps: Steps, lifetime: float, *, cyclic: bool
) -> Floats:
    """(sources, NODES, steps): the solution p of τ dp/dt = x - p, with x linear within a step.

    `before` and `after` (sources, 1, steps) are x at each step's ends. What came before a series
    is unknown: p starts in balance with x or, if `cyclic`, where the series leaves it.
    """
    lag = (after - before) * lifetime / steps.lengths
    kept = np.exp(-steps.lengths / lifetime)
    starts = np.empty_like(before)
    for first, stop in zip(steps.bounds[:-1], steps.bounds[1:], strict=True):
        protein = before[..., first]
        for step in [*range(first, stop)] * (1 + cyclic):
            starts[..., step] = protein
            transient = protein - before[..., step] + lag[..., step]
            protein = after[..., step] - lag[..., step] + transient * kept[step]
    return before + (after - before) * NODES - lag + (starts - before + lag) * kept**NODES


def activation_curves(share: Floats) -> list[Floats]:
    """Each activation, by a protein at this share of its peak."""
    return [share, *(1 - 1 / (1 + (share / half) ** power) for half, power in HILL_CURVES)]


def _activations(protein: Floats) -> Floats:
    """(sources, steps · LANES): means over the nodes."""
    share = protein.clip(0) / protein.max(axis=(1, 2), keepdims=True).clip(1e-12)
    curves = activation_curves(share)
    return np.stack([curve.mean(axis=1) for curve in curves], axis=2).reshape(len(protein), -1)
