"""The inverse-distance mean over a site's surveyed neighbours (thesis 5.2.3)."""

import numpy as np
lazy from scipy.spatial import KDTree

from tanglebank.arrays import Floats, Integers
from tanglebank.errors import InputError

NEAREST = 4
MAX_PAIRS = 10_000_000
# Sites are a grid if this share of them has a neighbour one step along an axis.
GRID_SHARE = 0.75
# In steps: beyond the next cell, with room for rounded coordinates, and short of the diagonal.
ONE_STEP = 1.2
ROUNDING = 1 + 1e-9


class Neighbourhood:
    """Samples at one place are averaged, and are not each other's neighbours.

    Sites without coordinates count as one place, so that none has a neighbour.
    """

    def __init__(self, sites: Floats, radius: float | None) -> None:
        sites = sites if sites.size else np.zeros((len(sites), 2))
        places, self._place_of = np.unique(sites, axis=0, return_inverse=True)
        self._place_count = len(places)
        self._centre, self._neighbour = _neighbour_pairs(places, radius)
        self._closeness = 1 / np.hypot(*(places[self._centre] - places[self._neighbour]).T)

    def mean(self, values: Floats) -> Floats:
        """(sites,) -> (sites,). A site with no surveyed neighbour gets the mean of all sites."""
        surveyed = ~np.isnan(values)
        samples = np.bincount(self._place_of, surveyed)
        at_place = np.bincount(self._place_of, np.nan_to_num(values)) / np.maximum(samples, 1)
        weights = self._closeness * (samples[self._neighbour] > 0)
        total = np.bincount(self._centre, weights * at_place[self._neighbour], self._place_count)
        weight = np.bincount(self._centre, weights, self._place_count)
        means = np.full(self._place_count, np.nanmean(values))
        return np.divide(total, weight, out=means, where=weight > 0)[self._place_of]

    def filled(self, levels: Floats) -> Floats:
        """(sites, variables), with each gap set to the neighbours' mean."""
        levels = levels.copy()
        for column in levels.T:
            if (gaps := np.isnan(column)).any():
                column[gaps] = self.mean(column)[gaps]
        return levels


def _neighbour_pairs(places: Floats, radius: float | None) -> Integers:
    """(2, pairs): each place, and a neighbour of it."""

    def pairs_within(tree: KDTree, reach: float | Floats) -> Integers:
        found = tree.query_ball_point(tree.data, reach, return_sorted=True)
        centres = np.repeat(np.arange(len(found)), [len(near) for near in found])
        pairs = np.stack([centres, np.concatenate(found)])
        return pairs[:, pairs[0] != pairs[1]]

    tree = KDTree(places)
    nearest = tree.query(places, min(NEAREST, len(places) - 1) + 1)[0].reshape(len(places), -1)
    if radius is not None:
        if radius * ROUNDING < nearest[:, 1:].min(initial=np.inf):
            raise InputError(f"radius={radius:g} leaves every site without a neighbour.")
        if tree.count_neighbors(tree, radius) > MAX_PAIRS:
            raise InputError(
                f"radius={radius:g} makes more than {MAX_PAIRS:,} pairs of neighbours."
            )
        return pairs_within(tree, radius * ROUNDING)

    gaps = [np.diff(np.unique(axis)) for axis in places.T]
    steps = [np.quantile(gap, 0.5, method="lower") if len(gap) else 1.0 for gap in gaps]
    on_grid = pairs_within(KDTree(places / steps), ONE_STEP)
    if len(np.unique(on_grid[0])) >= GRID_SHARE * len(places):
        return on_grid
    return pairs_within(tree, nearest[:, -1] * ROUNDING)
