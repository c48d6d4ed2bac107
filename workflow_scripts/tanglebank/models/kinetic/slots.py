"""The moves that change a slot's gate, and the tallies of edges that they yield.

A protein is a source with a lag, numbered source · LAGS + lag.
"""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.draws import below, draw_by_logs, draw_cumulative
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, lane_sum, packed
from tanglebank.models.kinetic.gates import RESPONSES
from tanglebank.models.kinetic.gating import (
    filter_columns,
    filter_gate,
    gated_evidence,
    load_gate,
    multiply_gates,
    terms_of,
)
from tanglebank.models.kinetic.priors import AMPLITUDE, LAGS, MASKS
from tanglebank.models.kinetic.state import (
    ALL_TERMS,
    EMPTY,
    LAG,
    MASK,
    OPEN,
    RESPONSE,
    SOURCE,
    Model,
    Shared,
    State,
    Target,
)
from tanglebank.models.kinetic.steps import Steps
from tanglebank.models.kinetic.tallies import PRESENCE, SHARE
from tanglebank.models.kinetic.tuning import Tuning
from tanglebank.models.kinetic.work import OFFERS, Work

# A reserved slot has only its source's lags to choose from.
RESERVED_OFFERS = 2
# How often a filled slot's mask is drawn too.
MASK_RATE = 0.5
LOG_MASK_PRIOR = np.log(np.bincount(MASKS)[1:])


@inner
def move_slot(
    model: Model,
    target: Target,
    state: State,
    shared: Shared,
    tuning: Tuning,
    work: Work,
    index: int,
    tally: Floats,
    power: float,
    filtered: bool,
    rng: np.random.Generator,
) -> bool:
    """Draw a slot afresh: empty, or any response of a few proteins, of which its own is one.

    A choice among them by posterior over proposal is a Gibbs step on the space that includes the
    offers. Its cost does not depend on the number of candidates. `filtered` says whether
    `work.columns` are those of the slots as they stand, and so does the result.
    """
    steps, sources = model.steps, model.sources
    slot, reserved, columns = state.slots[index], target.reserved[index], work.columns
    count = _make_offers(sources.lags, slot, reserved, tuning, work, rng)
    if slot[SOURCE] == EMPTY:
        slot[MASK] = MASKS[below(len(MASKS), rng)]
    if slot[SOURCE] != EMPTY or not filtered:
        slot[SOURCE] = EMPTY
        multiply_gates(state.slots, columns, slot[SOURCE])
        filter_columns(steps, shared.release[0], columns)

    weights = packed(work.weights)
    others = (terms_of(state.slots), math.exp(state.parameters[AMPLITUDE]), power)
    for offer, protein in enumerate(work.offers[:count]):
        gate = sources.gates[protein // LAGS, protein % LAGS]
        filter_gate(steps.bounds, gate, slot[MASK], columns, work.gated)
        for represses in range(2):
            weights[2 * offer + represses] += gated_evidence(
                columns, work.gated, work.matrix, *others, slot[MASK], represses
            )
    # A gate in no term changes nothing, so every lane is the empty slot.
    if_empty = gated_evidence(columns, work.gated, work.matrix, *others, 0, 0)
    open_vacancy = math.log(1 / shared.occupancy[0] - 1)
    vacancy = open_vacancy if reserved == OPEN else target.vacancy[index]
    weights[2 * count] = if_empty + (vacancy - math.log(LANES))
    offer, response = divmod(
        draw_by_logs(work.weights[: count * RESPONSES + LANES], rng), RESPONSES
    )
    if reserved == OPEN:
        _count_offers(target, state.slots, tuning, work, count, tally)
    else:
        for row in (PRESENCE, SHARE):
            tally[row, reserved] += 1 - lane_sum(weights[2 * count])
    if offer == count:
        return True

    slot[SOURCE], slot[LAG] = divmod(work.offers[offer], LAGS)
    slot[RESPONSE] = response
    if rng.random() < MASK_RATE:
        _draw_mask(steps, sources.gates[slot[SOURCE], slot[LAG]], slot, work, others, rng)
    load_gate(sources.gates, slot, columns.gates[index])
    return False


@inlined
def _make_offers(
    lags: Floats,
    slot: Integers,
    reserved: int,
    tuning: Tuning,
    work: Work,
    rng: np.random.Generator,
) -> int:
    """Returns how many. The weights of their gates start at the log of prior over proposal."""
    count = OFFERS if reserved == OPEN else RESERVED_OFFERS
    for offer in range(count):
        if offer == 0 and slot[SOURCE] != EMPTY:
            protein = slot[SOURCE] * LAGS + slot[LAG]
        elif reserved == OPEN:
            protein = draw_cumulative(tuning.proposal, rng)
        else:
            protein = reserved * LAGS + below(LAGS, rng)
        source, lag = divmod(protein, LAGS)
        prior, proposed = lags[source, lag] / RESPONSES, 1 / LAGS
        if reserved == OPEN:
            prior *= work.chances[source]
            proposed = tuning.proposal[protein] - (tuning.proposal[protein - 1] if protein else 0)
        work.offers[offer] = protein
        work.weights[offer * RESPONSES : (offer + 1) * RESPONSES] = math.log(
            prior / (count * proposed)
        )
    return count


@inlined
def _draw_mask(
    steps: Steps,
    gate: Floats,
    slot: Integers,
    work: Work,
    others: tuple[int, float, float],
    rng: np.random.Generator,
) -> None:
    """A Gibbs step over every mask and response of the slot's protein."""
    filter_gate(steps.bounds, gate, ALL_TERMS, work.columns, work.gated)
    for row in range(2 * ALL_TERMS):
        evidence = gated_evidence(
            work.columns, work.gated, work.matrix, *others, 1 + row // 2, row % 2
        )
        packed(work.weights)[row] = evidence + LOG_MASK_PRIOR[row // 2]
    chosen = draw_by_logs(work.weights[: ALL_TERMS * RESPONSES], rng)
    slot[MASK], slot[RESPONSE] = 1 + chosen // RESPONSES, chosen % RESPONSES


@inlined
def _count_offers(
    target: Target,
    slots: Integers,
    tuning: Tuning,
    work: Work,
    count: int,
    tally: Floats,
) -> None:
    """Add to two unbiased estimates of each edge's probability.

    PRESENCE, a mean over the open slots, is the probability of the edge given the other slots: it
    is steady near 1. SHARE, a sum, divides the edge among the slots that hold it: it needs no
    visits, and so is steady near 0.
    """
    weights, held = packed(work.weights), slots[:, SOURCE]
    open_slots = _count(target.reserved, OPEN)
    for offer, protein in enumerate(work.offers[:count]):
        source, weight = protein // LAGS, lane_sum(weights[2 * offer] + weights[2 * offer + 1])
        others = _count(held, source)
        tuning.usage[protein] += weight
        tally[SHARE, source] += weight / (1 + others)
        tally[PRESENCE, source] += 0 if others else weight / open_slots
    for index, source in enumerate(held):
        if source != EMPTY and target.reserved[index] == OPEN:
            tally[PRESENCE, source] += 1 / (_count(held, source) * open_slots)


@inlined
def _count(values: Integers, wanted: int) -> int:
    count = 0
    for value in values:
        count += value == wanted
    return count
