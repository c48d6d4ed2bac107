"""What the sweeps count for each target, and the Fits that follow from the counts."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.fit import Fit
from tanglebank.mcmc.convergence import MAX_ERROR
from tanglebank.mcmc.driver import Sampled
from tanglebank.problems import Question

# The rows of a tally, with a column per source. The first two estimate an edge's probability. The
# others add up over the sweeps that hold the edge: 1, its effect, the square of that, and whether
# it acts only within the same sample.
TALLIES = PRESENCE, SHARE, VISITS, EFFECT, SQUARED_EFFECT, SIMULTANEOUS = range(6)
# A target's totals: its log evidence, the square of that, and whether it has no measured regulator.
TOTALS = EVIDENCE, SQUARED_EVIDENCE, UNREGULATED = range(3)
# An edge that the chains seldom held is as uncertain as an effect is beforehand.
PRIOR_EFFECT_SD = 0.7
INTERVAL_SDS = NormalDist().inv_cdf(0.95)


def fits_of(sampled: Sampled, question: Question, chains: int, missed: Floats) -> list[Fit]:
    """`missed` (targets, regulators) divides up some of the probability of being unregulated."""
    visits, squares, simultaneous, unregulated = sampled.means.others
    edges = sampled.means.edges - _reversed(simultaneous, sampled.means.edges, question)
    edges[:, :-1] += unregulated * missed
    unregulated = unregulated[:, 0] * (1 - missed.sum(axis=1))
    effects = sampled.means.effects / visits.clip(1e-300)
    sweeps = chains * np.array([history[-1].iterations for history in sampled.histories])
    weight = 1 / (1 + visits * sweeps[:, None]) ** 2
    variances = (squares / visits.clip(1e-300) - effects**2).clip(0)
    reach = INTERVAL_SDS * np.sqrt(variances + weight * PRIOR_EFFECT_SD**2)
    intervals = np.stack([effects - reach, effects + reach], axis=2)
    asked = np.pad(question.candidates, ((0, 0), (0, 1)))
    return [
        replace(
            fit,
            scores=edges[target, own].clip(0, 1),
            effects=effects[target, own],
            effect_intervals=intervals[target, own],
            unregulated=float(unregulated[target]),
        )
        for target, (fit, own) in enumerate(zip(sampled.fits(), asked, strict=True))
    ]


def _reversed(simultaneous: Floats, edges: Floats, question: Question) -> Floats:
    """(targets, sources): the part of each edge's probability that is due to its reverse.

    A pair that explain each other within the same sample have one dependence, which each target
    has counted as an edge into itself. The two directions share it, and the surer one gets more.
    """
    _, rows, columns = np.intersect1d(question.targets, question.regulators, return_indices=True)
    among, parts = np.ix_(rows, columns), np.zeros_like(edges)
    both, doubt = simultaneous[among] * simultaneous[among].T, 1 - edges[among] + MAX_ERROR
    parts[among] = both * doubt / (doubt + doubt.T) * ~question.required[among]
    return parts
