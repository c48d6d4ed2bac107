"""From the surveyed sites to others.

The model gives a field's variance in each band of the surveyed sites' modes, which says nothing of
any other place. So the field is given the covariance function, of a small range of them, whose
variances in those bands are most like its own. A site is predicted from its nearest neighbours.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.spatial import KDTree
lazy from scipy.spatial.distance import cdist

from tanglebank.arrays import Floats, Integers
lazy from tanglebank.models.field.modes import Space

NEIGHBOURS = 20
# Of distances in units of the modes' range: short and rough, long and rough, and long and smooth.
KERNELS: tuple[Callable[[Floats], Floats], ...] = (
    lambda distance: np.exp(-10 * distance),
    lambda distance: np.exp(-distance),
    lambda distance: (1 + distance) * np.exp(-distance),
)
# A shape is noise of variance 1, plus a kernel at one of these heights in a typical mode.
SHAPES = list(product(range(len(KERNELS)), np.exp(np.arange(-12.0, 7))))
FAR_AWAY = 1e3


class Kriging(NamedTuple):
    places: Floats
    """(kept sites, 2), in units of the range."""
    rows: Integers
    """(kept sites,): in the survey."""
    origin: Floats
    unit: float
    shares: Floats
    """(G,): of the modes."""
    spectra: Floats
    """(kernels, G): each kernel's variances, in units of its `typical` one."""
    typical: Floats

    def towards(
        self, places: Floats, own_rows: Integers | None = None
    ) -> Callable[[Floats, Floats], tuple[Floats, Floats]]:
        """A function of K fields' values at the kept sites, and of their variances (K, G).

        It gives their means (K, n) at `places`, and their s.d.s as multiples of that at a surveyed
        site given all others. A site in `own_rows` does not inform itself.
        """
        places = np.nan_to_num((places - self.origin) / self.unit, nan=FAR_AWAY)
        count = min(NEIGHBOURS, len(self.places) - 1)
        distances, nearest = KDTree(self.places).query(places, count + 1)
        is_own = self.rows[nearest] == (-1 if own_rows is None else own_rows[:, None])
        order = is_own.argsort(axis=1, kind="stable")[:, :count]
        distances, nearest = (np.take_along_axis(each, order, 1) for each in (distances, nearest))
        around = self.places[nearest]
        between = np.linalg.norm(around[:, None] - around[:, :, None], axis=3)
        shapes = np.array([1 + height * self.spectra[kernel] for kernel, height in SHAPES])
        covariances = cache(lambda kernel: KERNELS[kernel](between))

        @cache
        def weights_and_sds(shape: int) -> tuple[csr_array, Floats]:
            kernel, height = SHAPES[shape]
            height /= self.typical[kernel]
            towards = height * KERNELS[kernel](distances)
            system = height * covariances(kernel) + np.eye(count)
            weights = np.linalg.solve(system, towards[..., None])[..., 0]
            variances = 1 + (height - (weights * towards).sum(axis=1)).clip(min=0)
            rows = np.arange(0, weights.size + 1, count)
            matrix = csr_array((weights.flat, nearest.flat, rows), (len(places), len(self.places)))
            return matrix, np.sqrt(variances * (self.shares / shapes[shape]).sum())

        def predict(values: Floats, spectra: Floats) -> tuple[Floats, Floats]:
            # Kullback and Leibler's divergence, with each shape at its best size.
            misfits = (
                np.log((spectra * self.shares) @ (1 / shapes.T)) + np.log(shapes) @ self.shares
            )
            chosen, (means, sds) = misfits.argmin(axis=1), np.empty((2, len(values), len(places)))
            for shape in set(chosen.tolist()):
                weights, sds[chosen == shape] = weights_and_sds(shape)
                means[chosen == shape] = values[chosen == shape] @ weights.T
            return means, sds

        return predict


def make_kriging(space: Space, places: Floats, kept: Integers) -> Kriging:
    """For a survey at these `places`, of which the rows `kept` inform other sites."""
    tile = space.modes(np.zeros(len(places), np.int64))[0]
    scaled, counts = space.places / space.reach, np.diff(tile.band_starts)
    distances, loadings = cdist(scaled[tile.sites], scaled[tile.sites]), tile.loadings.astype(float)
    members = np.eye(len(counts)).repeat(counts, axis=0) / counts.clip(min=1)
    by_mode = np.array([(kernel(distances) @ loadings * loadings).sum(0) for kernel in KERNELS])
    by_mode = by_mode.clip(min=0)
    typical = np.array([np.median(row[row > 1e-10]) for row in by_mode])
    unit = float(np.ptp(places, axis=0).max() * space.reach)
    spectra = by_mode @ members / typical[:, None]
    return Kriging(
        scaled[kept], kept, places.min(axis=0), unit, counts / counts.sum(), spectra, typical
    )
