"""The moves of the links against the posterior itself, found by weighting draws from the prior."""

import numba
import numpy as np
import pytest
from scipy.stats import norm

from models.field.prior_draws import USED_BANDS, draw_prior, equations, tiny_community
from models.field.tiny_surveys import random_modes, tiny_chain
from tanglebank.models.field import priors
from tanglebank.models.field.joint_moves import WHOLE, refresh
from tanglebank.models.field.jumps import Tally
from tanglebank.models.field.priors import BELIEVED, FORBIDDEN, FREE, REQUIRED, STATED, USUAL
from tanglebank.models.field.reversals import move_knots
from tanglebank.models.field.schedule import LINKS
from tanglebank.models.field.state import FIRST

DRAWS = 300_000
COMMUNITIES = {
    "growth": tiny_community([[3, 2, 1]], has_growth=True),
    "rules": tiny_community(
        [[3, 2, 1]],
        np.array(
            [[FORBIDDEN, FREE, FORBIDDEN], [REQUIRED, FORBIDDEN, FREE], [FREE, FREE, FORBIDDEN]]
        ),
        has_pasts=False,
    ),
    "one way": tiny_community([[3, 1, 0], [2, 0, 1]], has_pasts=False, is_acyclic=True),
    "regions and beliefs": tiny_community(
        [[3, 1, 0], [2, 0, 1]],
        beliefs=np.array([[0, USUAL, STATED], [USUAL, 0, BELIEVED], [STATED, BELIEVED, 0]]),
        stated_log_odds=np.full((3, 3), 1.0),
    ),
}


def scatters(community):
    """(regions, 3, 3, bands), of values in which the last two species go together."""
    covariance = np.array([[0.8, -0.2, 0.0], [-0.2, 1.0, 0.85], [0.0, 0.85, 1.3]])
    scatter = np.zeros((len(community.counts), 3, 3, 8))
    for region, band in np.argwhere(community.counts):
        scatter[region, :, :, band] = community.counts[region, band] * covariance * (1 + band / 7)
    return scatter


def posterior_weights(community, draws):
    log_weights = np.zeros(DRAWS)
    if community.has_growth:
        lasting = draws.effects[:, 0] * (1 + np.exp(draws.shared[:, priors.FADING, None, None]))
        growth = community.abundances - community.units * (lasting @ (1 / community.units))
        mean, log_sd = draws.shared[:, [priors.GROWTH_MEAN, priors.LOG_GROWTH_SD]].T
        log_weights += norm.logpdf(growth.T, mean, np.exp(log_sd)).sum(axis=0)
    if community.is_acyclic:
        leads = draws.linked & (draws.roles == FIRST)
        log_weights[(leads.sum(axis=2) == 1).all(axis=1)] = -np.inf
    for band in USED_BANDS:
        system, covariance = equations(community, draws, band)
        sign, log_determinant = np.linalg.slogdet(system)
        log_determinant -= np.linalg.slogdet(covariance)[1] / 2
        scatter = system @ scatters(community)[..., band] @ system.mT
        log_weights += log_determinant @ community.counts[:, band]
        log_weights -= np.einsum("drii->d", np.linalg.solve(covariance, scatter)) / 2
        log_weights[(sign <= 0).any(axis=1)] = -np.inf
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def chain_on(community, rng):
    levels, modes = np.zeros((3, int(community.counts.sum()))), random_modes(community, rng)
    none = levels[:0]
    chain = tiny_chain(
        community, modes, none, np.array([levels] * 2), levels, none, "scores", rng, 12
    )
    chain.state.regions.scatter[:] = scatters(community).reshape(-1, 3, 24)
    return chain


@pytest.mark.parametrize("name", COMMUNITIES)
def test_the_chain_matches_the_posterior(name):
    community, rng = COMMUNITIES[name], np.random.default_rng(2)
    draws = draw_prior(community, DRAWS, rng)
    weights = posterior_weights(community, draws)
    assert 1 / (weights**2).sum() > 4000

    def posterior_mean(values):
        return np.tensordot(weights, values, 1)

    chain = chain_on(community, rng)
    state, tallies, visits = chain.state, [], []
    chain.advance(LINKS, 1000)
    for _ in range(6000):
        tallies.append(chain.advance(LINKS, 12))
        visits.append(
            (state.shared.copy(), state.regions.spectra.copy(), state.spectrum_sds.copy())
        )

    tally = Tally(*map(sum, zip(*tallies, strict=True)))
    pairs, times = np.tril_indices(3, -1), tally.visits.max()
    assert np.abs(posterior_mean(draws.linked) - draws.linked.mean(axis=0)).max() > 0.1
    assert tally.links[pairs] / times == pytest.approx(
        posterior_mean(draws.linked)[pairs], abs=0.02
    )
    assert tally.regional / times == pytest.approx(posterior_mean(draws.effects), abs=0.015)

    shares = community.counts.sum(axis=1) / community.counts.sum()
    effects, edges = np.einsum("r,drij->dij", shares, draws.effects), community.rules != FORBIDDEN
    for power in (1, 2):
        expected = posterior_mean(effects**power)[edges] / posterior_mean(effects != 0)[edges]
        found = tally.moments[edges][:, power] / tally.moments[edges][:, 0]
        assert found == pytest.approx(expected, abs=0.025)

    shared, spectra, sds = map(np.array, zip(*visits, strict=True))
    for sampled, weighted in (
        (shared, draws.shared),
        (spectra, draws.spectra),
        (np.log(sds), np.log(draws.spectrum_sds)),
    ):
        sd = np.sqrt(posterior_mean((weighted - posterior_mean(weighted)) ** 2))
        assert np.abs((sampled.mean(axis=0) - posterior_mean(weighted)) / sd).max() < 0.12
        assert sampled.std(axis=0) == pytest.approx(sd, rel=0.12)


def test_the_stated_prior_probability_is_that_of_the_prior():
    community = tiny_community([[1, 1, 1]], prior=priors.shared_prior(2))
    linked = draw_prior(community, 100_000, np.random.default_rng(3)).linked
    assert priors.link_probability(2) == pytest.approx(linked[:, 1, 0].mean(), abs=0.005)


def test_turning_knots_keeps_the_posterior():
    """On its own, from draws of the posterior, since the other moves would hide a fault in it."""
    community, rng = COMMUNITIES["one way"], np.random.default_rng(4)
    draws = draw_prior(community, DRAWS, rng)
    chain = chain_on(community, rng)
    state, changes = chain.state, []

    def summaries():
        leads = (state.linked & (state.roles == FIRST))[~np.eye(3, dtype=bool)]
        effects = state.regions.effects[0][~np.eye(3, dtype=bool)]
        return np.hstack([leads, effects, np.abs(effects), state.regions.spectra[0, :, 0]])

    for draw in rng.choice(DRAWS, 4000, p=posterior_weights(community, draws)):
        held = state.shared, state.linked, state.roles, state.regions.effects
        for array, values in zip(
            (*held, state.regions.spectra, state.spectrum_sds), draws, strict=True
        ):
            array[:] = values[draw]
        before = summaries()
        for _ in range(6):
            turn_knots(community, state, rng)
        changes.append(summaries() - before)
    assert (np.array(changes)[:, :6] != 0).any(axis=1).mean() > 0.1
    errors = np.std(changes, axis=0) / np.sqrt(len(changes))
    assert np.abs(np.mean(changes, axis=0) / errors).max() < 4


@numba.njit
def turn_knots(community, state, rng):
    move_knots(community, state, refresh(community, state, WHOLE), rng)
