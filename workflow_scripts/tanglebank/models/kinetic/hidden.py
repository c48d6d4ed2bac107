"""The moves that change a target's unmeasured causes.

Their coefficients are integrated out while their sizes and the slots are drawn, so that causes and
regulators compete on equal terms. They are then drawn, for the moves of the noise to build on.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import below, draw_by_logs
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, Number, lane_sum, packed
from tanglebank.compiled.vector_math import dot, log
from tanglebank.models.kinetic.gating import filtered, gated_evidence, project, steps_of, terms_of
from tanglebank.models.kinetic.likelihood import COLUMNS, LEVELS, SHIFTED, at, log_evidence, solve
from tanglebank.models.kinetic.priors import AMPLITUDE, CAUSE_SIZES
from tanglebank.models.kinetic.state import ALL_TERMS, State, Target
from tanglebank.models.kinetic.steps import Steps
from tanglebank.models.kinetic.work import KEPT, PRECISION, Columns, Work

# A group's size is redrawn more often if more targets have it, as that costs time even if none has.
LEAST_RATE, RATE_PER_SHARE = 0.15, 2.0
CAUSE_PRECISIONS = np.array(CAUSE_SIZES) ** -2
assert len(CAUSE_SIZES) == LANES


@inner
def move_causes(
    steps: Steps,
    target: Target,
    state: State,
    shares: Floats,
    work: Work,
    power: float,
    rng: np.random.Generator,
) -> None:
    """Draw one group's size, and put all the causes that then act into `work.columns`.

    The columns must have been filtered without any causes.
    """
    columns, hidden, chosen, last = work.columns, work.hidden, below(len(state.sizes), rng), 0
    for group, size in enumerate(state.sizes):
        if size and group != chosen:
            hidden.groups[last], last = group, last + 1
    redrawn = rng.random() < LEAST_RATE + RATE_PER_SHARE * (1 - shares[chosen, 0])
    if not (redrawn or last or state.sizes[chosen]):
        return
    hidden.groups[last], count, products = chosen, (last + 1) * LANES, packed(hidden.products)
    for place in range(last + 1):
        rows = columns.causes[place * LANES : (place + 1) * LANES]
        _filter_group(steps, target.causes[hidden.groups[place]], columns, hidden.innovations, rows)
        project(columns.causes, (place + 1) * LANES, packed(hidden.innovations), products[place])
    project(columns.causes, count, packed(columns.innovations), products[last + 1])

    log_determinant = _eliminate(state, work, count, power)
    evidence = log_evidence(packed(work.matrix), math.exp(state.parameters[AMPLITUDE]), power)
    packed(work.weights)[0] = evidence - 0.5 * log_determinant + log(packed(shares)[chosen, 0])
    lane = draw_by_logs(work.weights[:LANES], rng) if redrawn else state.sizes[chosen]
    state.sizes[chosen] = lane

    columns.acting[0] = count = count if lane else count - LANES
    for cause in range(count):
        columns.variances[len(steps.bounds) - 1 + cause] = hidden.lower[-2, cause * LANES + lane]
        for earlier in range(cause):
            columns.factor[cause, earlier] = hidden.lower[cause, earlier * LANES + lane]


@inlined
def _filter_group(
    steps: Steps, group: Floats, columns: Columns, room: Floats, rows: Floats
) -> None:
    """Put the innovations of eight causes in `room`, and their weights in `rows` (LANES, steps)."""
    courses, stored = packed(group), packed(room)
    for series in range(len(steps.bounds) - 1):
        before = innovations = expected = overlaps = 0 * courses[0]
        for step in steps_of(steps.bounds, series):
            driven, before = courses[step] - columns.filter[step, KEPT] * before, courses[step]
            innovations, expected = filtered(columns.filter[step], driven, innovations, expected)
            stored[step] = innovations
            overlaps += innovations * columns.weighted[step, SHIFTED]
        for step in steps_of(steps.bounds, series):
            shifted = columns.variances[series] * columns.weighted[step, SHIFTED]
            weights = stored[step] * columns.filter[step, PRECISION] - shifted * overlaps
            for lane in range(LANES):
                rows[lane, step] = weights[lane]


@inlined
def _eliminate(state: State, work: Work, count: int, power: float) -> Number:
    """Integrate `count` causes out of the columns' Gram matrix, for each size of the last group.

    Leaves the rest in `work.matrix`, and returns log |I + power · prior variances · causes' Gram|.
    """
    hidden, lower, matrix = work.hidden, packed(work.hidden.lower), packed(work.matrix)
    variances, scaled, present = lower[-2], lower[-1], terms_of(state.slots) | ~ALL_TERMS
    determinant, zero = 0 * scaled[0] + 1, 0 * scaled[0]
    log_determinant = zero
    for row in range(count + COLUMNS):
        for column in range(row + 1):
            if column < count:
                entry = zero + hidden.products[row // LANES, column * LANES + row % LANES]
            else:
                entry = zero + work.columns.gram[(row - count) * LANES + column - count]
            ratios = lower[column]
            for earlier in range(min(column, count)):
                entry -= scaled[earlier] * ratios[earlier]
            if column >= count:
                kept = present >> (row - count) & present >> (column - count) & 1
                matrix[at(row - count, column - count)] = entry * kept
            elif column < row:
                scaled[column], lower[row, column] = entry, entry * variances[column]
            else:
                prior = packed(CAUSE_PRECISIONS)[0] / power
                if row < count - LANES:
                    prior = zero + prior[state.sizes[hidden.groups[row // LANES]]]
                variances[row] = 1 / (entry + prior)
                determinant *= 1 + entry / prior
        if row % LANES == LANES - 1:
            log_determinant, determinant = log_determinant + log(determinant), zero + 1
    return log_determinant


@inner
def draw_coefficients(
    target: Target, state: State, work: Work, power: float, rng: np.random.Generator
) -> None:
    """Those of the columns, and then those of the causes, which make `state.offsets`."""
    columns, hidden, matrix = work.columns, work.hidden, packed(work.matrix)
    terms, amplitude = terms_of(state.slots), math.exp(state.parameters[AMPLITUDE])
    gated_evidence(columns, work.gated, work.matrix, terms, amplitude, power, 0, 0)
    for column in range(LEVELS):
        matrix[at(LEVELS, column)] += rng.standard_normal() / math.sqrt(matrix[at(column, column)])
    solve(matrix)
    for column in range(LEVELS):
        present = (terms | ~ALL_TERMS) >> column & 1
        state.coefficients[column] = matrix[at(LEVELS, column)][0] * present
    state.coefficients[LEVELS] = -1

    first, count, drawn = len(state.perturbed), columns.acting[0], hidden.coefficients
    for cause in range(count - 1, -1, -1):
        variance = columns.variances[first + cause]
        residual = -dot(state.coefficients, columns.overlaps[(first + cause) * LANES :])
        drawn[cause] = variance * residual + rng.standard_normal() * math.sqrt(variance / power)
        for later in range(cause + 1, count):
            drawn[cause] -= columns.factor[later, cause] * drawn[later]
    state.offsets[:] = 0
    for place in range(count // LANES):
        courses = packed(target.causes[hidden.groups[place]])
        for step in range(len(courses)):
            state.offsets[step] += lane_sum(courses[step] * packed(drawn)[place])
