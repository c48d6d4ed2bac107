"""One target's Markov chain, given what the targets share."""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.jit import hot, inlined, inner
from tanglebank.kinetics.evidence import (
    Filter,
    log_evidence,
    production,
    refit,
    set_column,
    set_terms,
)
from tanglebank.kinetics.gates import RESPONSES
from tanglebank.kinetics.model import (
    EMPTY,
    LAG,
    MASK,
    MASKS,
    PARAMETER_MEANS,
    PARAMETER_SDS,
    PERTURBED_PRIOR,
    RESPONSE,
    SOURCE,
    TERMS,
    Shared,
    State,
    Target,
)

# The fewest gates that a slot is offered at a time, and the series offered a change in a sweep.
LEAST_OFFERS = 8
SERIES_PER_SWEEP = 4
# A parameter's random walk takes either step, in prior standard deviations.
STEP_SIZES = (0.15, 0.7)
# The rows of a tally. Each has a column per source.
PRESENCE, SHARE, EFFECT = range(3)


class Offers(NamedTuple):
    """Working arrays for the gates that a slot may take. The last one made is to be empty."""

    gates: Integers
    """(offers, 3): source, lag and response."""
    weights: Floats
    signs: Floats


def make_offers(sources: int) -> Offers:
    size = sources + 2 * LEAST_OFFERS
    return Offers(np.zeros((size, 3), np.int64), np.zeros(size), np.zeros(size))


@hot
def sweep(
    target: Target,
    state: State,
    shared: Shared,
    work: Filter,
    offers: Offers,
    tally: Floats,
    power: float,
    rng: np.random.Generator,
) -> float:
    """Update every slot and parameter, add to `tally` (3, sources), and return the log evidence."""
    refit(target, state, work, shared.release[0], power)
    for index, slot in enumerate(state.slots):
        is_open = target.reserved[index] == EMPTY
        sources = target.candidates if is_open else target.reserved[index : index + 1]
        count = _refill(
            target, state, shared, work, offers, slot, sources, target.vacancy[index], rng
        )
        _count_offers(target, state, offers, count, index, tally)
        if slot[SOURCE] != EMPTY:
            if is_open:
                position = np.searchsorted(sources, slot[SOURCE])
                held = sources[position : position + 1]
                _refill(target, state, shared, work, offers, slot, held, -np.inf, rng)
            _move_between_terms(target, state, work, slot, rng)
    evidence = _move_parameters(target, state, shared, work, power, rng)
    return _move_perturbations(target, state, shared, work, power, evidence, rng)


