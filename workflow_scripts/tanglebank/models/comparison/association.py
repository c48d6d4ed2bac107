"""How the first column of a table is associated with the others, without a p × p matrix."""

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.problems.problem import standardised

# Duplicated columns can take the estimate to 0, where the matrix has no inverse.
LEAST_SHRINKAGE = 1e-8
# minet's bound, which keeps the information of duplicated columns finite.
MAX_SQUARED_CORRELATION = 0.999999
BLOCK = 256


def partial_correlations(table: Floats) -> tuple[Floats, float]:
    """The first column's partial correlations with each other, and the shrinkage λ.

    They come from (1 - λ) R + λ I, with λ = Σ var(r_ij) / Σ r_ij² over pairs of columns
    (Schäfer and Strimmer 2005).
    """
    rows = len(table)
    scaled = standardised(table)
    _, singular, axes = np.linalg.svd(scaled / np.sqrt(rows), full_matrices=False)
    eigenvalues, squares = singular**2, scaled**2
    signal = (eigenvalues**2).sum() - (squares.mean(axis=0) ** 2).sum()
    products = (squares.sum(axis=1) ** 2 - (squares**2).sum(axis=1)).mean()
    error = (products - signal) / (rows - 1)
    shrinkage = float(max(error / signal, LEAST_SHRINKAGE)) if signal > max(error, 0) else 1.0

    # The precision is I / λ, less a correction within the span of the data.
    correction = 1 / shrinkage - 1 / ((1 - shrinkage) * eigenvalues + shrinkage)
    diagonal = 1 / shrinkage - correction @ axes**2
    first_row = -(correction * axes[:, 0]) @ axes[:, 1:]
    partial = -first_row / np.sqrt(diagonal[0] * diagonal[1:])
    return np.where(scaled[:, 1:].any(axis=0), partial, 0), shrinkage


def direct_information(table: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The first column's mutual information with each other, and Spearman's correlation.

    The information is -log(1 - ρ²) / 2, or 0 where it is the weakest of some triangle by more
    than `tolerance`: the data processing inequality then marks the link as indirect.
    """
    ranks = standardised(pd.DataFrame(table).rank().to_numpy()) / np.sqrt(len(table))
    others = ranks[:, 1:]
    correlations = ranks[:, 0] @ others
    information = _information(correlations**2)
    # Information rises with ρ², and only a stronger link can explain a weaker one.
    order = np.argsort(-information, kind="stable")
    others, strengths = others[:, order], correlations[order] ** 2
    detours = np.empty(len(order))
    for start in range(0, len(order), BLOCK):
        block, stronger = slice(start, start + BLOCK), slice(start + BLOCK)
        between = (others[:, block].T @ others[:, stronger]) ** 2
        detours[order[block]] = np.minimum(between, strengths[stronger]).max(axis=1)
    # The margin keeps rounding from pruning one of two equal links.
    indirect = _information(detours) > information + tolerance + 1e-12
    return np.where(indirect, 0, information), correlations


def _information(squared_correlations: Floats) -> Floats:
    return -np.log1p(-np.minimum(squared_correlations, MAX_SQUARED_CORRELATION)) / 2
