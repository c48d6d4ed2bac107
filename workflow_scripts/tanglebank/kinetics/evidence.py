"""The likelihood of a target's levels, with its true course and every coefficient integrated out.

Over a step of length Δ, with decay rate λ and φ = exp(-λΔ),

    x' = φ x + (1 - φ) (basal + Σ coefficient · Π gates + shift) + drift,    y = x + error.

A Kalman filter turns y into independent innovations. It is linear, so it does the same to each
term's column, which leaves a regression with unit noise and a small Gram matrix.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tanglebank.arrays import Floats
from tanglebank.jit import hot, inner
from tanglebank.kinetics.model import (
    AMPLITUDE,
    BASAL_SD,
    COEFFICIENT_SPREAD,
    DECAY,
    DRIFT,
    EARLY_DRIFT,
    EMPTY,
    ERROR,
    LAG,
    LEVEL_DRIFT,
    LEVEL_ERROR,
    LIGHT_DECAY,
    MASK,
    RESPONSE,
    SHIFT,
    SOURCE,
    TERMS,
    State,
    Target,
)
from tanglebank.vector_math import dot

# The columns after those of the terms.
BASAL, LEVELS = TERMS, TERMS + 1
COLUMNS = TERMS + 2
# Keeps a course without any noise from driving the variances to 0.
LEAST_VARIANCE = 1e-6


class Filter(NamedTuple):
    """Working arrays. A column u becomes weight · p, where p_i = gain_i u_i + carry_i p_(i-1)."""

    gain: Floats
    carry: Floats
    weight: Floats
    shift: Floats
    """(steps,): s, such that I - ssᵀ whitens a perturbed series for its unknown shift."""
    products: NDArray[np.float32]
    """(TERMS, steps): the product of each term's gates."""
    ones: NDArray[np.float32]
    columns: Floats
    """(COLUMNS, steps), whitened."""
    gram: Floats
    factor: Floats
    """(COLUMNS, COLUMNS): the Gram matrix and the prior, after Gaussian elimination."""
    constants: Floats
    """The log determinant of the noise's covariance, and the amplitude."""


def make_filter(steps: int) -> Filter:
    return Filter(
        gain=np.zeros(steps),
        carry=np.zeros(steps),
        weight=np.zeros(steps),
        shift=np.zeros(steps),
        products=np.ones((TERMS, steps), np.float32),
        ones=np.ones(steps, np.float32),
        columns=np.zeros((COLUMNS, steps)),
        gram=np.zeros((COLUMNS, COLUMNS)),
        factor=np.zeros((COLUMNS, COLUMNS)),
        constants=np.zeros(2),
    )


@hot
def refit(target: Target, state: State, work: Filter, release: float, power: float) -> float:
    """Compute everything afresh, and return the log evidence, with the likelihood to a `power`."""
    work.constants[0] = power * _run_filter(target, state, work, release, math.sqrt(power))
    work.constants[1] = math.exp(state.parameters[AMPLITUDE])
    _finish_column(target, state, work, LEVELS)
    set_column(target, state, work, BASAL, work.ones, work.ones)
    set_terms(target, state, work, (1 << TERMS) - 1)
    return log_evidence(work)


@inner
def _run_filter(target: Target, state: State, work: Filter, release: float, scale: float) -> float:
    """Fill the filter's coefficients and the levels' innovations. Returns the log determinant.

    The variances grow with the level, and the drift's is larger early in a series, where the
    proteins depend on an unknown past. A series starts at its first observation.
    """
    steps, logs = target.steps, state.parameters
    decay, light_decay = math.exp(logs[DECAY]), math.exp(logs[LIGHT_DECAY]) - 1
    drift, level_drift = math.exp(2 * logs[DRIFT]), math.exp(2 * logs[LEVEL_DRIFT])
    error, level_error = math.exp(2 * logs[ERROR]) + LEAST_VARIANCE, math.exp(2 * logs[LEVEL_ERROR])
    early_drift, shift_variance = math.exp(logs[EARLY_DRIFT]), math.exp(2 * logs[SHIFT])
    log_determinant, determinant, last_exponent, kept = 0.0, 1.0, 0.0, 1.0
    for series in range(len(state.perturbed)):
        first, stop = steps.bounds[series], steps.bounds[series + 1]
        mean = target.observed[steps.first[first]]
        variance = error + level_error * mean**2
        unexplained, shift, shift_square = 0.0, 0.0, 0.0
        for step in range(first, stop):
            sample = steps.first[step]
            seen = target.observed[sample + 1]
            noise = error + level_error * seen**2
            gain, carry, weight, innovation = 0.0, 0.0, 0.0, 0.0
            if math.isnan(mean):
                mean, variance = seen, noise
            else:
                speed = 1 + light_decay * steps.light[step]
                exponent = decay * speed * steps.lengths[step]
                if exponent != last_exponent:
                    last_exponent, kept = exponent, math.exp(-exponent)
                gain, carry = (1 - kept) / speed, kept * unexplained
                level = (target.levels[sample] + target.levels[sample + 1]) / 2
                span = steps.lengths[step] * (1 + early_drift / (1 + steps.elapsed[step] ** 2))
                mean *= kept
                variance = kept**2 * variance + (drift + level_drift * level) * span
                unexplained = 1.0
                if not math.isnan(seen):
                    total = variance + noise
                    weight, innovation, unexplained = (
                        1 / math.sqrt(total),
                        seen - mean,
                        noise / total,
                    )
                    mean, variance = seen - unexplained * innovation, unexplained * variance
                    determinant *= total
                    if not 1e-100 < determinant < 1e100:
                        log_determinant, determinant = log_determinant + math.log(determinant), 1.0
            work.gain[step], work.carry[step], work.weight[step] = gain, carry, weight * scale
            work.columns[LEVELS, step] = innovation * weight * scale
            shift = (gain if steps.elapsed[step] < release else 0.0) + carry * shift
            work.shift[step] = shift * weight
            shift_square += (shift * weight) ** 2
        if state.perturbed[series]:
            growth = math.sqrt(1 + shift_variance * shift_square)
            determinant *= growth**2
            length = math.sqrt(shift_variance / (growth * (growth + 1)))
            for step in range(first, stop):
                work.shift[step] *= length
    return log_determinant + math.log(determinant)


