"""The moves of what species have in common, with each species' own parameters held."""

import math

import numpy as np

from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, inner
from tanglebank.models.field.community import Community
from tanglebank.models.field.links import (
    log_effects_prior,
    log_growth_prior,
    log_partners_prior,
    log_two_way_prior,
)
from tanglebank.models.field.priors import (
    GROWTH_MEAN,
    LINK_LOG_ODDS,
    LOG_NOISE_SHAPE,
    SOCIABILITY_SD,
    TWO_WAY_LOG_ODDS,
)
from tanglebank.models.field.spectra import log_noise_prior
from tanglebank.models.field.state import State, log_normal, step_size

# A visit to every pair costs far more than these steps, and the more so the more species there are.
LEAST_STEPS, SPECIES_PER_STEP = 3, 5


@inlined
def _log_conditional(community: Community, state: State, position: int) -> float:
    """The log posterior's terms that depend on one shared parameter."""
    prior, species = community.prior, len(state.spectra)
    total = log_normal(state.shared[position], prior[0, position], prior[1, position])
    if position < GROWTH_MEAN:
        return total + log_effects_prior(community, state)
    if position < TWO_WAY_LOG_ODDS:
        return total + log_growth_prior(community, state)
    if position == TWO_WAY_LOG_ODDS:
        return total + log_two_way_prior(community, state)
    if position == LINK_LOG_ODDS:
        for i in range(species):
            total += log_partners_prior(community, state, i) / 2
        return total
    for i in range(species):
        total += log_noise_prior(state.shared, state.spectra[i, 0])
    log_shape = state.shared[LOG_NOISE_SHAPE]
    shape = math.exp(log_shape)
    return float(total + species * (shape * log_shape - math.lgamma(shape)))


@inner
def move_shared(
    community: Community, state: State, position: int, rng: np.random.Generator
) -> None:
    """Random-walk steps in a parameter up to LOG_NOISE_SCALE."""
    density = _log_conditional(community, state, position)
    for _ in range(max(LEAST_STEPS, len(state.spectra) // SPECIES_PER_STEP)):
        old = state.shared[position]
        state.shared[position] += (
            community.prior[1, position] * step_size(rng) * rng.standard_normal()
        )
        new_density = _log_conditional(community, state, position)
        if accept(new_density - density, rng):
            density = new_density
        else:
            state.shared[position] = old


@inner
def move_sociability(community: Community, state: State, rng: np.random.Generator) -> None:
    """Propose each species' sociability from its prior."""
    for species in range(len(state.sociability)):
        old, before = state.sociability[species], log_partners_prior(community, state, species)
        state.sociability[species] = SOCIABILITY_SD * rng.standard_normal()
        if not accept(log_partners_prior(community, state, species) - before, rng):
            state.sociability[species] = old
