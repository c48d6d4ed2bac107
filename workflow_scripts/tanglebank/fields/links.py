"""The prior on the two effects within a pair of species, and the moves that change them.

Throughout, `forward` is the effect on species i of species j, and `backward` that on j of i.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.fields.community import Community
from tanglebank.fields.priors import (
    ABUNDANCE_POWER,
    FIRST_MEAN,
    FORBIDDEN,
    FREE,
    LINK_LOG_ODDS,
    LOG_ONE_WAY_SD,
    LOG_TWO_WAY_SD,
    SECOND_MEAN,
    TWO_WAY_LOG_ODDS,
)
from tanglebank.fields.state import (
    State,
    log_growth_density,
    log_normal,
    noise_posterior,
    set_effect,
)
from tanglebank.jit import inlined, inner

JUMPS = 3  # In each visit to a pair.
REMOVAL = 0.5  # The share of a link's jumps that propose no link, rather than a fresh one.


class Tally(NamedTuple):
    """Sums over sweeps."""

    edges: Floats
    """(S, S): the chance of each edge after a jump."""
    effects: Floats
    """(S, S): likewise its expected effect."""
    evidence: Floats
    """(2,): `log_effects_evidence` and its square."""


class Pull(NamedTuple):
    """A change d in one effect multiplies its target's noise scale by 1 + d (d curve - slope)."""

    shape: float
    slope: float
    curve: float


@inlined
def is_optional(community: Community, i: int, j: int) -> bool:
    """Whether the pair may be linked, and need not be."""
    return bool(max(community.rules[i, j], community.rules[j, i]) == FREE)


@inlined
def link_log_odds(state: State, i: int, j: int) -> float:
    return float(state.shared[LINK_LOG_ODDS] + state.sociability[i] + state.sociability[j])


@inlined
def _two_way_chance(community: Community, state: State, i: int, j: int) -> float:
    weaker = min(community.rules[i, j], community.rules[j, i])
    if weaker == FREE:
        return 1 / (1 + math.exp(-state.shared[TWO_WAY_LOG_ODDS]))
    return 0.0 if weaker == FORBIDDEN else 1.0


@inlined
def _log_reach(community: Community, state: State, regulator: int) -> float:
    """The log of the factor by which a regulator's abundance scales its effects."""
    return float(state.shared[ABUNDANCE_POWER] * community.levels[regulator])


@inner
def log_link_density(
    community: Community, state: State, i: int, j: int, forward: float, backward: float
) -> float:
    """The log prior of a linked pair's effects, less a constant for each kind of link."""
    shared, two_way = state.shared, _two_way_chance(community, state, i, j)
    from_j, from_i = _log_reach(community, state, j), _log_reach(community, state, i)
    if not (forward and backward):
        log_sd = shared[LOG_ONE_WAY_SD] + (from_j if forward else from_i)
        return math.log(1 - two_way) + log_normal(forward + backward, 0.0, log_sd)
    forward, backward = forward * math.exp(-from_j), backward * math.exp(-from_i)
    first, second, log_sd = shared[FIRST_MEAN], shared[SECOND_MEAN], shared[LOG_TWO_WAY_SD]
    either_way = np.logaddexp(
        log_normal(forward, first, log_sd) + log_normal(backward, second, log_sd),
        log_normal(forward, second, log_sd) + log_normal(backward, first, log_sd),
    )
    return float(math.log(two_way) + either_way - from_j - from_i)


@inner
def _draw_link(
    community: Community, state: State, i: int, j: int, rng: np.random.Generator
) -> tuple[float, float]:
    """A linked pair's effects, from their prior."""
    shared, rules = state.shared, community.rules
    forward, backward, heads = 0.0, 0.0, rng.random() < 0.5
    if rng.random() < _two_way_chance(community, state, i, j):
        sd = math.exp(shared[LOG_TWO_WAY_SD])
        forward = shared[FIRST_MEAN if heads else SECOND_MEAN] + sd * rng.standard_normal()
        backward = shared[SECOND_MEAN if heads else FIRST_MEAN] + sd * rng.standard_normal()
    elif rules[i, j] > rules[j, i] or (rules[i, j] == rules[j, i] and heads):
        forward = math.exp(shared[LOG_ONE_WAY_SD]) * rng.standard_normal()
    else:
        backward = math.exp(shared[LOG_ONE_WAY_SD]) * rng.standard_normal()
    return (
        forward * math.exp(_log_reach(community, state, j)),
        backward * math.exp(_log_reach(community, state, i)),
    )


