"""Rows binned into the cells between candidate cuts, and summed-area tables of their products."""

from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Floats, Index, Integers
from tanglebank.jit import inlined, kernel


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


@kernel
def summed_products(design: Floats, x_cell: Integers, y_cell: Integers) -> Floats:
    """design (rows, C) -> (X + 1, Y + 1, C + 1, C).

    Entry [x, y, i, j] is Σ design[:, i] design[:, j] over the rows in cells before x and y.
    Row i = C repeats the diagonal, so that a scan reads it from contiguous memory.
    """
    width = design.shape[1]
    table = np.zeros((x_cell.max() + 2, y_cell.max() + 2, width + 1, width))
    for row in range(len(design)):
        cell, values = table[x_cell[row] + 1, y_cell[row] + 1], design[row]
        for i in range(width):
            value = values[i]
            for j in range(width):
                cell[i, j] += value * values[j]
            cell[width, i] += value * value
    flat = table.reshape(table.shape[0], table.shape[1], -1)
    for x in range(1, flat.shape[0]):
        for y in range(2, flat.shape[1]):
            for entry in range(flat.shape[2]):
                flat[x, y, entry] += flat[x, y - 1, entry]
    for x in range(2, flat.shape[0]):
        for y in range(1, flat.shape[1]):
            for entry in range(flat.shape[2]):
                flat[x, y, entry] += flat[x - 1, y, entry]
    return table


@inlined
def box_corners(table: Floats, box: Integers) -> tuple[Floats, Floats, Floats, Floats]:
    """The table at the corners of a box (x from, y from, x to, y to), for `box_sum`."""
    return (
        table[box[2], box[3]],
        table[box[0], box[3]],
        table[box[2], box[1]],
        table[box[0], box[1]],
    )


@inlined
def box_sum(corners: tuple[Floats, Floats, Floats, Floats], i: Index, j: Index) -> float:
    return (corners[0][i, j] - corners[1][i, j]) - (corners[2][i, j] - corners[3][i, j])