@inner
def _refill(
    target: Target,
    state: State,
    shared: Shared,
    work: Filter,
    offers: Offers,
    slot: Integers,
    sources: Integers,
    vacancy: float,
    rng: np.random.Generator,
) -> int:
    """Draw a slot afresh from `sources`, and return the number of gates that it was offered.

    Each source offers a few gates from its prior, of which the slot's present gate is one. A
    choice among them by likelihood is a Gibbs step on the space that includes the offers.
    """
    held, slot[SOURCE] = slot[SOURCE], EMPTY
    if held == EMPTY:
        slot[MASK] = MASKS[_below(rng, len(MASKS))]
    set_terms(target, state, work, slot[MASK])
    if_empty = best = log_evidence(work) + vacancy
    each, count, popularity = -(-LEAST_OFFERS // len(sources)), 0, 0.0
    for source in sources:
        popularity += shared.popularity[source]
    for source in sources:
        log_prior = math.log(shared.popularity[source] / (popularity * each))
        for attempt in range(each):
            lag, response = slot[LAG], slot[RESPONSE]
            if source != held or attempt:
                lag, response = _draw(rng, target.lags[source]), _below(rng, RESPONSES)
            for term in range(TERMS):
                if slot[MASK] >> term & 1:
                    gate = target.gates[source, lag, response]
                    set_column(target, state, work, term, work.products[term], gate)
            offer = offers.gates[count]
            offer[SOURCE], offer[LAG], offer[RESPONSE] = source, lag, response
            offers.weights[count] = log_evidence(work) + log_prior
            activates = (production(work, slot[MASK]) > 0) == (response < RESPONSES // 2)
            offers.signs[count] = 1.0 if activates else -1.0
            best = max(best, offers.weights[count])
            count += 1
    offers.gates[count, SOURCE], offers.weights[count] = EMPTY, if_empty

    weights, total = offers.weights[: count + 1], 0.0
    for index in range(len(weights)):
        weights[index] = math.exp(weights[index] - best)
        total += weights[index]
    for index in range(len(weights)):
        weights[index] /= total
    chosen = offers.gates[_draw(rng, weights)]
    slot[SOURCE], slot[LAG], slot[RESPONSE] = chosen[SOURCE], chosen[LAG], chosen[RESPONSE]
    set_terms(target, state, work, slot[MASK])
    return count


@inner
def _count_offers(
    target: Target, state: State, offers: Offers, count: int, refilled: int, tally: Floats
) -> None:
    """Add to two unbiased estimates of each edge's probability, and to its mean sign.

    PRESENCE, a mean over the open slots, is the probability of the edge given the other slots: it
    is steady near 1. SHARE, a sum, divides the edge among the slots that hold it: it needs no
    visits, and so is steady near 0.
    """
    open_slots = 0
    for source in target.reserved:
        open_slots += source == EMPTY
    for offer in range(count):
        source, weight = offers.gates[offer, SOURCE], offers.weights[offer]
        tally[EFFECT, source] += weight * offers.signs[offer]
        if target.reserved[refilled] != EMPTY:
            continue
        others = 0
        for index, slot in enumerate(state.slots):
            others += index != refilled and slot[SOURCE] == source
        tally[SHARE, source] += weight / (1 + others)
        presence = len(target.candidates) / count if others else weight
        tally[PRESENCE, source] += presence / open_slots


@inner
def _move_between_terms(
    target: Target, state: State, work: Filter, slot: Integers, rng: np.random.Generator
) -> None:
    evidence, old = log_evidence(work), slot[MASK]
    slot[MASK] = MASKS[_below(rng, len(MASKS))]
    changed = old ^ slot[MASK]
    set_terms(target, state, work, changed)
    if not _accepts(rng, log_evidence(work) - evidence):
        slot[MASK] = old
        set_terms(target, state, work, changed)


@inner
def _move_parameters(
    target: Target,
    state: State,
    shared: Shared,
    work: Filter,
    power: float,
    rng: np.random.Generator,
) -> float:
    evidence = log_evidence(work)
    for index, old in enumerate(state.parameters):
        before = (old - PARAMETER_MEANS[index]) / PARAMETER_SDS[index]
        step = STEP_SIZES[_below(rng, len(STEP_SIZES))] * rng.standard_normal()
        state.parameters[index] += step * PARAMETER_SDS[index]
        proposed = refit(target, state, work, shared.release[0], power)
        if _accepts(rng, proposed - evidence + (before**2 - (before + step) ** 2) / 2):
            evidence = proposed
        else:
            state.parameters[index] = old
    return evidence


@inner
def _move_perturbations(
    target: Target,
    state: State,
    shared: Shared,
    work: Filter,
    power: float,
    evidence: float,
    rng: np.random.Generator,
) -> float:
    perturbed = state.perturbed
    for _ in range(SERIES_PER_SWEEP):
        series = _below(rng, len(perturbed))
        others = -int(perturbed[series])
        for flag in perturbed:
            others += flag
        odds = (PERTURBED_PRIOR[0] + others) / (PERTURBED_PRIOR[1] + len(perturbed) - 1 - others)
        perturbed[series] = not perturbed[series]
        proposed = refit(target, state, work, shared.release[0], power)
        if _accepts(rng, proposed - evidence + math.log(odds if perturbed[series] else 1 / odds)):
            evidence = proposed
        else:
            perturbed[series] = not perturbed[series]
    return evidence


@inlined
def _below(rng: np.random.Generator, bound: int) -> int:
    return int(rng.random() * bound)


@inlined
def _accepts(rng: np.random.Generator, log_ratio: float) -> bool:
    return math.log(rng.random()) < log_ratio


@inner
def _draw(rng: np.random.Generator, probabilities: Floats) -> int:
    """An index. Rounding never yields one of probability 0."""
    remainder, chosen = rng.random(), 0
    for index, probability in enumerate(probabilities):
        if probability > 0:
            remainder, chosen = remainder - probability, index
            if remainder < 0:
                break
    return chosen
