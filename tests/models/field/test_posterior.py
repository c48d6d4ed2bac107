"""The sampler against the posterior itself, found by weighting draws from the prior.

The reference shares no code with the kernels. It uses dense covariances where they filter.
"""

import numpy as np
import pytest
from scipy.special import betaln, expit
from scipy.stats import cauchy, norm

from tanglebank.models.field import priors
from tanglebank.models.field.chain import Chain
from tanglebank.models.field.community import Community, Observations
from tanglebank.models.field.modes import Modes
from tanglebank.models.field.priors import FORBIDDEN, FREE, REQUIRED
from tanglebank.models.field.spectra import LOCAL

DRAWS = 900_000
RULES = {
    "free": FREE * (1 - np.eye(3, dtype=int)),
    "ruled": np.array(
        [[FORBIDDEN, FREE, FORBIDDEN], [REQUIRED, FORBIDDEN, FREE], [FREE, FREE, FORBIDDEN]]
    ),
}


def tiny_observations():
    """Two tiles, of five modes in two bands. Three values are doubtful, and two share a site."""
    rng = np.random.default_rng(1)
    coordinates = rng.standard_normal((3, 5))
    coordinates[1] = 0.6 * coordinates[1] + 1.1 * coordinates[0]
    coordinates[:, 3:] *= 1.3
    tiles = np.zeros((2, 3, 3))
    tiles[0], tiles[1, :, :2] = coordinates[:, [0, 1, 3]], coordinates[:, [2, 4]]
    loadings = np.zeros((7, 3))
    loadings[:4] = np.linalg.qr(rng.standard_normal((4, 3)))[0]
    loadings[4:, :2] = np.linalg.qr(rng.standard_normal((3, 2)))[0]
    leverages = np.zeros((7, 8))
    leverages[:4, :2] = loadings[:4] ** 2 @ [[1, 0], [1, 0], [0, 1]]
    leverages[4:, :2] = loadings[4:, :2] ** 2
    doubtful = np.zeros((7, 3), dtype=bool)
    doubtful[[1, 1, 5], [0, 1, 2]] = True
    tiles[1, 2] += 2.3 * loadings[5]
    band_starts = np.array([[0, 2, *[3] * 7], [0, 1, *[2] * 7]])
    breadths = np.array([-1.0, *[2.2] * 7])
    modes = Modes(np.arange(7), np.array([0, 4, 7]), loadings, band_starts, leverages, breadths)
    return Observations(
        modes, tiles, np.zeros((7, 3)), np.zeros(3), doubtful, outlier_share=(3.0, 3.0)
    )


def tiny_community(rules):
    # Larger effects and pasts than the defaults expect, so that every term matters.
    prior = priors.shared_prior(2)
    prior[:, priors.LOG_TWO_WAY_SD] = prior[:, priors.LOG_ONE_WAY_SD] = -0.7, 0.4
    prior[:, priors.LOG_GROWTH_SD] = -0.2, 0.4
    prior[:, priors.GROWTH_MEAN] = 0, 0.4
    prior[:, priors.TWO_WAY_LOG_ODDS] = 0, 1
    prior[:, priors.LOG_NOISE_SHAPE] = 1.5, 0.7
    prior[:, priors.LOG_NOISE_SCALE] = -1.2, 0.6
    prior[:, priors.MEAN_HEIGHT] = -1, 2
    prior[:, priors.FADING] = -0.5, 0.8
    prior[:, priors.LOG_PAST_SD] = 0.3, 0.4
    modes = tiny_observations().modes
    return Community(modes.counts, modes.breadths, np.array([-0.5, 0.6, -0.1]), True, rules, prior)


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


