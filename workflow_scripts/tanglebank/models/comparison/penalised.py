"""Penalised regressions, and the choice of their penalties by cross-validation or BIC."""

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.models.comparison.descent import descend
from tanglebank.models.comparison.linear import least_squares, root, with_intercept
from tanglebank.problems import Problem

# As shares of the response's variance: glmnet's default along a path, and far less for the answer.
PATH_TOLERANCE = 1e-7
FINAL_TOLERANCE = 1e-16
# A response that the forced columns explain in full must not have its rounding errors fitted.
LEAST_TOP_PENALTY = 1e-8


class PenalisedRegression:
    """The objective of `descend`, with glmnet's scaling: the squares are a mean over the fitted
    rows, candidates have s.d. 1 in those rows, and ρ is divided by the response's s.d.

    Each phase has its own intercept and forced weights, which carry no penalty.
    """

    def __init__(self, problem: Problem, phases: tuple[Mask, ...]) -> None:
        forced = with_intercept(problem.forced)
        table = np.column_stack([forced, problem.response, problem.candidates])
        self._forced, self._rows = forced.shape[1], len(table)
        # (phases, rows, columns), with zeros in the rows of another phase.
        self._tables: Floats = np.array(phases, float)[:, :, None] * table
        self._cross = self._tables.mT @ self._tables if len(table) > table.shape[1] else None
        self._whole = self._without(np.zeros(len(table), bool))

    def penalties(self, steps: int, l1_ratio: float = 1, fusion_ratio: float = 0) -> Floats:
        """(steps, 3): a geometric path down from where the first candidate enters."""
        slopes = self._whole.columns @ self._whole.response[..., None]
        top = max(np.abs(slopes).max(), LEAST_TOP_PENALTY)
        lasso = top * np.geomspace(1, 1e-4 if self._rows > slopes.size else 1e-2, steps)
        return np.outer(lasso, [1, 1 / l1_ratio - 1, fusion_ratio])

    def weights(self, penalties: Floats) -> Floats:
        """(phases, candidates): the solution at the last step of a path, to full precision."""
        return self._whole.path(penalties, FINAL_TOLERANCE)[-1]

    def cross_validate(self, penalties: Floats, folds: Integers) -> tuple[Floats, Floats]:
        """Each step's mean squared error on held-out rows, and the standard error of that."""
        sizes = np.bincount(folds)
        errors = np.empty((len(sizes), len(penalties)))
        for fold in range(len(sizes)):
            training = self._without(folds == fold)
            path = training.path(penalties, PATH_TOLERANCE)
            errors[fold] = training.errors(self._tables[:, folds == fold], path)
        mean = np.average(errors, axis=0, weights=sizes)
        variance = np.average((errors - mean) ** 2, axis=0, weights=sizes)
        return mean, np.sqrt(variance / (len(sizes) - 1))

    def bic(self, penalties: Floats) -> Floats:
        """Each step's n log(RSS / n) + k log n, for k weights that are not 0 (thesis 3.14).

        It falls without bound as a model nears interpolation, so k is held to n / 2.
        """
        path, rows = self._whole.path(penalties, PATH_TOLERANCE), self._rows
        sizes = np.count_nonzero(path, axis=(1, 2))
        misfit = np.maximum(self._whole.errors(self._tables, path), np.finfo(float).eps)
        return np.where(2 * sizes <= rows, rows * np.log(misfit) + sizes * np.log(rows), np.inf)

    def _without(self, held: Mask) -> _Training:
        if self._cross is None:
            tables = self._tables.compress(~held, axis=1)
        else:
            # Each fold of a tall table then costs a pass over its own rows alone.
            removed = self._tables[:, held]
            tables = np.array([root(cross) for cross in self._cross - removed.mT @ removed])
        tables *= (self._rows - held.sum()) ** -0.5
        return _Training(tables, self._forced)


class _Training:
    """The fitted rows, net of the forced columns and scaled for `descend`.

    The cross-products of `tables` (phases, any, columns), summed over the phases, are the mean
    ones of those rows. The columns are the intercept and others `forced`, response and candidates.
    """

    def __init__(self, tables: Floats, forced: int) -> None:
        design, values = tables[..., :forced], tables[..., forced:]
        means = (design[..., :1].mT @ values).sum(axis=(0, 1))
        variances = np.einsum("hrc,hrc->c", values, values) - means**2
        # A constant column has no residuals, whatever its scale.
        self._scales = np.sqrt(np.where(variances > 1e-10, variances, 1))
        pairs = zip(design, values, strict=True)
        self._coefficients = np.array([least_squares(*pair)[0] for pair in pairs])
        # In place, since on wide tables fresh memory costs as much as the descent.
        residuals = self._coefficients.mT @ design.mT
        np.subtract(values.mT, residuals, out=residuals)
        residuals[:, 1:] *= 1 / self._scales[1:, None]
        self.response = residuals[:, 0].copy()
        self.columns = np.ascontiguousarray(residuals[:, 1:])

    def path(self, penalties: Floats, tolerance: float) -> Floats:
        """(steps, phases, candidates), on the candidates' own scale."""
        spread = self._scales[0]
        penalties, tolerance = penalties / [1, spread, 1], tolerance * spread**2
        path = descend(self.columns, self.response, penalties, tolerance)
        path *= 1 / self._scales[1:]
        return path

    def errors(self, tables: Floats, path: Floats) -> Floats:
        """Each step's mean squared error on the rows of `tables` (phases, rows, columns)."""
        forced = self._coefficients.shape[1]
        residuals = tables[..., forced:] - tables[..., :forced] @ self._coefficients
        predicted = residuals[..., 1:] @ path.transpose(1, 2, 0)
        return ((residuals[..., :1] - predicted) ** 2).sum(axis=0).mean(axis=0)


def draw_folds(rows: int, folds: int, rng: np.random.Generator) -> Integers:
    """Each row's fold. They are as equal as can be, and single rows if there are too few."""
    return rng.permutation(rows) % folds


def within_one_error(errors: Floats, standard_errors: Floats) -> int:
    """The first step whose error is within a standard error of the least."""
    best = errors.argmin()
    return int(np.argmax(errors <= errors[best] + standard_errors[best]))
