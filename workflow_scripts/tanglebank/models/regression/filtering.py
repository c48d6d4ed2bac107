"""The evidence of all segmentations of a line together, by dynamic programming.

Given σ² (if segments share it) and the prior mean, the evidence is a product over segments, so

    F(0) = 1,    F(end) = Σ_start F(start) · prior(start, end) · L(start, end)

sums it over all change-points (Fearnhead 2006). Where their number is limited, F has a layer for
each limit on the number of segments, and each layer sums over the one before.

Terms that are negligible or underflow are left out. So the sum covers only some segmentations, and
a move that uses it is exact if it starts from one of those, which `covers` tells.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Records
from tanglebank.compiled.draws import draw, exponentiate
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, aligned_zeros, lane_sum, packed, whole_lanes
from tanglebank.compiled.vector_math import log
from tanglebank.models.regression.cuts import CutPrior, insert_cut
from tanglebank.models.regression.fitter import Fitter, gather_gram
from tanglebank.models.regression.regression import Regression, noise_term, noise_terms

# Without a limit, the earliest starts are dropped for good once their share of F falls below this.
NEGLIGIBLE = 1e-9
SMALLEST = 1e-290


class Filter(NamedTuple):
    """For K columns and X cells. The last axis runs over a segment's start, in Lanes.

    An axis of two sides holds the current state and a proposal.
    """

    sums: Floats
    """(K, K, X): the Gram matrix of the cells before each."""
    grams: Floats
    """(K, K, X)"""
    factors: Floats
    """(3, X)"""
    forward: Floats
    """(X,): log F, for the last layer that another sums over."""
    shares: Floats
    """(2, layers, X): each layer's F as a share of that one's."""
    terms: Floats
    """(2, X, X): that F(start) · prior · L by end and start, relative to the end's largest."""
    earliest: Integers
    """(2, X): the first start that counts, for each end."""
    limited: bool
    """If not, the one layer sums over itself."""
    negligible: float
    weights: Floats
    """(X,)"""
    box: Integers


def make_filter(cells: int, columns: int, most_segments: int) -> Filter:
    limited, width = most_segments < cells, whole_lanes(cells + 1)
    shares = aligned_zeros(2, most_segments if limited else 1, width)
    shares[:, :, 0] = 1.0
    return Filter(
        sums=aligned_zeros(columns, columns, width),
        grams=aligned_zeros(columns, columns, width),
        factors=aligned_zeros(3, width),
        forward=aligned_zeros(width),
        shares=shares,
        terms=aligned_zeros(2, cells + 1, width),
        earliest=np.zeros((2, cells + 1), np.int64),
        limited=limited,
        negligible=NEGLIGIBLE,
        weights=aligned_zeros(width),
        box=np.array([0, 0, 0, 1]),
    )


@inner
def draw_change_points(
    sieve: Filter, side: int, cells: int, cuts: Records, rng: np.random.Generator
) -> int:
    """Draw the segments from the last to the first. Returns the number of cuts."""
    count, end, layer = 0, cells, sieve.shares.shape[1] - 1
    while end > 0:
        total, first = _weigh_starts(sieve, side, layer, end), sieve.earliest[side, end]
        end = first + draw(sieve.weights[first : whole_lanes(end)], total, rng)
        layer -= sieve.limited
        if end > 0:
            insert_cut(cuts, count, 0, end, 0, rng.random())
            count += 1
    return count


@inlined
def covers(sieve: Filter, side: int, boxes: Integers) -> bool:
    """Whether `draw_change_points` could draw these segments, which are in order."""
    layer, covered = sieve.shares.shape[1] - 1, True
    for segment in range(len(boxes) - 1, -1, -1):
        start, end = boxes[segment, 0], boxes[segment, 2]
        covered &= start >= sieve.earliest[side, end]
        covered &= sieve.terms[side, end, start] * sieve.shares[side, layer, start] > 0
        layer -= sieve.limited
    return covered


@inlined
def _weigh_starts(sieve: Filter, side: int, layer: int, end: int) -> float:
    """Fill `weights` with the terms of F(end) that sum over `layer`, and return their total."""
    terms, shares = packed(sieve.terms)[side, end], packed(sieve.shares)[side, layer]
    weights, total = packed(sieve.weights), 0.0
    for block in _blocks(sieve.earliest[side, end], end):
        weights[block] = terms[block] * shares[block]
        total += weights[block]
    return lane_sum(total)


