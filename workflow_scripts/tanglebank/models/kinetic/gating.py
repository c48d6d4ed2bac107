"""The evidence for every response of a gate at once, given the noise and the other slots.

The eight activations share one pass over the steps. A repression is 1 less an activation, so its
column is a difference of two that are known, and it needs no pass.
"""

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, ONLY, Number, packed
from tanglebank.models.kinetic.evidence import (
    BASAL,
    COLUMNS,
    LEVELS,
    SHIFTED,
    add_multiple,
    at,
    log_evidence,
)
from tanglebank.models.kinetic.gates import ACTIVATIONS
from tanglebank.models.kinetic.model import ALL_TERMS, EMPTY, LAG, MASK, RESPONSE, SOURCE, TERMS
from tanglebank.models.kinetic.steps import Steps
from tanglebank.models.kinetic.work import CARRY, GAIN, PRECISION, RISE, Columns, Gated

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


@inner
def multiply_gates(slots: Integers, gates: Floats, products: Floats, without: int) -> int:
    """Set each column's input from the slots' `gates`, but for those of the source `without`.

    Returns the mask of terms with a gate.
    """
    inputs, terms = packed(products), 0
    for step in range(len(inputs)):
        inputs[step, 0] = packed(IN_MASK)[ALL_TERMS] + packed(ONLY)[BASAL]
    for index, slot in enumerate(slots):
        if slot[SOURCE] != EMPTY and slot[SOURCE] != without:
            terms |= slot[MASK]
            inside, gate = packed(IN_MASK)[slot[MASK]], gates[index]
            for step in range(len(inputs)):
                inputs[step, 0] *= inside * gate[step] + (1 - inside)
    return terms


@inner
def filter_columns(steps: Steps, release: float, columns: Columns) -> None:
    """Filter all the inputs, one in each lane, and form their Gram matrix."""
    inputs, weighted, only = packed(columns.inputs), packed(columns.weighted), packed(ONLY)
    zero = 0 * only[0]
    gram = (zero, zero, zero, zero, zero)
    for series, shift_variance in enumerate(columns.shift_variances):
        innovations = overlaps = zero
        for step in _steps_of(steps.bounds, series):
            own, shifted = columns.filter[step], 1.0 if steps.elapsed[step] < release else 0.0
            driven = (
                own[GAIN] * (inputs[step, 0] + only[SHIFTED] * shifted) + own[RISE] * only[LEVELS]
            )
            innovations = driven + own[CARRY] * innovations
            weighted[step, 0] = scaled = innovations * own[PRECISION]
            gram = add_multiple(gram, innovations, scaled)
            overlaps += innovations * scaled[SHIFTED]
        packed(columns.overlaps)[series, 0] = overlaps
        gram = add_multiple(gram, -shift_variance * overlaps, overlaps)
    for column in range(COLUMNS):
        packed(columns.gram)[column] = gram[column]


@inner
def filter_gate(bounds: Integers, gate: Floats, mask: int, columns: Columns, gated: Gated) -> None:
    """Filter each term in `mask` times the activations `gate`, and form their products."""
    activations, gram = packed(gate), packed(gated.gram)
    innovations, overlaps = packed(gated.innovations), packed(gated.overlaps)
    zero = 0 * activations[0]
    for term in range(TERMS):
        if not mask >> term & 1:
            continue
        cross, square = (zero, zero, zero, zero, zero), zero
        stored = innovations[term]
        for series, shift_variance in enumerate(columns.shift_variances):
            innovation = overlap = zero
            for step in _steps_of(bounds, series):
                own, weighted = columns.filter[step], columns.weighted[step]
                driven = own[GAIN] * columns.inputs[step, term] * activations[step]
                stored[step] = innovation = driven + own[CARRY] * innovation
                cross = add_multiple(cross, innovation, weighted)
                overlap += innovation * weighted[SHIFTED]
                square += innovation * own[PRECISION] * innovation
            overlaps[term, series] = overlap
            cross = add_multiple(cross, -shift_variance * overlap, columns.overlaps[series])
            square -= shift_variance * overlap * overlap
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
                for series, shift_variance in enumerate(columns.shift_variances):
                    product -= shift_variance * overlaps[term, series] * overlaps[other, series]
                gram[at(term, other)] = product


@inlined
def _steps_of(bounds: Integers, series: int) -> range:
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
    return log_evidence(matrix, columns.log_determinant[0], amplitude, power)
