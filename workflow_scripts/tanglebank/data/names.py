"""Lists of names, such as the regulators or the targets."""

from collections.abc import Collection
from os import PathLike

import pandas as pd

from tanglebank.data.cells import HEAD_ROWS, as_text, is_number
from tanglebank.data.edges import unescaped
from tanglebank.data.reader_settings import Source
from tanglebank.data.roles import REGULATOR, SPECIES, TARGET, VARIABLE, Role
from tanglebank.data.rows import is_remark, read_rows
from tanglebank.errors import InputError, listed

_LIST = Role("names", "ids?|genes|probes|symbols|variables|(gene|species)list")


def read_names(source: Source, known: Collection[str] = ()) -> tuple[str, ...]:
    """The distinct names in a file: one a line, all on one line, or in a column of a table.

    A heading such as 'gene' or 'TF' is no name, unless it is among the `known` ones. Those also
    choose between several columns of names.
    """
    name = str(source) if isinstance(source, str | PathLike) else "the data frame"
    rows = [cells for cells in _rows(source) if not is_remark(cells)]

    def is_heading(cell: str) -> bool:
        # R heads a saved vector 'x'.
        usual = any(each.fits(cell) for each in (_LIST, VARIABLE, SPECIES, REGULATOR, TARGET))
        return (usual or cell == "x") and cell not in known and not cell[-1].isdigit()

    start = next(
        (index for index, cells in enumerate(rows[:HEAD_ROWS]) if any(map(is_heading, cells))), None
    )
    # Further down it is a name, unless only prose or details of the export stand above it.
    if start and not all(_is_prose(cells, rows[start]) for cells in rows[:start]):
        start = None
    if start is None:
        names = rows[0] if len(rows) == 1 else _unheaded_column(name, rows)
    else:
        header, body = rows[start], rows[start + 1 :]
        if any(map(REGULATOR.fits, header)) and any(map(TARGET.fits, header)):
            raise InputError(f"{name}: it lists both regulators and targets. Give each a file.")
        # R's write.table gives the row names no header cell.
        shift = all(len(cells) == len(header) + 1 and cells[-1] for cells in body)
        columns = [
            _column(body, index + shift) for index, cell in enumerate(header) if is_heading(cell)
        ]
        names = max(columns, key=lambda column: len(set(column).intersection(known)))
    if not any(names):
        raise InputError(f"{name}: it lists no name.")
    return tuple(dict.fromkeys(unescaped(cell) for cell in names if cell))


def _rows(source: Source) -> list[list[str]]:
    if not isinstance(source, pd.DataFrame):
        return [list(cells) for _, cells in read_rows(source, "utf-8", is_list=True).rows]
    header = ["name"] if source.shape[1] == 1 else source.columns
    cells = source.astype(object).fillna("").to_numpy()
    return [[as_text(cell) for cell in row] for row in (header, *cells)]


def _is_prose(cells: list[str], header: list[str]) -> bool:
    """A species' name has two words, and fills as many cells as the header."""
    narrower = sum(map(bool, cells)) < sum(map(bool, header))
    return narrower or cells[0].count(" ") > 1 or ":" in cells[0]


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [cells[index] for cells in rows if index < len(cells)]


def _unheaded_column(name: str, rows: list[list[str]]) -> list[str]:
    """The only column, or the only one that is not numbers."""
    columns = [_column(rows, index) for index in range(max(map(len, rows), default=0))]
    filled = [column for column in columns if any(column)]
    words = [column for column in filled if not all(map(is_number, filter(None, column)))]
    if len(filled) > 1 and len(words) != 1:
        raise InputError(
            f"{name}: it has several columns, beginning {listed(rows[0])}. Keep the one with the "
            "names, or head it 'name'."
        )
    return (words or filled or [[]])[0]
