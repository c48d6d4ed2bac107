"""The prior on what a gene follows, and the posterior of its edges.

An exemplar is a gene whose regulators are known: a supported target, or a regulator's own mRNA. A
gene follows no exemplar, or one, and then has that exemplar's regulators. It may also follow the
activity of one further regulator.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tanglebank.arrays import Floats, Integers
from tanglebank.models.regulon.activities import Edges, likeness_of, own_mrnas
from tanglebank.models.regulon.profiles import Profiles, unit

# The prior odds of following an exemplar are this for each of its edges, over the number of genes.
ODDS_PER_EDGE = 4.0
# Those of a further regulator are this share of the odds of all its exemplars.
FURTHER_ODDS = 0.025
# Abundant regulators have more targets: their mRNA's log odds rise by this for each s.d.
ABUNDANCE_SLOPE = 0.5
# The probability that a gene moves with an exemplar that is a target, rather than against it. It
# may as well move against a regulator's mRNA as with it.
SAME_DIRECTION = 0.85
# g / (1 + g) in Zellner's prior.
SHRINKAGE = 0.8
# A known edge with less support than this makes no exemplar.
LEAST_SUPPORT = 0.03
# A further regulator is weighed beside this many of the likeliest exemplars.
LEADERS = 4
# An activity that adds less than this share of its variance to an exemplar adds nothing.
LEAST_NOVELTY = 0.02


@dataclass(frozen=True, eq=False)
class Exemplars:
    """E exemplars of R regulators."""

    genes: Integers
    """(E,), sorted."""
    directions: NDArray[np.float32]
    """(E, samples): halfway from each one's profile to its regulators' activities."""
    log_odds: Floats
    direction_log_odds: Floats
    """(2, E): what is added to `log_odds` for a gene that moves with it, and against it."""
    edges: Edges
    """Here `genes` count the exemplars, and a weight is the chance that a follower has the edge."""
    further_log_odds: Floats
    """(R,)"""


def make_exemplars(
    profiles: Profiles, activities: Floats, own: Integers, supported: Edges
) -> Exemplars:
    kept = supported.where(supported.weights > LEAST_SUPPORT)
    edges, whitened = kept.joined(own_mrnas(own)), profiles.whitened
    genes, exemplar = np.unique(edges.genes, return_inverse=True)
    pulls = edges.weights * np.sign(likeness_of(whitened, activities, edges))
    regulated = unit(csr_array((pulls, (exemplar, edges.regulators))) @ activities)
    abundant = np.exp(ABUNDANCE_SLOPE * profiles.abundances[own])
    # A list of known edges misses whole regulons, so the mRNAs together weigh as much as it does.
    of_mrnas = abundant / abundant.sum() * (len(own) + kept.weights.sum())
    odds = np.r_[kept.weights, of_mrnas] * ODDS_PER_EDGE / len(whitened)
    same = np.where(np.isin(genes, own), 0.5, SAME_DIRECTION)
    return Exemplars(
        genes=genes,
        directions=unit(whitened[genes] + regulated).astype(np.float32),
        log_odds=np.log(np.bincount(exemplar, odds)),
        direction_log_odds=np.log([2 * same, 2 - 2 * same]),
        edges=edges._replace(genes=exemplar),
        further_log_odds=np.log(FURTHER_ODDS * np.bincount(edges.regulators, odds)),
    )


def log_bayes_factor(correlation: Floats, freedom: float) -> Floats:
    """Of a regression on one more column under Zellner's prior, from its partial correlation."""
    return (np.log1p(-SHRINKAGE) - freedom * np.log1p(-SHRINKAGE * correlation**2)) / 2


class EdgePosterior:
    """Sums over what a gene may follow. No gene's result depends on which others are asked for."""

    def __init__(
        self, exemplars: Exemplars, activities: Floats, own: Integers, freedom: float
    ) -> None:
        self._exemplars, self._activities = exemplars, activities
        self._own, self._freedom = own, freedom
        regulators, genes, weights = exemplars.edges
        self._inherited = csr_array((weights, (genes, regulators)))
        self._inherited_by_regulator = self._inherited.T.tocsr()

    def of(self, gene: int, profile: Floats) -> tuple[Floats, Floats]:
        """Each edge's probability, and the gene's correlation with each activity: both (R,)."""
        exemplars, activities, freedom = self._exemplars, self._activities, self._freedom
        # Reading the directions takes most of the time, which single precision halves.
        likeness = (exemplars.directions @ profile.astype(np.float32)).astype(float)
        to_activities = activities @ profile
        alone = exemplars.log_odds + log_bayes_factor(likeness, freedom)
        alone += np.where(likeness > 0, *exemplars.direction_log_odds)
        alone[exemplars.genes == gene] = -math.inf

        leaders = np.argpartition(-alone, min(LEADERS, len(alone)) - 1)[:LEADERS]
        overlaps, first = exemplars.directions[leaders] @ activities.T, likeness[leaders, None]
        spare = (1 - first**2).clip(1e-9) * (1 - overlaps**2).clip(LEAST_NOVELTY)
        partial = ((to_activities - first * overlaps) / np.sqrt(spare)).clip(-1, 1)
        paired = alone[leaders, None] + exemplars.further_log_odds
        paired += log_bayes_factor(partial, freedom)
        paired[(self._inherited[leaders].toarray() > 0) | (self._own == gene)] = -math.inf

        peak = max(alone.max(), paired.max(), 0)
        weights, pair_weights = np.exp(alone - peak), np.exp(paired - peak)
        weights[leaders] += pair_weights.sum(axis=1)
        edges = self._inherited_by_regulator @ weights + pair_weights.sum(axis=0)
        return (edges / (math.exp(-peak) + weights.sum())).clip(max=1), to_activities
