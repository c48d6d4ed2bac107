"""The priors. Nothing here needs a compiler to import.

They speak of each species' level on its learnt scale (scales.py), whose unit is about the s.d. of
what nothing else in the survey predicts.
"""

import math

import numpy as np

from tanglebank.arrays import Floats

# What is known beforehand of an edge.
FORBIDDEN, FREE, REQUIRED = range(3)
# Which odds a pair has of being linked: those of any pair, of a believed pair, or stated ones.
USUAL, BELIEVED, STATED = range(3)

# Positions in the vector of shared parameters, each of which has a normal prior. The moves rely on
# their order: those of effects, growth, links, spectra and gains.
FIRST_MEAN = 0  # A link has a first and a second effect, such as a predator's gain
SECOND_MEAN = 1  # and its prey's loss. Either species may be the first to act.
LOG_FIRST_SD = 2
LOG_SECOND_SD = 3
ABUNDANCE_POWER = 4  # Effects grow with this power of the regulator's mean abundance.
GROWTH_MEAN = 5
LOG_GROWTH_SD = 6
LINK_LOG_ODDS = 7
BELIEVED_LOG_ODDS = 8
MEAN_SPECTRUM = 9  # This and the next three are the means of a spectrum's four parts.
FADING = 13  # The log odds by which an effect has faded at the median scale,
FADING_SLOPE = 14  # and how they fall with breadth.
LOG_PAST_SD = 15  # Of the part of a regulator's recent past that its present level does not show.

# A parameter with so small an s.d. is not worth moving. A logarithm this low leaves a term out.
PINNED, NONE = 1e-3, -10.0

# A species has about this many partners beforehand, and fewer in a community of few species.
PARTNERS, FEW_SPECIES = 2.0, 10
# The correlation of a link's two effects, about their means.
RECIPROCITY = 0.8
# Between species, a spectrum's log noise variance, height, slope and broadest excess are normal.
# Their variances are inverse gamma, of this shape, and their precisions have the means 1 / s.d.²
SPECTRUM_SHAPE = 2.0
SPECTRUM_SDS = (0.25, 0.5, 0.08, 0.7)
SPECTRUM_PARTS = len(SPECTRUM_SDS)
# Below this, rounding would spoil the likelihood of a species that is a copy of another.
LEAST_LOG_NOISE = -9.0

# Between species, the responses to one curve are normal. Their mean has this s.d.,
COMMON_RESPONSE_SD = 1.0
# and their variance is inverse gamma with this shape and scale, which lets a needless curve vanish.
RESPONSE_SHAPE, RESPONSE_SCALE = 0.5, 0.001
INTERCEPT_SD = 10.0

# An unmeasured gradient has a variance of 1. These are the means and s.d.s of the log odds of its
# spatial share and of the slope of its spectrum.
GRADIENT_SPECTRUM = ((0.0, 3.0), (1.0, 0.4))
LEAST_GRADIENT_NOISE = 0.003

# Among fewer species than this, a gradient cannot be told from links.
SPECIES_PER_GRADIENT = 5
# An account of the survey that leaves L links for each species has the weight
# exp(-(L + GRADIENT_COST · Σ (1 - s)²) / ACCOUNT_SOFTNESS). The sum is over its gradients, and a
# gradient has the share s or more of most species' variance. A stand-in for links shapes few.
GRADIENT_COST, ACCOUNT_SOFTNESS = 0.9, 0.1
# Presences cannot tell a gradient from a dense web of species that exclude one another. So this
# much weight is kept for the account in which they act as they were recorded.
AS_RECORDED_WEIGHT = 0.3

# Where effects change between regions, a linked pair's correlation is off its mean by this s.d.
CHANGE_SD = 0.3
# Given its regulators, a species' variance in a region is inverse gamma with this shape and scale,
# as a share of its variance in the whole survey.
REGION_VARIANCE = (2.0, 1.0)
# The log odds that a region is cut in two, at any of the places where it could be.
CUT_LOG_ODDS = -3.0
LEAST_REGION = 12  # In sites.
MOST_REGIONS = 12

