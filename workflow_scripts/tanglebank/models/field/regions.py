"""The search for regions, between which the effects differ.

It is given residuals that are white if the effects are the same everywhere. A rectangle's evidence
is that of its pairs' correlations being off 0, for a few pairs. Dynamic programming finds the most
probable way to cut the survey into rectangles, by straight cuts within earlier ones.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import hot
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.field.priors import (
    CHANGE_SD,
    CUT_LOG_ODDS,
    LEAST_REGION,
    MOST_REGIONS,
    PARTNERS,
)

MOST_STRIPS = 25
# The strips are fewer if rectangles times pairs would pass this.
MOST_WORK = 2e7


class Regions(NamedTuple):
    """On X × Y cells."""

    x_borders: Floats
    y_borders: Floats
    cells: Integers
    """(2, n): each site's."""
    labels: Integers
    """(X, Y): each cell's region, from 0."""

    @property
    def of_sites(self) -> Integers:
        return self.labels[*self.cells]


def find_regions(places: Floats, residuals: Floats) -> Regions:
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
    cost = math.log(sum(shape)) - CUT_LOG_ODDS
    while True:
        cuts, labels = np.zeros(evidence.shape, np.int64), np.zeros(shape, np.int64)
        _best_cuts(evidence.copy(), cost, cuts)
        if _label(cuts, labels, (0, shape[0], 0, shape[1]), 0) <= MOST_REGIONS:
            return Regions(borders[0], borders[1], np.array(cells), labels)
        cost *= 1.5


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
def _best_cuts(best: Floats, cost: float, cuts: Integers) -> None:
    """Raise each rectangle's evidence to that of its best division, and note its first cut: at x
    if that is above 0, at -y if it is below."""
    columns, _, rows, _ = best.shape
    for wider, higher, left, bottom in np.ndindex((columns, rows, columns, rows)):
        right, top = left + wider + 1, bottom + higher + 1
        if right > columns or top > rows:
            continue
        at = left, right, bottom, top
        for x in range(left + 1, right):
            value = best[left, x, bottom, top] + best[x, right, bottom, top] - cost
            if value > best[at]:
                best[at], cuts[at] = value, x
        for y in range(bottom + 1, top):
            value = best[left, right, bottom, y] + best[left, right, y, top] - cost
            if value > best[at]:
                best[at], cuts[at] = value, -y


def _label(cuts: Integers, labels: Integers, box: tuple[int, int, int, int], first: int) -> int:
    """Number the box's regions from `first`, and return the next number."""
    (left, right, bottom, top), cut = box, int(cuts[box])
    if not cut:
        labels[left:right, bottom:top] = first
        return first + 1
    if cut > 0:
        halves = (left, cut, bottom, top), (cut, right, bottom, top)
    else:
        halves = (left, right, bottom, -cut), (left, right, -cut, top)
    return _label(cuts, labels, halves[1], _label(cuts, labels, halves[0], first))
