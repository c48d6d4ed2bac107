"""A survey's cells, the regions that they are drawn into, and the maps that follow."""

from typing import NamedTuple, Self

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.fit import Maps


class Regions(NamedTuple):
    """On X × Y cells."""

    x_borders: Floats
    y_borders: Floats
    labels: Integers
    """(draws, X, Y): each cell's region, from 0."""

    @classmethod
    def whole(cls) -> Self:
        return cls(np.zeros(2), np.zeros(2), np.zeros((1, 1, 1), np.int64))

    @property
    def are_several(self) -> bool:
        """In most draws."""
        return bool(self.labels.any(axis=(1, 2)).mean() > 0.5)

    @property
    def commonest(self) -> Integers:
        draws, counts = np.unique(self.labels, axis=0, return_counts=True)
        return np.asarray(draws[counts.argmax()])

    def cells(self, places: Floats) -> tuple[Integers, Integers]:
        """The nearest to each of `places`, which are (n, 2), or (n, 0) if they are not known."""
        x, y = places.T if places.size else np.zeros((2, len(places)))
        return np.searchsorted(self.x_borders[1:-1], x), np.searchsorted(self.y_borders[1:-1], y)

    def maps(self, places: Floats) -> Maps:
        """Without coefficients."""
        labels, sites = self.labels, np.zeros(self.labels.shape[1:], np.int64)
        np.add.at(sites, self.cells(places), 1)
        return Maps(
            self.x_borders,
            self.y_borders,
            sites,
            x_boundaries=(np.diff(labels, axis=1) != 0).mean(axis=0),
            y_boundaries=(np.diff(labels, axis=2) != 0).mean(axis=0),
            x_co_occurrence=(labels[:, :, None] == labels[:, None]).mean(axis=(0, 3)),
            coefficients=np.empty((0, *sites.shape), np.float32),
        )
