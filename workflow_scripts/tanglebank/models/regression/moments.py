"""Summed-area tables of cross-products, which give any box's Gram matrix in constant time."""

from tanglebank.arrays import Floats, Index, Integers
from tanglebank.compiled.jit import hot, inlined
from tanglebank.compiled.lanes import Number, Numbers


@hot
def sum_products(design: Floats, x_cell: Integers, y_cell: Integers, table: Floats) -> None:
    """design (rows, C) -> table (X + 1, Y + 1, C + 1, C), which starts as zeros.

    Entry [x, y, i, j] is Σ design[:, i] design[:, j] over the rows in cells before x and y.
    Row i = C repeats the diagonal, so that a scan reads it from contiguous memory.
    """
    width = design.shape[1]
    for row in range(len(design)):
        cell, values = table[x_cell[row] + 1, y_cell[row] + 1], design[row]
        for i in range(width):
            value = values[i]
            for j in range(width):
                cell[i, j] += value * values[j]
            cell[width, i] += value * value
    for x in range(1, table.shape[0]):
        for y in range(2, table.shape[1]):
            _add(table[x, y], table[x, y - 1])
    for x in range(2, table.shape[0]):
        for y in range(1, table.shape[1]):
            _add(table[x, y], table[x - 1, y])


@inlined
def _add(total: Floats, part: Floats) -> None:
    for i in range(total.shape[0]):
        for j in range(total.shape[1]):
            total[i, j] += part[i, j]


@inlined
def box_corners(table: Numbers, box: Integers) -> tuple[Numbers, ...]:
    """The table at the corners of a box (x from, y from, x to, y to), for `box_sum`."""
    return (
        table[box[2], box[3]],
        table[box[0], box[3]],
        table[box[2], box[1]],
        table[box[0], box[1]],
    )


@inlined
def box_sum(corners: tuple[Numbers, ...], i: Index, j: Index) -> Number:
    return (corners[0][i, j] - corners[1][i, j]) - (corners[2][i, j] - corners[3][i, j])
