"""The priors on links, on their effects, and on the growth that those leave unexplained."""

import math

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined, inner
from tanglebank.models.field.community import Community
from tanglebank.models.field.priors import (
    ABUNDANCE_POWER,
    FADING,
    FIRST_MEAN,
    FREE,
    GROWTH_MEAN,
    LINK_LOG_ODDS,
    LOG_FIRST_SD,
    LOG_GROWTH_SD,
    LOG_SECOND_SD,
    RECIPROCITY,
    SECOND_MEAN,
    STATED,
)
from tanglebank.models.field.state import FIRST, State, log_normal


@inlined
def is_optional(community: Community, i: int, j: int) -> bool:
    """Whether the pair has an edge that may exist, and need not."""
    return bool(community.rules[i, j] == FREE) | bool(community.rules[j, i] == FREE)


@inlined
def is_open(community: Community, i: int, j: int) -> bool:
    """Whether both edges of the pair may exist, and need not."""
    return bool(community.rules[i, j] == FREE) & bool(community.rules[j, i] == FREE)


@inlined
def leads(community: Community, state: State, regulator: int, target: int) -> bool:
    """Whether an open pair is linked, with this edge as its first."""
    at = target, regulator
    return is_open(community, *at) & bool(state.linked[at]) & bool(state.roles[at] == FIRST)


@inner
def leads_indirectly(community: Community, state: State, regulator: int, target: int) -> bool:
    """Through one other species or more."""
    found, is_found, regions = state.ancestors[0], state.ancestors[1], state.regions
    for species in range(len(found)):
        is_found[species] = species == target
    found[0], done, count = target, 0, 1
    while done < count:
        species, done = found[done], done + 1
        for other in regions.regulators[0, species, : regions.degrees[0, species]]:
            if not leads(community, state, other, species):
                continue
            if other == regulator and species != target:
                return True
            if other != regulator and not is_found[other]:
                found[count], is_found[other], count = other, True, count + 1
    return False


@inlined
def link_log_odds(community: Community, state: State, i: int, j: int) -> float:
    belief = community.beliefs[i, j]
    if belief == STATED:
        return float(community.stated_log_odds[i, j])
    return float(state.shared[LINK_LOG_ODDS + belief])


@inlined
def effect_prior(shared: Floats, role: int, abundance: float) -> tuple[float, float]:
    """For a regulator of this abundance: an effect's mean and s.d."""
    reach = math.exp(shared[ABUNDANCE_POWER] * abundance)
    return shared[FIRST_MEAN + role] * reach, math.exp(shared[LOG_FIRST_SD + role]) * reach


@inlined
def fill_reaches(community: Community, state: State) -> None:
    for i in range(len(state.reaches)):
        state.reaches[i] = math.exp(state.shared[ABUNDANCE_POWER] * community.abundances[i])


@inlined
def log_effects_prior(community: Community, state: State) -> float:
    """Given their roles. A link's effects in different regions are independent."""
    regions, shared, total = state.regions, state.shared, 0.0
    fill_reaches(community, state)
    sharpness = math.exp(-shared[LOG_FIRST_SD]), math.exp(-shared[LOG_SECOND_SD])
    for i in range(len(state.roles)):
        for j in regions.regulators[0, i, : regions.degrees[0, i]]:
            role = state.roles[i, j]
            correlation = RECIPROCITY if regions.effects[0, j, i] else 0.0
            for region in range(len(regions.effects)):
                there = regions.effects[region, i, j] / state.reaches[j] - shared[FIRST_MEAN + role]
                back = regions.effects[region, j, i] / state.reaches[i] - shared[SECOND_MEAN - role]
                there, back = there * sharpness[role], back * sharpness[1 - role]
                total -= there * (there - correlation * back) / (2 - 2 * correlation**2)
                total -= (
                    shared[LOG_FIRST_SD + role] + shared[ABUNDANCE_POWER] * community.abundances[j]
                )
    return total


@inlined
def lasting_gain(shared: Floats) -> float:
    """The factor by which an effect at the broadest scales exceeds that at the median scale."""
    return 1 + math.exp(shared[FADING])


@inlined
def excess_growth(community: Community, state: State, species: int) -> float:
    """The part of a species' log abundance that its regulators and the common growth leave
    unexplained, as in the equilibrium of Lotka and Volterra's equations."""
    regions, pressure = state.regions, 0.0
    for j in regions.regulators[0, species, : regions.degrees[0, species]]:
        pressure += regions.effects[0, species, j] / community.units[j]
    pressure *= community.units[species] * lasting_gain(state.shared)
    return float(community.abundances[species] - state.shared[GROWTH_MEAN] - pressure)


@inlined
def log_growth_prior(community: Community, state: State) -> float:
    log_sd, total = state.shared[LOG_GROWTH_SD], 0.0
    if community.has_growth:
        sd = math.exp(log_sd)
        for species in range(len(state.roles)):
            total += log_normal(excess_growth(community, state, species), 0.0, sd) - log_sd
    return total
