"""The prior on parent sets: a weight for each size, times odds for each parent."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.errors import InputError
from tanglebank.models.regression.poisson import poisson_set_sizes
from tanglebank.problems import Problem

# Log odds that no likelihood outweighs, and that leave a likelihood added to them eight digits.
REQUIRED = 1e7
MATCHING_STEPS = 2000


class SetPrior(NamedTuple):
    by_size: Floats
    """(most parents + 1,): the log weight of one set of each size."""
    log_odds: Floats
    """(candidates,)"""


def make_set_prior(problem: Problem, fan_in: int, *, poisson: bool) -> SetPrior:
    """Uniform over sets or Poisson in their size, then tilted to give edges their stated priors.

    Required parents are in every set, and do not count towards its size.
    """
    stated = np.full(len(problem.regulators), np.nan) if problem.priors is None else problem.priors
    free = stated != 1
    most = min(fan_in, free.sum())
    by_size = poisson_set_sizes(free.sum(), most) if poisson else np.zeros(most + 1)
    log_odds = np.full(len(stated), REQUIRED)
    log_odds[free] = _matching_odds(by_size, stated[free], problem.target)
    return SetPrior(np.r_[np.zeros((~free).sum()), by_size], log_odds)


def edge_probabilities(prior: SetPrior) -> Floats:
    """(candidates,): each edge's prior probability.

    With e_k the elementary symmetric polynomials of the other candidates' odds, an edge's prior
    odds are its own times Σ w_(k+1) e_k / Σ w_k e_k.
    """
    free = prior.log_odds != REQUIRED
    by_size, odds = prior.by_size[(~free).sum() :], np.exp(prior.log_odds[free])
    weights = np.exp(by_size - by_size.max())
    before = _running_polynomials(odds, len(weights))
    after = _running_polynomials(odds[::-1], len(weights))[:, ::-1]
    others = np.array([(before[: k + 1] * after[k::-1]).sum(axis=0) for k in range(len(weights))])
    present = odds * (weights[1:, None] * others[:-1]).sum(axis=0)
    probabilities = np.ones(len(free))
    probabilities[free] = present / (present + (weights[:, None] * others).sum(axis=0))
    return probabilities


def _running_polynomials(odds: Floats, orders: int) -> Floats:
    """(orders, candidates): e_k of the odds before each position."""
    table = np.zeros((orders, len(odds)))
    table[0] = 1
    for order in range(1, orders):
        table[order, 1:] = (odds * table[order - 1]).cumsum()[:-1]
    return table


def _matching_odds(by_size: Floats, stated: Floats, target: str) -> Floats:
    """Log odds, 0 where nothing is stated, under which the stated probabilities hold."""
    log_odds, given = np.zeros(len(stated)), ~np.isnan(stated)
    if not given.any():
        return log_odds
    if stated[given].sum() < len(by_size) - 1:
        for _ in range(MATCHING_STEPS):
            present = edge_probabilities(SetPrior(by_size, log_odds))[given]
            shortfall = np.log(stated[given] / (1 - stated[given]) * (1 - present) / present)
            if np.abs(shortfall).max() < 1e-6:
                return log_odds
            # Half steps, since under the Poisson prior edges raise one another.
            log_odds[given] += shortfall.clip(-2, 2) / 2
    raise InputError(
        f"The prior probabilities of the edges into {target!r} add up to "
        f"{stated[given].sum():.3g}, too many for at most {len(by_size) - 1} parents. "
        "Raise `fan_in` or lower them."
    )
