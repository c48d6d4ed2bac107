"""What the model assumes before it sees the data. This file imports nothing heavy.

Levels run from 0 to 1, and the unit of time is the median step.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers

# --- Which regulators a target has ---

# An open slot is filled with a probability that all targets share. It is any of these shares of its
# greatest value, which is less where there are few candidates for the slots.
OCCUPANCIES = 0.6 ** np.arange(8)
MOST_OCCUPANCY, MOST_PER_CANDIDATE = 0.5, 0.8
# A candidate fills it in proportion to a product of two weights. The first is its popularity,
# which is gamma with this shape, plus 1 for each target that it is believed to have elsewhere.
POPULARITY_SHAPE = 3.0
# The second is 1 or, if the user believes in the edge, a trust that is exponential.
MEAN_TRUST = 20.0
# The light has slots of its own, each filled with this probability.
LIGHT_SLOTS, LIGHT_OCCUPANCY = 2, 0.4

# --- How a regulator acts ---

# The lags: the level at the end of the step, at its start, or along it; and then a protein with
# each of these mean lifetimes, from a steady and from a cyclic past.
CURRENT, HELD, INTERPOLATED = range(3)
LIFETIMES = (0.35, 0.75, 1.5, 3.0)
LAGS = 3 + 2 * len(LIFETIMES)
# Their weights. A gene mostly acts through its protein, and an input at once.
GENE_LAGS = (0.5, 0.25, 0.25) + (1.0,) * (LAGS - 3)
INPUT_LAGS = (0.5, 1.0, 1.0) + (0.05,) * (LAGS - 3)
# The responses, all equally likely: a line, or a Hill curve with one of these thresholds (as a
# share of the protein's peak) and exponents. Each activates or represses.
HILL_CURVES = ((0.1, 2), (0.25, 2), (0.6, 2), (0.2, 4), (0.4, 4), (0.7, 4), (0.85, 4))
# Production is a sum of TERMS products. A slot's gate is a factor of the terms in its mask, which
# is drawn from this list: a single term three times as often as any other subset.
TERMS = 3
MASKS = (1, 1, 1, 2, 2, 2, 4, 4, 4, 3, 5, 6, 7)
# A term's coefficient has the target's amplitude as its mean, and this share of it as its s.d.
COEFFICIENT_SPREAD = 0.7
BASAL_SD = 0.3

# --- A target's kinetics and noise ---

DECAY, LIGHT_DECAY, AMPLITUDE, SHIFT, DRIFT, LEVEL_DRIFT = range(6)
EARLY_DRIFT, STEADY_DRIFT, WANDERING, MEMORY, ERROR, LEVEL_ERROR = range(6, 12)
# The logarithm of each is normal, with this mean and s.d.
PARAMETERS = {
    DECAY: (-0.5, 1.2),  # λ
    LIGHT_DECAY: (0.0, 0.3),  # the factor by which full light speeds decay
    AMPLITUDE: (0.0, 0.7),
    SHIFT: (-0.7, 0.5),  # the s.d. of a series' shift
    DRIFT: (-3.5, 1.5),  # its s.d. over a median step, at level 0
    LEVEL_DRIFT: (-2.5, 1.5),  # what joins that at level 1
    EARLY_DRIFT: (0.0, 1.0),  # the share by which its variance is larger at a series' start
    STEADY_DRIFT: (0.5, 1.5),  # the factor by which it is larger in a steady state
    WANDERING: (-3.0, 1.2),  # the s.d. of what unmeasured regulators add to production
    MEMORY: (1.0, 0.8),  # how long that lasts
    ERROR: (-3.5, 1.5),  # its s.d. at level 0
    LEVEL_ERROR: (-3.0, 1.5),  # what joins that, as a share of the level
}
# The share of a target's series that are shifted has this beta prior.
PERTURBED_PRIOR = (0.5, 2.0)
# So has the share of its measurements that are wild, whose errors' variances are larger by this
# much, times 1 + the squared level.
WILD_PRIOR = (0.5, 100.0)
WILD_VARIANCE = 0.25

# --- Unmeasured causes (causes.py) ---

# Each group of causes adds this much to a target, as an s.d.: nothing, or one of seven sizes.
CAUSE_SIZES = (1e-7, 0.01, 0.018, 0.032, 0.056, 0.1, 0.18, 0.32)
# The shares of targets with each size are Dirichlet.
CAUSE_COUNTS = (1.75,) + (0.25,) * 7


class Priors(NamedTuple):
    """Those that depend on the size and design of the data."""

    occupancies: Floats
    popularity: Floats
    """(sources,): the shapes."""
    parameters: Floats
    """(parameters, 2): means and s.d.s."""
    relevant: Integers
    """The parameters on which the likelihood depends."""


def occupancies(candidates: Integers, slots: int) -> Floats:
    """The values that the occupancy can take, given each target's number of candidates."""
    return OCCUPANCIES * min(MOST_PER_CANDIDATE * max(candidates.mean(), 1) / slots, MOST_OCCUPANCY)


def edge_probability(candidates: int, slots: int, occupancy: Floats) -> float:
    """That one of the open slots holds a given candidate: 1 - E (1 - occupancy · share)^slots.

    The candidate's share of the popularity is beta, and the power expands into its moments.
    """
    absent, moment = 0.0, 1.0
    for order in range(slots + 1):
        absent += math.comb(slots, order) * np.mean((-occupancy) ** order) * moment
        moment *= (POPULARITY_SHAPE + order) / (candidates * POPULARITY_SHAPE + order)
    return float(1 - absent)
