"""The Kalman filter, for eight settings of the noise at a time."""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, Number, Numbers, packed
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.kinetic.evidence import (
    BASAL,
    COLUMNS,
    LEVELS,
    add_multiple,
    at,
    log_evidence,
)
from tanglebank.models.kinetic.model import (
    ALL_TERMS,
    AMPLITUDE,
    DECAY,
    DRIFT,
    EARLY_DRIFT,
    ERROR,
    LEAST_VARIANCE,
    LEVEL_DRIFT,
    LEVEL_ERROR,
    LIGHT_DECAY,
    SHIFT,
    WILD_VARIANCE,
    State,
    Target,
)
from tanglebank.models.kinetic.steps import Steps
from tanglebank.models.kinetic.work import CARRY, GAIN, PRECISION, RISE, Columns, Variants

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
    variants: Variants,
    inputs: Floats,
    terms: int,
    room: Floats,
    power: float,
) -> Number:
    """Each variant's log evidence, given the `inputs` of the terms in the mask `terms`.

    The variances grow with the level, and the drift's is larger early in a series, where the
    proteins depend on an unknown past. A series starts at its first observation.
    `first` to `levels` are the rows of the Gram matrix, which is eliminated in `room`.
    """
    logs, wild = packed(variants.parameters), packed(variants.wild)
    filters, release = packed(variants.filters), packed(variants.release)[0]
    decay, light_decay = exp(logs[DECAY]), exp(logs[LIGHT_DECAY]) - 1
    drift, level_drift = exp(2 * logs[DRIFT]), exp(2 * logs[LEVEL_DRIFT])
    error, level_error = exp(2 * logs[ERROR]) + LEAST_VARIANCE, exp(2 * logs[LEVEL_ERROR])
    early_drift, shift_variance = exp(logs[EARLY_DRIFT]), exp(2 * logs[SHIFT])
    zero = 0 * decay
    zeros = (zero, zero, zero, zero, zero)
    first = second = third = basal = levels = zeros
    log_determinant, determinant, kept, gain, conditions = zero, zero + 1, zero, zero, (0.0, 0.0)
    for series in range(len(steps.bounds) - 1):
        start = steps.first[steps.bounds[series]]
        before = target.observed[start]
        started = not math.isnan(before)
        before = before if started else 0.0
        variance = _error_variance(before, error, level_error, wild[start])
        unexplained, shift, shift_square, innovations, overlaps = zero, zero, zero, zeros, zeros
        for step in range(np.uint64(steps.bounds[series]), np.uint64(steps.bounds[series + 1])):
            sample, length = np.uint64(steps.first[step] + 1), steps.lengths[step]
            if conditions != (steps.light[step], length):
                conditions, speed = (steps.light[step], length), 1 + light_decay * steps.light[step]
                kept = exp(-decay * speed * length)
                gain = (1 - kept) / speed
            known = not math.isnan(target.observed[sample])
            seen = target.observed[sample] if known else 0.0
            noise = _error_variance(seen, error, level_error, wild[sample])
            elapsed = steps.elapsed[step]
            span = length + early_drift * (length / (1 + elapsed * elapsed))
            variance = kept * kept * variance + (drift + level_drift * target.levels[step]) * span
            carry, rise, before = kept * unexplained, seen - kept * before, seen
            if started and known:
                precision = 1 / (variance + noise)
                determinant *= variance + noise
                unexplained, variance = noise * precision, noise * variance * precision
            elif started:
                precision, unexplained = zero, zero + 1
            else:
                precision, variance, started = zero, noise, known
            if step % np.uint64(FACTORS_PER_LOG) == 0:
                log_determinant, determinant = log_determinant + log(determinant), zero + 1
            filters[step, GAIN], filters[step, CARRY] = gain, carry
            filters[step, PRECISION], filters[step, RISE] = precision, rise

            own = inputs[step]
            driven = (gain * own[0], gain * own[1], gain * own[2], gain, rise)
            innovations = add_multiple(driven, carry, innovations)
            shift = gain * (elapsed < release) + carry * shift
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
    log_determinant += log(determinant)
    packed(variants.log_determinants)[0] = log_determinant
    return log_evidence(matrix, log_determinant, exp(logs[AMPLITUDE]), power)


@inlined
def _error_variance(seen: float, error: Number, level_error: Number, wild: Number) -> Number:
    return error + level_error * (seen * seen) + wild * (WILD_VARIANCE * (1 + seen * seen))


@inlined
def _set_row(matrix: Numbers, row: int, values: Numbers, present: int) -> None:
    for column in range(COLUMNS):
        if column <= row:
            matrix[at(row, column)] = values[column] * (present >> row & present >> column & 1)


@inner
def adopt_filter(variants: Variants, lane: int, columns: Columns) -> None:
    """Keep what the last filtering found for one variant."""
    for step in range(len(columns.filter)):
        for row in (GAIN, CARRY, PRECISION, RISE):
            columns.filter[step, row] = variants.filters[step, row * LANES + lane]
    for series in range(len(columns.shift_variances)):
        columns.shift_variances[series] = variants.shift_variances[series * LANES + lane]
    columns.log_determinant[0] = variants.log_determinants[lane]
