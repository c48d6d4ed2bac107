"""The moves that make, change and break the link within a pair of species.

A jump draws from the posterior that a quadratic guess at the likelihood gives, and Metropolis's
rule corrects for the guess. So it is nearly a Gibbs step.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import Number, lane_sum
from tanglebank.models.field.community import Community
from tanglebank.models.field.likelihood import set_effect
from tanglebank.models.field.link_types import (
    FIRST_FORWARD,
    ROLES,
    UNLINKED,
    Mixture,
    common_prior,
    draw_deviations,
    draw_kind,
    log_density,
    pair_prior,
    posterior,
)
from tanglebank.models.field.links import excess_growth
from tanglebank.models.field.pairs import Quadratic, guess_fit, height, log_pair_fit, take_pair
from tanglebank.models.field.priors import (
    ABUNDANCE_POWER,
    FORBIDDEN,
    LOG_GROWTH_SD,
)
from tanglebank.models.field.state import State

NUDGES = 3  # Random-walk steps for a link, in a wary sweep.


class Tally(NamedTuple):
    """Sums over sweeps."""

    edges: Floats
    """(S, S): estimates of each edge's chance after a jump."""
    effects: Floats
    """(S, S): likewise of its expected effect."""
    evidence: Floats
    """(2,): the log likelihood and its square."""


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
        proposal = posterior(prior, _blend(growth, guess, trust))
        new_kind, new_forward, new_backward, new_fit = draw_kind(proposal, rng), 0.0, 0.0, unlinked
        if new_kind:
            new_forward, new_backward = draw_deviations(proposal, new_kind, rng)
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
        size, (on_i, on_j) = 2 * math.exp(-2 * rng.random()), draw_deviations(proposal, kind, rng)
        new_forward, new_backward = forward + size * on_i, backward + size * on_j
        new_kind = FIRST_FORWARD + (rng.random() < 0.5) if kind >= FIRST_FORWARD else kind
        new_fit = log_pair_fit(counts, state, i, j, new_forward, new_backward)
        log_ratio = new_fit + height(growth, new_forward, new_backward)
        log_ratio += log_density(prior, new_kind, new_forward, new_backward)
        log_ratio -= fit + height(growth, forward, backward)
        if accept(log_ratio - log_density(prior, kind, forward, backward), rng):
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
    common, effects = common_prior(state.shared), state.tables.effects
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
                prior = pair_prior(community, state, common, i, j)
                _move_pair(community, state, tally, prior, growth, (i, j), wary, rng)
