"""The moves of what species have in common: how often, how strongly and how far they interact."""

import math

import numpy as np

from tanglebank.fields.community import Community
from tanglebank.fields.links import is_optional, link_log_odds, log_link_density
from tanglebank.fields.priors import (
    FADING,
    GROWTH_MEAN,
    LINK_LOG_ODDS,
    LOG_NOISE_SHAPE,
    LOG_PAST_SD,
    SOCIABILITY_SD,
)
from tanglebank.fields.state import (
    State,
    accepts,
    log_effects_evidence,
    log_growth_density,
    log_noise_evidence,
    log_normal,
    rebuild_inverses,
    rebuild_residuals,
)
from tanglebank.jit import inner


@inner
def _log_partners(community: Community, state: State, species: int) -> float:
    """The log prior of which species this one is linked to."""
    total = 0.0
    for other in range(len(state.growth)):
        if is_optional(community, species, other):
            log_odds = link_log_odds(state, species, other)
            linked = state.effects[species, other] != 0 or state.effects[other, species] != 0
            total += linked * log_odds - math.log(1 + math.exp(log_odds))
    return total


@inner
def _log_conditional(community: Community, state: State, position: int) -> float:
    """The log posterior's terms that depend on one shared parameter."""
    mean, sd = community.prior[0, position], community.prior[1, position]
    total, effects = log_normal(state.shared[position], mean, math.log(sd)), state.effects
    if position >= FADING:
        return total + log_effects_evidence(community, state)
    if LOG_NOISE_SHAPE <= position < LINK_LOG_ODDS:
        return total + log_noise_evidence(community, state)
    for i in range(len(effects)):
        if position == LINK_LOG_ODDS:
            total += _log_partners(community, state, i) / 2
        elif position >= GROWTH_MEAN:
            total += log_growth_density(community, state, state.growth[i])
        else:
            for j in range(i):
                if effects[i, j] or effects[j, i]:
                    total += log_link_density(community, state, i, j, effects[i, j], effects[j, i])
    return total


@inner
def _assign(community: Community, state: State, position: int, value: float) -> None:
    state.shared[position] = value
    if FADING <= position < LOG_PAST_SD:
        rebuild_inverses(community, state)
    if position >= FADING:
        rebuild_residuals(community, state)


@inner
def move_shared(
    community: Community, state: State, position: int, rng: np.random.Generator
) -> None:
    """A random-walk step, of a random size since the posterior's width varies so much."""
    old, before = state.shared[position], _log_conditional(community, state, position)
    size = community.prior[1, position] * math.exp(0.5 - 3.5 * rng.random())
    _assign(community, state, position, old + size * rng.standard_normal())
    if not accepts(_log_conditional(community, state, position) - before, rng):
        _assign(community, state, position, old)


@inner
def move_sociability(community: Community, state: State, rng: np.random.Generator) -> None:
    """Propose each species' sociability from its prior."""
    for species in range(len(state.sociability)):
        old, before = state.sociability[species], _log_partners(community, state, species)
        state.sociability[species] = SOCIABILITY_SD * rng.standard_normal()
        if not accepts(_log_partners(community, state, species) - before, rng):
            state.sociability[species] = old
