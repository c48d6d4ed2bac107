"""The marginal likelihood of one segment.

In a segment of n rows with design D, y = D w + N(0, σ²), σ² ~ IG(a, b), and w is normal about 0
with covariance δσ² I (the ridge prior) or δσ² (DᵀD)⁻ (the g-prior). Integrating out w and σ²,

    log L = a log b + c(n) - complexity / 2 - (a + n/2) log(b + misfit / 2)

    ridge:    complexity = log |I + δ DᵀD|       misfit = yᵀy - yᵀD (DᵀD + I/δ)⁻¹ Dᵀy
    g-prior:  complexity = rank(D) log(1 + δ)    misfit = yᵀy - δ/(1 + δ) yᵀD (DᵀD)⁻ Dᵀy

Segments that share σ² add up their n, complexity and misfit first; others add up their log L.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import Number, choose
from tanglebank.compiled.vector_math import log

# A product of this many pivots cannot overflow, so they share one logarithm.
PIVOTS_PER_LOG = 8
# Segments that fit exactly would draw δ up until its ridge was lost in rounding.
MOST_LOG_DELTA = 20.0


class Regression(NamedTuple):
    """One target's. Columns are the forced ones (the intercept first), the candidates, idle
    zeros, the response, which ends a whole number of Lanes, and then any non-linear terms."""

    moments: Floats
    """From `sum_products`."""
    target: int
    forced: int
    idle: int
    """The column after the last candidate."""
    response: int
    form: int
    g_prior: bool
    shared_noise: bool
    noise_priors: Floats
    """(X or 1, 3): a, b and a log b for the segment that starts at each cell."""
    size_terms: Floats
    """c(n) for n from 0 to the number of rows."""
    tolerance: float
    """Under the g-prior, a column with a smaller pivot is collinear with those before it."""


class Shrinkage(NamedTuple):
    """The forms in which δ enters the evidence."""

    ridge: float
    """Added to the diagonal of DᵀD."""
    kept: float
    """The share of the fitted sum of squares that leaves the misfit."""
    column_cost: float
    """The complexity of each independent column, besides its log pivot under the ridge prior."""


def size_terms(rows: int, shape: float) -> Floats:
    """c(n) = log Γ(a + n/2) - log Γ(a) - (n/2) log 2π."""
    halves = np.arange(rows + 1) / 2
    gammas = np.array([math.lgamma(shape + half) for half in halves.tolist()])
    return gammas - gammas[0] - halves * math.log(2 * math.pi)


@inlined
def shared(index: int, length: int) -> int:
    """An index along an axis of this length, where a length of 1 means one value for all."""
    return index if length > 1 else 0


@inlined
def log_delta_density(log_delta: float, shape: float, scale: float) -> float:
    """The log density of log δ, up to a constant, for δ ~ IG(shape, scale) below its limit."""
    if log_delta > MOST_LOG_DELTA:
        return -np.inf
    return -shape * log_delta - scale * math.exp(-log_delta)


@inlined
def shrinkage_at(regression: Regression, log_delta: float) -> Shrinkage:
    delta = math.exp(log_delta)
    if regression.g_prior:
        return Shrinkage(0.0, delta / (1 + delta), math.log1p(delta))
    return Shrinkage(1 / delta, 1.0, log_delta)


@inlined
def usable_pivot(regression: Regression, shrinkage: Shrinkage, pivot: Number, spare: int) -> Number:
    """A column's pivot, or 0 if it adds no rank. `spare` is the rows less the rank so far."""
    if regression.g_prior:
        return choose(pivot > (regression.tolerance if spare > 0 else np.inf), pivot, 0.0)
    return max(pivot, 0.0) + shrinkage.ridge


@inlined
def misfit_of(shrinkage: Shrinkage, total: float, unexplained: Number) -> Number:
    return total - shrinkage.kept * (total - max(unexplained, 0.0))


@inlined
def noise_terms(regression: Regression, rows: int, first_cell: int) -> tuple[float, float, float]:
    """What `noise_term` needs of a segment besides its misfit."""
    prior = regression.noise_priors[shared(first_cell, len(regression.noise_priors))]
    return prior[2] + regression.size_terms[rows], prior[0] + rows / 2, prior[1]


@inlined
def noise_term(terms: tuple[float, float, float], misfit: Number) -> Number:
    """log L without the complexity."""
    constant, exponent, scale = terms
    return constant - exponent * log(scale + misfit / 2)
