"""Between the sites, where bounds and curves are simple, and the modes, where the density is.

In a mode of band g, w = (x, gradients) has the precision Ω_g. Take a matrix Λ that exceeds every
Ω_g, and draw

    v ~ N((Λ - Ω_g) w, Λ - Ω_g)

in each mode. Given v, the density of w is exp(w · v - w' Λ w / 2) in every mode alike, and hence
also at every site on its own.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inner, kernel
from tanglebank.compiled.lanes import LANES
from tanglebank.models.field.community import Tiles

# Keeps each difference positive definite.
MARGIN = 1e-6


class Rotated(NamedTuple):
    """`Sites.values` in modes, as they were last measured."""

    values: Floats
    """(N, K + P)"""
    slopes: Floats
    """(S, P): those that x was then free of."""


@kernel
def measure(tiles: Tiles, values: Floats, rotated: Floats, drawn: int, moments: Floats) -> None:
    """Turn the first `drawn` rows of `values` into modes, and sum all rows' products by band."""
    size = len(values)
    moments.fill(0.0)
    for tile, starts in enumerate(tiles.band_starts):
        first, count = starts[0], starts[-1] - starts[0]
        own = np.empty((drawn, count), np.float32)
        for row in range(drawn):
            for site in range(count):
                own[row, site] = values[row, first + site]
        if len(tiles.loadings):
            loadings = tiles.loadings[tiles.offsets[tile] : tiles.offsets[tile + 1]]
            own = np.dot(own, loadings.reshape(count, count))
        for mode in range(count):
            for row in range(drawn):
                rotated[first + mode, row] = own[row, mode]
        sums = moments[tiles.regions[tile]]
        for band in range(LANES):
            if starts[band] < starts[band + 1]:
                modes = rotated[starts[band] : starts[band + 1]]
                products = np.dot(modes.T, modes)
                for i in range(size):
                    for j in range(size):
                        sums[i, j * LANES + band] += products[i, j]


@inner
def fill_bound(bands: Floats, counts: Floats, bound: Floats) -> None:
    """Λ, from a region's Ω (K, K · G): the fullest band's, with enough on its diagonal to make each
    difference dominant there."""
    fullest = 0
    for band in range(LANES):
        fullest = band if counts[band] > counts[fullest] else fullest
    for i in range(len(bound)):
        for j in range(len(bound)):
            bound[i, j] = bands[i, j * LANES + fullest]
        extra = 0.0
        for band in range(LANES):
            if counts[band]:
                shortfall = 0.0
                for j in range(len(bound)):
                    gap = bound[i, j] - bands[i, j * LANES + band]
                    shortfall += -gap if i == j else abs(gap)
                extra = max(extra, shortfall)
        bound[i, i] += extra + MARGIN * bound[i, i]


@inner
def _fill_roots(bands: Floats, band: int, bound: Floats, lower: Floats, upper: Floats) -> None:
    """Cholesky's factors of Λ - Ω_g."""
    for i in range(len(bound)):
        for j in range(i + 1):
            entry = bound[i, j] - bands[i, j * LANES + band]
            for k in range(j):
                entry -= lower[i, k] * lower[j, k]
            entry = entry / lower[j, j] if j < i else math.sqrt(max(entry, MARGIN**2 * bound[i, i]))
            lower[i, j] = upper[j, i] = entry


@kernel
def draw_pulls(
    tiles: Tiles,
    rotated: Rotated,
    slopes: Floats,
    bands: Floats,
    bounds: Floats,
    pulls: Floats,
    rng: np.random.Generator,
) -> None:
    """Fill `pulls` (K, N) with v, from each region's Ω in `bands` and Λ in `bounds`."""
    size = len(pulls)
    mixing = np.zeros((rotated.values.shape[1], size))
    lower, upper = np.zeros((size, size)), np.zeros((size, size))
    for i in range(size):
        mixing[i, i] = 1.0
    for i, p in np.ndindex(slopes.shape):
        mixing[size + p, i] = rotated.slopes[i, p] - slopes[i, p]
    for tile, starts in enumerate(tiles.band_starts):
        first, count, region = starts[0], starts[-1] - starts[0], tiles.regions[tile]
        in_modes = np.empty((count, size), np.float32)
        for band in range(LANES):
            if starts[band] < starts[band + 1]:
                _fill_roots(bands[region], band, bounds[region], lower, upper)
                modes = rotated.values[starts[band] : starts[band + 1]]
                own = np.dot(np.dot(modes, mixing), lower)
                for mode, i in np.ndindex(own.shape):
                    own[mode, i] += rng.standard_normal()
                own = np.dot(own, upper)
                for mode, i in np.ndindex(own.shape):
                    in_modes[starts[band] - first + mode, i] = own[mode, i]
        loadings = tiles.loadings[tiles.offsets[tile] : tiles.offsets[tile + 1]]
        at_sites = np.dot(loadings.reshape(count, count), in_modes)
        for i, site in np.ndindex((size, count)):
            pulls[i, first + site] = at_sites[site, i]
