"""The Gibbs sampler over the levels of a spline model: see splines.py.

With C = I + Σ Z_j Λ_j⁻¹ Z_jᵀ over the candidates that are on, the log likelihood is

    -log|C| / 2 - (ν + n/2) log(2ν + yᵀC⁻¹y).
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import hot, kernel
from tanglebank.compiled.small_matrices import invert

OFF = -1
# 1/σ² ~ Gamma(ν, ν), as in HBR.
NOISE_PRIOR = 0.005
# The rate of inclusion ~ Beta(½, ½), Jeffreys's prior.
INCLUSION_PRIOR = 0.5


class SplineModel(NamedTuple):
    response: Floats
    """(rows,)"""
    blocks: Floats
    """(candidates, width, rows): each Z_jᵀ, with the slope's column last."""
    precisions: Floats
    """(levels, width): the diagonal of Λ."""
    log_weights: Floats
    """(levels,): the log prior of a level that is on, plus log|Λ| / 2."""
    freedom: int
    """n"""


@kernel
def gibbs_sweeps(
    model: SplineModel, levels: Integers, inverse: Floats, log_determinant: float, draws: Floats
) -> tuple[Floats, Floats, Floats]:
    """Draw each candidate's level given the others, once for each row of uniform `draws`.

    `inverse` and `log_determinant` are those of C. It and `levels` are updated in place.
    Returns means over the sweeps: each candidate's conditional probability of being on, its
    conditional slope, and the log likelihood and its square.
    """
    count, width, rows = model.blocks.shape
    options, power = len(model.precisions), NOISE_PRIOR + model.freedom / 2
    edges, slopes, evidence = np.zeros(count), np.zeros(count), np.zeros(2)
    # `solved` is ZᵀC⁻¹, and `table` [Z y]ᵀC⁻¹[Z y] without this candidate in C.
    solved, table = np.empty((width, rows)), np.empty((width + 1, width + 1))
    gram, change = np.empty((width, width)), np.empty((width, width))
    removal, undo = np.empty((width, width)), np.empty((width, width))
    moved, update = np.empty((width, rows)), np.empty((rows, rows))
    room, odds = np.empty((width + 2, width + 1, options)), np.empty(options)
    misfit, included = 2 * NOISE_PRIOR + float(model.response @ (inverse @ model.response)), 0
    for level in levels:
        included += level != OFF
    for sweep in range(len(draws)):
        for candidate in range(count):
            block, old = model.blocks[candidate], levels[candidate]
            np.dot(block, inverse, solved)
            np.dot(solved, block.T, gram)
            cross = solved @ model.response
            log_determinant += _leave_out(model, old, gram, cross, misfit, removal, undo, table)
            included -= old != OFF

            determinants, misfits, level_slopes = room[-1, 0], room[-1, 1], room[-1, 2]
            _try_levels(table, model.precisions, room)
            prior_odds = (included + INCLUSION_PRIOR) / (count - 1 - included + INCLUSION_PRIOR)
            for level in range(options):
                odds[level] = model.log_weights[level] + math.log(prior_odds)
                odds[level] -= math.log(determinants[level]) / 2
                odds[level] -= power * math.log(misfits[level] / table[-1, -1])
            new = _draw(odds, draws[sweep, candidate])
            for level in range(options):
                edges[candidate] += odds[level] / len(draws)
                slopes[candidate] += odds[level] * level_slopes[level] / len(draws)

            levels[candidate], misfit = new, table[-1, -1] if new == OFF else misfits[new]
            included += new != OFF
            if new != OFF:
                log_determinant += math.log(determinants[new])
                for i in range(width):
                    log_determinant -= math.log(model.precisions[new, i])
            if new == old:
                continue
            # C⁻¹ gains solvedᵀ (T - Uᵀ (M + Λ)⁻¹ U) solved, in the terms of `_leave_out`.
            if new != OFF:
                for i in range(width):
                    for j in range(width):
                        gram[i, j] = table[i, j]
                    gram[i, i] += model.precisions[new, i]
                invert(gram)
                np.dot(gram, undo, change)
                np.dot(undo.T, change, gram)
            for i in range(width):
                for j in range(width):
                    change[i, j] = removal[i, j] - (0.0 if new == OFF else gram[i, j])
            _symmetrise(change)
            np.dot(change, solved, moved)
            np.dot(solved.T, moved, update)
            for i in range(rows):
                for j in range(rows):
                    inverse[i, j] += update[i, j]
        likelihood = -log_determinant / 2 - power * math.log(misfit)
        evidence[0] += likelihood / len(draws)
        evidence[1] += likelihood**2 / len(draws)
    return edges, slopes, evidence


