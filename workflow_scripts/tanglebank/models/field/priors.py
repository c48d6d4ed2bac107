"""The priors on what all species share. Nothing here needs a compiler to import."""

import math

import numpy as np

from tanglebank.arrays import Floats

# What is known beforehand of an edge.
FORBIDDEN, FREE, REQUIRED = range(3)

# Positions in the vector of shared parameters, each of which has a normal prior. The moves rely on
# their order: those of effects, growth, links, spectra and gains.
FIRST_MEAN = 0  # The means of a two-way link's effects, such as a predator's gain
SECOND_MEAN = 1  # and its prey's loss.
LOG_TWO_WAY_SD = 2
LOG_ONE_WAY_SD = 3
ABUNDANCE_POWER = 4  # Effects grow with this power of the regulator's mean abundance.
GROWTH_MEAN = 5
LOG_GROWTH_SD = 6
TWO_WAY_LOG_ODDS = 7
LINK_LOG_ODDS = 8
LOG_NOISE_SHAPE = 9
LOG_NOISE_SCALE = 10  # This and the next three are the centres of a spectrum's four parts.
MEAN_TILT = 11
MEAN_HEIGHT = 12
MEAN_SLOPE = 13
FADING = 14  # The log odds by which an effect fades at the median scale,
FADING_SLOPE = 15  # and how they fall with breadth.
LOG_PAST_SD = 16  # Of the part of a regulator's recent past that its present level does not show.

PARTNERS = 2.0
SOCIABILITY_SD = 0.5
SPECTRUM_PARTS = 4
# The variance between species of a tilt, height or slope is IG(1, this share of its mean's).
SPECTRUM_LIKENESS = 0.003
# The share of values that are outliers has this beta distribution.
OUTLIER_SHARE = (1.0, 199.0)
# An outlier's error is Cauchy with this scale, where a typical species has a variance of 1.
OUTLIER_SCALE = 10.0


def shared_prior(candidates: float) -> Floats:
    """(2, parameters): means and s.d.s, for species with this many candidate regulators."""
    normals = {
        FIRST_MEAN: (0.0, 0.4),
        SECOND_MEAN: (0.0, 0.4),
        LOG_TWO_WAY_SD: (-2.0, 0.7),
        LOG_ONE_WAY_SD: (-1.3, 0.5),
        ABUNDANCE_POWER: (1.0, 0.3),
        TWO_WAY_LOG_ODDS: (1.5, 1.5),
        GROWTH_MEAN: (0.0, 1.0),
        LOG_GROWTH_SD: (-1.5, 1.0),
        LOG_NOISE_SHAPE: (3.0, 2.0),
        LOG_NOISE_SCALE: (0.0, 1.0),
        LINK_LOG_ODDS: (math.log(PARTNERS / (candidates + 1)), 0.7),
        MEAN_TILT: (0.0, 0.3),
        MEAN_HEIGHT: (0.0, 5.0),
        MEAN_SLOPE: (1.0, 0.7),
        FADING: (1.0, 0.8),
        FADING_SLOPE: (0.4, 0.1),
        LOG_PAST_SD: (-0.2, 0.4),
    }
    return np.array([normals[position] for position in range(len(normals))]).T.copy()


def edge_probability(candidates: float) -> float:
    """The prior probability of an edge whose reverse is a candidate too."""
    means, sds = shared_prior(candidates)
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)

    def mean_chance(log_odds: float, sd: float) -> float:
        return float(np.average(1 / (1 + np.exp(-log_odds - sd * nodes)), weights=weights))

    spread = math.hypot(sds[LINK_LOG_ODDS], SOCIABILITY_SD, SOCIABILITY_SD)
    two_way = mean_chance(means[TWO_WAY_LOG_ODDS], sds[TWO_WAY_LOG_ODDS])
    return mean_chance(means[LINK_LOG_ODDS], spread) * (1 + two_way) / 2
