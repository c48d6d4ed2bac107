"""The evidence for every response of a gate at once, given the noise and the other slots.

The eight activations share one pass over the steps. A repression is 1 less an activation, so its
column is a difference of two that are known, and it needs no pass.
"""

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, ONLY, Number, Numbers, packed
from tanglebank.models.kinetic.gates import ACTIVATIONS
from tanglebank.models.kinetic.likelihood import (
    BASAL,
    COLUMNS,
    LEVELS,
    SHIFTED,
    add_multiple,
    at,
    log_evidence,
)
from tanglebank.models.kinetic.priors import TERMS
from tanglebank.models.kinetic.state import ALL_TERMS, EMPTY, LAG, MASK, RESPONSE, SOURCE
from tanglebank.models.kinetic.steps import Steps
from tanglebank.models.kinetic.work import (
    CARRY,
    DRAG,
    GAIN,
    LEARNS,
    PERSISTS,
    PRECISION,
    RISE,
    Columns,
    Gated,
)

# Lanes that are 1 in the columns of each mask's terms.
IN_MASK = (np.arange(1 << TERMS)[:, None] >> np.arange(LANES) & 1).astype(float).ravel()


@inner
def load_gate(gates: Floats, slot: Integers, gate: Floats) -> None:
    """Copy a filled slot's gate out of the table."""
    activations, lane = gates[slot[SOURCE], slot[LAG]], slot[RESPONSE] % ACTIVATIONS
    represses = slot[RESPONSE] >= ACTIVATIONS
    for step in range(len(gate)):
        activation = activations[np.uint64(step * LANES + lane)]
        gate[step] = 1 - activation if represses else activation


@inlined
def terms_of(slots: Integers) -> int:
    """The mask of the terms that have a gate."""
    terms = 0
    for slot in slots:
        terms |= 0 if slot[SOURCE] == EMPTY else slot[MASK]
    return terms


@inner
def multiply_gates(slots: Integers, columns: Columns, without: int) -> None:
    """Set each column's input from the slots' gates, but for those of the source `without`."""
    inputs = packed(columns.inputs)
    for step in range(len(inputs)):
        inputs[step, 0] = packed(IN_MASK)[ALL_TERMS] + packed(ONLY)[BASAL]
    for index, slot in enumerate(slots):
        if slot[SOURCE] != EMPTY and slot[SOURCE] != without:
            inside, gate = packed(IN_MASK)[slot[MASK]], columns.gates[index]
            for step in range(len(inputs)):
                inputs[step, 0] *= inside * gate[step] + (1 - inside)


@inlined
def filtered(own: Floats, driven: Number, innovation: Number, expected: Number) -> Numbers:
    """The innovation and the expectation after a step, whose row of the filter is `own`."""
    return (
        (driven + own[DRAG] * expected) + own[CARRY] * innovation,
        own[PERSISTS] * expected + own[LEARNS] * innovation,
    )


@inner
def filter_columns(steps: Steps, release: float, columns: Columns) -> None:
    """Filter all the inputs, one in each lane, and form their Gram matrix."""
    inputs, weighted, only = packed(columns.inputs), packed(columns.weighted), packed(ONLY)
    stored, overlaps, zero = packed(columns.innovations), packed(columns.overlaps), 0 * only[0]
    gram, series_count = (zero, zero, zero, zero, zero), len(steps.bounds) - 1
    for series in range(series_count):
        innovations = expected = overlap = zero
        for step in steps_of(steps.bounds, series):
            own, shifted = columns.filter[step], 1.0 if steps.elapsed[step] < release else 0.0
            driven = (
                own[GAIN] * (inputs[step, 0] + only[SHIFTED] * shifted) + own[RISE] * only[LEVELS]
            )
            innovations, expected = filtered(own, driven, innovations, expected)
            stored[step] = innovations
            weighted[step, 0] = scaled = innovations * own[PRECISION]
            gram = add_multiple(gram, innovations, scaled)
            overlap += innovations * scaled[SHIFTED]
        overlaps[series] = overlap
    _overlap_causes(columns, stored, overlaps[series_count:])
    for nuisance in range(series_count + columns.acting[0]):
        overlap = overlaps[nuisance]
        gram = add_multiple(gram, -columns.variances[nuisance] * overlap, overlap)
    for column in range(COLUMNS):
        packed(columns.gram)[column] = gram[column]


