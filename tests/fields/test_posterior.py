"""The sampler against the posterior itself, found by weighting draws from the prior.

The reference shares no code with the kernels. It integrates the pasts out where they sample them,
draws the noise variances where they integrate, and uses dense covariances.
"""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from tanglebank.fields import priors
from tanglebank.fields.community import Community
from tanglebank.fields.priors import FORBIDDEN, FREE, REQUIRED
from tanglebank.fields.sampler import run_chain
from tanglebank.fields.spectra import LOCAL
from tanglebank.fields.state import make_state

DRAWS = 500_000
RULES = {
    "free": FREE * (1 - np.eye(3, dtype=int)),
    "ruled": np.array(
        [[FORBIDDEN, FREE, FORBIDDEN], [REQUIRED, FORBIDDEN, FREE], [FREE, FREE, FORBIDDEN]]
    ),
}


def tiny_community(rules):
    coordinates = np.random.default_rng(1).standard_normal((3, 5))
    coordinates[1] = 0.6 * coordinates[1] + 1.1 * coordinates[0]
    coordinates[:, 3:] *= 1.3
    scatter = np.stack([band @ band.T for band in np.hsplit(coordinates, [3])], axis=-1)
    # Larger effects and pasts than the defaults expect, so that every term matters.
    prior = priors.shared_prior(2)
    prior[:, priors.LOG_TWO_WAY_SD] = prior[:, priors.LOG_ONE_WAY_SD] = -0.7, 0.4
    prior[:, priors.LOG_GROWTH_SD] = -0.2, 0.4
    prior[:, priors.GROWTH_MEAN] = 0, 0.4
    prior[:, priors.TWO_WAY_LOG_ODDS] = 0, 1
    prior[:, priors.LOG_NOISE_SHAPE] = 1.5, 0.7
    prior[:, priors.LOG_NOISE_SCALE] = -1.2, 0.6
    prior[:, priors.FADING] = -0.5, 0.8
    prior[:, priors.LOG_PAST_SD] = 0.3, 0.4
    levels, starts = np.array([-0.5, 0.6, -0.1]), np.array([0, 3, 5])
    breadths = np.array([-1.0, 2.2])
    return Community(
        coordinates, starts, scatter, np.diff(starts) * 1.0, breadths, levels, True, rules, prior
    )


def prior_effects(community, shared, rng):
    effects = np.zeros((DRAWS, 3, 3))
    sociability = rng.normal(0, priors.SOCIABILITY_SD, (3, DRAWS))
    for i, j in [(1, 0), (2, 0), (2, 1)]:
        rules = community.rules[[i, j], [j, i]]
        chance = expit(shared[priors.LINK_LOG_ODDS] + sociability[i] + sociability[j])
        linked = (rng.random(DRAWS) < chance) | (REQUIRED in rules)
        two_way = (rng.random(DRAWS) < expit(shared[priors.TWO_WAY_LOG_ODDS])) & rules.all()
        heads = rng.random(DRAWS) < 0.5
        means = shared[[priors.FIRST_MEAN, priors.SECOND_MEAN]]
        both = rng.normal(
            np.where(heads, means, means[::-1]), np.exp(shared[priors.LOG_TWO_WAY_SD])
        )
        forward = heads if rules[0] == rules[1] else np.full(DRAWS, rules[0] > rules[1])
        one = rng.normal(0, np.exp(shared[priors.LOG_ONE_WAY_SD])) * [forward, ~forward]
        effects[:, [i, j], [j, i]] = (linked * np.where(two_way, both, one)).T
    return effects * np.exp(shared[priors.ABUNDANCE_POWER, :, None, None] * community.levels)


