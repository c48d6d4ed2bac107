"""The BGe score, as corrected by Kuipers, Moffa and Heckerman (2014), summed over parent sets."""

import math
from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.models.comparison.parent_sets import parent_set_blocks
from tanglebank.models.regression.set_prior import SetPrior

# Few enough for a block's arrays to stay in the processor's cache.
BLOCK_CELLS = 20_000


@dataclass(frozen=True)
class NormalWishart:
    """The precision W ~ Wishart(α, (t I)⁻¹) of d variables, and their mean ~ N(0, (νW)⁻¹)."""

    scale: float
    """t"""
    extra_freedom: float
    """α - d"""
    mean_weight: float
    """ν"""


class BgeScore:
    """log p(y | parents, forced) for a table [y, candidates, forced]:

        c(l) - log|R_PP| / 2 - (n + α - d + l + 1) / 2 · log(R_yy - R_yP R_PP⁻¹ R_Py),

    where P are the l parents and forced columns, and R is the posterior's scale matrix.
    """

    def __init__(self, table: Floats, candidates: int, prior: NormalWishart) -> None:
        self._prior, self._rows, self._candidates = prior, len(table), candidates
        mean = table.mean(axis=0)
        weight = self._rows * prior.mean_weight / (self._rows + prior.mean_weight)
        root = np.vstack([table - mean, math.sqrt(weight) * mean])
        self._scatter = root.T @ root
        self._scatter[np.diag_indices(len(mean))] += prior.scale
        self._forced = np.arange(1 + candidates, len(mean))

    def extend(self, sets: Integers) -> tuple[Floats, Floats, Floats]:
        """For `sets` (B, size): their scores (B,), and the scores and slopes (B, candidates) of
        each candidate added to them, with a score of -inf where it is there already."""
        given = np.column_stack([np.tile(self._forced, (len(sets), 1)), 1 + sets])
        factor = np.linalg.cholesky(self._scatter[given[:, :, None], given[:, None, :]])
        log_determinant = 2 * np.log(factor.diagonal(axis1=1, axis2=2)).sum(axis=1)
        free = slice(1 + self._candidates)
        whitened = np.linalg.inv(factor) @ self._scatter[given, free]
        variances = self._scatter.diagonal()[free] - np.einsum("bgc,bgc->bc", whitened, whitened)
        covariances = self._scatter[0, free] - np.einsum("bg,bgc->bc", whitened[..., 0], whitened)
        # An infinite variance gives a member no slope and no weight.
        np.put_along_axis(variances, 1 + sets, np.inf, axis=1)
        slopes = covariances[:, 1:] / variances[:, 1:]
        added = self._score(
            given.shape[1] + 1,
            log_determinant[:, None] + np.log(variances[:, 1:]),
            variances[:, :1] - slopes * covariances[:, 1:],
        )
        return self._score(given.shape[1], log_determinant, variances[:, 0]), added, slopes

    def edges(self, prior: SetPrior) -> tuple[Floats, Floats]:
        """Each candidate's probability and mean slope.

        A set of s parents turns up s times, once with each as the addition, which gives that
        parent's slope; so it counts 1/s towards the total each time.
        """
        sums = np.zeros((2, self._candidates))
        # Sums are kept relative to the largest term so far, and start with the empty set's.
        log_unit, total = self.extend(np.empty((1, 0), np.int64))[0][0] + prior.by_size[0], 1.0
        block = 1 + BLOCK_CELLS // self._candidates
        for size in range(len(prior.by_size) - 1):
            for sets in parent_set_blocks(self._candidates, size, block):
                _, scores, slopes = self.extend(sets)
                scores += prior.log_odds[sets].sum(axis=1, keepdims=True) + prior.log_odds
                scores += prior.by_size[size + 1]
                if (largest := scores.max()) > log_unit:
                    shrink, log_unit = math.exp(log_unit - largest), largest
                    sums, total = sums * shrink, total * shrink
                weights = np.exp(scores - log_unit)
                sums += weights.sum(axis=0), np.einsum("bc,bc->c", weights, slopes)
                total += weights.sum() / (size + 1)
        return (sums[0] / total).clip(max=1), sums[1] / total

    def _score(self, given: int, log_determinant: Floats, variance: Floats) -> Floats:
        prior, rows = self._prior, self._rows
        freedom = prior.extra_freedom + given + 1
        constant = (
            math.lgamma((rows + freedom) / 2)
            - math.lgamma(freedom / 2)
            + (freedom + given) / 2 * math.log(prior.scale)
            - rows / 2 * math.log(math.pi)
            - math.log1p(rows / prior.mean_weight) / 2
        )
        return constant - log_determinant / 2 - (rows + freedom) / 2 * np.log(variance)
