import numpy as np
import pytest

from tanglebank.mcmc.convergence import diagnose, psrf

LENGTHS = np.array([100.0, 140, 200, 280, 400])
STEADY = np.broadcast_to([0.0, 1.0], (5, 4, 2))


def test_psrf_is_the_ratio_of_gelman_and_rubin():
    draws = np.random.default_rng(0).normal([[0], [0.3], [1]], 1, (3, 50))
    within, between = draws.var(axis=1, ddof=1).mean(), 50 * draws.mean(axis=1).var(ddof=1)
    expected = np.sqrt((49 / 50 * within + between / 50) / within)
    assert psrf(draws.mean(axis=1), draws.var(axis=1, ddof=1), 50) == pytest.approx(expected)


def test_the_error_is_that_of_independent_draws_or_a_little_more():
    rng, lengths = np.random.default_rng(1), LENGTHS.astype(int)[:, None, None]
    errors = [
        diagnose(
            rng.binomial(lengths, 0.5, (5, 4, 1)) / lengths, np.zeros((5, 4, 1)), STEADY, LENGTHS, 0
        ).error
        for _ in range(300)
    ]
    assert 1 < np.mean(errors) / (0.5 / np.sqrt(4 * LENGTHS.sum())) < 1.25


def test_one_stuck_chain_fails_the_verdict():
    edges = np.full((5, 4, 2), 0.9)
    assert diagnose(edges, edges, STEADY, LENGTHS, 0).converged
    edges[:, 0, 1] = 0.7
    verdict = diagnose(edges, edges, STEADY, LENGTHS, 0)
    assert not verdict.converged
    assert (verdict.spread, verdict.error) == pytest.approx((0.2, 0.05))


@pytest.mark.parametrize(
    ("probability", "effect", "converged"), [(1, 0.5, False), (0.2, 0.5, True), (1, 0.001, True)]
)
def test_chains_must_agree_on_the_sign_of_a_probable_edge_s_effect(probability, effect, converged):
    edges, effects = np.full((5, 4, 2), probability), np.full((5, 4, 2), effect)
    effects[:, 0, 1] *= -1
    assert diagnose(edges, effects, STEADY, LENGTHS, 0).converged == converged
