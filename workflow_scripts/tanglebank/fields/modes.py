"""From sites to spatial modes, in which a smooth random field has independent coordinates.

The modes are the eigenvectors of a Matérn covariance between the sites. They are to any layout
what Fourier's waves are to a periodic grid, and a mode's eigenvalue tells how broad it is.
"""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers

# Larger surveys are cut into tiles, taken as independent, so that the cost is linear in the sites.
MAX_TILE = 800
RANGE = 0.8  # Of the covariance, as a share of a tile's extent.
# Few patterns are very broad, so unrelated species often match in them. These are left out.
BROADEST_SHARE = 0.02
BANDS = 10
FINEST = -3.0
# An eigenvalue below this is a contrast between samples at one place.
NEGLIGIBLE = 1e-10


class Bands(NamedTuple):
    """Modes of like breadth, pooled."""

    coordinates: Floats
    """(variables, modes), band after band."""
    starts: Integers
    """(bands + 1,): where each band begins, and the last ends."""
    breadths: Floats
    """(bands,): the mean log eigenvalue, which is 0 for the median mode."""


def spatial_bands(places: Floats, values: Floats, environment: Floats) -> Bands:
    """Pool the modes of `values` (sites, variables) that are free of `environment` (sites, any)."""
    places = places - places.min(axis=0)
    # Rounded, so that the unit of distance leaves no trace.
    places = (places / (places.max() or 1)).round(9)
    tiles = _tiles(places, np.arange(len(places)))
    reach = RANGE * (np.median([np.ptp(places[tile], axis=0).max() for tile in tiles]) or 1)
    eigenvalues, coordinates = [], []
    for tile in tiles:
        variances, modes = _modes(places[tile] / reach, environment[tile])
        eigenvalues.append(variances.clip(min=NEGLIGIBLE))
        coordinates.append(modes.T @ values[tile])
    return _pooled(np.concatenate(eigenvalues), np.vstack(coordinates))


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


def _pooled(eigenvalues: Floats, coordinates: Floats) -> Bands:
    between_places = eigenvalues[eigenvalues > NEGLIGIBLE]
    median = np.median(between_places) if len(between_places) else NEGLIGIBLE
    # Rounded, so that modes which symmetry makes equally broad stay together.
    breadths = np.log(eigenvalues / median).clip(min=FINEST).round(3)
    kept = breadths <= np.quantile(breadths, 1 - BROADEST_SHARE, method="higher")
    order = np.flatnonzero(kept)[breadths[kept].argsort(kind="stable")]
    breadths, coordinates = breadths[order], coordinates[order]
    borders = np.linspace(breadths.min(), breadths.max(), BANDS + 1)[1:-1]
    starts = np.unique([0, *np.searchsorted(breadths, borders), len(breadths)])
    mean_breadths = np.add.reduceat(breadths, starts[:-1]) / np.diff(starts)
    return Bands(np.ascontiguousarray(coordinates.T), starts, mean_breadths)
