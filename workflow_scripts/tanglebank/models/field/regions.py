"""Draws of the regions between which the effects differ.

They come of residuals without landscapes. Before the links are known, a rectangle's evidence is
that of a few pairs' correlations being off those of the whole survey. After, it is that of each
species' regression on its regulators. Dynamic programming sums over every way to cut the survey
into rectangles, by straight cuts within earlier ones, so the draws are exact.
"""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.jit import hot, inlined
from tanglebank.compiled.small_matrices import invert
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.field.cells import Regions
from tanglebank.models.field.priors import (
    CHANGE_SD,
    CUT_LOG_ODDS,
    LEAST_REGION,
    MOST_REGIONS,
    PARTNERS,
    REGION_VARIANCE,
)

DRAWS = 200
MOST_STRIPS = 25
# The strips are fewer if rectangles times pairs would pass this.
MOST_WORK = 2e7


def draw_regions(
    places: Floats, residuals: Floats, regulators: Mask | None, rng: np.random.Generator
) -> Regions:
    """From `places` (n, 2), `residuals` (S, n) and any `regulators` (S, S) of each species."""
    species = len(residuals)
    strips = min(MOST_STRIPS, int((8 * MOST_WORK / species**2) ** 0.25))
    borders, cells = zip(*(_strips(along, strips) for along in places.T), strict=True)
    shape = tuple(len(each) - 1 for each in borders)
    if regulators is None:
        variances, axes = np.linalg.eigh(np.cov(residuals))
        residuals = axes / np.sqrt(variances.clip(min=1e-9)) @ axes.T @ residuals
    residuals = residuals / residuals.std(axis=1, keepdims=True).clip(min=1e-9)
    # Running totals over the cells, of the products of the species and 1.
    columns = np.vstack([residuals, np.ones(len(places))])
    totals = np.zeros((shape[0] + 1, shape[1] + 1, species + 1, species + 1))
    for x, y in np.ndindex(shape):
        inside = columns[:, (cells[0] == x) & (cells[1] == y)]
        totals[x + 1, y + 1] = inside @ inside.T
    totals = totals.cumsum(axis=0).cumsum(axis=1)

    between = (totals[None, :, :, -1, -1] - totals[:-1, None, :, -1, -1]).clip(min=0)
    sites = between[:, :, None] - between[:, :, :-1, None]
    evidence = np.ascontiguousarray(np.where(sites >= LEAST_REGION, 0, -np.inf))
    if regulators is None:
        _weigh_pairs(totals, np.empty(species), evidence)
    else:
        for target, own in enumerate(regulators):
            used = np.r_[np.flatnonzero(own), species, target]
            own_totals = np.ascontiguousarray(totals[:, :, used[:, None], used])
            _weigh_regression(own_totals, np.empty((len(used),) * 2), evidence)
    labels = draw_labels(evidence, math.log(sum(shape)) - CUT_LOG_ODDS, rng)
    return Regions(borders[0], borders[1], labels)


def draw_labels(evidence: Floats, cost: float, rng: np.random.Generator) -> Integers:
    """(DRAWS, X, Y). A way of cutting has its rectangles' evidence, less `cost` for each cut, as
    its log weight. The cost is raised if any draw has too many regions."""
    columns, _, rows, _ = evidence.shape
    while True:
        sums, labels = evidence.copy(), np.zeros((DRAWS, columns, rows), np.int64)
        _sum_cuts(sums, cost)
        for each in labels:
            _label(each, (0, columns, 0, rows), evidence, sums, cost, rng)
        if labels.max() < MOST_REGIONS:
            return labels
        cost *= 1.3


def _strips(along: Floats, most: int) -> tuple[Floats, Integers]:
    """The borders of strips with about equal numbers of sites, and each site's strip."""
    distinct = np.unique(along)
    starts = np.arange(1, len(distinct))
    if len(distinct) > most:
        quantiles = np.quantile(along, np.arange(1, most) / most, method="higher")
        starts = np.setdiff1d(np.searchsorted(distinct, quantiles), 0)
    inner = (distinct[starts - 1] + distinct[starts]) / 2
    return np.hstack([distinct[0], inner, distinct[-1]]), np.searchsorted(inner, along)