@inner
def project(causes: Floats, count: int, innovations: Numbers, products: Numbers) -> None:
    """`products` (count,) = `causes` (count, steps) · `innovations`, eight rows at a time."""
    for first in range(0, count, 8):
        rows = causes[first : first + 8]
        a = b = c = d = e = f = g = h = 0 * innovations[0]
        for step in range(len(innovations)):
            own = innovations[step]
            a, b, c = a + rows[0, step] * own, b + rows[1, step] * own, c + rows[2, step] * own
            d, e, f = d + rows[3, step] * own, e + rows[4, step] * own, f + rows[5, step] * own
            g, h = g + rows[6, step] * own, h + rows[7, step] * own
        for row, product in enumerate((a, b, c, d, e, f, g, h)):
            products[first + row] = product


@inner
def _overlap_causes(columns: Columns, innovations: Numbers, overlaps: Numbers) -> None:
    """With each cause that acts, less what the causes before it share."""
    project(columns.causes, columns.acting[0], innovations, overlaps)
    for cause in range(columns.acting[0]):
        overlap, factors = overlaps[cause], columns.factor[cause]
        for earlier in range(cause):
            overlap -= factors[earlier] * overlaps[earlier]
        overlaps[cause] = overlap


@inner
def filter_gate(bounds: Integers, gate: Floats, mask: int, columns: Columns, gated: Gated) -> None:
    """Filter each term in `mask` times the activations `gate`, and form their products."""
    activations, gram = packed(gate), packed(gated.gram)
    innovations, overlaps = packed(gated.innovations), packed(gated.overlaps)
    zero, series_count = 0 * activations[0], len(bounds) - 1
    nuisances = series_count + columns.acting[0]
    for term in range(TERMS):
        if not mask >> term & 1:
            continue
        cross, square = (zero, zero, zero, zero, zero), zero
        stored = innovations[term]
        for series in range(series_count):
            innovation = expected = overlap = zero
            for step in steps_of(bounds, series):
                own, weighted = columns.filter[step], columns.weighted[step]
                driven = own[GAIN] * columns.inputs[step, term] * activations[step]
                innovation, expected = filtered(own, driven, innovation, expected)
                stored[step] = innovation
                cross = add_multiple(cross, innovation, weighted)
                overlap += innovation * weighted[SHIFTED]
                square += innovation * own[PRECISION] * innovation
            overlaps[term, series] = overlap
        _overlap_causes(columns, stored, overlaps[term][series_count:])
        for nuisance in range(nuisances):
            explained = -columns.variances[nuisance] * overlaps[term, nuisance]
            cross = add_multiple(cross, explained, columns.overlaps[nuisance * LANES :])
            square += explained * overlaps[term, nuisance]
        for column in range(COLUMNS):
            packed(gated.cross)[at(term, column)] = cross[column]
        gram[at(term, term)] = square

        for other in range(term):
            if mask >> other & 1:
                product = zero
                for step in range(len(stored)):
                    product += (
                        stored[step] * columns.filter[step, PRECISION] * innovations[other, step]
                    )
                for nuisance in range(nuisances):
                    explained = columns.variances[nuisance] * overlaps[term, nuisance]
                    product -= explained * overlaps[other, nuisance]
                gram[at(term, other)] = product


@inlined
def steps_of(bounds: Integers, series: int) -> range:
    """Unsigned, which spares each index a test for whether it counts from the end."""
    return range(np.uint64(bounds[series]), np.uint64(bounds[series + 1]))


@inner
def gated_evidence(
    columns: Columns,
    gated: Gated,
    room: Floats,
    terms: int,
    amplitude: float,
    power: float,
    mask: int,
    represses: int,
) -> Number:
    """The log evidence if the gate joins the terms in `mask`, where `terms` have other gates."""
    matrix, cross, gram = packed(room), packed(gated.cross), packed(gated.gram)
    # A column is `plain` times that without the gate, plus `sign` times that with an activation.
    plain = terms | mask if represses else terms & ~mask
    plain, sign = plain | ~ALL_TERMS, -1.0 if represses else 1.0
    for row in range(COLUMNS):
        for column in range(row + 1):
            plain_row, plain_column = float(plain >> row & 1), float(plain >> column & 1)
            entry = plain_row * plain_column * columns.gram[row * LANES + column]
            if column < TERMS:
                entry += plain_row * sign * (mask >> column & 1) * cross[at(column, row)]
            if row < TERMS:
                entry += plain_column * sign * (mask >> row & 1) * cross[at(row, column)]
                entry += (mask >> row & mask >> column & 1) * gram[at(row, column)]
            matrix[at(row, column)] = entry
    return log_evidence(matrix, amplitude, power)
