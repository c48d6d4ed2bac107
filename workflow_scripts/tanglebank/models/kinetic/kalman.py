"""The Kalman filter, for eight settings of the noise at a time."""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, Number, Numbers, packed
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.kinetic import priors
from tanglebank.models.kinetic.likelihood import (
    BASAL,
    COLUMNS,
    LEVELS,
    add_multiple,
    after_measurement,
    after_step,
    at,
    drift_span,
    error_variance,
    log_evidence,
    relaxation,
)
from tanglebank.models.kinetic.state import ALL_TERMS, State, Target
from tanglebank.models.kinetic.steps import STEADY, Steps
from tanglebank.models.kinetic.work import (
    CARRY,
    DRAG,
    GAIN,
    KEPT,
    LEARNS,
    PERSISTS,
    PRECISION,
    RISE,
    Columns,
    Variants,
)

# A product of this many variances neither overflows nor underflows.
FACTORS_PER_LOG = 16


@inner
def copy_to_variants(state: State, release: float, variants: Variants) -> None:
    for values, copies in (
        (state.parameters, variants.parameters),
        (state.perturbed, variants.perturbed),
        (state.wild, variants.wild),
    ):
        for index, value in enumerate(values):
            packed(copies)[index] = value
    packed(variants.release)[0] = release


@inner
def filter_variants(
    steps: Steps,
    target: Target,
    offsets: Floats,
    variants: Variants,
    inputs: Floats,
    terms: int,
    room: Floats,
    power: float,
    record: np.bool_,
) -> Number:
    """Each variant's log evidence, given the `inputs` of the terms in the mask `terms`.

    A series in time begins at its first observation. `first` to `levels` are the rows of the Gram
    matrix, which is eliminated in `room`.
    """
    logs, wild = packed(variants.parameters), packed(variants.wild)
    filters, release = packed(variants.filters), packed(variants.release)[0]
    decay, light_decay = exp(logs[priors.DECAY]), exp(logs[priors.LIGHT_DECAY]) - 1
    drift, level_drift = exp(2 * logs[priors.DRIFT]), exp(2 * logs[priors.LEVEL_DRIFT])
    error, level_error = exp(2 * logs[priors.ERROR]), exp(2 * logs[priors.LEVEL_ERROR])
    early, shift_variance = exp(logs[priors.EARLY_DRIFT]), exp(2 * logs[priors.SHIFT])
    steady = exp(logs[priors.STEADY_DRIFT])
    wandering, forgetting = exp(2 * logs[priors.WANDERING]), exp(-logs[priors.MEMORY])
    per_step, zero = 1 / (1 - exp(-2 * decay)), 0 * decay
    zeros = (zero, zero, zero, zero, zero)
    first = second = third = basal = levels = zeros
    log_determinant, determinant, conditions = zero, zero + 1, (0.0, -1.0)
    kept = gain = persists = accrued = zero
    for series in range(len(steps.bounds) - 1):
        started, before = steps.kinds[steps.bounds[series]] == STEADY, 0.0
        covariance, innovations, expected, overlaps = (zero, zero, wandering), zeros, zeros, zeros
        unexplained = learnt = shift = expected_shift = shift_square = zero
        for step in range(np.uint64(steps.bounds[series]), np.uint64(steps.bounds[series + 1])):
            length, elapsed = steps.lengths[step], steps.elapsed[step]
            if conditions != (steps.light[step], length):
                conditions = (steps.light[step], length)
                kept, gain, persists, accrued = relaxation(
                    decay, light_decay, forgetting, *conditions
                )
            span = drift_span(accrued * per_step, early, elapsed)
            span = steady if steps.kinds[step] == STEADY else span
            known = not math.isnan(target.observed[step])
            seen = target.observed[step] if known else 0.0
            noise = error_variance(seen, target.counting[step], error, level_error, wild[step])
            added = (drift + level_drift * target.levels[step]) * span
            covariance = after_step(covariance, kept, gain, persists, wandering, added)
            learns, drag = persists * learnt, -gain * persists
            carry, rise = kept * unexplained - gain * learns, seen - offsets[step] - kept * before
            before = seen - offsets[step]
            if started and known:
                determinant *= covariance[0] + noise
                precision = 1 / (covariance[0] + noise)
                unexplained, learnt = noise * precision, covariance[1] * precision
                covariance = after_measurement(covariance, noise, precision)
            elif started:
                precision, unexplained, learnt = zero, zero + 1, zero
            else:
                precision, covariance, started = zero, (noise, zero, wandering), known
            if step % np.uint64(FACTORS_PER_LOG) == 0:
                log_determinant, determinant = log_determinant + log(determinant), zero + 1
            if record:
                filters[step, GAIN], filters[step, CARRY], filters[step, DRAG] = gain, carry, drag
                filters[step, PERSISTS], filters[step, LEARNS] = persists, learns
                filters[step, PRECISION], filters[step, KEPT] = precision, kept

            own = inputs[step]
            driven = (gain * own[0], gain * own[1], gain * own[2], gain, rise)
            innovations, expected = (
                add_multiple(add_multiple(driven, drag, expected), carry, innovations),
                add_multiple(add_multiple(zeros, persists, expected), learns, innovations),
            )
            shift, expected_shift = (
                gain * (elapsed < release) + drag * expected_shift + carry * shift,
                persists * expected_shift + learns * shift,
            )
            weighted = add_multiple(zeros, precision, innovations)
            first = add_multiple(first, innovations[0], weighted)
            second = add_multiple(second, innovations[1], weighted)
            third = add_multiple(third, innovations[2], weighted)
            basal = add_multiple(basal, innovations[BASAL], weighted)
            levels = add_multiple(levels, innovations[LEVELS], weighted)
            overlaps = add_multiple(overlaps, shift, weighted)
            shift_square += shift * shift * precision

        prior_variance = shift_variance * packed(variants.perturbed)[series]
        growth = 1 + prior_variance * shift_square
        determinant *= growth
        packed(variants.shift_variances)[series] = prior_variance / growth
        explained = add_multiple(zeros, -prior_variance / growth, overlaps)
        first = add_multiple(first, overlaps[0], explained)
        second = add_multiple(second, overlaps[1], explained)
        third = add_multiple(third, overlaps[2], explained)
        basal = add_multiple(basal, overlaps[BASAL], explained)
        levels = add_multiple(levels, overlaps[LEVELS], explained)

    matrix, present = packed(room), terms | ~ALL_TERMS
    _set_row(matrix, 0, first, present)
    _set_row(matrix, 1, second, present)
    _set_row(matrix, 2, third, present)
    _set_row(matrix, BASAL, basal, present)
    _set_row(matrix, LEVELS, levels, present)
    evidence = log_evidence(matrix, exp(logs[priors.AMPLITUDE]), power)
    return evidence - 0.5 * power * (log_determinant + log(determinant))


@inlined
def _set_row(matrix: Numbers, row: int, values: Numbers, present: int) -> None:
    for column in range(COLUMNS):
        if column <= row:
            matrix[at(row, column)] = values[column] * (present >> row & present >> column & 1)


@inner
def adopt_filter(variants: Variants, lane: int, observed: Floats, columns: Columns) -> None:
    """Keep what the last recorded filtering found for one variant."""
    before = 0.0
    for step, own in enumerate(columns.filter):
        for row in range(RISE):
            own[row] = variants.filters[step, row * LANES + lane]
        seen = 0.0 if math.isnan(observed[step]) else observed[step]
        own[RISE], before = seen - own[KEPT] * before, seen
    for series in range(len(variants.shift_variances) // LANES):
        columns.variances[series] = variants.shift_variances[series * LANES + lane]