@inlined
def _blocks(first: int, end: int) -> range:
    return range(np.uint64(first // LANES), np.uint64(whole_lanes(end) // LANES))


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

    Fills `side` of the filter, from which `draw_change_points` draws.
    """
    cells, ridge, precision = prior.cells[0], math.exp(-log_delta), math.exp(log_precision)
    for cell in range(cells + 1):
        sieve.box[2] = cell
        gather_gram(regression, fitter, count, sieve.box, fitter.gram)
        for i in range(count + 1):
            for j in range(i + 1):
                sieve.sums[i, j, cell] = fitter.gram[j, i]

    first, evidence = 0, 0.0
    for end in range(1, cells + 1):
        sieve.earliest[side, end], blocks = first, _blocks(first, end)
        _eliminate_all(sieve, count, first, end, ridge)
        terms = sieve.terms[side, end]
        _write_noise_terms(regression, sieve, count, precision, first, end, terms)
        for start in range(np.uint64(first), np.uint64(end)):
            terms[start] += prior.by_span[start, end]
        for block in blocks:
            complexity = count * log_delta + log(packed(sieve.factors)[2, block])
            packed(terms)[block] += packed(sieve.forward)[block] - complexity / 2
        terms[end : whole_lanes(end)] = -np.inf
        log_unit, total = exponentiate(terms[first : whole_lanes(end)])
        evidence = log_unit + log(total)
        if sieve.limited:
            sieve.forward[end] = log_unit + _sum_layers(sieve, side, end)
        else:
            sieve.forward[end], sieve.shares[side, 0, end] = evidence, 1.0
            while lane_sum(packed(terms)[first // LANES]) < sieve.negligible * total:
                first += LANES

    if not regression.shared_noise:
        return evidence
    _, exponent, scale = noise_terms(regression, round(sieve.sums[0, 0, cells]), 0)
    return evidence + exponent * log_precision - scale * precision


@inlined
def _sum_layers(sieve: Filter, side: int, end: int) -> float:
    """Fill the layers' `shares` at `end`, and return the log of their unit."""
    shares, total = sieve.shares[side], 0.0
    for layer in range(1, len(shares)):
        shares[layer, end] = total = _weigh_starts(sieve, side, layer - 1, end)
    scale = 1 / total if total > SMALLEST else 0.0
    for layer in range(1, len(shares)):
        shares[layer, end] *= scale
    return log(total) if scale else -np.inf


@inlined
def _write_noise_terms(
    regression: Regression,
    sieve: Filter,
    count: int,
    precision: float,
    first: int,
    end: int,
    terms: Floats,
) -> None:
    """The part of each segment's log L that follows from its misfit."""
    if regression.shared_noise:
        for block in _blocks(first, end):
            misfits = max(packed(sieve.grams)[count, count, block], 0.0)
            packed(terms)[block] = -precision / 2 * misfits
        return
    for start in range(first, end):
        noise = noise_terms(regression, round(sieve.grams[0, 0, start]), 0)
        terms[start] = noise_term(noise, max(sieve.grams[count, count, start], 0.0))


@inlined
def _eliminate_all(sieve: Filter, count: int, first: int, end: int, ridge: float) -> None:
    """For each segment that starts from `first` on and stops at `end`, leave its misfit in the last
    entry of `grams` and |DᵀD + I/δ| in the last row of `factors`."""
    grams, sums, blocks = packed(sieve.grams), packed(sieve.sums), _blocks(first, end)
    factors = packed(sieve.factors)
    inverses, multiples, determinants = factors[0], factors[1], factors[2]
    size = np.uint64(count + 1)
    for i in range(size):
        for j in range(i + np.uint64(1)):
            total, before, entries = sieve.sums[i, j, end], sums[i, j], grams[i, j]
            for block in blocks:
                entries[block] = total - before[block]
    for block in blocks:
        determinants[block] = 1.0
    for k in range(np.uint64(count)):
        pivots, below = grams[k, k], k + np.uint64(1)
        for block in blocks:
            pivot = max(pivots[block], 0.0) + ridge
            inverses[block] = 1 / pivot
            determinants[block] *= pivot
        for i in range(below, size):
            leading = grams[i, k]
            for block in blocks:
                multiples[block] = leading[block] * inverses[block]
            for j in range(below, i + np.uint64(1)):
                entries, others = grams[i, j], grams[j, k]
                for block in blocks:
                    entries[block] -= multiples[block] * others[block]
