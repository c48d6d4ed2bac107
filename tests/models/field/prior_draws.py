"""Draws from the model's prior, and its covariances, by dense algebra that shares no kernel."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tanglebank.models.field import priors
from tanglebank.models.field.community import Community
from tanglebank.models.field.priors import FREE, REQUIRED

ALL_FREE = FREE * (1 - np.eye(3, dtype=int))
BREADTHS = np.array([-1.0, *[1.5] * 6, 2.5])
USED_BANDS = [0, 1, 7]


class Draws(NamedTuple):
    shared: np.ndarray
    """(draws, parameters)"""
    linked: np.ndarray
    roles: np.ndarray
    effects: np.ndarray
    """(draws, regions, 3, 3)"""
    spectra: np.ndarray
    spectrum_sds: np.ndarray


def tiny_community(counts, rules=ALL_FREE, **changes):
    """Three species, with larger effects than the defaults expect, so that every term matters."""
    prior = priors.shared_prior(2)
    prior[:, priors.FIRST_MEAN], prior[:, priors.SECOND_MEAN] = (0.15, 0.2), (-0.1, 0.2)
    prior[:, priors.LOG_FIRST_SD], prior[:, priors.LOG_SECOND_SD] = (-0.9, 0.3), (-1.4, 0.4)
    prior[:, priors.ABUNDANCE_POWER] = 0.5, 0.4
    prior[:, priors.LOG_GROWTH_SD], prior[:, priors.GROWTH_MEAN] = (-0.2, 0.4), (0, 0.4)
    # So few modes say little of the spectra, whose means would be slow to cross a wide prior.
    prior[:, priors.MEAN_SPECTRUM : priors.FADING] = (-0.7, -1, 1, 0), (0.35, 0.6, 0.1, 0.7)
    prior[:, priors.LINK_LOG_ODDS] = -0.4, 0.8
    prior[:, priors.FADING] = -0.5, 0.8
    by_band = np.zeros((len(counts), 8))
    by_band[:, USED_BANDS] = counts
    community = Community(
        counts=by_band,
        breadths=BREADTHS,
        abundances=np.array([-0.5, 0.6, -0.1]),
        units=np.array([0.8, 1.0, 1.3]),
        has_growth=False,
        has_pasts=True,
        is_acyclic=False,
        rules=rules,
        beliefs=np.full((3, 3), priors.USUAL),
        stated_log_odds=np.zeros((3, 3)),
        prior=prior,
        families=np.zeros(0, int),
    )
    return community._replace(**changes)


def draw_prior(community, draws, rng):
    shared, regions = rng.normal(*community.prior, (draws, 16)), len(community.counts)
    linked, roles = np.zeros((draws, 3, 3), bool), np.zeros((draws, 3, 3), int)
    effects, each = np.zeros((draws, regions, 3, 3)), np.arange(draws)
    correlations = [[1, priors.RECIPROCITY], [priors.RECIPROCITY, 1]]
    for i, j in [(1, 0), (2, 0), (2, 1)]:
        log_odds = {
            priors.USUAL: shared[:, priors.LINK_LOG_ODDS],
            priors.BELIEVED: shared[:, priors.BELIEVED_LOG_ODDS],
            priors.STATED: community.stated_log_odds[i, j],
        }[community.beliefs[i, j]]
        optional = FREE in community.rules[[i, j], [j, i]]
        linked[:, i, j] = linked[:, j, i] = optional & (rng.random(draws) < expit(log_odds))
        roles[:, i, j] = rng.integers(2, size=draws)
        roles[:, j, i] = 1 - roles[:, i, j]
        deviates = rng.multivariate_normal([0, 0], correlations, (regions, draws)).T
        for deviate, (a, b) in zip(deviates, [(i, j), (j, i)], strict=True):
            mean = shared[each, priors.FIRST_MEAN + roles[:, a, b], None]
            sd = np.exp(shared[each, priors.LOG_FIRST_SD + roles[:, a, b], None])
            rule = community.rules[a, b]
            exists = (rule == REQUIRED) | ((rule == FREE) & linked[:, a, b, None])
            effects[:, :, a, b] = exists * (mean + sd * deviate)
    effects *= np.exp(shared[:, priors.ABUNDANCE_POWER, None, None, None] * community.abundances)
    shape = priors.SPECTRUM_SHAPE
    sds = np.array(priors.SPECTRUM_SDS) / np.sqrt(rng.gamma(shape, 1 / shape, (draws, 4)))
    means = shared[:, None, None, priors.MEAN_SPECTRUM : priors.FADING]
    spectra = rng.normal(means, sds[:, None, None], (draws, regions, 3, 4))
    return Draws(shared, linked, roles, effects, spectra, sds)


def equations(community, draws, band):
    """A and V, each (draws, regions, 3, 3), for which A x ~ N(0, V) in a mode of the band."""
    shared, breadth = draws.shared[:, None, None, None].T, BREADTHS[band]
    fading, slope, log_past_sd = (row.T for row in shared[priors.FADING :])
    acting = (band < 7) * expit(slope * breadth - fading) / expit(-fading) * draws.effects
    noise, height, slope, excess = np.moveaxis(draws.spectra, -1, 0)
    own = np.exp(noise) * (1 + np.exp(height + slope * breadth + (band == 7) * excess))
    unseen = community.has_pasts * np.exp(log_past_sd) * acting
    return np.eye(3) - acting, own[..., None] * np.eye(3) + unseen @ unseen.mT


def are_stable(community, draws):
    signs = [np.linalg.det(equations(community, draws, band)[0]) for band in USED_BANDS]
    return (np.array(signs) > 0).all(axis=(0, 2))