@hot
def _leave_out(
    model: SplineModel,
    level: int,
    gram: Floats,
    cross: Floats,
    misfit: float,
    removal: Floats,
    undo: Floats,
    table: Floats,
) -> float:
    """Take a candidate out of S = ZᵀC⁻¹Z, q = ZᵀC⁻¹y and the misfit; return the change in log|C|.

    With `removal` T = (Λ - S)⁻¹ and `undo` U = ΛT, they become M = US, Uq and misfit + qᵀTq,
    which fill `table`. For a candidate that is off, T = 0 and U = I.
    """
    width, change = len(gram), 0.0
    _symmetrise(gram)
    for i in range(width):
        for j in range(width):
            removal[i, j] = 0.0 if level == OFF else -gram[i, j]
    if level != OFF:
        for i in range(width):
            removal[i, i] += model.precisions[level, i]
            change -= math.log(model.precisions[level, i])
        change += invert(removal)
    for i in range(width):
        pull = 0.0
        for j in range(width):
            undo[i, j] = model.precisions[level, i] * removal[i, j] + (level == OFF and i == j)
            misfit += cross[i] * removal[i, j] * cross[j]
            pull += undo[i, j] * cross[j]
        table[width, i] = pull
        for j in range(i + 1):
            entry = 0.0
            for k in range(width):
                entry += undo[i, k] * gram[j, k]
            table[i, j] = table[j, i] = entry
    table[width, width] = misfit
    return change


@hot
def _try_levels(table: Floats, precisions: Floats, room: Floats) -> None:
    """Eliminate the weights from `table` under every level's Λ at once.

    The first three rows of room[-1] receive |M + Λ|, the misfit and the slope's mean.
    """
    options, width = precisions.shape
    determinants, misfits, slopes = room[-1, 0], room[-1, 1], room[-1, 2]
    for i in range(width + 1):
        for j in range(i + 1):
            for level in range(options):
                room[i, j, level] = table[i, j]
    for level in range(options):
        determinants[level] = 1.0
    for step in range(width):
        for level in range(options):
            pivot = room[step, step, level] + precisions[level, step]
            determinants[level] *= pivot
            misfits[level] = 1 / pivot
        for i in range(step + 1, width + 1):
            # The last of these factors is the mean of the last weight, which is the slope.
            for level in range(options):
                slopes[level] = room[i, step, level] * misfits[level]
            for j in range(step + 1, i + 1):
                for level in range(options):
                    room[i, j, level] -= slopes[level] * room[j, step, level]
    for level in range(options):
        misfits[level] = room[width, width, level]


@hot
def _draw(odds: Floats, uniform: float) -> int:
    """Turn the levels' log odds against OFF into probabilities, and draw a level or OFF."""
    largest = 0.0
    for value in odds:
        largest = max(largest, value)
    total = math.exp(-largest)
    for level in range(len(odds)):
        odds[level] = math.exp(odds[level] - largest)
        total += odds[level]
    drawn = OFF
    for level in range(len(odds)):
        odds[level] /= total
        if 0 <= uniform < odds[level]:
            drawn = level
        uniform -= odds[level]
    return drawn


@hot
def _symmetrise(matrix: Floats) -> None:
    for i in range(len(matrix)):
        for j in range(i):
            matrix[i, j] = matrix[j, i] = (matrix[i, j] + matrix[j, i]) / 2
