"""Ridge regressions whose coefficients have a prior mean m that links the segments.

With A = DᵀD + I/δ and u = A⁻¹Dᵀy, a segment's coefficients have the posterior mean u + A⁻¹m/δ, and

    misfit(m) = misfit(0) - 2 mᵀu/δ + mᵀ(I - A⁻¹/δ)m/δ.

The sweep operator turns a Gram matrix into -A⁻¹, u and misfit(0) at once.
"""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.bayes.fitter import Fitter, gather_gram
from tanglebank.bayes.regression import Regression, Shrinkage, noise_terms
from tanglebank.bayes.specification import GLOBAL, SEQUENTIAL
from tanglebank.jit import inlined, inner
from tanglebank.vector_math import log


@inner
def fit_with_means(
    regression: Regression, shrinkage: Shrinkage, fitter: Fitter, count: int, boxes: Integers
) -> float:
    """Fill the fitter's `rows`, `misfits` and `coefficients`, and return -complexity / 2.

    Under the GLOBAL form the variances are known, and the result is all of log L that depends on
    the parents and δ.
    """
    mean, ridge, evidence = fitter.mean, shrinkage.ridge, 0.0
    for segment in range(len(boxes)):
        swept = fitter.swept[segment]
        gather_gram(regression, fitter, count, boxes[segment], swept)
        fitter.rows[segment] = round(swept[0, 0])
        evidence -= (count * shrinkage.column_cost + _sweep(swept, count, ridge)) / 2
    if regression.form == GLOBAL:
        evidence += _integrate_mean(fitter, count, ridge, len(boxes))
    else:
        for i in range(count):
            mean[i] = 0.0

    segment = 0
    for _ in range(len(boxes)):
        swept, coefficients = fitter.swept[segment], fitter.coefficients[segment]
        misfit = swept[count, count]
        for i in range(count):
            pull = 0.0
            for j in range(count):
                pull -= swept[i, j] * mean[j]
            coefficients[i] = swept[count, i] + ridge * pull
            misfit += ridge * mean[i] * (mean[i] - swept[count, i] - coefficients[i])
        fitter.misfits[segment] = max(misfit, 0.0)
        if regression.form == SEQUENTIAL:
            for i in range(count):
                mean[i] = coefficients[i]
        segment = _following(boxes, segment) if regression.form == SEQUENTIAL else segment + 1
    return evidence


@inlined
def _following(boxes: Integers, segment: int) -> int:
    """The segment that starts where this one ends. The first box is always the leftmost."""
    for other in range(len(boxes)):
        if boxes[other, 0] == boxes[segment, 2]:
            return other
    return 0


@inlined
def _sweep(matrix: Floats, count: int, ridge: float) -> float:
    """Sweep the first `count` columns of a symmetric matrix, given as its lower triangle, after
    adding `ridge` to their diagonal. Returns the log determinant of that block."""
    size, determinant, log_determinant = count + 1, 1.0, 0.0
    for i in range(size):
        for j in range(i):
            matrix[j, i] = matrix[i, j]
    for k in range(count):
        pivot = max(matrix[k, k], 0.0) + ridge
        determinant *= pivot
        if not 1e-200 < determinant < 1e200:
            determinant, log_determinant = 1.0, log_determinant + log(determinant)
        inverse = 1 / pivot
        matrix[k, k] = -1.0
        for i in range(size):
            if i != k:
                factor = matrix[i, k] * inverse
                matrix[i, k] = 0.0
                for j in range(size):
                    matrix[i, j] -= factor * matrix[k, j]
        for j in range(size):
            matrix[k, j] *= inverse
    return log_determinant + log(determinant)


@inlined
def _integrate_mean(fitter: Fitter, count: int, ridge: float, segments: int) -> float:
    """log ∫ exp(-Σ misfit(m) / 2σ²) N(m; 0, I) dm.

    Leaves the posterior mean of m in `mean`, and minus its covariance in `gram`.
    """
    pooled = fitter.gram
    for i in range(count + 1):
        for j in range(i + 1):
            pooled[i, j] = 0.0
    for segment in range(segments):
        swept, precision = fitter.swept[segment], fitter.precisions[segment]
        for i in range(count):
            for j in range(i + 1):
                pooled[i, j] += precision * ridge * (ridge * swept[i, j] + (i == j))
            pooled[count, i] += precision * ridge * swept[count, i]
        pooled[count, count] += precision * swept[count, count]
    log_determinant = _sweep(pooled, count, 1.0)
    for i in range(count):
        fitter.mean[i] = pooled[count, i]
    return -(log_determinant + pooled[count, count]) / 2


@inner
def draw_precisions(
    regression: Regression, fitter: Fitter, boxes: Integers, rng: np.random.Generator
) -> None:
    """Draw each 1/σ², after a fit in which it was integrated out."""
    first, rows, misfit = 0, 0, 0.0
    for segment in range(len(boxes)):
        rows += fitter.rows[segment]
        misfit += fitter.misfits[segment]
        if not regression.shared_noise or segment == len(boxes) - 1:
            _, exponent, scale = noise_terms(regression, rows, boxes[segment, 0])
            precision = rng.standard_gamma(exponent) / (scale + misfit / 2)
            for member in range(first, segment + 1):
                fitter.precisions[member] = precision
            first, rows, misfit = segment + 1, 0, 0.0


@inner
def draw_mean(fitter: Fitter, count: int, rng: np.random.Generator) -> None:
    """After a GLOBAL fit, replace m's posterior mean by a draw, one coordinate given the last."""
    minus_covariance = fitter.gram
    for k in range(count):
        variance = max(-minus_covariance[k, k], 1e-300)
        deviation = math.sqrt(variance) * rng.standard_normal()
        fitter.mean[k] += deviation
        for i in range(k + 1, count):
            slope = -minus_covariance[i, k] / variance
            fitter.mean[i] += slope * deviation
            for j in range(k + 1, i + 1):
                minus_covariance[i, j] -= slope * minus_covariance[j, k]
