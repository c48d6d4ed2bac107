"""The priors on links, on their effects, and on the growth that those leave unexplained."""

import math

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.field.community import Community
from tanglebank.models.field.priors import (
    ABUNDANCE_POWER,
    FIRST_MEAN,
    FREE,
    GROWTH_MEAN,
    LINK_LOG_ODDS,
    LOG_GROWTH_SD,
    LOG_ONE_WAY_SD,
    LOG_TWO_WAY_SD,
    SECOND_MEAN,
    TWO_WAY_LOG_ODDS,
)
from tanglebank.models.field.state import ABSENT, ALONE, FIRST, State, log_normal


@inlined
def is_optional(community: Community, i: int, j: int) -> bool:
    """Whether the pair may be linked, and need not be."""
    return bool(max(community.rules[i, j], community.rules[j, i]) == FREE)


@inlined
def is_linked(state: State, i: int, j: int) -> bool:
    return bool(max(state.roles[i, j], state.roles[j, i]) != ABSENT)


@inlined
def link_log_odds(state: State, i: int, j: int) -> float:
    return float(state.shared[LINK_LOG_ODDS] + state.sociability[i] + state.sociability[j])


@inlined
def effect_prior(shared: Floats, role: int, level: float) -> tuple[float, float, float]:
    """For a regulator of this level: an effect's mean in s.d.s, its s.d., and the log of that."""
    log_reach = shared[ABUNDANCE_POWER] * level
    log_sd = shared[LOG_ONE_WAY_SD if role == ALONE else LOG_TWO_WAY_SD]
    mean = 0.0 if role == ALONE else shared[FIRST_MEAN if role == FIRST else SECOND_MEAN]
    return mean * math.exp(-log_sd), math.exp(log_sd + log_reach), log_sd + log_reach


@inlined
def log_effects_prior(community: Community, state: State) -> float:
    """Given their roles."""
    tables, total = state.tables, 0.0
    for i in range(len(tables.effects)):
        for slot in range(tables.degrees[i]):
            j = tables.regulators[i, slot]
            centre, sd, log_sd = effect_prior(state.shared, state.roles[i, j], community.levels[j])
            total += log_normal(tables.effects[i, j] / sd, centre, 1.0) - log_sd
    return total


@inlined
def log_two_way_prior(community: Community, state: State) -> float:
    """Of which links act both ways, among those that have the choice."""
    links, two_way, log_odds = 0, 0, state.shared[TWO_WAY_LOG_ODDS]
    for i in range(len(state.roles)):
        for j in range(i):
            if min(community.rules[i, j], community.rules[j, i]) == FREE:
                links += is_linked(state, i, j)
                two_way += state.roles[i, j] >= FIRST
    return float(two_way * log_odds - links * math.log(1 + math.exp(log_odds)))


@inlined
def log_partners_prior(community: Community, state: State, species: int) -> float:
    """Of which species this one is linked to."""
    total = 0.0
    for other in range(len(state.roles)):
        if is_optional(community, species, other):
            log_odds = link_log_odds(state, species, other)
            total += is_linked(state, species, other) * log_odds - log(1 + exp(log_odds))
    return total


@inlined
def excess_growth(community: Community, state: State, species: int) -> float:
    """The part of a species' level that its regulators and the common growth leave unexplained."""
    tables, growth = state.tables, community.levels[species] - state.shared[GROWTH_MEAN]
    for slot in range(tables.degrees[species]):
        growth -= tables.effects[species, tables.regulators[species, slot]]
    return float(growth)


@inlined
def log_growth_prior(community: Community, state: State) -> float:
    log_sd, total = state.shared[LOG_GROWTH_SD], 0.0
    if community.are_abundances:
        sd = math.exp(log_sd)
        for species in range(len(state.roles)):
            total += log_normal(excess_growth(community, state, species), 0.0, sd) - log_sd
    return total
