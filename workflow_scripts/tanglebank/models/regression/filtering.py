"""The evidence of all segmentations of a line together, by dynamic programming.

Given σ² (if segments share it) and the prior mean, the evidence is a product over segments, so

    F(0) = 1,    F(end) = Σ_start F(start) · prior(start, end) · L(start, end)

sums it over all change-points (Fearnhead 2006). Where their number is limited, F has a layer for
each limit on the number of segments, and each layer sums over the one before.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Records
from tanglebank.compiled.draws import draw, exponentiate
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import aligned_zeros, packed, whole_lanes
from tanglebank.compiled.vector_math import log
from tanglebank.models.regression.cuts import CutPrior, insert_cut
from tanglebank.models.regression.fitter import Fitter, gather_gram
from tanglebank.models.regression.regression import Regression, noise_term, noise_terms


class Filter(NamedTuple):
    """For K columns and X cells. The last axis runs over a segment's start, so loops vectorise."""

    sums: Floats
    """(K, K, X + 1): the Gram matrix of the cells before each."""
    grams: Floats
    """(K, K, X)"""
    factors: Floats
    """(3, X)"""
    spans: Floats
    """(2, X + 1, X): log(prior · L) by end and start; for the current state and for a proposal."""
    forward: Floats
    """(2, layers, X + 1): log F, likewise."""
    limited: bool
    """If not, the last layer sums over itself."""
    weights: Floats
    """(X,)"""
    box: Integers


def make_filter(cells: int, columns: int, most_segments: int) -> Filter:
    limited = most_segments < cells
    forward = aligned_zeros(2, 1 + (most_segments if limited else 1), whole_lanes(cells + 1))
    forward[:, :, 1:] = -np.inf
    spans = aligned_zeros(2, cells + 1, whole_lanes(cells))
    spans[:] = -np.inf
    return Filter(
        sums=np.empty((columns, columns, cells + 1)),
        grams=np.empty((columns, columns, cells)),
        factors=np.empty((3, cells)),
        spans=spans,
        forward=forward,
        limited=limited,
        weights=aligned_zeros(whole_lanes(cells)),
        box=np.array([0, 0, 0, 1]),
    )


@inner
def draw_change_points(
    sieve: Filter, side: int, cells: int, cuts: Records, rng: np.random.Generator
) -> int:
    """Draw the segments from the last to the first. Returns the number of cuts."""
    count, end, layer = 0, cells, sieve.forward.shape[1] - 1
    while end > 0:
        total = _weigh_starts(sieve, side, layer, end)[1]
        end = draw(sieve.weights[: whole_lanes(end)], total, rng)
        layer -= sieve.limited
        if end > 0:
            insert_cut(cuts, count, 0, end, 0, rng.random())
            count += 1
    return count


@inlined
def _weigh_starts(sieve: Filter, side: int, layer: int, end: int) -> tuple[float, float]:
    """Fill `weights` with the terms of F(end). Returns what `exponentiate` does."""
    used = sieve.weights[: whole_lanes(end)]
    before = packed(sieve.forward)[side, layer - sieve.limited]
    spans, weights = packed(sieve.spans)[side, end], packed(used)
    for block in range(len(weights)):
        weights[block] = before[block] + spans[block]
    return exponentiate(used)


@inner
def sum_over_segmentations(
    regression: Regression,
    prior: CutPrior,
    fitter: Fitter,
    sieve: Filter,
    count: int,
    log_delta: float,
    log_precision: float,
    side: int,
) -> float:
    """log F(X) for the chosen columns, times the density of log(1/σ²) if segments share it.

    Fills `spans[side]` and `forward[side]`, from which `draw_change_points` draws.
    """
    cells, ridge, precision = prior.cells[0], math.exp(-log_delta), math.exp(log_precision)
    for cell in range(cells + 1):
        sieve.box[2] = cell
        gather_gram(regression, fitter, count, sieve.box, fitter.gram)
        for i in range(count + 1):
            for j in range(i + 1):
                sieve.sums[i, j, cell] = fitter.gram[j, i]

    for end in range(1, cells + 1):
        _eliminate_all(sieve, count, end, ridge)
        spans = sieve.spans[side, end]
        determinants, misfits = sieve.factors[2], sieve.grams[count, count]
        for start in range(end):
            spans[start] = -(count * log_delta + log(determinants[start])) / 2
        for start in range(end):
            spans[start] += prior.by_span[start, end]
        if regression.shared_noise:
            for start in range(end):
                spans[start] -= precision * misfits[start] / 2
        else:
            for start in range(end):
                terms = noise_terms(regression, round(sieve.grams[0, 0, start]), 0)
                spans[start] += noise_term(terms, max(misfits[start], 0.0))
        for layer in range(1, sieve.forward.shape[1]):
            log_unit, total = _weigh_starts(sieve, side, layer, end)
            sieve.forward[side, layer, end] = log_unit + log(total)

    evidence = float(sieve.forward[side, -1, cells])
    if not regression.shared_noise:
        return evidence
    _, exponent, scale = noise_terms(regression, round(sieve.sums[0, 0, cells]), 0)
    return evidence + exponent * log_precision - scale * precision


@inlined
def _eliminate_all(sieve: Filter, count: int, end: int, ridge: float) -> None:
    """For each segment up to `end`, leave its misfit in the last entry of `grams` and |DᵀD + I/δ|
    in the last row of `factors`."""
    grams, inverses, factors, determinants = (
        sieve.grams,
        sieve.factors[0],
        sieve.factors[1],
        sieve.factors[2],
    )
    for i in range(count + 1):
        for j in range(i + 1):
            total, before, entries = sieve.sums[i, j, end], sieve.sums[i, j], grams[i, j]
            for start in range(end):
                entries[start] = total - before[start]
    for start in range(end):
        determinants[start] = 1.0
    for k in range(count):
        pivots = grams[k, k]
        for start in range(end):
            pivot = max(pivots[start], 0.0) + ridge
            inverses[start] = 1 / pivot
            determinants[start] *= pivot
        for i in range(k + 1, count + 1):
            leading = grams[i, k]
            for start in range(end):
                factors[start] = leading[start] * inverses[start]
            for j in range(k + 1, i + 1):
                entries, others = grams[i, j], grams[j, k]
                for start in range(end):
                    entries[start] -= factors[start] * others[start]
