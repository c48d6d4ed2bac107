"""The five kinds of link within a pair, counting none, with one kind in each lane.

Each kind gives the two effects a normal prior, so against a quadratic log likelihood their
posterior is a mixture of five normals.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import ONLY, Number, choose, lane_max, lane_sum, packed
from tanglebank.compiled.vector_math import exp
from tanglebank.models.field.community import Community
from tanglebank.models.field.links import is_optional, link_log_odds
from tanglebank.models.field.pairs import Quadratic, height
from tanglebank.models.field.priors import (
    FIRST_MEAN,
    FREE,
    LOG_ONE_WAY_SD,
    LOG_TWO_WAY_SD,
    REQUIRED,
    SECOND_MEAN,
    TWO_WAY_LOG_ODDS,
)
from tanglebank.models.field.state import ABSENT, ALONE, FIRST, SECOND, State

UNLINKED, FORWARD, BACKWARD, FIRST_FORWARD, FIRST_BACKWARD = range(5)
# The roles of the forward and the backward effect, for each kind.
ROLES = ((ABSENT, ABSENT), (ALONE, ABSENT), (ABSENT, ALONE), (FIRST, SECOND), (SECOND, FIRST))


class Mixture(NamedTuple):
    """A normal distribution of the two effects for each kind, and the kinds' weights."""

    weights: Number
    forward_mean: Number
    backward_mean: Number
    forward_variance: Number
    backward_variance: Number
    covariance: Number


@inlined
def common_prior(shared: Floats) -> Mixture:
    """For regulators of average abundance, and weights that are shares of the linked pairs."""
    only, two_way = packed(ONLY), 1 / (1 + math.exp(-shared[TWO_WAY_LOG_ODDS]))
    both = only[FIRST_FORWARD] + only[FIRST_BACKWARD]
    alone, paired = math.exp(2 * shared[LOG_ONE_WAY_SD]), math.exp(2 * shared[LOG_TWO_WAY_SD])
    return Mixture(
        (two_way * both + (1 - two_way) * (only[FORWARD] + only[BACKWARD])) / 2,
        shared[FIRST_MEAN] * only[FIRST_FORWARD] + shared[SECOND_MEAN] * only[FIRST_BACKWARD],
        shared[SECOND_MEAN] * only[FIRST_FORWARD] + shared[FIRST_MEAN] * only[FIRST_BACKWARD],
        alone * only[FORWARD] + paired * both,
        alone * only[BACKWARD] + paired * both,
        0 * both,
    )


@inlined
def pair_prior(community: Community, state: State, common: Mixture, i: int, j: int) -> Mixture:
    only, weights = packed(ONLY), common.weights
    forward_rule, backward_rule = community.rules[i, j], community.rules[j, i]
    if forward_rule != backward_rule:
        stronger = only[FORWARD if forward_rule > backward_rule else BACKWARD]
        if min(forward_rule, backward_rule) == FREE:
            weights += weights[FORWARD] * (2 * stronger - only[FORWARD] - only[BACKWARD])
        else:
            weights = stronger
    elif forward_rule == REQUIRED:
        weights = only[FIRST_FORWARD] + only[FIRST_BACKWARD]
    if is_optional(community, i, j):
        weights += math.exp(-link_log_odds(state, i, j)) * only[UNLINKED]
    from_j, from_i = state.reaches[j], state.reaches[i]
    return Mixture(
        weights,
        common.forward_mean * from_j,
        common.backward_mean * from_i,
        common.forward_variance * from_j**2,
        common.backward_variance * from_i**2,
        common.covariance,
    )


@inlined
def posterior(prior: Mixture, fit: Quadratic) -> Mixture:
    """The prior, whose two effects are independent, times exp(fit)."""
    forward, backward = prior.forward_mean, prior.backward_mean
    forward_pull = fit.forward_slope - fit.forward_curve * forward - fit.cross * backward
    backward_pull = fit.backward_slope - fit.backward_curve * backward - fit.cross * forward
    forward_gain = 1 + prior.forward_variance * fit.forward_curve
    backward_gain = 1 + prior.backward_variance * fit.backward_curve
    coupling = prior.forward_variance * prior.backward_variance * fit.cross
    shrinkage = 1 / (forward_gain * backward_gain - coupling * fit.cross)
    forward_variance = prior.forward_variance * backward_gain * shrinkage
    backward_variance = prior.backward_variance * forward_gain * shrinkage
    covariance = -coupling * shrinkage
    forward_shift = forward_variance * forward_pull + covariance * backward_pull
    backward_shift = backward_variance * backward_pull + covariance * forward_pull
    peaks = (forward_pull * forward_shift + backward_pull * backward_shift) / 2
    peaks = choose(prior.weights > 0, peaks + height(fit, forward, backward), -math.inf)
    weights = prior.weights * math.sqrt(shrinkage) * exp(peaks - lane_max(peaks))
    return Mixture(
        weights / lane_sum(weights),
        forward + forward_shift,
        backward + backward_shift,
        forward_variance,
        backward_variance,
        covariance,
    )


@inlined
def draw_kind(mixture: Mixture, rng: np.random.Generator) -> int:
    left, chosen = rng.random(), UNLINKED
    for kind in range(len(ROLES)):
        if mixture.weights[kind] > 0:
            left, chosen = left - mixture.weights[kind], kind
            if left < 0:
                break
    return chosen


@inlined
def draw_deviations(mixture: Mixture, kind: int, rng: np.random.Generator) -> tuple[float, float]:
    """Of the two effects from their means."""
    forward, backward, variance = 0.0, 0.0, mixture.backward_variance[kind]
    if mixture.forward_variance[kind]:
        slope = mixture.covariance[kind] / mixture.forward_variance[kind]
        forward = math.sqrt(mixture.forward_variance[kind]) * rng.standard_normal()
        backward, variance = slope * forward, variance - slope * mixture.covariance[kind]
    if variance:
        backward += math.sqrt(variance) * rng.standard_normal()
    return forward, backward


@inlined
def log_density(prior: Mixture, kind: int, forward: float, backward: float) -> float:
    """Less a constant that the two-way kinds share."""
    total = 0.0
    if forward:
        total -= (forward - prior.forward_mean[kind]) ** 2 / prior.forward_variance[kind]
    if backward:
        total -= (backward - prior.backward_mean[kind]) ** 2 / prior.backward_variance[kind]
    return float(total / 2)
