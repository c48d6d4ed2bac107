"""Each regulator's activity, and how far the data support each edge that was known beforehand.

An activity is the profile that a regulator's own mRNA and its supported targets have in common. A
known edge is true with probability `trust`. Its evidence is the rank p, among all genes, of its
target's likeness to the activity that the regulon's other members give. That rank is uniform for a
false edge. For a true one it is exponential, on a scale that is the regulon's own looseness, unless
the edge is idle in these samples.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.models.regulon.profiles import unit

# The priors are uniform over these values.
LOOSENESS = np.array([0.01, 0.03, 0.1, 0.3, 1.0])
TRUST = np.linspace(0.005, 0.995, 100)
# The share of true edges that are idle.
IDLE = 0.05
# Activities and support are worked out from each other this many times.
ROUNDS = 3
POWER_ITERATIONS = 10
# Ranks are taken among at most about this many genes.
BACKGROUND_GENES = 4000
EDGES_AT_A_TIME = 2000


class Edges(NamedTuple):
    """Each is (edges,)."""

    regulators: Integers
    genes: Integers
    weights: Floats
    """Probabilities, or NaN where one is to be learnt."""

    def joined(self, other: Edges) -> Edges:
        return Edges(*(np.r_[own, more] for own, more in zip(self, other, strict=True)))

    def where(self, kept: Mask) -> Edges:
        return Edges(self.regulators[kept], self.genes[kept], self.weights[kept])


def own_mrnas(genes: Integers) -> Edges:
    """Each regulator's own gene, as a certain member of its regulon."""
    return Edges(np.arange(len(genes)), genes, np.ones(len(genes)))


def fit_activities(profiles: Floats, own: Integers, known: Edges) -> tuple[Floats, Floats, float]:
    """Activities (regulators, samples), each known edge's support, and the mean trust."""
    support, trust = np.nan_to_num(known.weights, nan=0.5), 0.5
    background = profiles[:: 1 + len(profiles) // BACKGROUND_GENES]
    for _ in range(ROUNDS if len(support) else 0):
        members = known._replace(weights=support).joined(own_mrnas(own))
        loadings = common_profile(profiles, own, members)
        likeness = likeness_to_others(profiles, loadings, known)
        ranks = _ranks(likeness, known.regulators, unit(loadings @ profiles) @ background.T)
        support, trust = support_of(ranks, known)
    members = known._replace(weights=support).joined(own_mrnas(own))
    return unit(common_profile(profiles, own, members) @ profiles), support, trust


def common_profile(profiles: Floats, own: Integers, members: Edges) -> csr_array:
    """(regulators, G): the loadings of the first principal component of each regulon's members.

    It is found by power iteration, and turned so that it rises with the regulator's own mRNA.
    """
    activities, places = profiles[own], (members.regulators, members.genes)
    for _ in range(POWER_ITERATIONS):
        weights = members.weights * likeness_of(profiles, activities, members)
        loadings = csr_array((weights, places), shape=(len(own), len(profiles)))
        activities = unit(loadings @ profiles)
    turns = np.where(np.vecdot(activities, profiles[own]) < 0, -1, 1)
    return csr_array(loadings * turns[:, None])


def likeness_of(profiles: Floats, activities: Floats, edges: Edges) -> Floats:
    """(edges,): each target's product with its regulator's activity."""
    products = np.empty(len(edges.genes))
    for start in range(0, len(products), EDGES_AT_A_TIME):
        part = slice(start, start + EDGES_AT_A_TIME)
        products[part] = np.vecdot(profiles[edges.genes[part]], activities[edges.regulators[part]])
    return products


def likeness_to_others(profiles: Floats, loadings: csr_array, edges: Edges) -> Floats:
    """(edges,): each target's correlation with the activity, were it left out of the regulon."""
    totals, own = loadings @ profiles, loadings[edges.regulators, edges.genes]
    products = likeness_of(profiles, totals, edges)
    squares = np.vecdot(totals, totals)[edges.regulators] - 2 * own * products + own**2
    return np.where(squares > 1e-12, (products - own) / np.sqrt(squares.clip(1e-12)), 0)


def support_of(ranks: Floats, known: Edges) -> tuple[Floats, float]:
    """Each edge's posterior probability, and the mean trust, summed over both grids."""
    active = np.exp(-ranks[:, None] / LOOSENESS) / (LOOSENESS * -np.expm1(-1 / LOOSENESS))
    ratios = IDLE + (1 - IDLE) * active
    regulon = np.unique(known.regulators, return_inverse=True)[1]
    adding = csr_array((np.ones(len(ranks)), (regulon, np.arange(len(ranks)))))
    evidence, support, peak = np.empty(len(TRUST)), np.zeros(len(ranks)), -np.inf
    for index, trust in enumerate(TRUST):
        priors = np.nan_to_num(known.weights, nan=trust)[:, None]
        likelihoods = priors * ratios + 1 - priors
        logs = adding @ np.log(likelihoods)
        evidence[index] = np.logaddexp.reduce(logs, axis=1).sum()
        given_trust = np.vecdot(softmax(logs, axis=1)[regulon], priors * ratios / likelihoods)
        # A running sum, in units of the largest evidence so far.
        earlier, peak = peak, max(peak, evidence[index])
        support = support * np.exp(earlier - peak) + given_trust * np.exp(evidence[index] - peak)
    weights = np.exp(evidence - peak)
    return (support / weights.sum()).clip(max=1), float(np.average(TRUST, weights=weights))


def _ranks(likeness: Floats, regulators: Integers, background: Floats) -> Floats:
    """The share of the `background` (regulators, genes) that is further from 0."""
    ordered, ranks = np.sort(np.abs(background), axis=1), np.empty(len(likeness))
    for regulator in np.unique(regulators):
        own = regulators == regulator
        ranks[own] = np.searchsorted(ordered[regulator], np.abs(likeness[own]))
    return 1 - (ranks + 0.5) / (background.shape[1] + 1)