# A species' power is normal about that which suits the whole survey, and lies within this range.
POWER_SD = 0.2
POWER_RANGE = (0.001, 1.5)
# A level that is this far from 0 stands for infinity.
NO_BOUND = 1e6

# The share of values that are outliers has this beta distribution.
OUTLIER_SHARE = (1.0, 499.0)
# An outlier is Cauchy about its species' median, with this many of the species' s.d.s as its scale.
OUTLIER_SCALE = 5.0


def shared_prior(
    candidates: float,
    observation: str = "amounts",
    *,
    spatial: bool = True,
    fading: bool = True,
    regional: bool = False,
) -> Floats:
    """(2, parameters): means and s.d.s, for species with this many candidate regulators and this
    kind of observation. Effects may be `fading` at fine scales, or `regional`."""
    normals = {
        FIRST_MEAN: (0.0, 0.12),
        SECOND_MEAN: (0.0, 0.12),
        LOG_FIRST_SD: (-1.6, 0.3),
        LOG_SECOND_SD: (-2.0, 0.8),
        ABUNDANCE_POWER: (0.5, 0.5),
        GROWTH_MEAN: (0.0, 1.0),
        LOG_GROWTH_SD: (-1.5, 1.0),
        LINK_LOG_ODDS: (math.log(PARTNERS / max(candidates + 1, FEW_SPECIES)), 0.8),
        BELIEVED_LOG_ODDS: (0.0, 1.5),
        MEAN_SPECTRUM: (0.0, 0.5),
        MEAN_SPECTRUM + 1: (-2.0, 5.0),
        MEAN_SPECTRUM + 2: (1.0, 0.5),
        MEAN_SPECTRUM + 3: (0.0, 1.5),
        FADING: (1.0, 0.9),
        FADING_SLOPE: (0.4, 0.1),
        LOG_PAST_SD: (-0.2, 0.4),
    }
    if observation == "amounts":
        # These can show faint effects, and their scales. Coarser records cannot tell many faint
        # links from none.
        normals |= {
            LOG_FIRST_SD: (-2.8, 0.9),
            LOG_SECOND_SD: (-2.8, 0.9),
            ABUNDANCE_POWER: (0.9, 0.35),
        }
    if observation == "presence":
        # A threshold leaves the levels' scale open, so the prior has to set it. Nor does it show
        # how a link's two effects differ.
        normals |= dict.fromkeys((MEAN_SPECTRUM, FIRST_MEAN, SECOND_MEAN), (0.0, PINNED))
        normals |= dict.fromkeys((LOG_FIRST_SD, LOG_SECOND_SD), (-2.0, 0.25))
    if regional:
        # A region has too few sites to tell both of a link's effects, so links act mostly one way.
        normals |= {
            SECOND_MEAN: (0.0, PINNED),
            LOG_FIRST_SD: (-1.0, 0.5),
            LOG_SECOND_SD: (-3.8, 0.3),
        }
    if not spatial:
        normals |= dict.fromkeys(range(MEAN_SPECTRUM + 1, FADING), (NONE, PINNED))
    if not fading:
        normals |= {FADING_SLOPE: (0.0, PINNED), LOG_PAST_SD: (NONE, PINNED)}
        # Counting blurs an effect, whose lasting size, as growth sees it, is then larger.
        if regional or observation != "counts":
            normals[FADING] = NONE, PINNED
    return np.array([normals[position] for position in range(len(normals))]).T.copy()


def link_probability(candidates: float) -> float:
    """The prior probability that a pair is linked, if nothing is known of it."""
    mean, sd = shared_prior(candidates)[:, LINK_LOG_ODDS]
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    return float(np.average(1 / (1 + np.exp(-mean - sd * nodes)), weights=weights))
