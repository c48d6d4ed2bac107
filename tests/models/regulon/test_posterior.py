"""The two sums of the model, against enumerations that share none of their algebra."""

from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import truncexpon

from tanglebank.models.regulon import activities, exemplars
from tanglebank.models.regulon.activities import Edges
from tanglebank.models.regulon.profiles import Profiles, unit


def test_support_and_trust_are_those_of_every_way_that_the_edges_can_be_true():
    ranks = np.array([0.002, 0.03, 0.7, 0.4, 0.01])
    known = Edges(np.array([3, 3, 3, 7, 7]), np.arange(5), np.array([*[np.nan] * 4, 0.2]))
    states = np.array([*product([0, 1], repeat=5)])
    weights = np.zeros((len(activities.TRUST), len(states)))
    for first, second in product(activities.LOOSENESS, repeat=2):
        scales = np.where(known.regulators == 3, first, second)
        active = truncexpon.pdf(ranks, 1 / scales, scale=scales)
        density = activities.IDLE + (1 - activities.IDLE) * active
        for row, trust in zip(weights, activities.TRUST, strict=True):
            priors = np.array([*[trust] * 4, 0.2])
            row += np.where(states, priors * density, 1 - priors).prod(axis=1)
    weights /= weights.sum()
    support, trust = activities.support_of(ranks, known)
    assert support == pytest.approx(weights.sum(axis=0) @ states)
    assert trust == pytest.approx(weights.sum(axis=1) @ activities.TRUST)


def test_a_target_is_left_out_of_the_activity_that_judges_it():
    rng = np.random.default_rng(0)
    profiles, loadings = unit(rng.standard_normal((4, 9))), rng.standard_normal((1, 4))
    edges = Edges(np.zeros(4, int), np.arange(4), np.ones(4))
    expected = [
        unit(loadings[0] * (edges.genes != gene) @ profiles) @ profiles[gene] for gene in range(4)
    ]
    found = activities.likeness_to_others(profiles, csr_array(loadings), edges)
    assert found == pytest.approx(expected)


def test_edge_probabilities_sum_over_all_that_a_gene_may_follow(monkeypatch):
    monkeypatch.setattr(exemplars, "LEADERS", 10)
    rng, freedom, own = np.random.default_rng(1), 12.0, np.array([0, 1, 2])
    profiles = unit(rng.standard_normal((7, 20)))
    profiles[6] = gene = unit(profiles[3] + profiles[2] + profiles[6])
    courses = unit(profiles[own] + rng.standard_normal((3, 20)) / 9)
    known = Edges(np.array([0, 0, 1]), np.array([3, 4, 4]), np.array([0.9, 0.5, 0.7]))
    prior = exemplars.make_exemplars(
        Profiles(profiles, profiles, rng.standard_normal(7), freedom), courses, own, known
    )

    def evidence(*columns):
        """Each column in turn is weighed by the share of the misfit that it takes away."""
        designs = [np.column_stack(columns[: count + 1]) for count in range(len(columns))]
        misfits = np.array([1, *(np.linalg.lstsq(each, gene)[1][0] for each in designs)])
        g = exemplars.SHRINKAGE / (1 - exemplars.SHRINKAGE)
        kept = misfits[1:] / misfits[:-1]
        return np.prod((1 + g) ** ((freedom - 1) / 2) * (1 + g * kept) ** (-freedom / 2))

    inherited = np.r_[np.eye(3), [[0.9, 0, 0], [0.5, 0.7, 0]]]
    total, expected = 1.0, np.zeros(3)
    for index, (direction, edges) in enumerate(zip(prior.directions, inherited, strict=True)):
        same = 0.5 if index in own else exemplars.SAME_DIRECTION
        odds = np.exp(prior.log_odds[index]) * 2 * (same if direction @ gene > 0 else 1 - same)
        options = [(odds * evidence(direction), edges)]
        for other in np.flatnonzero(edges == 0):
            weight = (
                odds * np.exp(prior.further_log_odds[other]) * evidence(direction, courses[other])
            )
            options.append((weight, edges + np.eye(3)[other]))
        total += sum(weight for weight, _ in options)
        expected += sum(weight * edges for weight, edges in options)
    found = exemplars.EdgePosterior(prior, courses, own, freedom).of(6, gene)[0]
    assert found == pytest.approx(expected / total, rel=1e-5)
    assert np.ptp(found) > 0.2
