"""Gaussian processes, mixtures and forests, against scikit-learn."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern, WhiteKernel
from sklearn.mixture import GaussianMixture

from models.comparison.examples import fit, pose
from tanglebank.models.comparison import mixtures
from tanglebank.models.comparison.linear import with_intercept
from tanglebank.models.comparison.matern import MaternProcess
from tanglebank.models.comparison.trees import forest_importances
from tanglebank.problems.problem import standardised


@pytest.fixture(scope="module")
def curved(r_input):
    """A response, two inputs and scikit-learn's model of them, with a linear term in both."""
    inputs = standardised(r_input[:80, 1:3])
    response = standardised(np.sin(2 * inputs[:, 0]) + 0.3 * r_input[:80, 0])
    kernel = Matern(nu=1.5) * ConstantKernel() + WhiteKernel() + DotProduct(1, "fixed")
    peer = GaussianProcessRegressor(kernel, alpha=0, n_restarts_optimizer=2, random_state=0)
    return MaternProcess(response, with_intercept(inputs)), inputs, peer.fit(inputs, response)


@pytest.mark.parametrize("parameters", [(1, 1, 1), (0.3, 2.5, 0.01), (20, 0.1, 0.4)])
def test_gp_likelihood_and_gradient_match_scikit_learn(curved, parameters):
    process, inputs, peer = curved
    value, gradient = process.log_likelihood(cdist(inputs, inputs), np.log(parameters))
    expected = peer.log_marginal_likelihood(np.log(parameters), eval_gradient=True)
    assert value == pytest.approx(expected[0], abs=1e-8)
    assert gradient == pytest.approx(expected[1], abs=1e-7)


def test_gp_reaches_scikit_learns_optimum(curved):
    process, inputs, peer = curved
    assert process.maximise(inputs) == pytest.approx(peer.log_marginal_likelihood_value_, abs=0.01)


@pytest.mark.parametrize("components", [1, 2, 5])
def test_mixtures_match_scikit_learn_from_the_same_start(r_input, components):
    table = standardised(r_input[:, [1, 3, 6, 0]])
    terms, seeds = mixtures.monomials(table), np.arange(components)
    shares = mixtures.cluster(terms, seeds)
    members = shares[:, : len(table)].copy()
    kmeans = KMeans(components, init=table[seeds], max_iter=mixtures.MAX_KMEANS_STEPS - 1, tol=0)
    assert members.argmax(axis=0).tolist() == kmeans.fit(table).labels_.tolist()

    groups = [table[share == 1] for share in members]
    covariances = [np.cov(group.T, bias=True) + mixtures.RIDGE * np.eye(4) for group in groups]
    peer = GaussianMixture(
        components,
        reg_covar=mixtures.RIDGE,
        weights_init=members.mean(axis=1),
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=np.linalg.inv(covariances),
    ).fit(table)
    marginal = [
        np.log(weight) + multivariate_normal.logpdf(table[:, :3], mean[:3], covariance[:3, :3])
        for weight, mean, covariance in zip(
            peer.weights_, peer.means_, peer.covariances_, strict=True
        )
    ]
    expected = peer.score_samples(table).sum() - logsumexp(marginal, axis=0).sum()
    sums = mixtures.fit_mixture(terms, shares)
    assert sums[:, 1:5] / sums[:, :1] == pytest.approx(peer.means_, abs=1e-8)
    assert mixtures.conditional_likelihood(terms, sums) == pytest.approx(expected, abs=1e-7)


def test_bic_counts_the_parameters_that_scikit_learn_does():
    rng = np.random.default_rng(1)
    table = standardised(rng.normal(size=(200, 1)) + 12 * (np.arange(200) < 70)[:, None])
    expected = GaussianMixture(2, reg_covar=mixtures.RIDGE, random_state=0).fit(table).bic(table)
    assert mixtures.least_bic(table, 4, 3, rng) == pytest.approx([expected] * 3)


@pytest.mark.parametrize("name", ["gp", "mbn", "bsa", "banjo", "forest"])
def test_finds_a_purely_non_linear_parent_that_hbr_misses(name):
    rng = np.random.default_rng(2)
    candidates = rng.normal(size=(150, 4))
    candidates[75:, 1] = -candidates[:75, 1]
    response = standardised(np.abs(candidates[:, 1]) + 0.1 * rng.normal(size=150))
    problem = pose(response, standardised(candidates))
    scores = fit(name, problem, **({"networks": 3} if name == "banjo" else {})).scores
    assert scores[1] > 0.7 > np.delete(scores, 1).max()
    assert fit("hbr", problem).scores[1] < 0.5


def test_importances_match_scikit_learns_forest(r_input):
    response, features = r_input[:, 0].copy(), r_input[:, 1:]
    peer = RandomForestRegressor(500, max_features="sqrt", random_state=0).fit(features, response)
    found = forest_importances(features, response, 500, np.random.default_rng(0))
    assert found == pytest.approx(peer.feature_importances_, abs=0.02)


def test_a_forest_splits_tied_values_together_and_passes_over_constant_features():
    rng = np.random.default_rng(3)
    features = np.column_stack([np.ones(300), rng.integers(2, size=300), rng.normal(size=300)])
    response = features[:, 1] + 0.5 * features[:, 2] + 0.5 * rng.normal(size=300)
    peer = RandomForestRegressor(200, max_features="sqrt", random_state=0).fit(features, response)
    found = forest_importances(features, response, 200, rng)
    assert found[0] == 0
    assert found == pytest.approx(peer.feature_importances_, abs=0.02)
