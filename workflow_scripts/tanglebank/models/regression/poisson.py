"""Truncated Poisson priors on counts, with their mean μ ~ Gamma(0.5, 1) integrated out."""

import math

import numpy as np

from tanglebank.arrays import Floats

# A trapezoid rule in log μ.
_LOG_MEANS = np.arange(-50, 6, 0.1)
_LOG_WEIGHTS = 0.5 * _LOG_MEANS - np.exp(_LOG_MEANS) - math.lgamma(0.5) + math.log(0.1)


def poisson_set_sizes(candidates: int, most: int) -> Floats:
    """(most + 1,): the log prior of one particular parent set of each size."""
    return np.logaddexp.reduce(_subset_given_mean(candidates, most) + _LOG_WEIGHTS, axis=1)


def poisson_cut_counts(x_gaps: int, y_gaps: int) -> Floats:
    """(x_gaps + 1, y_gaps + 1): the log prior of one particular set of cuts, by its counts."""
    along_x = _subset_given_mean(x_gaps, x_gaps) + _LOG_WEIGHTS
    along_y = _subset_given_mean(y_gaps, y_gaps)
    with np.errstate(divide="ignore"):
        return np.log(np.einsum("im,jm->ij", np.exp(along_x), np.exp(along_y)))


def _subset_given_mean(items: int, most: int) -> Floats:
    """(most + 1, means): a truncated Poisson size, then uniform among the subsets of that size."""
    sizes = range(most + 1)
    poisson = np.outer(sizes, _LOG_MEANS) - [[math.lgamma(size + 1)] for size in sizes]
    subsets = [[math.log(math.comb(items, size))] for size in sizes]
    return poisson - np.logaddexp.reduce(poisson) - subsets
