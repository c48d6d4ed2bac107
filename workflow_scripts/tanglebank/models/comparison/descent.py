"""Coordinate descent for the Lasso, the Elastic Net and the Lasso fused over two phases."""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import hot, inlined, kernel

MAX_SWEEPS = 100_000
# Columns join the working set a little before they would enter the model, which saves most
# second passes over all of them (the strong rule of Tibshirani et al. 2012).
ADMISSION = 0.9
# Keeps a column of zeros from dividing by 0.
LEAST_CURVATURE = 1e-12


@kernel
def descend(columns: Floats, response: Floats, penalties: Floats, tolerance: float) -> Floats:
    """Weights (steps, phases, p) along a path, each step starting from the last.

    With X_h = columns[h].T, for `columns` (phases, p, rows) and `response` (phases, rows), a row
    (λ, ρ, φ) of `penalties` (steps, 3) minimises

        Σ_h (|y_h - X_h w_h|² / 2 + λ |w_h|₁ + ρ |w_h|² / 2) + φ |w_0 - w_1|₁.

    There are one or two phases. A step ends when no weight's move changes the fitted values by a
    sum of squares of more than `tolerance`.
    """
    phases, count, rows = columns.shape
    path = np.zeros((len(penalties), phases, count))
    # The working set is order[:size]; `weights`, `slopes` and `gram` follow that order.
    order, size = np.arange(count), 0
    weights, slopes = np.zeros((phases, count)), np.zeros((phases, count))
    gram, residual = np.zeros((phases, 0, 0)), np.empty(rows)
    all_slopes = np.zeros((2, count))
    for step in range(len(penalties)):
        lasso, ridge, fusion = penalties[step, 0], penalties[step, 1], penalties[step, 2]
        settled = False
        while not settled:
            _sweep(gram, slopes, weights, size, lasso, ridge, fusion, tolerance)
            if size == count:
                break
            for phase in range(phases):
                for row in range(rows):
                    residual[row] = response[phase, row]
                for place in range(size):
                    _subtract(residual, weights[phase, place], columns[phase, order[place]], rows)
                np.dot(columns[phase], residual, all_slopes[phase])
            settled = True
            for place in range(size, count):
                column = order[place]
                first, second = all_slopes[0, column], all_slopes[1, column]
                pull = _pull(first, second, fusion, phases)
                if pull <= ADMISSION * lasso:
                    continue
                settled = settled and pull <= lasso
                order[place], order[size] = order[size], column
                if size == gram.shape[1]:
                    gram = _enlarged(gram, min(2 * size + 16, count))
                for phase in range(phases):
                    slopes[phase, size] = all_slopes[phase, column]
                    for other in range(size + 1):
                        product = np.dot(columns[phase, column], columns[phase, order[other]])
                        gram[phase, size, other] = gram[phase, other, size] = product
                size += 1
        for phase in range(phases):
            for place in range(size):
                path[step, phase, order[place]] = weights[phase, place]
    return path


@kernel
def _enlarged(gram: Floats, size: int) -> Floats:
    larger = np.zeros((len(gram), size, size))
    for phase in range(len(gram)):
        for row in range(gram.shape[1]):
            for column in range(gram.shape[1]):
                larger[phase, row, column] = gram[phase, row, column]
    return larger


@hot
def _sweep(
    gram: Floats,
    slopes: Floats,
    weights: Floats,
    size: int,
    lasso: float,
    ridge: float,
    fusion: float,
    tolerance: float,
) -> None:
    """Cycle through the working set to convergence, keeping slopes = Xᵀ(y - Xw).

    A column's weights in both phases move together: one at a time, they could stick where fused.
    """
    last, ridge = len(gram) - 1, max(ridge, LEAST_CURVATURE)
    for _ in range(MAX_SWEEPS):
        largest = 0.0
        for place in range(size):
            first_norm, second_norm = gram[0, place, place], gram[last, place, place]
            first = slopes[0, place] + first_norm * weights[0, place]
            if last == 0:
                first = second = _shrunk(first, lasso) / (first_norm + ridge)
            else:
                second = slopes[1, place] + second_norm * weights[1, place]
                first, second = _fused(
                    first, second, first_norm + ridge, second_norm + ridge, lasso, fusion
                )
            for phase in range(last + 1):
                weight = second if phase else first
                change = weight - weights[phase, place]
                if change != 0:
                    weights[phase, place] = weight
                    _subtract(slopes[phase], change, gram[phase, place], size)
                    largest = max(largest, gram[phase, place, place] * change * change)
        if largest <= tolerance:
            return


@inlined
def _fused(
    first: float, second: float, first_norm: float, second_norm: float, lasso: float, fusion: float
) -> tuple[float, float]:
    """The (a, b) that minimises (h₁a² + h₂b²) / 2 - g₁a - g₂b + λ(|a| + |b|) + φ|a - b|, for
    slopes g and norms h. Given the sign of a - b the two part; if neither sign holds, a = b."""
    for sign in (1.0, -1.0):
        one = _shrunk(first - sign * fusion, lasso) / first_norm
        other = _shrunk(second + sign * fusion, lasso) / second_norm
        if sign * (one - other) > 0:
            return one, other
    both = _shrunk(first + second, 2 * lasso) / (first_norm + second_norm)
    return both, both


@inlined
def _pull(first: float, second: float, fusion: float, phases: int) -> float:
    """The least λ at which a column with these slopes stays out of the model."""
    if phases == 1:
        return abs(first)
    return max(abs(first + second) / 2, max(abs(first), abs(second)) - fusion)


@inlined
def _shrunk(value: float, threshold: float) -> float:
    return value - min(max(value, -threshold), threshold) if abs(value) > threshold else 0.0


@inlined
def _subtract(total: Floats, factor: float, values: Floats, size: int) -> None:
    for index in range(size):
        total[index] -= factor * values[index]
