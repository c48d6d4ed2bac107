"""The spline sampler against the exact posterior."""

from itertools import product

import numpy as np
import pytest
from scipy.interpolate import BSpline
from scipy.linalg import null_space
from scipy.special import betaln, softmax

from models.comparison.examples import fit, pose
from tanglebank.models.comparison import splines
from tanglebank.models.comparison.spline_gibbs import OFF, gibbs_sweeps
from tanglebank.problems.problem import standardised


@pytest.fixture(scope="module")
def problem():
    """Twins that compete for a bend, and a weak straight line."""
    rng = np.random.default_rng(8)
    first, twin, third, forced, noise = rng.normal(size=(5, 45))
    candidates = standardised(np.column_stack([first, first + 0.25 * twin, third]))
    response = 0.55 * first**2 + 0.5 * forced - 0.3 * third + noise
    return pose(standardised(response), candidates, forced[:, None])


@pytest.fixture(scope="module")
def exact(problem):
    """Every state's levels, probability, log likelihood and slopes, by dense algebra."""
    free = null_space(np.column_stack([np.ones(45), problem.forced]).T).T
    response, lines = free @ problem.response, free @ problem.candidates
    curves = [free @ splines.spline_columns(values)[:, :-1] for values in problem.candidates.T]
    smoothness = splines.SMOOTHNESS
    masses = np.diff(np.r_[0, smoothness] ** 1.5) / smoothness[-1] ** 1.5
    states = np.array(list(product(range(OFF, len(smoothness)), repeat=3)))
    likelihoods, priors, slopes = [], [], []
    for levels in states:
        on = np.flatnonzero(levels != OFF)
        covariance = np.eye(43) + 4 * lines[:, on] @ lines[:, on].T
        covariance += sum(curves[j] @ curves[j].T / smoothness[levels[j]] for j in on)
        solved = np.linalg.solve(covariance, response)
        misfit = (0.005 + 43 / 2) * np.log(0.01 + response @ solved)
        likelihoods.append(-np.linalg.slogdet(covariance)[1] / 2 - misfit)
        priors.append(betaln(len(on) + 0.5, 3.5 - len(on)) + np.log(masses[levels[on]]).sum())
        slopes.append(4 * (solved @ lines) * (levels != OFF))
    return states, softmax(np.add(likelihoods, priors)), np.array(likelihoods), np.array(slopes)


def test_a_long_chain_has_the_exact_posterior(problem, exact):
    states, weights, likelihoods, slopes = exact
    expected = weights @ (states != OFF)
    assert 0.1 < expected.min() < expected.max() < 0.9
    model, draws = splines.spline_model(problem), np.random.default_rng(0).random((40_000, 3))
    found = gibbs_sweeps(model, np.full(3, OFF), np.eye(len(model.response)), 0.0, draws)
    assert found[0] == pytest.approx(expected, abs=0.012)
    assert found[1] == pytest.approx(weights @ slopes, abs=0.004)
    assert found[2][0] == pytest.approx(weights @ likelihoods, abs=0.08)


def test_the_method_stops_within_its_stated_error(problem, exact):
    states, weights, _, _ = exact
    found = fit("bsa", problem, max_iterations=5000)
    assert found.history[-1].converged
    assert found.scores == pytest.approx(weights @ (states != OFF), abs=3 * found.history[-1].error)


def test_chains_cut_short_say_so():
    """Either twin explains the bend, and a chain seldom passes from one to the other."""
    parent, noise = np.random.default_rng(3).normal(size=(2, 100))
    twins = pose(standardised(np.sin(3 * parent) + 0.1 * noise), np.column_stack([parent, parent]))
    history = fit("bsa", twins, max_iterations=100, chains=8).history
    assert (history[-1].iterations, history[-1].converged) == (100, False)


def test_the_columns_are_b_splines_with_penalised_second_differences():
    values = np.r_[0, 10, np.random.default_rng(1).uniform(0, 10, 60)]
    coefficients = np.random.default_rng(2).normal(size=13)
    curve = BSpline(np.arange(-3, 14), coefficients, 3)(values)
    rest = curve - splines.spline_columns(values)[:, :-1] @ np.diff(coefficients, 2)
    assert rest == pytest.approx(np.polyval(np.polyfit(values, rest, 1), values), abs=1e-9)
