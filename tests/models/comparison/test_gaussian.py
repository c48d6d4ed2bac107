"""GGM, ARACNE and BGe against R, and sparse Bayesian regression against its definition."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from models.comparison.examples import fit, pose
from tanglebank.models.comparison import association, wishart
from tanglebank.models.comparison.relevance import maximise_evidence
from tanglebank.models.comparison.wishart import BgeScore, NormalWishart
from tanglebank.models.regression.set_prior import SetPrior
from tanglebank.problems.problem import standardised

BNLEARN_PRIOR = NormalWishart(scale=0.5, extra_freedom=2, mean_weight=1)


def each_as_response(table):
    """Every column in turn, with the last of the others forced."""
    for column in range(table.shape[1]):
        others = np.delete(np.arange(table.shape[1]), column)
        problem = pose(table[:, column], table[:, others[:-1]], table[:, others[-1:]])
        yield column, others[:-1], problem


def test_ggm_matches_corpcor(from_r, r_input, r_scalars):
    expected = from_r("pcor_shrink", index_col=0).to_numpy()
    assert association.partial_correlations(r_input)[1] == pytest.approx(r_scalars["pcor_lambda"])
    for column, others, problem in each_as_response(r_input):
        assert fit("ggm", problem).effects == pytest.approx(expected[column, others], abs=1e-12)


def test_ggm_on_a_wide_table_equals_the_dense_inverse():
    table = np.random.default_rng(1).normal(size=(10, 30)).cumsum(axis=1)
    found, shrinkage = association.partial_correlations(table)
    assert 0.01 < shrinkage < 0.9
    precision = np.linalg.inv((1 - shrinkage) * np.corrcoef(table.T) + shrinkage * np.eye(30))
    scale = np.sqrt(precision.diagonal())
    assert found == pytest.approx(-(precision / scale / scale[0])[0, 1:])


@pytest.mark.parametrize("block", [3, association.BLOCK])
@pytest.mark.parametrize(
    ("file", "tolerance"), [("aracne_eps0", 0), ("aracne_eps005", 0.05), ("mim", 100)]
)
def test_aracne_matches_minet(from_r, r_input, monkeypatch, block, file, tolerance):
    monkeypatch.setattr(association, "BLOCK", block)
    expected = from_r(f"minet_{file}", index_col=0).to_numpy()
    for column, others, problem in each_as_response(r_input):
        scores = fit("aracne", problem, tolerance=tolerance).scores
        assert scores == pytest.approx(expected[column, others], abs=1e-12)


@pytest.fixture(scope="module")
def local_scores(from_r):
    scores = from_r("bnlearn_local_scores")
    sets = [
        [int(digit) - 1 for digit in names if digit.isdigit()] for names in scores.pop("parents")
    ]
    return scores.assign(parents=sets)


def test_bge_scores_match_bnlearn(local_scores, r_input):
    centred = r_input - r_input.mean(axis=0)
    for column, table in (("bge", centred), ("bge_scaled", centred / centred.std(axis=0, ddof=1))):
        score = BgeScore(table, 8, BNLEARN_PRIOR)
        found = [score.extend(np.array([parents], int))[0][0] for parents in local_scores.parents]
        assert found == pytest.approx(local_scores[column], abs=1e-9)


@pytest.mark.parametrize("forced", [0, 1])
def test_bge_probabilities_follow_from_bnlearns_scores(local_scores, r_input, monkeypatch, forced):
    monkeypatch.setattr(wishart, "BLOCK_CELLS", 40)
    table = r_input - r_input.mean(axis=0)
    rows = local_scores[[not forced or 7 in parents for parents in local_scores.parents]]
    scatter = table.T @ table + BNLEARN_PRIOR.scale * np.eye(9)
    probabilities, slopes = np.zeros((2, 9))
    for parents, weight in zip(rows.parents, softmax(rows.bge), strict=True):
        given = 1 + np.array(parents, int)
        probabilities[given] += weight
        slopes[given] += weight * np.linalg.solve(scatter[np.ix_(given, given)], scatter[given, 0])
    found = BgeScore(table, 8 - forced, BNLEARN_PRIOR).edges(
        SetPrior(np.zeros(4 - forced), np.zeros(8 - forced))
    )
    assert found[0] == pytest.approx(probabilities[1 : 9 - forced], rel=1e-8)
    assert found[1] == pytest.approx(slopes[1 : 9 - forced], rel=1e-8)


def test_ard_ends_at_a_maximum_of_the_marginal_likelihood(r_input):
    table = standardised(r_input)
    response, candidates = table[:, 0], table[:, 1:]
    found = maximise_evidence(table, len(table))
    assert 2 <= np.count_nonzero(found.variances) < 8

    def covariance(variances):
        return variances[-1] * np.eye(143) + candidates * variances[:-1] @ candidates.T

    best = np.r_[found.variances, found.noise]
    peak = multivariate_normal.logpdf(response, cov=covariance(best))
    for step in np.diag(np.where(best > 0, 0.02 * best, 1e-5)):
        for moved in (best + step, best - step):
            if moved.min() >= 0:
                assert multivariate_normal.logpdf(response, cov=covariance(moved)) < peak
    means = found.variances * (candidates.T @ np.linalg.solve(covariance(best), response))
    assert found.weights == pytest.approx(means, abs=1e-10)
