"""The likelihood, with the species' unseen pasts integrated out.

Let x be the species' levels in a region, less their responses (responses.py). In a mode of band g,
x = B u + e, with e_i ~ N(0, 1 / p_ig). Species act through u = c_g (x + h z), where c_g is the gain
of an effect at that scale and z ~ N(0, I) is their unseen past. A population answers to its
regulators' recent history, so two prey of one predator share its z, and without it they would seem
to be linked.

Start from u ~ N(c x, c² h² I), and take each species' equation as a measurement of u, as a Kalman
filter does. If its residual x_i - B_i u then has mean ê_i and variance v_i, over n modes

    log L = n log|I - c B| - Σ_i [n log(1 / p_i + v_i) + Σ ê_i² / (1 / p_i + v_i)] / 2.

A measurement of precision -p takes an equation out again, so a change to one costs O(S²).
Every quantity is Lanes, with one band in each.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import Number, Numbers, choose, lane_sum, packed
from tanglebank.compiled.vector_math import log
from tanglebank.models.field.state import Tables


@inlined
def moments_of_regulators(tables: Tables, i: int, j: int) -> tuple[Number, Number]:
    """The covariance of u_i and u_j, and the sum of û_i û_j."""
    at = np.uintp(max(i, j)), np.uintp(min(i, j))
    return packed(tables.covariances)[at], packed(tables.products)[at]


@inlined
def moments_with_regulator(tables: Tables, i: int, j: int) -> tuple[Number, Number]:
    """The covariance of e_i and u_j, and the sum of ê_i û_j."""
    covariance, product = 0.0, packed(tables.crossed)[i, j]
    for slot in range(tables.degrees[i]):
        k = tables.regulators[i, slot]
        between = moments_of_regulators(tables, k, j)
        covariance -= tables.effects[i, k] * between[0]
        product -= tables.effects[i, k] * between[1]
    return covariance, product


@inlined
def _product_with_value(tables: Tables, i: int, j: int) -> Number:
    """The sum of ê_i x_j."""
    product = packed(tables.scatter)[j, i]
    for slot in range(tables.degrees[i]):
        k = np.uintp(tables.regulators[i, slot])
        product -= tables.effects[i, k] * packed(tables.crossed)[j, k]
    return product


@inlined
def moments_of_residuals(tables: Tables, i: int, j: int) -> tuple[Number, Number]:
    """The covariance of e_i and e_j, and the sum of ê_i ê_j."""
    covariance, product = 0.0, _product_with_value(tables, i, j)
    for slot in range(tables.degrees[j]):
        k = tables.regulators[j, slot]
        with_regulator = moments_with_regulator(tables, i, k)
        covariance -= tables.effects[j, k] * with_regulator[0]
        product -= tables.effects[j, k] * with_regulator[1]
    return covariance, product


@inlined
def condition(
    covariances: Numbers,
    products: Numbers,
    scratch: Numbers,
    size: int,
    weight: Number,
    square: Number,
) -> None:
    """Kalman's update of `size` variables y, on measuring e with `weight` = 1 / (1 / p + v).

    `square` is Σ ê². The first two rows of `scratch` hold Cov(y, e) and Σ ŷ ê.
    """
    half = weight * square / 2
    for k in range(size):
        scratch[1, k] -= half * scratch[0, k]
    for k in range(size):
        gain, lead = weight * scratch[0, k], weight * scratch[1, k]
        for m in range(k + 1):
            covariance, product = scratch[0, m], scratch[1, m]
            covariances[k, m] -= gain * covariance
            products[k, m] -= gain * product + lead * covariance


@inner
def measure(tables: Tables, i: int, precision: Number) -> tuple[Number, Number]:
    """Take in species i's equation with this precision. Return v_i and Σ ê_i² from before."""
    variance, square = moments_of_residuals(tables, i, i)
    # Without regulators, or without their pasts, there is nothing to learn.
    if variance[0] > 0:
        species, scratch, crossed = (
            len(tables.effects),
            packed(tables.scratch),
            packed(tables.crossed),
        )
        weight = precision / (1 + precision * variance)
        for k in range(species):
            scratch[0, k], scratch[1, k] = moments_with_regulator(tables, i, k)
        for k in range(species):
            lead = weight * _product_with_value(tables, i, k)
            for m in range(species):
                crossed[k, m] -= lead * scratch[0, m]
        condition(
            packed(tables.covariances), packed(tables.products), scratch, species, weight, square
        )
    return variance, square


@inlined
def log_fit(counts: Floats, variance: Number, square: Number) -> float:
    """The log density of normal residuals with this variance and sum of squares."""
    return lane_sum(packed(counts)[0] * log(variance) + square / variance) / -2


