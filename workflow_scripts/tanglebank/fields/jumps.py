"""The moves that make, change and break the link within a pair of species.

A pair has five kinds of link, counting none, and each gives the effects a normal prior. Against a
quadratic guess at the likelihood the posterior is a mixture of five normals, which is worked out
with one kind in each lane. A jump draws from it, so it is nearly a Gibbs step.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.fields.community import Community
from tanglebank.fields.likelihood import set_effect
from tanglebank.fields.links import excess_growth, is_optional, link_log_odds
from tanglebank.fields.pairs import Quadratic, guess_fit, height, log_pair_fit, take_pair
from tanglebank.fields.priors import (
    ABUNDANCE_POWER,
    FIRST_MEAN,
    FORBIDDEN,
    FREE,
    LOG_GROWTH_SD,
    LOG_ONE_WAY_SD,
    LOG_TWO_WAY_SD,
    REQUIRED,
    SECOND_MEAN,
    TWO_WAY_LOG_ODDS,
)
from tanglebank.fields.state import ABSENT, ALONE, FIRST, SECOND, State, accepts
from tanglebank.jit import inlined, inner
from tanglebank.lanes import LANES, Number, choose, lane_sum, packed
from tanglebank.vector_math import exp

UNLINKED, FORWARD, BACKWARD, FIRST_FORWARD, FIRST_BACKWARD = range(5)
# The roles of the forward and the backward effect, for each kind.
ROLES = ((ABSENT, ABSENT), (ALONE, ABSENT), (ABSENT, ALONE), (FIRST, SECOND), (SECOND, FIRST))
# For each kind, Lanes with 1 in its own lane.
ONLY = np.eye(LANES).ravel()
NUDGES = 3  # Random-walk steps for a link, in a wary sweep.


class Tally(NamedTuple):
    """Sums over sweeps."""

    edges: Floats
    """(S, S): estimates of each edge's chance after a jump."""
    effects: Floats
    """(S, S): likewise of its expected effect."""
    evidence: Floats
    """(2,): the log likelihood and its square."""


class Mixture(NamedTuple):
    """A normal distribution of the two effects for each kind, and the kinds' weights."""

    weights: Number
    forward_mean: Number
    backward_mean: Number
    forward_variance: Number
    backward_variance: Number
    covariance: Number


@inlined
def _common_prior(shared: Floats) -> Mixture:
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
def _pair_prior(community: Community, state: State, common: Mixture, i: int, j: int) -> Mixture:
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
def _posterior(prior: Mixture, fit: Quadratic) -> Mixture:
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
    highest = -math.inf
    for kind in range(len(ROLES)):
        highest = max(highest, peaks[kind])
    weights = prior.weights * math.sqrt(shrinkage) * exp(peaks - highest)
    return Mixture(
        weights / lane_sum(weights),
        forward + forward_shift,
        backward + backward_shift,
        forward_variance,
        backward_variance,
        covariance,
    )


@inlined
def _draw_kind(mixture: Mixture, rng: np.random.Generator) -> int:
    left, chosen = rng.random(), UNLINKED
    for kind in range(len(ROLES)):
        if mixture.weights[kind] > 0:
            left, chosen = left - mixture.weights[kind], kind
            if left < 0:
                break
    return chosen


@inlined
def _draw_deviations(mixture: Mixture, kind: int, rng: np.random.Generator) -> tuple[float, float]:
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
def _log_density(prior: Mixture, kind: int, forward: float, backward: float) -> float:
    """Less a constant that the two-way kinds share."""
    total = 0.0
    if forward:
        total -= (forward - prior.forward_mean[kind]) ** 2 / prior.forward_variance[kind]
    if backward:
        total -= (backward - prior.backward_mean[kind]) ** 2 / prior.backward_variance[kind]
    return float(total / 2)


@inlined
def _blend(exact: Quadratic, guess: Quadratic, trust: float) -> Quadratic:
    return Quadratic(
        exact.forward_slope + trust * guess.forward_slope,
        exact.backward_slope + trust * guess.backward_slope,
        exact.forward_curve + trust * guess.forward_curve,
        exact.backward_curve + trust * guess.backward_curve,
        exact.cross + trust * guess.cross,
    )


@inlined
def _count(
    tally: Tally,
    at: tuple[int, int],
    shares: Number,
    means: Number,
    old: float,
    new: float,
    chance: float,
) -> None:
    """Add the proposal's exact mean, less what a rejection would take back.

    That is unbiased, and ranks weak edges far better than counting visits.
    """
    tally.edges[at] += lane_sum(shares) + (1 - chance) * (int(old != 0) - int(new != 0))
    tally.effects[at] += lane_sum(shares * means) + (1 - chance) * (old - new)