@inner
def set_terms(target: Target, state: State, work: Filter, mask: int) -> None:
    """Rebuild the terms in `mask` from the slots. A term without a gate is absent."""
    for term in range(TERMS):
        if not mask >> term & 1:
            continue
        product, present = work.products[term], False
        product[:] = 1
        for slot in state.slots:
            if slot[SOURCE] != EMPTY and slot[MASK] >> term & 1:
                gate, present = target.gates[slot[SOURCE], slot[LAG], slot[RESPONSE]], True
                for step in range(len(product)):
                    product[step] *= gate[step]
        if present:
            set_column(target, state, work, term, product, work.ones)
        else:
            work.columns[term, :] = 0
            work.gram[term, :] = 0
            work.gram[:, term] = 0


@inner
def set_column(
    target: Target,
    state: State,
    work: Filter,
    index: int,
    product: NDArray[np.float32],
    gate: NDArray[np.float32],
) -> None:
    """Whiten product · gate into a column, and update the Gram matrix."""
    column, predicted = work.columns[index], 0.0
    # Apart from the recursion, these products vectorise.
    for step in range(len(column)):
        column[step] = work.gain[step] * (product[step] * gate[step])
    for step in range(len(column)):
        predicted = column[step] + work.carry[step] * predicted
        column[step] = predicted * work.weight[step]
    _finish_column(target, state, work, index)


@inner
def _finish_column(target: Target, state: State, work: Filter, index: int) -> None:
    column, bounds = work.columns[index], target.steps.bounds
    for series in range(len(state.perturbed)):
        if state.perturbed[series]:
            part = column[bounds[series] : bounds[series + 1]]
            shift = work.shift[bounds[series] : bounds[series + 1]]
            overlap = dot(part, shift)
            for step in range(len(part)):
                part[step] -= overlap * shift[step]
    for other in range(COLUMNS):
        work.gram[index, other] = work.gram[other, index] = dot(column, work.columns[other])


@inner
def log_evidence(work: Filter) -> float:
    """Up to a constant, for whitened columns Z and levels r, and coefficients N(μ, V):

    -2 log L = log|noise| + log|V| + log|A| + rᵀr + μᵀV⁻¹μ - bᵀA⁻¹b,
    where A = ZᵀZ + V⁻¹ and b = Zᵀr + V⁻¹μ.
    """
    factor, amplitude, determinant = work.factor, work.constants[1], 1.0
    for row in range(COLUMNS):
        for column in range(COLUMNS):
            factor[row, column] = work.gram[row, column]
    for index in range(LEVELS):
        mean = amplitude if index < TERMS else 0.0
        variance = (COEFFICIENT_SPREAD * amplitude if index < TERMS else BASAL_SD) ** 2
        factor[index, index] += 1 / variance
        factor[LEVELS, index] += mean / variance
        factor[LEVELS, LEVELS] += mean**2 / variance
        determinant *= variance
    for index in range(LEVELS):
        determinant *= factor[index, index]
        for row in range(index + 1, COLUMNS):
            ratio = factor[row, index] / factor[index, index]
            for column in range(index + 1, row + 1):
                factor[row, column] -= ratio * factor[column, index]
    return -(work.constants[0] + math.log(determinant) + factor[LEVELS, LEVELS]) / 2


@inner
def production(work: Filter, mask: int) -> float:
    """After `log_evidence`: what the terms in `mask` produce, in units that keep only its sign."""
    factor, total = work.factor, 0.0
    # Back-substitution puts the mean coefficients in the last column, which elimination left free.
    for index in range(LEVELS - 1, -1, -1):
        remainder = factor[LEVELS, index]
        for later in range(index + 1, LEVELS):
            remainder -= factor[later, index] * factor[later, LEVELS]
        factor[index, LEVELS] = remainder / factor[index, index]
        if mask >> index & 1:
            total += factor[index, LEVELS] * work.gram[index, BASAL]
    return total
