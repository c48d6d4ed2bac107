"""Gaussian mixtures by EM, and the likelihood of their last variable given the others.

A Gaussian's log density is linear in the monomials (1, z_i, z_i z_j) of a row, and its estimates
need only their weighted sums. So each half of an EM step is one matrix product.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import hot, kernel
from tanglebank.compiled.lanes import aligned_zeros, lane_sum, packed, whole_lanes
from tanglebank.compiled.small_matrices import invert, multiply
from tanglebank.compiled.vector_math import exp, log

# Added to every variance, so that a component cannot collapse onto a few rows.
RIDGE = 1e-3
# In log likelihood per row. This and the cap are scikit-learn's defaults.
TOLERANCE = 1e-3
MAX_STEPS = 100
MAX_KMEANS_STEPS = 10
# The weight of a component that has lost all its rows.
LEAST_COUNT = 1e-14
LOG_2_PI = math.log(2 * math.pi)


class Monomials(NamedTuple):
    """1, each z_i, then z_i z_j for j ≤ i. Each last axis is padded with zeros to whole Lanes."""

    variables: int
    by_term: Floats
    """(terms, rows)"""
    by_row: Floats
    """(rows, terms)"""
    linear: Floats
    """(rows, 1 + variables): the start of `by_row`."""


def monomials(table: Floats) -> Monomials:
    """`table` is (rows, variables)."""
    variables, (later, earlier) = table.shape[1], np.tril_indices(table.shape[1])
    terms = np.column_stack([np.ones(len(table)), table, table[:, later] * table[:, earlier]])
    return Monomials(variables, *map(_padded, (terms.T, terms, terms[:, : 1 + variables])))


def _padded(matrix: Floats) -> Floats:
    padded = aligned_zeros(len(matrix), whole_lanes(matrix.shape[1]))
    padded[:, : matrix.shape[1]] = matrix
    return padded


def least_bic(table: Floats, components: int, restarts: int, rng: np.random.Generator) -> Floats:
    """For each restart, the least BIC of the last column given the others, among mixtures of up
    to `components`. Every parameter of the joint mixture counts (thesis 2.41)."""
    (rows, variables), terms = table.shape, monomials(table)
    # Each component needs rows enough for a covariance.
    sizes = np.arange(1, max(1, min(components, rows // (variables + 1))) + 1)
    orders = rng.permuted(np.tile(np.arange(rows), (restarts, 1)), axis=1)
    likelihoods = _fit_all(terms, len(sizes), orders)
    return (math.log(rows) * (sizes * len(terms.by_term) - 1) - 2 * likelihoods).min(axis=1)


@kernel
def _fit_all(terms: Monomials, components: int, orders: Integers) -> Floats:
    """Conditional log likelihoods (restarts, components). A restart's k-means take their first
    centres from its row of `orders`, each number of components from a stretch of its own."""
    likelihoods, rows = np.empty((len(orders), components)), len(terms.by_row)
    for restart in range(len(orders)):
        for size in range(1, components + 1):
            first = size * (size - 1) // 2 % (rows - size + 1)
            shares = cluster(terms, orders[restart, first : first + size])
            sums = fit_mixture(terms, shares)
            likelihoods[restart, size - 1] = conditional_likelihood(terms, sums)
    return likelihoods


@kernel
def cluster(terms: Monomials, seeds: Integers) -> Floats:
    """Memberships (components, rows) of 0 or 1, by k-means from centres at the rows `seeds`."""
    size, variables, rows = len(seeds), terms.variables, terms.by_term.shape[1]
    shares, closeness = np.zeros((size, rows)), np.empty((size, rows))
    sums, nearest = np.empty((size, terms.linear.shape[1])), np.empty(rows)
    labels, previous = np.zeros(rows, np.int64), np.full(rows, -1)
    for component in range(size):
        shares[component, seeds[component]] = 1
    for _ in range(MAX_KMEANS_STEPS):
        multiply(shares, terms.linear, sums)
        # The nearest centre m has the largest m·z - |m|² / 2.
        for component in range(size):
            count, square = sums[component, 0] + LEAST_COUNT, 0.0
            for term in range(1, 1 + variables):
                sums[component, term] /= count
                square += sums[component, term] ** 2
            sums[component, 0] = -square / 2
        multiply(sums, terms.by_term[: 1 + variables], closeness)
        nearest.fill(-np.inf)
        for component in range(size):
            for row in range(rows):
                value, best = closeness[component, row], nearest[row]
                labels[row] = component if value > best else labels[row]
                nearest[row] = max(value, best)
        moved = 0
        for row in range(rows):
            moved += labels[row] != previous[row]
            previous[row] = labels[row]
        for component in range(size):
            for row in range(rows):
                shares[component, row] = labels[row] == component
        if not moved:
            break
    return shares


@kernel
def fit_mixture(terms: Monomials, shares: Floats) -> Floats:
    """Run EM from the memberships `shares` (components, rows), which it overwrites.

    Returns the mixture as each component's weighted sums of the terms, (components, terms).
    """
    (size, padded_rows), variables, rows = shares.shape, terms.variables, len(terms.by_row)
    sums = np.empty((size, terms.by_row.shape[1]))
    coefficients, matrix = np.empty_like(sums), np.empty((variables, variables))
    room = np.empty((2, padded_rows))
    multiply(shares, terms.by_row, sums)
    previous = -np.inf
    for _ in range(MAX_STEPS):
        _log_density_coefficients(sums, variables, rows, matrix, room[0], coefficients)
        multiply(coefficients, terms.by_term, shares)
        likelihood = _normalise(shares, terms.by_term[0], room)
        multiply(shares, terms.by_row, sums)
        if abs(likelihood - previous) < TOLERANCE * rows:
            break
        previous = likelihood
    return sums


@kernel
def conditional_likelihood(terms: Monomials, sums: Floats) -> float:
    """Σ log p(z) - log p(z without its last variable), for the mixture that `sums` describes."""
    variables, rows, padded_rows, total = (
        terms.variables,
        len(terms.by_row),
        terms.by_term.shape[1],
        0.0,
    )
    room, densities = np.empty((2, padded_rows)), np.empty((len(sums), padded_rows))
    for kept in range(variables - 1, variables + 1):
        coefficients, matrix = np.zeros(sums.shape), np.empty((kept, kept))
        _log_density_coefficients(sums, variables, rows, matrix, room[0], coefficients)
        multiply(coefficients, terms.by_term, densities)
        total = _normalise(densities, terms.by_term[0], room) - total
    return total


@hot
def _log_density_coefficients(
    sums: Floats, variables: int, rows: int, matrix: Floats, mean: Floats, coefficients: Floats
) -> None:
    """Write each component's log(weight × density) as coefficients of the terms.

    The density is that of the first len(matrix) variables. `matrix` and `mean` are scratch.
    """
    kept = len(matrix)
    for component in range(len(sums)):
        count, term = sums[component, 0] + LEAST_COUNT, 1 + variables
        for i in range(kept):
            mean[i] = sums[component, 1 + i] / count
            for j in range(i + 1):
                matrix[i, j] = matrix[j, i] = sums[component, term] / count - mean[i] * mean[j]
                term += 1
            matrix[i, i] += RIDGE
        constant, term = invert(matrix) + kept * LOG_2_PI, 1 + variables
        for i in range(kept):
            pull = 0.0
            for j in range(kept):
                pull += matrix[i, j] * mean[j]
            coefficients[component, 1 + i] = pull
            constant += pull * mean[i]
            for j in range(i + 1):
                coefficients[component, term] = -matrix[i, j] / (2 if i == j else 1)
                term += 1
        coefficients[component, 0] = math.log(count / rows) - constant / 2


@hot
def _normalise(densities: Floats, present: Floats, room: Floats) -> float:
    """Turn log densities (components, rows) into memberships, and return the log likelihood of
    the rows where `present` is 1. `room` (2, rows) is scratch."""
    shares, largest, totals = packed(densities), packed(room)[0], packed(room)[1]
    size, blocks = shares.shape
    for block in range(blocks):
        largest[block], totals[block] = -np.inf, 0.0
    for component in range(size):
        for block in range(blocks):
            largest[block] = max(largest[block], shares[component, block])
    for component in range(size):
        for block in range(blocks):
            # The floor keeps the next product clear of subnormal numbers, which are slow.
            share = exp(max(shares[component, block] - largest[block], -200.0))
            shares[component, block] = share
            totals[block] += share
    likelihood = 0.0
    for block in range(blocks):
        likelihood += packed(present)[block] * (largest[block] + log(totals[block]))
        totals[block] = 1 / totals[block]
    for component in range(size):
        for block in range(blocks):
            shares[component, block] *= totals[block]
    return lane_sum(likelihood)
