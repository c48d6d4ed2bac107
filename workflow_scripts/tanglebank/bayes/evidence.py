"""The marginal likelihood of a regression that is cut into segments.

In a segment of n rows with design D, y = D w + N(0, σ²), σ² ~ IG(a, b), and w is normal about 0
with covariance δσ² I (the ridge prior) or δσ² (DᵀD)⁻ (the g-prior). Integrating out w and σ²,

    log L = c(n) - complexity / 2 - (a + n/2) log(b + misfit / 2)

    ridge:    complexity = log |I + δ DᵀD|       misfit = yᵀy - yᵀD (DᵀD + I/δ)⁻¹ Dᵀy
    g-prior:  complexity = rank(D) log(1 + δ)    misfit = yᵀy - δ/(1 + δ) yᵀD (DᵀD)⁻ Dᵀy

Segments that share σ² add up their n, complexity and misfit first; others add up their log L.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Index, Integers, Records
from tanglebank.bayes.lattice import box_corners, box_sum
from tanglebank.bayes.vector_math import log
from tanglebank.jit import hot, inlined


class Regression(NamedTuple):
    """Columns are the forced ones (the intercept first), the candidates, then the response."""

    moments: Floats
    """From `summed_products`."""
    forced: int
    g_prior: bool
    shared_noise: bool
    noise_shape: float
    noise_scale: float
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


# What elimination leaves of a segment. `key` stands for its box and columns, and δ under a ridge.
SEGMENT_FIT = np.dtype(
    [
        ("key", np.uint64),
        ("rows", np.int32),
        ("rank", np.int32),
        ("log_pivots", np.float64),
        ("total", np.float64),
        ("unexplained", np.float64),
    ]
)


class Fitter(NamedTuple):
    """Room for `log_evidence`. A move changes few segments, so most of its fits are in `memo`."""

    memo: Records
    """SEGMENT_FIT, a power of two long; a fit overwrites whichever held its place."""
    columns: Integers
    gram: Floats


def make_fitter(regression: Regression, fan_in: int) -> Fitter:
    width = regression.forced + fan_in + 1
    cells = math.prod(size - 1 for size in regression.moments.shape[:2])
    memo = np.zeros(1 << 16 if cells > 2 else 1 << 4, SEGMENT_FIT)
    return Fitter(memo, np.arange(width), np.empty((width, width)))


def size_terms(rows: int, shape: float, scale: float) -> Floats:
    """c(n) = a log b + log Γ(a + n/2) - log Γ(a) - (n/2) log 2π."""
    halves = np.arange(rows + 1) / 2
    gammas = np.array([math.lgamma(shape + half) for half in halves.tolist()])
    return shape * math.log(scale) + gammas - gammas[0] - halves * math.log(2 * math.pi)


@inlined
def shrinkage_at(regression: Regression, log_delta: float) -> Shrinkage:
    delta = math.exp(log_delta)
    if regression.g_prior:
        return Shrinkage(0.0, delta / (1 + delta), math.log1p(delta))
    return Shrinkage(1 / delta, 1.0, log_delta)


@inlined
def usable_pivot(regression: Regression, shrinkage: Shrinkage, pivot: float, spare: int) -> float:
    """A column's pivot, or 0 if it adds no rank. `spare` is the rows less the rank so far."""
    if regression.g_prior:
        return pivot if (pivot > regression.tolerance) & (spare > 0) else 0.0
    return max(pivot, 0.0) + shrinkage.ridge


@inlined
def misfit_of(shrinkage: Shrinkage, total: float, unexplained: float) -> float:
    return total - shrinkage.kept * (total - max(unexplained, 0.0))


@inlined
def noise_term(regression: Regression, rows: int, misfit: float) -> float:
    """log L without the complexity."""
    exponent = regression.noise_shape + rows / 2
    return regression.size_terms[rows] - exponent * log(regression.noise_scale + misfit / 2)


@inlined
def _mixed(value: Index) -> np.uint64:
    """The SplitMix64 finaliser: a one-to-one scrambling of 64 bits."""
    bits = np.uint64(value) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def select_columns(
    regression: Regression, fitter: Fitter, slots: Integers
) -> tuple[int, np.uint64]:
    """Give the fitter the parents in `slots`. Returns its number of columns and their key."""
    response = regression.moments.shape[3] - 1
    count, key = regression.forced, np.uint64(0)
    for column in slots:
        if column != response:
            fitter.columns[count] = column
            count += 1
            key ^= _mixed(-column)
    fitter.columns[count] = response
    return count, key


@hot
def _fit_segment(
    regression: Regression,
    shrinkage: Shrinkage,
    fitter: Fitter,
    count: int,
    box: Integers,
    fit: np.void,
) -> None:
    """Gaussian elimination of the box's Gram matrix over the fitter's columns and the response."""
    corners, gram = box_corners(regression.moments, box), fitter.gram
    for i in range(count + 1):
        row = np.uint64(fitter.columns[i])
        for j in range(i + 1):
            gram[i, j] = box_sum(corners, row, np.uint64(fitter.columns[j]))
    rows, rank, log_pivots = round(gram[0, 0]), 0, 0.0
    fit["total"] = gram[count, count]
    for k in range(count):
        pivot = usable_pivot(regression, shrinkage, gram[k, k], rows - rank)
        if pivot > 0:
            rank += 1
            if not regression.g_prior:
                log_pivots += log(pivot)
            for i in range(np.uint64(k + 1), np.uint64(count + 1)):
                factor = gram[i, k] / pivot
                for j in range(np.uint64(k + 1), i + np.uint64(1)):
                    gram[i, j] -= factor * gram[j, k]
    fit["rows"], fit["rank"], fit["log_pivots"] = rows, rank, log_pivots
    fit["unexplained"] = gram[count, count]


@inlined
def log_evidence(
    regression: Regression,
    shrinkage: Shrinkage,
    fitter: Fitter,
    selection: tuple[int, np.uint64],
    boxes: Integers,
) -> float:
    """log L of the segments `boxes` (segments, 4), with the columns from `select_columns`."""
    count, columns_key = selection
    columns_key ^= np.float64(shrinkage.ridge).view(np.uint64)
    evidence, pooled_rows, pooled_misfit = 0.0, 0, 0.0
    for segment in range(len(boxes)):
        box = boxes[segment]
        key = _mixed(columns_key ^ np.uint64(box[0] | box[1] << 16 | box[2] << 32 | box[3] << 48))
        fit = fitter.memo[key & np.uint64(len(fitter.memo) - 1)]
        if fit["key"] != key:
            _fit_segment(regression, shrinkage, fitter, count, box, fit)
            fit["key"] = key
        evidence -= (fit["rank"] * shrinkage.column_cost + fit["log_pivots"]) / 2
        misfit = misfit_of(shrinkage, fit["total"], fit["unexplained"])
        if regression.shared_noise:
            pooled_rows += fit["rows"]
            pooled_misfit += misfit
        else:
            evidence += noise_term(regression, fit["rows"], misfit)
    if regression.shared_noise:
        evidence += noise_term(regression, pooled_rows, pooled_misfit)
    return evidence
