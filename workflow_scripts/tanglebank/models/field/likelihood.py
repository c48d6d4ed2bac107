"""The likelihood, with the species' unseen pasts integrated out.

In a mode of band g, the species' values x obey x = B u + e, with e_i ~ N(0, 1 / p_ig). Species act
through u = c_g (x + h z), where c_g is the share of an effect that shows at that scale and
z ~ N(0, I) is their unseen past. A population answers to its regulators' recent history, so two
prey of one predator share its z, and without it they would seem to be linked.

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
    if tables.degrees[i]:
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


@inner
def set_effect(tables: Tables, i: int, j: int, effect: float) -> None:
    change, precision = effect - tables.effects[i, j], packed(tables.precisions)[i]
    measure(tables, i, -precision)
    tables.effects[i, j] = effect
    degree = 0
    for k in range(len(tables.effects)):
        tables.regulators[i, degree] = k
        degree += tables.effects[i, k] != 0
        packed(tables.scratch)[0, k] = change * packed(tables.inverses)[j, k]
    tables.degrees[i] = degree
    _update_inverses(tables, i)
    measure(tables, i, precision)


@inner
def rebuild(tables: Tables, counts: Floats, past_sd: float) -> float:
    """Fill the tables afresh and return log L. An unstable B, of negative determinant, has none."""
    species, inverses, row = len(tables.effects), packed(tables.inverses), packed(tables.scratch)
    gains = packed(tables.gains)[0]
    for i in range(species):
        for j in range(species):
            crossed = gains * packed(tables.scatter)[i, j]
            packed(tables.crossed)[i, j], packed(tables.products)[i, j] = crossed, gains * crossed
            packed(tables.covariances)[i, j] = inverses[i, j] = 0.0
        packed(tables.covariances)[i, i] = gains * gains * past_sd**2
        inverses[i, i] = gains
    total, determinant = 0.0, 1 + 0 * gains  # Lanes from the start.
    for i in range(species):
        precision = packed(tables.precisions)[i]
        variance, square = measure(tables, i, precision)
        total += log_fit(counts, 1 / precision + variance, square)
        if tables.degrees[i]:
            for j in range(species):
                entry = 0.0
                for slot in range(tables.degrees[i]):
                    k = np.uintp(tables.regulators[i, slot])
                    entry += tables.effects[i, k] * inverses[k, j]
                row[0, j] = entry
            determinant *= _update_inverses(tables, i)
    return total + lane_sum(
        choose(determinant > 0, packed(counts)[0] * log(determinant), -math.inf)
    )
