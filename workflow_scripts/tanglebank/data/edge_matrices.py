"""A matrix of edges, with regulators along one side and targets along the other, becomes a list."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from tanglebank.data.cells import MISSING, TRUTHS, as_text, is_number
from tanglebank.data.groups import Labels
from tanglebank.data.numbers import read_numbers
from tanglebank.data.roles import REGULATOR, TARGET
from tanglebank.data.table import Table

# A side this many times as long as the other, which has most of its names too, lists all the genes.
LONGER = 3


def is_matrix(last_row: Sequence[object]) -> bool:
    """A list of edges has two names in a row, and a matrix one, followed by numbers."""
    cells = [as_text(cell).casefold() for cell in last_row[1:]]
    return len(cells) > 2 and all(is_number(c) or c in MISSING or c in TRUTHS for c in cells)


def listed_edges(
    table: Table, fields: list[str], regulators: Collection[str], directed: bool, corner: str
) -> Table:
    """A row of `fields` for each cell that is neither 0 nor empty. The first column has names.

    `regulators` are those of the analysis, and `corner` may say what the rows are.
    """
    if len(set(table.headings[1:])) < len(table.headings) - 1:
        raise table.fault("it is a matrix, but its first row does not name each column once.")
    values = np.nan_to_num(read_numbers(table, range(1, len(table.headings))))
    rows, columns = np.nonzero(values)
    names = table.filled_labels(table.headings[0]), np.array(table.headings[1:], object)
    ends = [names[0][rows], names[1][columns]]
    pairs = set(zip(*ends, strict=True))
    symmetric = pairs == {(second, first) for first, second in pairs}
    if directed and not symmetric and not _rows_regulate(table, corner, names, ends, regulators):
        ends.reverse()
    cells = np.column_stack([*ends, values[rows, columns]])
    return replace(table, headings=fields, cells=cells, places=table.places[rows], row_names=())


def _rows_regulate(
    table: Table,
    corner: str,
    names: tuple[Labels, Labels],
    ends: list[Labels],
    regulators: Collection[str],
) -> bool:
    """Programs differ in which side is which, so it takes evidence."""
    rows_are = re.split(r"[\\/]", corner)[0]
    if REGULATOR.fits(rows_are) or TARGET.fits(rows_are):
        return REGULATOR.fits(rows_are)
    listed = [2 * len(set(end).intersection(regulators)) > len(set(end)) for end in ends]
    if listed[0] != listed[1]:
        return listed[0]
    short, long = sorted(map(set, names), key=len)
    if len(long) >= LONGER * len(short) and 2 * len(short & long) > len(short):
        return len(names[0]) < len(names[1])
    raise table.fault(
        "it is a matrix, and does not say which way its edges run. In its top left cell, write "
        "'regulator' or 'target', whichever the rows are. In a data frame, name the index so."
    )
