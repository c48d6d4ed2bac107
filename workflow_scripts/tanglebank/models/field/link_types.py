"""The four kinds of pair, with one kind in each lane.

A pair is linked or not, and either of its effects is the first. Each kind gives the two effects a
normal prior, so against a quadratic log likelihood their posterior is a mixture of four normals.
Even a pair that is not linked has its required edges.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import Number, packed
from tanglebank.compiled.vector_math import log
from tanglebank.models.field.community import Community
from tanglebank.models.field.pairs import Quadratic, height
from tanglebank.models.field.priors import FIRST_MEAN, FREE, LOG_FIRST_SD, RECIPROCITY, REQUIRED

# A kind is the role of its forward effect, plus LINKED if it is so.
KINDS, LINKED = 4, 2
IS_LINKED = np.array([0.0, 0, 1, 1, 0, 0, 0, 0])
IS_UNLINKED = np.array([1.0, 1, 0, 0, 0, 0, 0, 0])
FORWARD_ROLE = np.array([0.0, 1, 0, 1, 0, 0, 0, 0])


class Normals(NamedTuple):
    """A distribution of the two effects for each kind."""

    forward_mean: Number
    backward_mean: Number
    forward_variance: Number
    backward_variance: Number
    covariance: Number


@inlined
def common_prior(shared: Floats) -> Normals:
    """For regulators of average abundance, if both edges exist."""
    second = packed(FORWARD_ROLE)[0]
    first, means = 1 - second, (shared[FIRST_MEAN], shared[FIRST_MEAN + 1])
    variances = math.exp(2 * shared[LOG_FIRST_SD]), math.exp(2 * shared[LOG_FIRST_SD + 1])
    return Normals(
        first * means[0] + second * means[1],
        first * means[1] + second * means[0],
        first * variances[0] + second * variances[1],
        first * variances[1] + second * variances[0],
        0 * first + RECIPROCITY * math.sqrt(variances[0] * variances[1]),
    )


@inlined
def _exists(rule: int) -> Number:
    """1 for the kinds in which an edge under this rule exists."""
    return packed(IS_LINKED)[0] * int(rule == FREE) + int(rule == REQUIRED)


@inlined
def pair_prior(community: Community, common: Normals, reaches: Floats, i: int, j: int) -> Normals:
    """`reaches` (S,) are the factors by which the regulators' abundances scale their effects."""
    from_j = reaches[j] * _exists(community.rules[i, j])
    from_i = reaches[i] * _exists(community.rules[j, i])
    return Normals(
        common.forward_mean * from_j,
        common.backward_mean * from_i,
        common.forward_variance * from_j * from_j,
        common.backward_variance * from_i * from_i,
        common.covariance * from_i * from_j,
    )


@inlined
def posterior(prior: Normals, fit: Quadratic) -> tuple[Normals, Number]:
    """The prior times exp(fit), and the log of its integral."""
    forward, backward = prior.forward_mean, prior.backward_mean
    forward_pull = fit.forward_slope - fit.forward_curve * forward - fit.cross * backward
    backward_pull = fit.backward_slope - fit.backward_curve * backward - fit.cross * forward
    # With the prior's covariance V and the curvature C, the posterior's is (I + V C)⁻¹ V.
    spread = prior.forward_variance * prior.backward_variance - prior.covariance * prior.covariance
    trace = (
        prior.forward_variance * fit.forward_curve + prior.backward_variance * fit.backward_curve
    )
    trace += 2 * prior.covariance * fit.cross
    shrinkage = 1 / (1 + trace + spread * (fit.forward_curve * fit.backward_curve - fit.cross**2))
    forward_variance = (prior.forward_variance + spread * fit.backward_curve) * shrinkage
    backward_variance = (prior.backward_variance + spread * fit.forward_curve) * shrinkage
    covariance = (prior.covariance - spread * fit.cross) * shrinkage
    forward_shift = forward_variance * forward_pull + covariance * backward_pull
    backward_shift = backward_variance * backward_pull + covariance * forward_pull
    peaks = (forward_pull * forward_shift + backward_pull * backward_shift + log(shrinkage)) / 2
    normals = Normals(
        forward + forward_shift,
        backward + backward_shift,
        forward_variance,
        backward_variance,
        covariance,
    )
    return normals, peaks + height(fit, forward, backward)


@inlined
def draw_kind(weights: Number, rng: np.random.Generator) -> int:
    left, chosen = rng.random(), 0
    for kind in range(KINDS):
        if weights[kind] > 0:
            left, chosen = left - weights[kind], kind
            if left < 0:
                break
    return chosen


@inlined
def draw_deviations(normals: Normals, kind: int, rng: np.random.Generator) -> tuple[float, float]:
    """Of the two effects from their means."""
    forward, backward, variance = 0.0, 0.0, normals.backward_variance[kind]
    if normals.forward_variance[kind]:
        slope = normals.covariance[kind] / normals.forward_variance[kind]
        forward = math.sqrt(normals.forward_variance[kind]) * rng.standard_normal()
        backward, variance = slope * forward, variance - slope * normals.covariance[kind]
    if variance > 0:
        backward += math.sqrt(variance) * rng.standard_normal()
    return forward, backward


@inlined
def log_density(prior: Normals, kind: int, forward: float, backward: float) -> float:
    """Less a constant that the kinds share if both edges exist."""
    total, mean, variance = 0.0, prior.backward_mean[kind], prior.backward_variance[kind]
    if forward:
        excess = forward - prior.forward_mean[kind]
        slope = prior.covariance[kind] / prior.forward_variance[kind]
        total -= excess**2 / prior.forward_variance[kind]
        mean, variance = mean + slope * excess, variance - slope * prior.covariance[kind]
    if backward:
        total -= (backward - mean) ** 2 / variance
    return float(total / 2)
