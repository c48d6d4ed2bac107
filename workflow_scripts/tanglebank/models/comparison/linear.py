"""Steps that the regressions share: taking out the forced columns, and shortening a tall table."""

import numpy as np
from scipy.linalg import lapack

from tanglebank.arrays import Floats

# Above the rounding in a root of cross-products, which has half the digits of the data.
RANK_TOLERANCE = 1e-6


def with_intercept(forced: Floats) -> Floats:
    return np.column_stack([np.ones(len(forced)), forced])


def least_squares(design: Floats, values: Floats) -> tuple[Floats, int]:
    """The smallest coefficients that fit `values` (rows, ...) best, and the design's rank."""
    left, singular, right = np.linalg.svd(design, full_matrices=False)
    kept = singular > RANK_TOLERANCE * singular.max(initial=0)
    return (right[kept].T / singular[kept]) @ (left[:, kept].T @ values), int(kept.sum())


def partial_out(forced: Floats, values: Floats) -> tuple[Floats, int]:
    """The residuals of `values` on an intercept and `forced`, and their degrees of freedom.

    A regression among the residuals equals one in which the forced columns have a flat prior.
    """
    design = with_intercept(forced)
    coefficients, rank = least_squares(design, values)
    return values - design @ coefficients, len(design) - rank


def root(cross_products: Floats) -> Floats:
    """A square table with these cross-products. Pivoting lets its columns be collinear."""
    factor, order, rank, _ = lapack.dpstrf(cross_products)
    table = np.zeros(factor.shape)
    table[:rank, order - 1] = np.triu(factor[:rank])
    return table


def compressed(table: Floats) -> Floats:
    """A table with the same cross-products, and no more rows than columns."""
    return table if len(table) <= table.shape[1] else root(table.T @ table)