def weighted_prior(community, rng):
    """Draws of the effects, shared parameters and spectra, and their posterior weights."""
    shared = rng.normal(*community.prior, (DRAWS, community.prior.shape[1])).T
    effects = prior_effects(community, shared, rng)
    sds = np.array(priors.SPECTRUM_SDS)
    means = rng.normal(priors.SPECTRUM_MEANS, sds, (DRAWS, 1, 3))
    spreads = sds * np.sqrt(priors.SPECTRUM_LIKENESS / rng.gamma(1, size=(DRAWS, 1, 3)))
    tilt, height, slope = rng.normal(means, spreads, (DRAWS, 3, 3)).clip(-40, 40).transpose(2, 0, 1)
    shape, scale = np.exp(shared[[priors.LOG_NOISE_SHAPE, priors.LOG_NOISE_SCALE], :, None])
    noise = shape * scale / rng.gamma(shape, size=(DRAWS, 3)).clip(min=1e-30)

    growth = community.levels - effects.sum(axis=2)
    growth_sd = np.exp(shared[priors.LOG_GROWTH_SD])
    log_weights = norm.logpdf(growth.T, shared[priors.GROWTH_MEAN], growth_sd).sum(axis=0)
    for band, breadth in enumerate(community.breadths):
        gain = expit(shared[priors.FADING_SLOPE] * breadth - shared[priors.FADING])
        acting = gain[:, None, None] * effects
        own = noise * (np.exp(tilt * min(breadth, LOCAL)) + np.exp(height + slope * breadth))
        unseen = np.exp(shared[priors.LOG_PAST_SD, :, None, None]) * acting
        covariance = own[:, None] * np.eye(3) + unseen @ unseen.mT
        system = np.eye(3) - acting
        scatter = system @ community.scatter[..., band] @ system.mT
        sign, log_determinant = np.linalg.slogdet(system)
        log_weights += community.counts[band] * (
            log_determinant - np.linalg.slogdet(covariance)[1] / 2
        )
        log_weights -= np.linalg.solve(covariance, scatter).trace(axis1=1, axis2=2) / 2
        log_weights[sign <= 0] = -np.inf
    weights = np.exp(log_weights - log_weights.max())
    return effects, shared.T, np.stack([tilt, height, slope], axis=-1), weights / weights.sum()


@pytest.mark.parametrize("rules", RULES)
def test_the_chain_matches_the_posterior(rules):
    community, rng = tiny_community(RULES[rules]), np.random.default_rng(2)
    effects, shared, spectra, weights = weighted_prior(community, rng)
    assert 1 / (weights**2).sum() > 2000

    state, draws = make_state(community), []
    run_chain(community, state, 1000, rng)
    for _ in range(5000):
        tally = run_chain(community, state, 36, rng)
        draws.append((tally.edges, tally.effects, state.shared.copy(), state.spectra.copy()))
    edges, mean_effects, shared_draws, spectra_draws = map(np.array, zip(*draws, strict=True))

    def posterior_mean(values):
        return np.tensordot(weights, values, 1)

    assert np.abs(posterior_mean(effects != 0) - (effects != 0).mean(axis=0)).max() > 0.1
    assert edges.mean(axis=0) == pytest.approx(posterior_mean(effects != 0), abs=0.02)
    assert mean_effects.mean(axis=0) == pytest.approx(posterior_mean(effects), abs=0.02)
    for sampled, weighted in ((shared_draws, shared), (spectra_draws, spectra)):
        sd = np.sqrt(posterior_mean((weighted - posterior_mean(weighted)) ** 2))
        assert np.abs((sampled.mean(axis=0) - posterior_mean(weighted)) / sd).max() < 0.12
        assert sampled.std(axis=0) == pytest.approx(sd, rel=0.12)


def test_the_stated_prior_probability_is_that_of_the_prior():
    community, rng = tiny_community(RULES["free"]), np.random.default_rng(3)
    shared = rng.normal(*priors.shared_prior(2), (DRAWS, community.prior.shape[1])).T
    share = (prior_effects(community, shared, rng)[:, 0, 1] != 0).mean()
    assert priors.edge_probability(2) == pytest.approx(share, abs=0.003)
