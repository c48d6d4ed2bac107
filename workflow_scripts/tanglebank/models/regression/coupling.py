"""Ridge regressions whose coefficients have a prior mean m that links the segments.

With A = DᵀD + I/δ and u = A⁻¹Dᵀy, a segment's coefficients have the posterior mean u + A⁻¹m/δ, and

    misfit(m) = misfit(0) - 2 mᵀu/δ + mᵀ(I - A⁻¹/δ)m/δ.

The sweep operator turns a Gram matrix into -A⁻¹, u and misfit(0) at once. Symmetric matrices are
held as their upper triangles.
"""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import Number, Numbers
from tanglebank.compiled.vector_math import log
from tanglebank.models.regression.fitter import Fitter, Sweeping
from tanglebank.models.regression.regression import (
    PIVOTS_PER_LOG,
    Regression,
    Shrinkage,
    noise_terms,
)
from tanglebank.models.regression.specification import GLOBAL, SEQUENTIAL


@inner
def fit_with_means(
    form: int,
    shrinkage: Shrinkage,
    fits: Sweeping,
    precisions: Floats,
    count: int,
    segments: int,
) -> Number:
    """From the Gram matrices, fill `misfits` and `coefficients`, and return -complexity / 2.

    Under the GLOBAL form the variances are known, and the result is all of log L that depends on
    the parents and δ. Under the SEQUENTIAL form the segments are in order.
    """
    mean, ridge, evidence = fits.mean, shrinkage.ridge, 0.0
    for segment in range(segments):
        log_pivots = _sweep(fits.swept[segment], fits.edge, count, ridge)
        evidence -= (count * shrinkage.column_cost + log_pivots) / 2
    if form == GLOBAL:
        evidence += _integrate_mean(fits, precisions[:segments], count, ridge)
    else:
        for i in range(count):
            mean[i] = 0.0

    for segment in range(segments):
        swept, coefficients = fits.swept[segment], fits.coefficients[segment]
        misfit = swept[count, count]
        for i in range(count):
            pull = 0.0
            for j in range(count):
                pull -= swept[min(i, j), max(i, j)] * mean[j]
            coefficients[i] = swept[i, count] + ridge * pull
            misfit += ridge * mean[i] * (mean[i] - swept[i, count] - coefficients[i])
        fits.misfits[segment] = max(misfit, 0.0)
        if form == SEQUENTIAL:
            for i in range(count):
                mean[i] = coefficients[i]
    return evidence


@inlined
def _sweep(matrix: Numbers, edge: Numbers, count: int, ridge: float) -> Number:
    """Sweep the first `count` columns of a symmetric matrix, after adding `ridge` to their
    diagonal. Returns the log determinant of that block."""
    size, determinant, log_determinant = np.uint64(count + 1), 1.0, 0.0
    for k in range(np.uint64(count)):
        pivot = max(matrix[k, k], 0.0) + ridge
        determinant *= pivot
        if k % PIVOTS_PER_LOG == PIVOTS_PER_LOG - 1:
            determinant, log_determinant = 1.0, log_determinant + log(determinant)
        # With row and column k so replaced, one formula updates every entry.
        for i in range(size):
            edge[i], matrix[min(i, k), max(i, k)] = matrix[min(i, k), max(i, k)], 0.0
        edge[k], inverse = -1.0, 1 / pivot
        for i in range(size):
            factor = edge[i] * inverse
            for j in range(i, size):
                matrix[i, j] -= factor * edge[j]
    return log_determinant + log(determinant)


@inlined
def _integrate_mean(fits: Sweeping, precisions: Floats, count: int, ridge: float) -> Number:
    """log ∫ exp(-Σ misfit(m) / 2σ²) N(m; 0, I) dm.

    Leaves the posterior mean of m in `mean`, and minus its covariance in `pooled`.
    """
    pooled = fits.pooled
    for j in range(count + 1):
        for i in range(j + 1):
            entry = 0.0
            for segment in range(len(precisions)):
                term = fits.swept[segment, i, j]
                if i < count:
                    term = ridge * (ridge * term + (1 if i == j else 0) if j < count else term)
                entry += precisions[segment] * term
            pooled[i, j] = entry
    log_determinant = _sweep(pooled, fits.edge, count, 1.0)
    for i in range(count):
        fits.mean[i] = pooled[i, count]
    return -(log_determinant + pooled[count, count]) / 2


@inner
def draw_precisions(
    regression: Regression, fitter: Fitter, boxes: Integers, rng: np.random.Generator
) -> None:
    """Draw each 1/σ², after a fit in which it was integrated out."""
    first, rows, misfit = 0, 0, 0.0
    for segment in range(len(boxes)):
        rows += fitter.rows[segment]
        misfit += fitter.fits.misfits[segment]
        if not regression.shared_noise or segment == len(boxes) - 1:
            _, exponent, scale = noise_terms(regression, rows, boxes[segment, 0])
            precision = rng.standard_gamma(exponent) / (scale + misfit / 2)
            for member in range(first, segment + 1):
                fitter.precisions[member] = precision
            first, rows, misfit = segment + 1, 0, 0.0


@inner
def draw_mean(fits: Sweeping, count: int, rng: np.random.Generator) -> None:
    """After a GLOBAL fit, replace m's posterior mean by a draw, one coordinate given the last."""
    minus_covariance = fits.pooled
    for k in range(count):
        variance = max(-minus_covariance[k, k], 1e-300)
        deviation = math.sqrt(variance) * rng.standard_normal()
        fits.mean[k] += deviation
        for i in range(k + 1, count):
            slope = -minus_covariance[k, i] / variance
            fits.mean[i] += slope * deviation
            for j in range(k + 1, i + 1):
                minus_covariance[j, i] -= slope * minus_covariance[k, j]
