"""Sparse Bayesian regression by the fast marginal likelihood algorithm (Tipping and Faul 2003)."""

import math
from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import kernel
from tanglebank.models.comparison.linear import compressed

# With as many candidates as rows, the likelihood may rise until no noise is left.
LEAST_NOISE = 1e-4
LEAST_GAIN = 1e-6
MAX_STEPS = 10_000


@dataclass(frozen=True, eq=False)
class Relevance:
    weights: Floats
    """The posterior means."""
    variances: Floats
    """The weights' prior variances, 1/α; 0 for a pruned column."""
    noise: float


def maximise_evidence(table: Floats, freedom: int) -> Relevance:
    """Maximise N(y | 0, σ²C), C = I + X diag(γ) Xᵀ, for `table` = [y, X] with `freedom` rows' worth
    of information.

    Each step sets σ² to its optimum, and then the one γ_j whose optimum gains most, which adds,
    re-estimates or deletes a column. With s = xᵀC⁻¹x and q = xᵀC⁻¹y, both without column j in C,
    that optimum is max(0, q²/σ² - s) / s².
    """
    weights, ratios, noise = _ascend(np.ascontiguousarray(compressed(table).T), max(freedom, 1))
    return Relevance(weights, ratios * noise, noise)


@kernel
def _ascend(table: Floats, freedom: int) -> tuple[Floats, Floats, float]:
    """The weights' means, γ and σ², for `table` (1 + candidates, rows) with y first."""
    count, rows = table.shape
    # For every row x of the table: γ, xᵀC⁻¹x and xᵀC⁻¹y.
    ratios, sparsity, quality = np.zeros(count), np.empty(count), table @ table[0]
    for column in range(count):
        sparsity[column] = table[column] @ table[column]
    inverse, noise = np.eye(rows), 1.0
    for _ in range(MAX_STEPS):
        noise = max(quality[0] / freedom, LEAST_NOISE)
        best, best_gain, best_change, step = 0, LEAST_GAIN, 0.0, 0.0
        for column in range(1, count):
            ratio, fit = ratios[column], quality[column] ** 2 / noise
            if ratio == 0 and fit <= sparsity[column]:
                continue
            without = 1 - ratio * sparsity[column]
            s = max(sparsity[column] / without, 1e-12)
            change = max(fit / without**2 - s, 0) / s**2 - ratio
            # The factor by which the change multiplies |C|, in a form that cannot cancel.
            growth = (1 + (ratio + change) * s) / (1 + ratio * s)
            gain = (change * fit / growth - math.log(growth)) / 2
            if gain > best_gain:
                best, best_gain, best_change, step = column, gain, change, change / growth
        if not best:
            break
        ratios[best] += best_change
        direction = inverse @ table[best]
        overlaps = table @ direction
        for column in range(count):
            sparsity[column] -= step * overlaps[column] ** 2
            quality[column] -= step * overlaps[column] * overlaps[0]
        for i in range(rows):
            factor = step * direction[i]
            for j in range(rows):
                inverse[i, j] -= factor * direction[j]
    return (ratios * quality)[1:], ratios[1:], noise