def drawn_errors(observations, rng):
    """Errors (draws, doubtful values), their log weights, and each of the two bands' scatter.

    Draws from the prior itself would seldom fit, so these are rarer and narrower.
    """
    sites, species = np.nonzero(observations.doubtful)
    wrong = rng.random((DRAWS, len(sites))) < 0.15
    errors = wrong * cauchy.rvs(scale=2, size=wrong.shape, random_state=rng)
    ratios = cauchy.logpdf(errors, scale=priors.OUTLIER_SCALE) - cauchy.logpdf(errors, scale=2)
    log_weights = np.where(wrong, ratios - np.log(0.15), -np.log(0.85)).sum(axis=1)
    some, others = observations.outlier_share
    log_weights += betaln(some + wrong.sum(axis=1), others + (~wrong).sum(axis=1))
    field = np.tile(observations.coordinates, (DRAWS, 1, 1, 1))
    for error, site, one in zip(errors.T, sites, species, strict=True):
        field[:, site // 4, one] -= np.outer(error, observations.modes.loadings[site])
    bands = (field[:, [0, 0, 1], :, [0, 1, 0]], field[:, [0, 1], :, [2, 1]])
    return errors, log_weights, [np.einsum("mdi,mdj->dij", band, band) for band in bands]


def weighted_prior(community, observations, rng):
    """Draws of the effects, shared parameters, spectra and errors, and their posterior weights."""
    shared = rng.normal(*community.prior, (DRAWS, community.prior.shape[1])).T
    effects = prior_effects(community, shared, rng)
    centres = [priors.MEAN_TILT, priors.MEAN_HEIGHT, priors.MEAN_SLOPE]
    means, sds = shared[centres].T[:, None], community.prior[1, centres]
    spreads = sds * np.sqrt(priors.SPECTRUM_LIKENESS / rng.gamma(1, size=(DRAWS, 1, 3)))
    tilt, height, slope = rng.normal(means, spreads, (DRAWS, 3, 3)).clip(-40, 40).transpose(2, 0, 1)
    shape, scale = np.exp(shared[[priors.LOG_NOISE_SHAPE, priors.LOG_NOISE_SCALE], :, None])
    noise = shape * scale / rng.gamma(shape, size=(DRAWS, 3)).clip(min=1e-30)

    growth = community.levels - effects.sum(axis=2)
    growth_sd = np.exp(shared[priors.LOG_GROWTH_SD])
    errors, log_weights, scatters = drawn_errors(observations, rng)
    log_weights += norm.logpdf(growth.T, shared[priors.GROWTH_MEAN], growth_sd).sum(axis=0)
    for band, breadth in enumerate(community.breadths[:2]):
        gain = expit(shared[priors.FADING_SLOPE] * breadth - shared[priors.FADING])
        acting = gain[:, None, None] * effects
        own = noise * (np.exp(tilt * min(breadth, LOCAL)) + np.exp(height + slope * breadth))
        unseen = np.exp(shared[priors.LOG_PAST_SD, :, None, None]) * acting
        covariance = own[:, None] * np.eye(3) + unseen @ unseen.mT
        system = np.eye(3) - acting
        scatter = system @ scatters[band] @ system.mT
        sign, log_determinant = np.linalg.slogdet(system)
        log_weights += community.counts[band] * (
            log_determinant - np.linalg.slogdet(covariance)[1] / 2
        )
        log_weights -= np.linalg.solve(covariance, scatter).trace(axis1=1, axis2=2) / 2
        log_weights[sign <= 0] = -np.inf
    weights = np.exp(log_weights - log_weights.max())
    spectra = np.stack([np.log(noise), tilt, height, slope], axis=-1)
    return effects, shared.T, spectra, errors, weights / weights.sum()


@pytest.mark.parametrize("rules", RULES)
def test_the_chain_matches_the_posterior(rules):
    community, rng = tiny_community(RULES[rules]), np.random.default_rng(2)
    observations = tiny_observations()
    effects, shared, spectra, errors, weights = weighted_prior(community, observations, rng)
    assert 1 / (weights**2).sum() > 2000

    chain, draws = Chain(community, observations, rng), []
    chain.run(1000)
    for _ in range(8000):
        tally, state = chain.run(20), chain.state
        found = chain.outliers.errors[observations.doubtful]
        draws.append((tally.edges, tally.effects, state.shared.copy(), state.spectra.copy(), found))
    edges, mean_effects, shared_draws, spectra_draws, error_draws = map(
        np.array, zip(*draws, strict=True)
    )

    def posterior_mean(values):
        return np.tensordot(weights, values, 1)

    assert np.abs(posterior_mean(effects != 0) - (effects != 0).mean(axis=0)).max() > 0.1
    assert edges.mean(axis=0) == pytest.approx(posterior_mean(effects != 0), abs=0.02)
    assert mean_effects.mean(axis=0) == pytest.approx(posterior_mean(effects), abs=0.02)
    assert posterior_mean(errors != 0).max() > 0.2
    for summary in (lambda error: error != 0, lambda error: np.tanh(error / 3)):
        assert summary(error_draws).mean(axis=0) == pytest.approx(
            posterior_mean(summary(errors)), abs=0.02
        )
    for sampled, weighted in ((shared_draws, shared), (spectra_draws, spectra)):
        sd = np.sqrt(posterior_mean((weighted - posterior_mean(weighted)) ** 2))
        assert np.abs((sampled.mean(axis=0) - posterior_mean(weighted)) / sd).max() < 0.12
        assert sampled.std(axis=0) == pytest.approx(sd, rel=0.12)


def test_the_stated_prior_probability_is_that_of_the_prior():
    community, rng = tiny_community(RULES["free"]), np.random.default_rng(3)
    shared = rng.normal(*priors.shared_prior(2), (DRAWS, community.prior.shape[1])).T
    share = (prior_effects(community, shared, rng)[:, 0, 1] != 0).mean()
    assert priors.edge_probability(2) == pytest.approx(share, abs=0.003)