@inlined
def _move_pair(
    community: Community,
    state: State,
    tally: Tally,
    prior: Mixture,
    growth: Quadratic,
    pair: tuple[int, int],
    wary: bool,
    rng: np.random.Generator,
) -> None:
    (i, j), counts, effects = pair, community.counts, state.tables.effects
    take_pair(state, i, j)
    unlinked, guess = guess_fit(counts, state, i, j)
    forward, backward, kind = effects[i, j], effects[j, i], UNLINKED
    while ROLES[kind] != (state.roles[i, j], state.roles[j, i]):
        kind += 1
    fit = log_pair_fit(counts, state, i, j, forward, backward) if kind else unlinked

    for jump in range(1 + wary):
        trust = math.exp(-6 * rng.random()) if jump < wary else 1.0
        proposal = _posterior(prior, _blend(growth, guess, trust))
        new_kind, new_forward, new_backward, new_fit = _draw_kind(proposal, rng), 0.0, 0.0, unlinked
        if new_kind:
            new_forward, new_backward = _draw_deviations(proposal, new_kind, rng)
            new_forward += proposal.forward_mean[new_kind]
            new_backward += proposal.backward_mean[new_kind]
            new_fit = log_pair_fit(counts, state, i, j, new_forward, new_backward)
        chance = 1.0
        if kind or new_kind:
            guessed = height(guess, new_forward, new_backward) - height(guess, forward, backward)
            # A chain starts with no links, and takes a required one at the first chance.
            log_ratio = new_fit - fit - trust * guessed if prior.weights[kind] else 0.0
            chance = math.exp(min(log_ratio, 0.0)) if new_fit > -math.inf else 0.0
        if jump == wary:
            shares = proposal.weights * (prior.forward_variance > 0)
            _count(tally, (i, j), shares, proposal.forward_mean, forward, new_forward, chance)
            shares = proposal.weights * (prior.backward_variance > 0)
            _count(tally, (j, i), shares, proposal.backward_mean, backward, new_backward, chance)
        if chance == 1 or rng.random() < chance:
            kind, forward, backward, fit = new_kind, new_forward, new_backward, new_fit

    for _ in range(NUDGES if wary and kind else 0):
        size, (on_i, on_j) = 2 * math.exp(-2 * rng.random()), _draw_deviations(proposal, kind, rng)
        new_forward, new_backward = forward + size * on_i, backward + size * on_j
        new_kind = FIRST_FORWARD + (rng.random() < 0.5) if kind >= FIRST_FORWARD else kind
        new_fit = log_pair_fit(counts, state, i, j, new_forward, new_backward)
        log_ratio = new_fit + height(growth, new_forward, new_backward)
        log_ratio += _log_density(prior, new_kind, new_forward, new_backward)
        log_ratio -= fit + height(growth, forward, backward)
        if accepts(log_ratio - _log_density(prior, kind, forward, backward), rng):
            kind, forward, backward, fit = new_kind, new_forward, new_backward, new_fit

    state.roles[i, j], state.roles[j, i] = ROLES[kind]
    if forward != effects[i, j]:
        set_effect(state.tables, i, j, forward)
    if backward != effects[j, i]:
        set_effect(state.tables, j, i, backward)


@inner
def move_pairs(
    community: Community, state: State, tally: Tally, wary: bool, rng: np.random.Generator
) -> None:
    """Jump in every pair. The guess can be poor for a strong link, so a `wary` sweep adds a jump
    that trusts it less, and random-walk steps."""
    common, effects = _common_prior(state.shared), state.tables.effects
    precision = community.are_abundances * math.exp(-2 * state.shared[LOG_GROWTH_SD])
    for i in range(len(effects)):
        state.reaches[i] = math.exp(state.shared[ABUNDANCE_POWER] * community.levels[i])
        for j in range(i):
            if max(community.rules[i, j], community.rules[j, i]) != FORBIDDEN:
                growth = Quadratic(
                    precision * (excess_growth(community, state, i) + effects[i, j]),
                    precision * (excess_growth(community, state, j) + effects[j, i]),
                    precision,
                    precision,
                    0.0,
                )
                prior = _pair_prior(community, state, common, i, j)
                _move_pair(community, state, tally, prior, growth, (i, j), wary, rng)