@inlined
def _update_inverses(tables: Tables, i: int) -> Number:
    """Sherman and Morrison's formula, for a change d in row i of B, with d · inverses in scratch.

    Return the factor by which the determinant changes.
    """
    inverses, row = packed(tables.inverses), packed(tables.scratch)
    pivot = 1 - row[0, i]
    reciprocal = 1 / pivot
    for k in range(len(inverses)):
        lead = inverses[k, i] * reciprocal
        # Species that no path of edges joins to i have zeros in every band.
        if lead[0]:
            for m in range(len(inverses)):
                inverses[k, m] += lead * row[0, m]
    return pivot


@inlined
def _list_regulators(tables: Tables, i: int) -> None:
    degree = 0
    for k in range(len(tables.effects)):
        tables.regulators[i, degree] = k
        degree += tables.effects[i, k] != 0
    tables.degrees[i] = degree


@inner
def set_equation(tables: Tables, i: int, j: int, effect: float, precision: Number) -> None:
    """Give species i this precision, and this effect of species j."""
    measure(tables, i, -packed(tables.precisions)[i])
    change = effect - tables.effects[i, j]
    tables.effects[i, j], packed(tables.precisions)[i] = effect, precision
    _list_regulators(tables, i)
    for k in range(len(tables.effects)):
        packed(tables.scratch)[0, k] = change * packed(tables.inverses)[j, k]
    _update_inverses(tables, i)
    measure(tables, i, precision)


@inner
def rebuild_filter(tables: Tables, counts: Floats, gains: Number, past_sd: float) -> float:
    """Filter afresh, and return log L without its Jacobian."""
    species, total = len(tables.effects), 0.0
    for i in range(species):
        _list_regulators(tables, i)
        for j in range(species):
            crossed = gains * packed(tables.scatter)[i, j]
            packed(tables.crossed)[i, j], packed(tables.products)[i, j] = crossed, gains * crossed
            packed(tables.covariances)[i, j] = 0.0
        packed(tables.covariances)[i, i] = gains * gains * past_sd**2
    for i in range(species):
        precision = packed(tables.precisions)[i]
        variance, square = measure(tables, i, precision)
        total += log_fit(counts, 1 / precision + variance, square)
    return total


@inner
def rebuild_inverses(tables: Tables, counts: Floats, gains: Number) -> float:
    """Invert afresh, and return the log Jacobian: -∞ for an unstable B, of negative determinant."""
    species, inverses, row = len(tables.effects), packed(tables.inverses), packed(tables.scratch)
    for i in range(species):
        for j in range(species):
            inverses[i, j] = 0.0
        inverses[i, i] = gains
    determinant = 1 + 0 * gains  # Lanes from the start.
    for i in range(species):
        if tables.degrees[i]:
            for j in range(species):
                entry = 0.0
                for slot in range(tables.degrees[i]):
                    k = np.uintp(tables.regulators[i, slot])
                    entry += tables.effects[i, k] * inverses[k, j]
                row[0, j] = entry
            determinant *= _update_inverses(tables, i)
    return lane_sum(choose(determinant > 0, packed(counts)[0] * log(determinant), -math.inf))


@inner
def fill_precision(tables: Tables, gains: Number, has_pasts: bool, precision: Numbers) -> None:
    """The inverse covariance (S, S) of x in a mode: A'PA - T Cov(u | x) T', where A = I - c B and
    T = A'PB. This overwrites `crossed`, which holds T."""
    species, effects, weighted = len(tables.effects), tables.effects, packed(tables.crossed)
    for i in range(species):
        for j in range(species):
            precision[i, j] = weighted[i, j] = 0.0
    for i in range(species):
        own = packed(tables.precisions)[i]
        precision[i, i] += own
        for j in tables.regulators[i, : tables.degrees[i]]:
            weighted[i, j] += own * effects[i, j]
            precision[j, i] -= gains * own * effects[i, j]
            for k in tables.regulators[i, : tables.degrees[i]]:
                weighted[k, j] -= gains * own * (effects[i, k] * effects[i, j])
    row, covariances = packed(tables.scratch)[0], packed(tables.covariances)
    for i in range(species):
        for j in range(species):
            precision[i, j] -= gains * weighted[i, j]
    for i in range(species if has_pasts else 0):
        for j in range(species):
            entry = 0.0
            for k in range(species):
                entry += weighted[i, k] * covariances[max(j, k), min(j, k)]
            row[j] = entry
        for j in range(i + 1):
            entry = precision[i, j]
            for k in range(species):
                entry -= row[k] * weighted[j, k]
            precision[i, j] = precision[j, i] = entry
