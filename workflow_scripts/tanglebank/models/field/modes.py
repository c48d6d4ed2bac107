"""From sites to spatial modes, in which a smooth random field has independent coordinates.

The modes are the eigenvectors of a Matérn covariance between the sites. They are to any layout
what Fourier's waves are to a periodic grid, and a mode's eigenvalue tells how broad it is.
"""

import math
from functools import lru_cache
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
REMEMBERED_TILES = 200


class Modes(NamedTuple):
    """Of one tile, from the finest to the broadest."""

    sites: Integers
    """(n,): the survey's rows."""
    region: int
    loadings: Floats
    """(n, n): each site's part in each mode. Without space it is empty, and a mode is a site."""
    band_starts: Integers
    """(BANDS + 1,): where each band of like breadth begins, and the last ends."""


class Space:
    """A survey's bands of modes, which are the same however it is cut into regions.

    A mode's breadth is the log of its eigenvalue, with 0 for the median mode.
    """

    def __init__(self, places: Floats) -> None:
        """`places` is (sites, 2), or (sites, 0) to leave space out."""
        places = places - places.min(axis=0)
        # Rounded, so that the unit of distance leaves no trace.
        self.places = (places / (places.max(initial=0) or 1)).round(9)
        self.breadths, self.is_flat = np.zeros(BANDS), not self.places.any()
        if self.is_flat:
            return
        self._eigen = lru_cache(REMEMBERED_TILES)(self._decompose)
        tiles = self._tiles(np.arange(len(places)))
        self.reach = RANGE * (np.median([np.ptp(self.places[own], 0).max() for own in tiles]) or 1)
        pooled = np.concatenate([self._eigen(own.tobytes())[0] for own in tiles])
        self._median = np.median(pooled[pooled > NEGLIGIBLE])
        breadths = np.sort(self._breadths(pooled))
        broadest = breadths[-max(math.ceil(BROADEST_SHARE * len(breadths)), len(tiles))]
        self._borders = np.linspace(breadths[0], broadest, BANDS)[1:]
        bands = np.split(breadths, np.searchsorted(breadths, self._borders))
        self.breadths = np.array([band.mean() if len(band) else broadest for band in bands])

    def modes(self, regions: Integers) -> list[Modes]:
        """Of each tile, for `regions` (sites,) that count from 0."""
        return [
            self._modes(sites, region)
            for region in range(regions.max() + 1)
            for sites in self._tiles(np.flatnonzero(regions == region))
        ]

    def _modes(self, sites: Integers, region: int) -> Modes:
        if self.is_flat:
            return Modes(sites, region, np.empty((0, 0)), np.array([0, *[len(sites)] * BANDS]))
        eigenvalues, loadings = self._eigen(sites.tobytes())
        inner = np.searchsorted(self._breadths(eigenvalues), self._borders)
        return Modes(sites, region, loadings, np.array([0, *inner, len(sites)]))

    def _tiles(self, sites: Integers) -> list[Integers]:
        """Halve the sites across their longer side until each part is small enough."""
        if len(sites) <= MAX_TILE or self.is_flat:
            return [sites]
        along = self.places[sites, np.ptp(self.places[sites], axis=0).argmax()]
        halves = np.array_split(sites[along.argsort(kind="stable")], 2)
        return [tile for half in halves for tile in self._tiles(half)]

    def _decompose(self, sites: bytes) -> tuple[Floats, Floats]:
        places = self.places[np.frombuffer(sites, np.int64)] / self.reach
        distances = cdist(places, places)
        eigenvalues, vectors = np.linalg.eigh((1 + distances) * np.exp(-distances))
        return eigenvalues.clip(min=NEGLIGIBLE), np.ascontiguousarray(vectors, np.float32)

    def _breadths(self, eigenvalues: Floats) -> Floats:
        """Rounded, so that modes which symmetry makes equally broad stay together."""
        return np.asarray(np.log(eigenvalues / self._median).clip(min=FINEST).round(3))
