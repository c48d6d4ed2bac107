"""The moves of shared parameters that carry every effect and spectrum along.

Alike effects or spectra hold their common mean in place, and it holds them. Here each keeps its
standardised distance from the mean, so that its prior cancels with the move's Jacobian.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept, below
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import packed
from tanglebank.compiled.vector_math import exp
from tanglebank.models.field.community import Community
from tanglebank.models.field.likelihood import rebuild
from tanglebank.models.field.links import effect_prior, log_growth_prior
from tanglebank.models.field.priors import (
    ABUNDANCE_POWER,
    FADING,
    FADING_SLOPE,
    FIRST_MEAN,
    GROWTH_MEAN,
    LOG_NOISE_SCALE,
    LOG_ONE_WAY_SD,
    LOG_PAST_SD,
    LOG_TWO_WAY_SD,
    SECOND_MEAN,
    SPECTRUM_PARTS,
)
from tanglebank.models.field.spectra import ALL, add_step, own_variances
from tanglebank.models.field.state import State, log_normal, step_size

# A move changes one parameter, or all spectra, or trades the size of all effects for their gains.
SPECTRA, TRADE = -1, -2
MOVES = (
    *(SPECTRA, TRADE, FADING, FIRST_MEAN, LOG_PAST_SD, SECOND_MEAN),
    *(SPECTRA, TRADE, FADING_SLOPE, LOG_TWO_WAY_SD, LOG_PAST_SD, ABUNDANCE_POWER),
)
MOVES_AT_ONCE = 5


@inner
def refresh(community: Community, state: State) -> float:
    """Work out the tables from the parameters, and return the log likelihood."""
    shared, breadths = state.shared, packed(community.breadths)[0]
    for i in range(len(state.spectra)):
        packed(state.tables.precisions)[i] = 1 / own_variances(community, state.spectra[i])
    fading = shared[FADING] - shared[FADING_SLOPE] * breadths
    packed(state.tables.gains)[0] = 1 / (1 + exp(fading))
    return rebuild(state.tables, community.counts, math.exp(shared[LOG_PAST_SD]))


@inlined
def _log_priors(community: Community, state: State) -> float:
    total, prior = log_growth_prior(community, state), community.prior
    for position in range(len(state.shared)):
        total += log_normal(state.shared[position], prior[0, position], prior[1, position])
    return total


@inner
def _exchange(community: Community, state: State, other: Floats) -> None:
    """Swap the shared parameters with `other`, and carry the effects and spectra.

    The common growth makes up for the change in the effects' sum.
    """
    tables, shared, growth = state.tables, state.shared, state.shared[GROWTH_MEAN]
    for i in range(len(state.spectra)):
        for part in range(SPECTRUM_PARTS):
            state.spectra[i, part] += other[LOG_NOISE_SCALE + part] - shared[LOG_NOISE_SCALE + part]
        for slot in range(tables.degrees[i]):
            j = tables.regulators[i, slot]
            centre, sd, _ = effect_prior(shared, state.roles[i, j], community.levels[j])
            new_centre, new_sd, _ = effect_prior(other, state.roles[i, j], community.levels[j])
            effect = (tables.effects[i, j] / sd - centre + new_centre) * new_sd
            growth -= (
                community.are_abundances * (effect - tables.effects[i, j]) / len(state.spectra)
            )
            tables.effects[i, j] = effect
    other[GROWTH_MEAN] = growth
    for position in range(len(shared)):
        shared[position], other[position] = other[position], shared[position]


@inlined
def _propose(
    community: Community, state: State, move: int, trial: Floats, rng: np.random.Generator
) -> float:
    """Fill `trial`, and return the log Jacobian."""
    for position in range(len(trial)):
        trial[position] = state.shared[position]
    if move == SPECTRA:
        add_step(trial[LOG_NOISE_SCALE:], state.spectrum_steps[ALL], rng)
    elif move == TRADE:
        log_factor = 0.5 * step_size(rng) * rng.standard_normal()
        trial[FIRST_MEAN] *= math.exp(log_factor)
        trial[SECOND_MEAN] *= math.exp(log_factor)
        trial[LOG_TWO_WAY_SD] += log_factor
        trial[LOG_ONE_WAY_SD] += log_factor
        # A gain c falls by the factor if its log odds fall by 1 / (1 - c) times as much.
        trial[FADING] += log_factor * (1 + rng.random())
        return 2 * log_factor
    else:
        trial[move] += community.prior[1, move] * step_size(rng) * rng.standard_normal()
    return 0.0


@inner
def move_together(community: Community, state: State, rng: np.random.Generator) -> float:
    """Make some of the MOVES in turn, and return the log likelihood."""
    fit, trial, accepted = refresh(community, state), state.spare, True
    priors, first = _log_priors(community, state), below(len(MOVES), rng)
    for turn in range(first, first + MOVES_AT_ONCE):
        log_jacobian = _propose(community, state, MOVES[turn % len(MOVES)], trial, rng)
        _exchange(community, state, trial)
        new_fit, new_priors = refresh(community, state), _log_priors(community, state)
        accepted = accept(new_fit + new_priors + log_jacobian - fit - priors, rng)
        if accepted:
            fit, priors = new_fit, new_priors
        else:
            _exchange(community, state, trial)
    return fit if accepted else refresh(community, state)
