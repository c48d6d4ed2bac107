"""The moves that make, change and break the link within a pair of species, in all regions at once.

A jump draws from the posterior that a quadratic guess at the likelihood gives, and Metropolis's
rule corrects for the guess. So it is nearly a Gibbs step. The guess can be poor for a strong link,
whose effects therefore also take random steps, and change places.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, Number, choose, lane_max, lane_sum, packed
from tanglebank.compiled.vector_math import exp
from tanglebank.models.field.community import Community
from tanglebank.models.field.likelihood import set_equation
from tanglebank.models.field.link_types import (
    IS_LINKED,
    IS_UNLINKED,
    LINKED,
    Normals,
    common_prior,
    draw_deviations,
    draw_kind,
    log_density,
    pair_prior,
    posterior,
)
from tanglebank.models.field.links import (
    excess_growth,
    fill_reaches,
    is_open,
    is_optional,
    lasting_gain,
    leads_indirectly,
    link_log_odds,
)
from tanglebank.models.field.pairs import (
    Quadratic,
    guess_fit,
    height,
    log_pair_fit,
    noise_factors,
    take_pair,
)
from tanglebank.models.field.priors import FORBIDDEN, LOG_GROWTH_SD
from tanglebank.models.field.state import FIRST, State, tables_of

NUDGES = 3
LEAST_PROBE, GREATEST_PROBE = 0.02, 0.2
# While a pair is not linked, the effects that it would have count this much toward their intervals.
UNSEEN_WEIGHT = 1e-3

# A region's row of `State.proposals` starts with its Normals, and then holds these.
GUESS = len(Normals._fields) * LANES
HELD = GUESS + len(Quadratic._fields)  # The forward and the backward effect, and their log fit.
TRIED = HELD + 3


class Tally(NamedTuple):
    """Sums over the visits to each pair."""

    visits: Floats
    """(S, S), lower triangle."""
    links: Floats
    """(S, S), lower triangle: estimates of each link's chance after a jump."""
    moments: Floats
    """(S, S, 3): of an existing edge's mean effect over the sites, its powers 0, 1 and 2."""
    regional: Floats
    """(R, S, S): the effects."""
    evidence: Floats
    """(2,): over the sweeps, the log likelihood and its square."""


class Pair(NamedTuple):
    """The pair in hand."""

    i: int
    j: int
    prior: Normals
    log_weights: Number
    """Of the kinds, beforehand."""
    growth: Quadratic
    """The exact log prior of the two species' growth."""


@inlined
def _guess(row: Floats) -> Quadratic:
    return Quadratic(row[GUESS], row[GUESS + 1], row[GUESS + 2], row[GUESS + 3], row[GUESS + 4])


@inlined
def _normals(row: Floats) -> Normals:
    lanes = packed(row)
    return Normals(lanes[0], lanes[1], lanes[2], lanes[3], lanes[4])


@inlined
def _propose(state: State, pair: Pair, trust: float) -> Number:
    """Hold each region's posterior under this power of its guess. Return the kinds' weights."""
    log_weights, growth = pair.log_weights, pair.growth
    for region in range(len(state.proposals)):
        row = state.proposals[region]
        guess = _guess(row)
        blend = Quadratic(
            growth.forward_slope + trust * guess.forward_slope,
            growth.backward_slope + trust * guess.backward_slope,
            growth.forward_curve + trust * guess.forward_curve,
            growth.backward_curve + trust * guess.backward_curve,
            trust * guess.cross,
        )
        normals, log_integrals = posterior(pair.prior, blend)
        log_weights += log_integrals
        for field in range(len(normals)):
            packed(row)[field] = normals[field]
    weights = exp(log_weights - lane_max(log_weights))
    return weights / lane_sum(weights)


@inner
def _try(community: Community, state: State, region: int, forward: float, backward: float) -> float:
    """Hold these effects as tried, and return their gain in log fit."""
    row, counts, held = (
        state.proposals[region],
        community.counts[region],
        packed(state.pairs)[region],
    )
    if row[HELD + 2] == math.inf:
        row[HELD + 2] = log_pair_fit(counts, held, state, row[HELD], row[HELD + 1])
    row[TRIED], row[TRIED + 1] = forward, backward
    row[TRIED + 2] = log_pair_fit(counts, held, state, forward, backward)
    return float(row[TRIED + 2] - row[HELD + 2])


@inlined
def _closes_cycle(community: Community, state: State, pair: Pair, kind: int) -> bool:
    """Where the prior rules cycles out."""
    if not community.is_acyclic or kind < LINKED or not is_open(community, pair.i, pair.j):
        return False
    regulator, target = (pair.j, pair.i) if kind % LINKED == FIRST else (pair.i, pair.j)
    return leads_indirectly(community, state, target, regulator)


