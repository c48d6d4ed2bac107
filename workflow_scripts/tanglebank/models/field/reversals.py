"""The move that can turn a link round, by redrawing the regulators of both its species.

In regions, links act mostly one way, and turning one alone fits badly: the two species' other
regulators have to change with it. Here they are shared out afresh between the two. Each way of
doing so is proposed by the evidence of two ridge regressions, which also give the first effects.
The second effects come from their prior, and the variances follow the residuals. Growth plays no
part in regions, and none here.

A knot is the pair and its m - 2 regulators. A mask has a bit for each member that acts first on one
of the pair, whose place in the knot is its `side`.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.draws import accept, below, draw_by_logs
from tanglebank.compiled.jit import inlined, inner, kernel
from tanglebank.compiled.lanes import lane_sum, packed, whole_lanes
from tanglebank.models.field.community import Community
from tanglebank.models.field.joint_moves import WHOLE, refresh
from tanglebank.models.field.links import (
    effect_prior,
    is_open,
    leads,
    leads_indirectly,
    link_log_odds,
)
from tanglebank.models.field.priors import RECIPROCITY
from tanglebank.models.field.spectra import log_noise_prior
from tanglebank.models.field.state import FIRST, SECOND, State, log_normal

MOST_MEMBERS = 6
# Not literals, for each of which a kernel would be compiled.
HOLDING, DRAWING = np.False_, np.True_


class Knot(NamedTuple):
    members: Integers
    """(m,): the pair comes first."""
    grams: Floats
    """(2, R, m, m): the sums of products in each side's regression."""
    ridges: Floats
    """(m,): the prior precisions of their first effects."""
    lower: Floats
    """(m + 1, m): room for Cholesky's factor L, and then for L⁻¹ X'y."""
    evidence: Floats
    """(2, 2^m): the log weight of each mask."""
    ways: Floats
    """Room for those of the ways to share out the regulators."""


@kernel
def move_knots(community: Community, state: State, fit: float, rng: np.random.Generator) -> float:
    """Try as many random pairs as there are species. Take and return the log likelihood."""
    species, regions = len(state.roles), state.regions
    members = np.empty(species, np.int64)
    for _ in range(species):
        size = _tie(community, state, below(species, rng), below(species, rng), members)
        if not 2 <= size <= MOST_MEMBERS:
            continue
        knot = Knot(
            members[:size],
            grams=np.empty((2, len(community.counts), size, size)),
            ridges=np.empty(size),
            lower=np.empty((size + 1, size)),
            evidence=np.empty((2, 1 << size)),
            ways=np.full(whole_lanes(2 * 3 ** (size - 2)), -math.inf),
        )
        linked, roles = state.linked.copy(), state.roles.copy()
        effects, spectra = regions.effects.copy(), regions.spectra.copy()
        log_ratio = _redraw(community, state, knot, rng)
        new_fit = refresh(community, state, WHOLE)
        for own in members[:2]:
            if leads_indirectly(community, state, own, own):
                log_ratio = -math.inf
        if accept(log_ratio + new_fit - fit, rng):
            fit = new_fit
            continue
        _restore(state.linked, linked)
        _restore(state.roles, roles)
        _restore(regions.effects, effects)
        _restore(regions.spectra, spectra)
        refresh(community, state, WHOLE)
    return fit


@inlined
def _restore(values: NDArray[Any], copy: NDArray[Any]) -> None:
    for at in range(values.size):
        values.flat[at] = copy.flat[at]


@inlined
def _tie(community: Community, state: State, i: int, j: int, members: Integers) -> int:
    """List the members of the pair's knot, and return their number: 0 if it has none."""
    if not (leads(community, state, i, j) or leads(community, state, j, i)):
        return 0
    members[0], members[1], size = i, j, 2
    for k in range(len(members)):
        if k != i and k != j and (leads(community, state, k, i) or leads(community, state, k, j)):
            members[size], size = k, size + 1
    return size


@inner
def _redraw(community: Community, state: State, knot: Knot, rng: np.random.Generator) -> float:
    """Put a proposal into the state, and return its log ratio but for the likelihood."""
    size, evidence, log_ratio = len(knot.members), knot.evidence, 0.0
    for side in range(2):
        _fill_grams(community, state, knot, side)
        held, allowed, own = 0, 0, knot.members[side]
        for place, other in enumerate(knot.members):
            is_first = leads(community, state, other, own)
            unlinked = is_open(community, own, other) and not state.linked[own, other]
            held |= is_first << place
            allowed |= (is_first or unlinked or place == 1 - side) << place
        for mask in range(1 << size):
            evidence[side, mask] = -math.inf
            if not mask & ~allowed:
                evidence[side, mask] = _log_evidence(community, state, knot, side, mask)
        log_ratio -= _log_excess(community, state, knot, side, held, HOLDING, rng)
        log_ratio += evidence[side, held]
    for way in range(2 * 3 ** (size - 2)):
        first, second = _masks(way, size)
        knot.ways[way] = evidence[0, first] + evidence[1, second]
    for side, mask in enumerate(_masks(draw_by_logs(knot.ways, rng), size)):
        for other in knot.members[2:]:
            if leads(community, state, other, knot.members[side]):
                _unlink(state, knot.members[side], other, rng)
        log_ratio += _log_excess(community, state, knot, side, mask, DRAWING, rng)
        log_ratio -= evidence[side, mask]
    return log_ratio


@inlined
def _masks(way: int, size: int) -> tuple[int, int]:
    """One of the pair acts first on the other, and each regulator on the one, the other or both."""
    first, second, rest = 2 * (way % 2), 1 - way % 2, way // 2
    for place in range(2, size):
        first |= (rest % 3 != 0) << place
        second |= (rest % 3 != 1) << place
        rest //= 3
    return first, second


