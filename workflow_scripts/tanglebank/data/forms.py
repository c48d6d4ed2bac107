"""What the reading of a data set settled, so that a later table can be read in the same way."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from tanglebank.arrays import Floats

EARTH_RADIUS = 6_371_008.8
# Up to this error in distances, meridians are drawn parallel, which keeps a grid a grid.
MAX_STRETCH = 0.002


class Projection(NamedTuple):
    """Equirectangular for a small area, and otherwise azimuthal equidistant about its middle.
    All angles are in radians."""

    site: float
    """The longitude from which others are measured, so that a survey may span the date line."""
    east: float
    """That of the middle, from there."""
    middle: float
    """Its latitude."""
    is_small: bool

    @classmethod
    def around(cls, longitude: Floats, latitude: Floats) -> Self:
        east = _east_of(longitude.min(), longitude)
        middle = (latitude.min() + latitude.max()) / 2
        stretch = np.abs(np.cos(latitude) / np.cos(middle) - 1).max()
        is_small = bool(stretch < MAX_STRETCH and np.ptp(east) < 0.1)
        return cls(longitude.min(), (east.min() + east.max()) / 2, middle, is_small)

    def places(self, longitude: Floats, latitude: Floats) -> Floats:
        """(sites, 2), in metres from the middle."""
        east, middle = _east_of(self.site, longitude) - self.east, self.middle
        if self.is_small:
            return EARTH_RADIUS * np.column_stack([east * np.cos(middle), latitude - middle])
        x = np.cos(latitude) * np.sin(east)
        y = np.cos(middle) * np.sin(latitude) - np.sin(middle) * np.cos(latitude) * np.cos(east)
        up = np.sin(middle) * np.sin(latitude) + np.cos(middle) * np.cos(latitude) * np.cos(east)
        arc = np.arctan2(np.hypot(x, y), up)
        return EARTH_RADIUS * np.column_stack([x, y]) / np.sinc(arc / np.pi)[:, None]


def _east_of(origin: float, longitude: Floats) -> Floats:
    return (longitude - origin + np.pi) % (2 * np.pi) - np.pi


@dataclass
class Form:
    """The readers fill it in as they go. No fit depends on it."""

    settings: dict[str, Any] = field(default_factory=dict)
    """The reader's, without those that name other tables."""
    unused: tuple[str, ...] = ()
    """The headings of the columns that were not read."""
    first_date: str | None = None
    time_unit: str | None = None
    """The unit that the times were counted in, if they showed one: a key of `times.SECONDS`, or
    'month'."""
    reference: float = 1.0
    """The typical linear level of the reference genes."""
    axes: tuple[str, ...] = ()
    """The headings of the coordinates, x first."""
    projection: Projection | None = None
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By heading, in order: the names of the groups, or the words of an environment column."""
