"""From sites to spatial modes, in which a smooth random field has independent coordinates.

The modes are the eigenvectors of a Matérn covariance between the sites. They are to any layout
what Fourier's waves are to a periodic grid, and a mode's eigenvalue tells how broad it is.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers

# Larger surveys are cut into tiles, taken as independent, so that the cost is linear in the sites.
MAX_TILE = 800
RANGE = 0.8  # Of the covariance, as a share of a tile's extent.
# Few patterns are very broad, so unrelated species often match in them. These are left out.
BROADEST_SHARE = 0.02
BANDS = 8
FINEST = -3.0
# An eigenvalue below this is a contrast between samples at one place.
NEGLIGIBLE = 1e-10


class Modes(NamedTuple):
    """T tiles of at most W modes each, pooled into bands of like breadth, some perhaps empty."""

    sites: Integers
    """(sites,): the survey's rows, tile after tile. `loadings` has this order."""
    tile_starts: Integers
    """(T + 1,): where each tile begins in `sites`, and the last ends."""
    loadings: Floats
    """(sites, W): each site's part in the modes of its tile."""
    band_starts: Integers
    """(T, BANDS + 1): where each band begins among a tile's modes, and the last ends."""
    leverages: Floats
    """(sites, BANDS): the sums of squared loadings."""
    breadths: Floats
    """(BANDS,): the mean log eigenvalue, which is 0 for the median mode."""

    @property
    def counts(self) -> Floats:
        """(BANDS,): the modes in each band."""
        return np.diff(self.band_starts).sum(axis=0).astype(float)

    def coordinates(self, values: Floats) -> Floats:
        """(T, variables, W), for `values` (sites, variables) in the survey's order."""
        tiles = (slice(*ends) for ends in pairwise(self.tile_starts))
        return np.array([values[self.sites[tile]].T @ self.loadings[tile] for tile in tiles])


def spatial_modes(places: Floats, environment: Floats) -> Modes:
    """The modes of `places` (sites, 2) that are free of `environment` (sites, any)."""
    places = places - places.min(axis=0)
    # Rounded, so that the unit of distance leaves no trace.
    places = (places / (places.max() or 1)).round(9)
    tiles = _tiles(places, np.arange(len(places)))
    reach = RANGE * (np.median([np.ptp(places[tile], axis=0).max() for tile in tiles]) or 1)
    tile_starts = np.cumsum([0, *map(len, tiles)])
    loadings, eigenvalues = np.zeros((len(places), max(map(len, tiles)))), []
    for tile, rows in zip(tiles, np.split(loadings, tile_starts[1:-1]), strict=True):
        variances, vectors = _modes(places[tile] / reach, environment[tile])
        rows[:, : len(variances)] = vectors
        eigenvalues.append(variances.clip(min=NEGLIGIBLE))
    band_starts, breadths = _bands(eigenvalues)
    leverages = [
        np.column_stack([(band**2).sum(axis=1) for band in np.hsplit(rows, starts)[1:-1]])
        for rows, starts in zip(np.split(loadings, tile_starts[1:-1]), band_starts, strict=True)
    ]
    return Modes(
        np.concatenate(tiles), tile_starts, loadings, band_starts, np.vstack(leverages), breadths
    )


def _tiles(places: Floats, sites: Integers) -> list[Integers]:
    """Halve the sites across their longer side until each part is small enough."""
    if len(sites) <= MAX_TILE:
        return [sites]
    along = places[sites, np.ptp(places[sites], axis=0).argmax()]
    halves = np.array_split(sites[along.argsort(kind="stable")], 2)
    return [tile for half in halves for tile in _tiles(places, half)]


def _modes(places: Floats, environment: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, and eigenvectors (sites, modes) orthogonal to a constant and the environment.

    Leaving those directions out is the same as giving their coefficients a flat prior.
    """
    from scipy.linalg import null_space
    from scipy.spatial.distance import cdist

    contrasts = null_space(np.column_stack([np.ones(len(places)), environment]).T)
    distances = cdist(places, places)
    covariance = (1 + distances) * np.exp(-distances)
    eigenvalues, vectors = np.linalg.eigh(contrasts.T @ covariance @ contrasts)
    return eigenvalues, contrasts @ vectors


def _bands(eigenvalues: list[Floats]) -> tuple[Integers, Floats]:
    """`band_starts` and `breadths`, from each tile's rising eigenvalues."""
    pooled = np.concatenate(eigenvalues)
    between_places = pooled[pooled > NEGLIGIBLE]
    median = np.median(between_places) if len(between_places) else NEGLIGIBLE
    # Rounded, so that modes which symmetry makes equally broad stay together.
    by_tile = [np.log(tile / median).clip(min=FINEST).round(3) for tile in eigenvalues]
    breadths = np.sort(np.concatenate(by_tile))
    broadest = np.quantile(breadths, 1 - BROADEST_SHARE, method="higher")
    borders = np.linspace(breadths[0], np.nextafter(broadest, np.inf), BANDS + 1)
    bands = np.split(breadths, np.searchsorted(breadths, borders))[1:-1]
    return (
        np.array([np.searchsorted(tile, borders) for tile in by_tile]),
        np.array([band.mean() if len(band) else broadest for band in bands]),
    )