@inlined
def _fill_grams(community: Community, state: State, knot: Knot, side: int) -> None:
    """Each band is weighted by the shape of the species' spectrum, which the move keeps."""
    regions, own, gains = state.regions, knot.members[side], packed(state.gains)[0]
    for p, one in enumerate(knot.members):
        knot.ridges[p] = effect_prior(state.shared, FIRST, community.abundances[one])[1] ** -2
        for region, scatter in enumerate(packed(regions.scatter)):
            noise = math.exp(regions.spectra[region, own, 0])
            weights = noise * packed(regions.precisions)[region, own]
            weights = weights if p == side else weights * gains
            for q, other in enumerate(knot.members):
                products = weights * scatter[one, other]
                products = products if q == side else products * gains
                knot.grams[side, region, p, q] = lane_sum(products)


@inner
def _regress(knot: Knot, side: int, region: int, mask: int) -> tuple[float, float]:
    """Fill `knot.lower` for the members in `mask`. Return the determinant of L over the roots of
    their ridges, and the penalised sum of squares."""
    gram, lower, solved = knot.grams[side, region], knot.lower, knot.lower[-1]
    determinant, square = 1.0, gram[side, side]
    for p in range(len(gram)):
        solved[p] = 0.0
        if not mask >> p & 1:
            continue
        pivot, rest = gram[p, p] + knot.ridges[p], gram[side, p]
        for q in range(p):
            lower[p, q] = 0.0
            if mask >> q & 1:
                entry = gram[p, q]
                for k in range(q):
                    entry -= lower[p, k] * lower[q, k]
                lower[p, q] = entry = entry / lower[q, q]
                pivot, rest = pivot - entry * entry, rest - entry * solved[q]
        lower[p, p] = math.sqrt(pivot)
        solved[p] = rest / lower[p, p]
        determinant, square = determinant * pivot / knot.ridges[p], square - solved[p] ** 2
    return math.sqrt(determinant), square


@inner
def _log_link_odds(community: Community, state: State, knot: Knot, side: int, mask: int) -> float:
    """A pair that is not linked may have either role, and one that is has a certain one."""
    total = 0.0
    for place in range(2, len(knot.members)):
        if mask >> place & 1:
            total += link_log_odds(community, state, knot.members[side], knot.members[place])
            total -= math.log(2)
    return total


@inlined
def _log_evidence(community: Community, state: State, knot: Knot, side: int, mask: int) -> float:
    total = _log_link_odds(community, state, knot, side, mask)
    for region in range(len(community.counts)):
        determinant, square = _regress(knot, side, region, mask)
        modes = lane_sum(packed(community.counts)[region, 0])
        total -= math.log(determinant) + modes / 2 * math.log(square)
        total += log_noise_prior(state, math.log(square / modes))
    return total


@inner
def _log_excess(
    community: Community,
    state: State,
    knot: Knot,
    side: int,
    mask: int,
    drawing: np.bool_,
    rng: np.random.Generator,
) -> float:
    """The log of prior over proposal for one side's links, effects and variances, given its mask.

    Without `drawing`, this divides the variances by their residuals' squares. With it, this draws
    the effects and multiplies the variances by their new squares.
    """
    members, lower, own = knot.members, knot.lower, knot.members[side]
    total = _log_link_odds(community, state, knot, side, mask)
    for region, effects in enumerate(state.regions.effects):
        determinant, square = _regress(knot, side, region, mask)
        sd = math.sqrt(square / lane_sum(packed(community.counts)[region, 0]))
        total -= math.log(determinant)
        for p in range(len(members) - 1, -1, -1):
            if not mask >> p & 1:
                continue
            other, mean = members[p], lower[-1, p]
            for q in range(p + 1, len(members)):
                if mask >> q & 1:
                    mean -= lower[q, p] * effects[own, members[q]]
            if drawing:
                drawn = (mean + sd * rng.standard_normal()) / lower[p, p]
                _link(community, state, region, own, other, drawn, rng)
            effect = effects[own, other]
            deviate = (lower[p, p] * effect - mean) / sd
            prior = effect_prior(state.shared, FIRST, community.abundances[other])
            total += log_normal(effect, *prior) + deviate**2 / 2 + math.log(sd)
            square += (deviate * sd) ** 2 - knot.ridges[p] * effect**2
        spectrum = state.regions.spectra[region, own]
        spectrum[0] += drawing * math.log(square)
        total += log_noise_prior(state, spectrum[0])
        spectrum[0] -= (not drawing) * math.log(square)
    return total


@inlined
def _unlink(state: State, i: int, j: int, rng: np.random.Generator) -> None:
    state.linked[i, j] = state.linked[j, i] = False
    state.roles[i, j] = below(2, rng)
    state.roles[j, i] = 1 - state.roles[i, j]
    for effects in state.regions.effects:
        effects[i, j] = effects[j, i] = 0.0


@inlined
def _link(
    community: Community,
    state: State,
    region: int,
    target: int,
    regulator: int,
    effect: float,
    rng: np.random.Generator,
) -> None:
    """With this first effect, and a second one from its prior."""
    mean, sd = effect_prior(state.shared, FIRST, community.abundances[regulator])
    deviate = RECIPROCITY * (effect - mean) / sd
    deviate += math.sqrt(1 - RECIPROCITY**2) * rng.standard_normal()
    mean, sd = effect_prior(state.shared, SECOND, community.abundances[target])
    state.regions.effects[region, target, regulator] = effect
    state.regions.effects[region, regulator, target] = mean + sd * deviate
    state.linked[target, regulator] = state.linked[regulator, target] = True
    state.roles[target, regulator], state.roles[regulator, target] = FIRST, SECOND