@inner
def _pull(community: Community, state: State, target: int, regulator: int) -> Pull:
    shape, scale = noise_posterior(community, state, target)
    slope, curve = 0.0, 0.0
    for band in range(len(state.gains)):
        weight = state.weights[target, band] * state.gains[band]
        slope += weight * state.products[target, regulator, band]
        curve += weight * state.gains[band] * state.regressors[regulator, regulator, band]
    return Pull(shape, slope / scale, curve / (2 * scale))


@inlined
def _log_own_ratio(
    community: Community, state: State, target: int, pull: Pull, change: float
) -> float:
    growth = state.growth[target]
    return (
        log_growth_density(community, state, growth - change)
        - log_growth_density(community, state, growth)
        - pull.shape * math.log(1 + change * (change * pull.curve - pull.slope))
    )


@inner
def _log_likelihood_ratio(
    community: Community,
    state: State,
    i: int,
    j: int,
    pulls: tuple[Pull, Pull],
    forward: float,
    backward: float,
) -> float:
    """Of these effects against the state's. The determinant lemma makes it cost O(bands)."""
    on_i, on_j, inverses = (
        forward - state.effects[i, j],
        backward - state.effects[j, i],
        state.inverses,
    )
    total = _log_own_ratio(community, state, i, pulls[0], on_i)
    total += _log_own_ratio(community, state, j, pulls[1], on_j)
    for band in range(len(state.gains)):
        ratio = (1 - on_i * inverses[j, i, band]) * (1 - on_j * inverses[i, j, band])
        ratio -= on_i * on_j * inverses[i, i, band] * inverses[j, j, band]
        if ratio <= 0:
            return -math.inf
        total += community.counts[band] * math.log(ratio)
    return total


@inlined
def _count(tally: Tally, i: int, j: int, forward: float, backward: float, weight: float) -> None:
    tally.edges[i, j] += weight * (forward != 0)
    tally.edges[j, i] += weight * (backward != 0)
    tally.effects[i, j] += weight * forward
    tally.effects[j, i] += weight * backward


@inner
def move_pair(
    community: Community, state: State, tally: Tally, i: int, j: int, rng: np.random.Generator
) -> None:
    """Jump to no link or to one from the prior, a few times, then nudge the link's effects.

    Both outcomes of a jump are tallied, each by its chance, which ranks weak edges far better
    than counting visits.
    """
    pulls = _pull(community, state, i, j), _pull(community, state, j, i)
    forward, backward, fit = state.effects[i, j], state.effects[j, i], 0.0
    optional = is_optional(community, i, j)
    log_birth_odds = link_log_odds(state, i, j) + math.log(REMOVAL)
    for move in range(JUMPS + 1):
        linked = forward != 0 or backward != 0
        if move < JUMPS and linked and optional and rng.random() < REMOVAL:
            new_forward, new_backward, log_ratio = 0.0, 0.0, -log_birth_odds
        elif move < JUMPS:
            new_forward, new_backward = _draw_link(community, state, i, j, rng)
            # A chain starts with no links, and takes a required one at the first chance.
            log_ratio = 0.0 if linked else log_birth_odds if optional else math.inf
        elif linked:
            step = 0.3 * math.exp(-4 * rng.random())
            new_forward = forward + step * rng.standard_normal() * (forward != 0)
            new_backward = backward + step * rng.standard_normal() * (backward != 0)
            log_ratio = log_link_density(community, state, i, j, new_forward, new_backward)
            log_ratio -= log_link_density(community, state, i, j, forward, backward)
        else:
            break
        new_fit = _log_likelihood_ratio(community, state, i, j, pulls, new_forward, new_backward)
        chance = math.exp(min(log_ratio + new_fit - fit, 0.0)) if new_fit > -math.inf else 0.0
        if move < JUMPS:
            _count(tally, i, j, new_forward, new_backward, chance / JUMPS)
            _count(tally, i, j, forward, backward, (1 - chance) / JUMPS)
        if rng.random() < chance:
            forward, backward, fit = new_forward, new_backward, new_fit
    set_effect(state, i, j, forward)
    set_effect(state, j, i, backward)
