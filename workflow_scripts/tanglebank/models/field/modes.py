"""From sites to spatial modes, in which a smooth random field has independent coordinates.

The modes are the eigenvectors of a Matérn covariance between the sites. They are to any layout
what Fourier's waves are to a periodic grid, and a mode's eigenvalue tells how broad it is.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from tanglebank.arrays import Floats, Integers

RANGE = 0.8  # Of the covariance, as a share of a tile's extent.
# Larger regions are cut into tiles, taken as independent, so that the cost is linear in the sites.
MAX_TILE = 800
BANDS = 8  # One for each of the kernels' lanes.
# Few patterns are very broad, so unrelated species often match in them. These make the last band.
BROADEST_SHARE = 0.02
FINEST = -3.0
# An eigenvalue below this is a contrast between samples at one place.
NEGLIGIBLE = 1e-10


class Modes(NamedTuple):
    """Of one tile, from the finest to the broadest."""

    sites: Integers
    """(n,): the survey's rows."""
    region: int
    loadings: Floats
    """(n, n): each site's part in each mode. Without space it is empty, and a mode is a site."""
    band_starts: Integers
    """(BANDS + 1,): where each band of like breadth begins, and the last ends."""


def spatial_modes(places: Floats, regions: Integers) -> tuple[list[Modes], Floats]:
    """Each tile's modes, and the bands' breadths: log eigenvalues, with 0 for the median mode.

    `places` is (sites, 2), or (sites, 0) to leave space out.
    """
    if places.size:
        places = places - places.min(axis=0)
        # Rounded, so that the unit of distance leaves no trace.
        places = (places / (places.max() or 1)).round(9)
    tiles = [
        (tile, region)
        for region in range(regions.max() + 1)
        for tile in _tiles(places, np.flatnonzero(regions == region))
    ]
    if not places.any():
        return [
            Modes(tile, region, np.empty((0, 0)), np.array([0, *[len(tile)] * BANDS]))
            for tile, region in tiles
        ], np.zeros(BANDS)
    reach = RANGE * (np.median([np.ptp(places[tile], axis=0).max() for tile, _ in tiles]) or 1)
    eigenvalues, loadings = zip(*(_modes(places[tile] / reach) for tile, _ in tiles), strict=True)
    band_starts, breadths = _bands(eigenvalues)
    parts = zip(tiles, loadings, band_starts, strict=True)
    return [Modes(*tile, vectors, starts) for tile, vectors, starts in parts], breadths


def _tiles(places: Floats, sites: Integers) -> list[Integers]:
    """Halve the sites across their longer side until each part is small enough."""
    if len(sites) <= MAX_TILE:
        return [sites]
    if places.size:
        sites = sites[places[sites, np.ptp(places[sites], axis=0).argmax()].argsort(kind="stable")]
    return [tile for half in np.array_split(sites, 2) for tile in _tiles(places, half)]


def _modes(places: Floats) -> tuple[Floats, Floats]:
    distances = cdist(places, places)
    eigenvalues, vectors = np.linalg.eigh((1 + distances) * np.exp(-distances))
    return eigenvalues.clip(min=NEGLIGIBLE), np.ascontiguousarray(vectors, np.float32)


def _bands(eigenvalues: tuple[Floats, ...]) -> tuple[Integers, Floats]:
    """Each tile's `band_starts`, and the breadths, from the tiles' rising eigenvalues."""
    pooled = np.concatenate(eigenvalues)
    median = np.median(pooled[pooled > NEGLIGIBLE])
    # Rounded, so that modes which symmetry makes equally broad stay together.
    by_tile = [np.log(tile / median).clip(min=FINEST).round(3) for tile in eigenvalues]
    breadths = np.sort(np.concatenate(by_tile))
    broadest = breadths[-max(math.ceil(BROADEST_SHARE * len(breadths)), len(by_tile))]
    borders = np.append(np.linspace(breadths[0], broadest, BANDS), np.inf)
    bands = np.split(breadths, np.searchsorted(breadths, borders))[1:-1]
    return (
        np.array([np.searchsorted(tile, borders) for tile in by_tile]),
        np.array([band.mean() if len(band) else broadest for band in bands]),
    )
