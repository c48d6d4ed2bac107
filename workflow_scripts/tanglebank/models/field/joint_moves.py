"""The moves of shared parameters that change the likelihood, or carry effects or spectra along.

Alike effects hold their common mean in place, and it holds them. Here each keeps its standardised
distance from the mean, so that its prior cancels with the move's Jacobian.
"""

import math
from typing import Any

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept, below
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, ONLY, packed
from tanglebank.compiled.vector_math import exp
from tanglebank.models.field.community import Community
from tanglebank.models.field.likelihood import rebuild_filter, rebuild_inverses
from tanglebank.models.field.links import (
    effect_prior,
    excess_growth,
    lasting_gain,
    log_growth_prior,
)
from tanglebank.models.field.priors import (
    ABUNDANCE_POWER,
    FADING,
    FADING_SLOPE,
    FIRST_MEAN,
    GROWTH_MEAN,
    LOG_FIRST_SD,
    LOG_PAST_SD,
    LOG_SECOND_SD,
    MEAN_SPECTRUM,
    PINNED,
    SECOND_MEAN,
)
from tanglebank.models.field.spectra import own_variances
from tanglebank.models.field.state import State, log_normal, step_size, tables_of

# A move changes one parameter, or the fading with the effects at the broadest scales held, or the
# slope of all spectra with their height at some breadth held.
TRADE, TILT, HEIGHT = -1, -2, MEAN_SPECTRUM + 1
MOVES = (
    *(TRADE, FADING, FIRST_MEAN, LOG_PAST_SD, SECOND_MEAN, LOG_FIRST_SD, HEIGHT, TILT),
    *(TRADE, FADING, FADING_SLOPE, LOG_PAST_SD, LOG_SECOND_SD, ABUNDANCE_POWER, HEIGHT, TILT),
)
MOVES_AT_ONCE = 4
# Not a literal, for which `refresh` would be compiled once more.
WHOLE: Any = np.True_


@inner
def refresh(community: Community, state: State, inverses: bool) -> float:
    """Work out the tables from the parameters. Return log L, with its Jacobian if `inverses`.

    The gain is 1 at the median scale. Links do not show in the broadest band.
    """
    shared, total = state.shared, 0.0
    fading = shared[FADING] - shared[FADING_SLOPE] * packed(community.breadths)[0]
    gains = lasting_gain(shared) / (1 + exp(fading)) * (1 - packed(ONLY)[LANES - 1])
    packed(state.gains)[0] = gains
    past_sd = community.has_pasts * math.exp(shared[LOG_PAST_SD])
    for region in range(len(community.counts)):
        tables, counts = tables_of(state, region), community.counts[region]
        for i in range(len(tables.spectra)):
            packed(tables.precisions)[i] = 1 / own_variances(community, tables.spectra[i])
        total += rebuild_filter(tables, counts, gains, past_sd)
        if inverses:
            total += rebuild_inverses(tables, counts, gains)
    return total


@inlined
def _log_priors(community: Community, state: State) -> float:
    total, prior = log_growth_prior(community, state), community.prior
    for position in range(len(state.shared)):
        total += log_normal(state.shared[position], prior[0, position], prior[1, position])
    return total


@inner
def _total_excess(community: Community, state: State) -> float:
    total = 0.0
    for i in range(len(state.roles) * community.has_growth):
        total += excess_growth(community, state, i)
    return total


@inner
def _exchange(community: Community, state: State, other: Floats) -> None:
    """Swap the shared parameters with `other`, and carry the effects and the spectra.

    The common growth makes up for the change in the effects' sum.
    """
    regions, shared, excess = state.regions, state.shared, _total_excess(community, state)
    for i in range(len(state.roles)):
        for region in range(len(regions.spectra)):
            for part in range(1, 3):
                at = MEAN_SPECTRUM + part
                regions.spectra[region, i, part] += other[at] - shared[at]
        for j in regions.regulators[0, i, : regions.degrees[0, i]]:
            mean, sd = effect_prior(shared, state.roles[i, j], community.abundances[j])
            new_mean, new_sd = effect_prior(other, state.roles[i, j], community.abundances[j])
            for effects in regions.effects:
                effects[i, j] = new_mean + (effects[i, j] - mean) * new_sd / sd
    for position in range(len(shared)):
        shared[position], other[position] = other[position], shared[position]
    shared[GROWTH_MEAN] += (_total_excess(community, state) - excess) / len(state.roles)


@inlined
def _moved(move: int) -> int:
    """The parameter that takes the step."""
    return FADING if move == TRADE else HEIGHT + 1 if move == TILT else move


@inlined
def _propose(
    community: Community, state: State, move: int, trial: Floats, rng: np.random.Generator
) -> float:
    """Fill `trial`, and return the log Jacobian."""
    for position in range(len(trial)):
        trial[position] = state.shared[position]
    position = _moved(move)
    trial[position] += community.prior[1, position] * step_size(rng) * rng.standard_normal()
    if move == TILT:
        breadth = community.breadths[below(LANES, rng)]
        trial[HEIGHT] -= breadth * (trial[position] - state.shared[position])
    if move != TRADE:
        return 0.0
    factor = lasting_gain(state.shared) / lasting_gain(trial)
    for role in range(2):
        trial[FIRST_MEAN + role] *= factor
        trial[LOG_FIRST_SD + role] += math.log(factor)
    return 2 * math.log(factor)


@inner
def move_together(community: Community, state: State, rng: np.random.Generator) -> float:
    """Make some of the MOVES in turn, and return the log likelihood."""
    fit, trial, accepted = refresh(community, state, WHOLE), state.spare, True
    priors, first = _log_priors(community, state), below(len(MOVES), rng)
    for turn in range(first, first + MOVES_AT_ONCE):
        move = MOVES[turn % len(MOVES)]
        if community.prior[1, _moved(move)] <= PINNED:
            continue
        log_jacobian = _propose(community, state, move, trial, rng)
        _exchange(community, state, trial)
        new_fit, new_priors = refresh(community, state, WHOLE), _log_priors(community, state)
        accepted = accept(new_fit + new_priors + log_jacobian - fit - priors, rng)
        if accepted:
            fit, priors = new_fit, new_priors
        else:
            _exchange(community, state, trial)
    return fit if accepted else refresh(community, state, WHOLE)
