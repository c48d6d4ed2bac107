"""Draws of the regions between which the effects differ.

They come of residuals that are white if the effects are the same everywhere. A rectangle's evidence
is that of its pairs' correlations being off 0, for a few pairs. Dynamic programming sums over every
way to cut the survey into rectangles, by straight cuts within earlier ones, so the draws are exact.
"""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import hot
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.field.cells import Regions
from tanglebank.models.field.priors import (
    CHANGE_SD,
    CUT_LOG_ODDS,
    LEAST_REGION,
    MOST_REGIONS,
    PARTNERS,
)

DRAWS = 200
MOST_STRIPS = 25
# The strips are fewer if rectangles times pairs would pass this.
MOST_WORK = 2e7


def draw_regions(places: Floats, residuals: Floats, rng: np.random.Generator) -> Regions:
    """From `places` (n, 2) and `residuals` (S, n)."""
    species = len(residuals)
    strips = min(MOST_STRIPS, int((8 * MOST_WORK / species**2) ** 0.25))
    borders, cells = zip(*(_strips(along, strips) for along in places.T), strict=True)
    shape = tuple(len(each) - 1 for each in borders)
    variances, axes = np.linalg.eigh(np.cov(residuals))
    white = axes / np.sqrt(variances.clip(min=1e-9)) @ axes.T @ residuals
    # Running totals over the cells: of 1, each species' squares, and each pair's products.
    first, second = np.tril_indices(species, -1)
    totals = np.zeros((shape[0] + 1, shape[1] + 1, 1 + species + len(first)))
    for x, y in np.ndindex(shape):
        inside = white[:, (cells[0] == x) & (cells[1] == y)]
        products = inside @ inside.T
        totals[x + 1, y + 1] = np.hstack(
            [inside.shape[1], products.diagonal(), products[first, second]]
        )
    totals = totals.cumsum(axis=0).cumsum(axis=1)

    evidence = np.full((shape[0], shape[0] + 1, shape[1], shape[1] + 1), -np.inf)
    _weigh(totals, species, np.empty(totals.shape[2]), evidence)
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


@hot
def _weigh(totals: Floats, species: int, sums: Floats, evidence: Floats) -> None:
    """Fill `evidence` (left, right, bottom, top) with log Bayes factors against no change."""
    share = min(2 * PARTNERS / species, 0.5)
    for left, right, bottom, top in np.ndindex(evidence.shape):
        if left >= right or bottom >= top:
            continue
        for k in range(len(sums)):
            sums[k] = totals[right, top, k] - totals[left, top, k]
            sums[k] -= totals[right, bottom, k] - totals[left, bottom, k]
        if sums[0] < LEAST_REGION:
            continue
        widening = 1 + sums[0] * CHANGE_SD**2
        log_odds = math.log(share / (1 - share) / math.sqrt(widening))
        total, weight, at = 0.0, sums[0] * (1 - 1 / widening) / 2, 1 + species
        for i in range(species):
            for j in range(i):
                odds = log_odds + weight * sums[at + j] ** 2 / (sums[1 + i] * sums[1 + j])
                total += max(odds, 0.0) + log((1 - share) * (1 + exp(-abs(odds))))
            at += i
        evidence[left, right, bottom, top] = total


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