@inlined
def _keep(row: Floats) -> None:
    for field in range(3):
        row[HELD + field] = row[TRIED + field]


@inlined
def _jump(
    community: Community,
    state: State,
    pair: Pair,
    kind: int,
    trust: float,
    rng: np.random.Generator,
) -> tuple[int, float, Number]:
    """Return the new kind, an estimate of the chance that it is linked, and the kinds' weights.

    The estimate is the proposal's exact mean, less what a rejection would take back. That is
    unbiased, and ranks weak links far better than counting visits.
    """
    weights = _propose(state, pair, trust)
    new_kind, log_ratio = draw_kind(weights, rng), 0.0
    for region in range(len(state.proposals)):
        row = state.proposals[region]
        normals, guess = _normals(row), _guess(row)
        forward, backward = draw_deviations(normals, new_kind, rng)
        forward += normals.forward_mean[new_kind]
        backward += normals.backward_mean[new_kind]
        if forward == row[HELD] and backward == row[HELD + 1]:
            # Neither kind has an edge.
            return new_kind, lane_sum(weights * packed(IS_LINKED)[0]), weights
        gain = _try(community, state, region, forward, backward)
        gain -= trust * (height(guess, forward, backward) - height(guess, row[HELD], row[HELD + 1]))
        if new_kind != kind:
            log_ratio += gain
        elif accept(gain, rng):
            _keep(row)
    if new_kind != kind and _closes_cycle(community, state, pair, new_kind):
        log_ratio = -math.inf
    chance = math.exp(min(log_ratio, 0.0)) if log_ratio > -math.inf else 0.0
    estimate = lane_sum(weights * packed(IS_LINKED)[0])
    estimate += (1 - chance) * (kind // LINKED - new_kind // LINKED)
    if new_kind == kind or rng.random() >= chance:
        return kind, estimate, weights
    for region in range(len(state.proposals)):
        _keep(state.proposals[region])
    return new_kind, estimate, weights


@inlined
def _log_prior(pair: Pair, kind: int, forward: float, backward: float) -> float:
    return float(height(pair.growth, forward, backward)) + log_density(
        pair.prior, kind, forward, backward
    )


@inlined
def _nudge(
    community: Community, state: State, pair: Pair, kind: int, rng: np.random.Generator
) -> None:
    for region in range(len(state.proposals)):
        row = state.proposals[region]
        for _ in range(NUDGES):
            size, steps = (
                2 * math.exp(-1.5 * rng.random()),
                draw_deviations(_normals(row), kind, rng),
            )
            forward, backward = row[HELD] + size * steps[0], row[HELD + 1] + size * steps[1]
            gain = _try(community, state, region, forward, backward)
            gain += _log_prior(pair, kind, forward, backward)
            if accept(gain - _log_prior(pair, kind, row[HELD], row[HELD + 1]), rng):
                _keep(row)


@inlined
def _turn(
    community: Community, state: State, pair: Pair, kind: int, rng: np.random.Generator
) -> int:
    """Swap the two effects and their roles, scaled so that the pair's correlation is kept."""
    log_ratio, new_kind = 0.0, kind ^ 1
    for region in range(len(state.proposals)):
        row = state.proposals[region]
        ratio = math.sqrt((1 + _guess(row).backward_curve) / (1 + _guess(row).forward_curve))
        forward, backward = row[HELD + 1] * ratio, row[HELD] / ratio
        log_ratio += _try(community, state, region, forward, backward)
        log_ratio += _log_prior(pair, new_kind, forward, backward)
        log_ratio -= _log_prior(pair, kind, row[HELD], row[HELD + 1])
    if not accept(log_ratio, rng) or _closes_cycle(community, state, pair, new_kind):
        return kind
    for region in range(len(state.proposals)):
        _keep(state.proposals[region])
    return new_kind


@inlined
def _count_effects(
    community: Community, state: State, tally: Tally, pair: Pair, weights: Number
) -> None:
    """Tally the effects that exist, and faintly those that a link would bring."""
    linked = weights * packed(IS_LINKED)[0] + 1e-300 * packed(IS_LINKED)[0]
    linked /= lane_sum(linked)
    for side, at in enumerate(((pair.i, pair.j), (pair.j, pair.i))):
        effect, means, variances, sites = 0.0, 0.0, 0.0, 0.0
        for region in range(len(state.proposals)):
            row, count = state.proposals[region], lane_sum(packed(community.counts)[region, 0])
            tally.regional[region][at] += row[HELD + side]
            effect += count * row[HELD + side]
            means += count * packed(row)[side]
            variances += count**2 * packed(row)[2 + side]
            sites += count
        moments = tally.moments[at]
        if effect:
            weight, mean, square = 1.0, effect, effect**2
        else:
            weight, mean = UNSEEN_WEIGHT, lane_sum(linked * means)
            square = lane_sum(linked * (variances + means * means))
        moments[0] += weight
        moments[1] += weight * mean / sites
        moments[2] += weight * square / sites**2


@inlined
def _move_pair(
    community: Community,
    state: State,
    tally: Tally,
    pair: Pair,
    probe: float,
    thorough: bool,
    rng: np.random.Generator,
) -> None:
    i, j, effects = pair.i, pair.j, state.regions.effects
    for region in range(len(effects)):
        row, held = state.proposals[region], packed(state.pairs)[region]
        take_pair(tables_of(state, region), held, i, j)
        guess = guess_fit(community.counts[region], held, probe)
        for field in range(len(guess)):
            row[GUESS + field] = guess[field]
        # The fit is worked out only if it is needed.
        row[HELD], row[HELD + 1], row[HELD + 2] = (
            effects[region, i, j],
            effects[region, j, i],
            math.inf,
        )

    kind = state.roles[i, j] + LINKED * state.linked[i, j]
    for jump in range(1 + thorough):
        trust = math.exp(-6 * rng.random()) if jump < thorough else 1.0
        kind, estimate, weights = _jump(community, state, pair, kind, trust, rng)
    forward, backward = state.proposals[0, HELD], state.proposals[0, HELD + 1]
    if forward or backward:
        _nudge(community, state, pair, kind, rng)
    if forward and backward:
        kind = _turn(community, state, pair, kind, rng)
    tally.visits[i, j] += 1
    tally.links[i, j] += estimate
    _count_effects(community, state, tally, pair, weights)

    state.linked[i, j] = state.linked[j, i] = kind >= LINKED
    state.roles[i, j], state.roles[j, i] = kind % LINKED, 1 - kind % LINKED
    for region in range(len(effects)):
        row = state.proposals[region]
        if row[HELD] != effects[region, i, j] or row[HELD + 1] != effects[region, j, i]:
            tables = tables_of(state, region)
            factors = noise_factors(packed(state.pairs)[region], row[HELD], row[HELD + 1])
            for side, (own, other) in enumerate(((i, j), (j, i))):
                tables.spectra[own, 0] += math.log(factors[side])
                precision = packed(tables.precisions)[own] / factors[side]
                set_equation(tables, own, other, row[HELD + side], precision)


@inlined
def _growth(community: Community, state: State, i: int, j: int) -> Quadratic:
    if not community.has_growth:
        return Quadratic(0.0, 0.0, 0.0, 0.0, 0.0)
    precision, effects = math.exp(-2 * state.shared[LOG_GROWTH_SD]), state.regions.effects[0]
    ratio, gain = community.units[i] / community.units[j], lasting_gain(state.shared)
    on_i, on_j = gain * ratio, gain / ratio
    return Quadratic(
        precision * on_i * (excess_growth(community, state, i) + on_i * effects[i, j]),
        precision * on_j * (excess_growth(community, state, j) + on_j * effects[j, i]),
        precision * on_i**2,
        precision * on_j**2,
        0.0,
    )


@inner
def move_pairs(
    community: Community, state: State, tally: Tally, thorough: bool, rng: np.random.Generator
) -> None:
    """Visit the busy pairs. A `thorough` sweep visits all, with a further, warier jump."""
    common, reaches = common_prior(state.shared), state.reaches
    typical = math.sqrt(
        lane_max(common.forward_variance + common.forward_mean * common.forward_mean)
    )
    probe = min(max(typical, LEAST_PROBE), GREATEST_PROBE)
    linked, unlinked = packed(IS_LINKED)[0], packed(IS_UNLINKED)[0]
    fill_reaches(community, state)
    for i in range(len(reaches)):
        for j in range(i):
            rule = max(community.rules[i, j], community.rules[j, i])
            if rule != FORBIDDEN and (thorough or state.busy[i, j]):
                allowed = unlinked + linked * int(is_optional(community, i, j))
                log_odds = linked * link_log_odds(community, state, i, j)
                pair = Pair(
                    i,
                    j,
                    pair_prior(community, common, reaches, i, j),
                    choose(allowed, log_odds, -math.inf),
                    _growth(community, state, i, j),
                )
                _move_pair(community, state, tally, pair, probe, thorough, rng)
