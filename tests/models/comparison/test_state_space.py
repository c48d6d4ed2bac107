"""The variational state-space model."""

import numpy as np
import pytest
from scipy.special import gammaln

from tanglebank.models.comparison import state_space
from tanglebank.models.comparison.smoother import smooth
from tanglebank.models.comparison.state_space import StateSpaceModel


def simulate(lengths):
    """Input 1 acts directly, 2 through a slow hidden state, 3 not at all; 0 is the intercept."""
    rng, series = np.random.default_rng(1), np.repeat(np.arange(len(lengths)), lengths)
    inputs = np.column_stack([np.ones(len(series)), rng.normal(size=(len(series), 3))])
    states = 2 * inputs[:, 2] + rng.normal(size=len(series))
    for row in np.flatnonzero(np.diff(series) == 0):
        states[row + 1] += 0.8 * states[row]
    response = 0.3 * states - 0.5 * inputs[:, 1] + 0.1 * rng.normal(size=len(series))
    return response, inputs, 1, series


@pytest.mark.parametrize("hidden", [1, 3, 8])
@pytest.mark.parametrize("lengths", [[13] * 6, [1, 30, 7, 7, 2]])
def test_the_bound_never_falls(hidden, lengths):
    bounds = StateSpaceModel(*simulate(lengths)).fit(hidden, 300, np.random.default_rng(2)).bounds
    assert len(bounds) > 20
    assert np.diff(bounds).min() > -1e-9


def test_recovers_effects_through_a_hidden_state():
    """Without the state, its memory would be noise with twice the s.d."""
    response, inputs, forced, series = simulate([100] * 6)
    found = StateSpaceModel(response, inputs, forced, series).fit(3, 1000, np.random.default_rng(3))
    assert found.effects[1:] == pytest.approx([-0.5, 0.6, 0], abs=0.04)
    regression = -600 / 2 * (1 + np.log(2 * np.pi * np.linalg.lstsq(inputs, response)[1][0] / 600))
    assert found.bounds[-1] > regression + 300


def test_the_bound_nears_the_exact_evidence_where_no_state_is_needed(monkeypatch):
    monkeypatch.setattr(state_space, "TOLERANCE", 0)
    rng = np.random.default_rng(4)
    inputs = rng.normal(size=(60, 2))
    response = inputs @ [1, -1] + rng.normal(size=60)
    covariance = np.eye(60) + inputs @ inputs.T / state_space.FORCED_PRECISION
    shape, rate = state_space.NOISE_SHAPE, state_space.NOISE_RATE
    evidence = (
        gammaln(shape + 30)
        - gammaln(shape)
        + shape * np.log(rate)
        - (shape + 30) * np.log(rate + response @ np.linalg.solve(covariance, response) / 2)
        - np.linalg.slogdet(2 * np.pi * covariance)[1] / 2
    )
    bounds = StateSpaceModel(response, inputs, 2, np.arange(60) // 20).fit(2, 2000, rng).bounds
    assert evidence - 0.1 < bounds[-1] <= evidence


def test_the_smoother_equals_dense_algebra():
    rng = np.random.default_rng(5)
    coupling, loading = rng.normal(size=(2, 3, 3))
    entering, leaving = np.eye(3) + loading @ loading.T, coupling.T @ coupling + 0.1 * np.eye(3)
    pulls = rng.normal(size=(5, 2, 3))
    precision = np.zeros((15, 15))
    precision[:3, :3] = np.eye(3)
    pairs = [slice(start, start + 6) for start in range(0, 12, 3)]
    for pair in pairs:
        precision[pair, pair] += np.block([[leaving, -coupling.T], [-coupling, entering]])
    covariance = np.linalg.inv(precision)

    means, summed, log_determinant = smooth(entering, leaving, coupling, pulls)
    assert means[:, 1].ravel() == pytest.approx(covariance @ pulls[:, 1].ravel())
    assert summed == pytest.approx(sum(covariance[pair, pair] for pair in pairs))
    assert log_determinant == pytest.approx(np.linalg.slogdet(precision)[1])