@inlined
def _total(totals: Floats, box: tuple[int, ...], i: int, j: int) -> float:
    left, right, bottom, top = box
    whole = totals[right, top, i, j] + totals[left, bottom, i, j]
    return float(whole - totals[left, top, i, j] - totals[right, bottom, i, j])


@hot
def _weigh_pairs(totals: Floats, squares: Floats, evidence: Floats) -> None:
    """Add the log Bayes factors against no change to `evidence` (left, right, bottom, top)."""
    species = len(squares)
    share = min(2 * PARTNERS / species, 0.5)
    for box in np.ndindex(evidence.shape):
        if evidence[box] == -math.inf:
            continue
        sites = _total(totals, box, species, species)
        widening = 1 + sites * CHANGE_SD**2
        log_odds = math.log(share / (1 - share) / math.sqrt(widening))
        total, weight = 0.0, sites * (1 - 1 / widening) / 2
        for i in range(species):
            squares[i] = _total(totals, box, i, i)
            for j in range(i):
                fit = _total(totals, box, i, j) ** 2 / (squares[i] * squares[j])
                odds = log_odds + weight * fit
                total += max(odds, 0.0) + log((1 - share) * (1 + exp(-abs(odds))))
        evidence[box] += total


@hot
def _weigh_regression(totals: Floats, gram: Floats, evidence: Floats) -> None:
    """Add the log evidence for the last column's regression on the others, of which 1 is the last.

    Its variance is inverse gamma, and its coefficients are normal given that.
    """
    size, (shape, scale) = len(gram), REGION_VARIANCE
    for box in np.ndindex(evidence.shape):
        if evidence[box] == -math.inf:
            continue
        sites = _total(totals, box, size - 2, size - 2)
        for i in range(size):
            for j in range(size):
                gram[i, j] = _total(totals, box, i, j)
            gram[i, i] += 1.0 if i < size - 1 else 2 * scale
        log_determinant = invert(gram)
        total = (shape + sites / 2 - 0.5) * math.log(gram[-1, -1]) - log_determinant / 2
        total += math.lgamma(shape + sites / 2) - math.lgamma(shape) + shape * math.log(2 * scale)
        evidence[box] += total


@hot
def _sum_cuts(sums: Floats, cost: float) -> None:
    """Raise each rectangle's log evidence to the log of its sum over all ways of cutting it."""
    columns, _, rows, _ = sums.shape
    for wider, higher, left, bottom in np.ndindex((columns, rows, columns, rows)):
        right, top = left + wider + 1, bottom + higher + 1
        if right > columns or top > rows:
            continue
        total = sums[left, right, bottom, top]
        for x in range(left + 1, right):
            halves = sums[left, x, bottom, top] + sums[x, right, bottom, top]
            total = np.logaddexp(total, halves - cost)
        for y in range(bottom + 1, top):
            halves = sums[left, right, bottom, y] + sums[left, right, y, top]
            total = np.logaddexp(total, halves - cost)
        sums[left, right, bottom, top] = total


def _label(
    labels: Integers,
    whole: tuple[int, int, int, int],
    evidence: Floats,
    sums: Floats,
    cost: float,
    rng: np.random.Generator,
) -> None:
    """Cut the `whole` at random, and number its regions in `labels`."""
    boxes, count = [whole], 0
    while boxes:
        left, right, bottom, top = box = boxes.pop()
        xs, ys = np.arange(left + 1, right), np.arange(bottom + 1, top)
        weights = np.hstack(
            [
                evidence[box],
                sums[left, xs, bottom, top] + sums[xs, right, bottom, top] - cost,
                sums[left, right, bottom, ys] + sums[left, right, ys, top] - cost,
            ]
        )
        choice = int((weights + rng.gumbel(size=len(weights))).argmax())
        if not choice:
            labels[left:right, bottom:top], count = count, count + 1
        elif (x := left + choice) < right:
            boxes += [(left, x, bottom, top), (x, right, bottom, top)]
        else:
            y = bottom + choice - len(xs)
            boxes += [(left, right, bottom, y), (left, right, y, top)]
