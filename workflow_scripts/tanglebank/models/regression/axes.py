"""Rows binned into the cells between the places where a cut may fall."""

from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Axis:
    """The cells along one axis. Gap g, from 1, lies between cells g - 1 and g."""

    cell_of: Integers
    """(rows,)"""
    gap_lengths: Floats
    """(cells - 1,), adding up to 1."""
    borders: Floats
    """(cells + 1,): the coordinates of the two outer ends and of the middle of each gap."""

    @property
    def cells(self) -> int:
        return len(self.borders) - 1


def make_axis(coordinates: Floats, max_gaps: int) -> Axis:
    """The gaps between distinct coordinates. If there are too many, those at quantiles are kept,
    and each takes over the lengths of the dropped gaps nearest to it."""
    distinct = np.unique(coordinates)
    if len(distinct) == 1:
        ends = distinct + np.array([-0.5, 0.5])
        return Axis(np.zeros(len(coordinates), np.int64), np.empty(0), ends)

    widths = np.diff(distinct)
    middles = kept = distinct[:-1] + widths / 2
    if len(middles) > max_gaps:
        shares = np.arange(1, max_gaps + 1) / (max_gaps + 1)
        kept = np.quantile(middles, shares, method="inverted_cdf")
    heir = np.searchsorted((kept[1:] + kept[:-1]) / 2, middles)
    return Axis(
        cell_of=np.searchsorted(kept, coordinates),
        gap_lengths=np.bincount(heir, widths) / widths.sum(),
        borders=np.r_[distinct[0] - widths[0] / 2, kept, distinct[-1] + widths[-1] / 2],
    )


def labelled_axis(cell_of: Integers, cells: int) -> Axis:
    """Cells that are given. Some may be empty."""
    return Axis(
        cell_of,
        np.full(cells - 1, 1 / max(cells - 1, 1)),
        np.linspace(-0.5, cells - 0.5, cells + 1),
    )
