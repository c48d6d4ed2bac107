"""A delimited file or a data frame as a table of named columns that knows where its cells were."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from tanglebank.errors import InputError, listed, suggestion

Source: TypeAlias = str | PathLike[str] | pd.DataFrame

SEPARATORS = "\t;,"
# How far down the header is sought, below any title or comments.
HEADER_LINES = 30


@dataclass(frozen=True)
class Table:
    """Cells as they were given. The index holds each row's line in the file, or its position."""

    cells: pd.DataFrame
    name: str
    row_word: str

    def __contains__(self, column: str) -> bool:
        return column in self.cells.columns

    def fault(self, message: str, row: int | None = None, column: str | None = None) -> InputError:
        """An error that names this table and, if given, the row (by position) and column."""
        place = [self.name]
        if row is not None:
            place.append(f"{self.row_word} {self.cells.index[row]}")
        if column is not None:
            place.append(f"column {column!r}")
        return InputError(f"{', '.join(place)}: {message}")

    def require(self, *columns: str) -> None:
        present = list(self.cells.columns)
        for column in columns:
            if column not in self:
                hint = suggestion(column, present)
                raise self.fault(f"no column {column!r}{hint}. Its columns: {listed(present)}.")

    def labels(self, column: str) -> pd.Series:
        """A column as text, with '' where a cell is empty or the table has no such column."""
        if column not in self:
            return pd.Series("", index=self.cells.index, dtype=str)
        return self.cells[column].astype(str).fillna("").str.strip()

    def filled_labels(self, column: str) -> pd.Series:
        """Like `labels`, for a column that must have no gaps if it is there."""
        labels = self.labels(column)
        if column in self and (labels == "").any():
            raise self.fault("the cell is empty.", int((labels == "").argmax()), column)
        return labels


def read_table(source: Source, reserved: Collection[str]) -> Table:
    """Read a table whose `reserved` headings, such as 'time', may be in any letter case."""
    if isinstance(source, pd.DataFrame):
        named_levels = [level for level in source.index.names if str(level).casefold() in reserved]
        frame = source.reset_index([level for level in named_levels if level not in source])
        cells = frame.set_axis(range(1, len(frame) + 1)).dropna(how="all")
        return _with_headings(Table(cells, "the data frame", "row"), frame.columns, reserved)

    rows = _read_rows(Path(source), reserved)
    return _with_headings(Table(rows.iloc[1:], str(source), "line"), rows.iloc[0], reserved)


def _read_rows(path: Path, reserved: Collection[str]) -> pd.DataFrame:
    """The header and the rows below it, stripped and without empty rows, indexed by line."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    if not text.strip():
        raise InputError(f"{path}: the file is empty.")

    try:
        header_line, separator = _find_header(text, reserved)
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        rows = {}
        for row in reader:
            cells = [cell.strip() for cell in row]
            if reader.line_num >= header_line and any(cells):
                rows[reader.line_num] = cells
    except csv.Error as error:
        raise InputError(f"{path}: not a table of delimited text ({error}).") from None
    if not rows:
        raise InputError(f"{path}: the file is empty.")
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype=object).fillna("")


def _find_header(text: str, reserved: Collection[str]) -> tuple[int, str]:
    """The line and separator that give the most reserved headings, then the most cells."""

    def merit(choice: tuple[int, str]) -> tuple[int, int]:
        line, separator = choice
        cells = next(csv.reader([lines[line - 1]], delimiter=separator, skipinitialspace=True))
        headings = [cell.strip().casefold() for cell in cells if cell.strip()]
        return len(set(headings).intersection(reserved)), len(headings)

    lines = text.split("\n", HEADER_LINES)[:HEADER_LINES]
    return max(((n + 1, sep) for n in range(len(lines)) for sep in SEPARATORS), key=merit)


def _with_headings(table: Table, given: Sequence[object], reserved: Collection[str]) -> Table:
    headings = [str(heading).strip() for heading in given]
    for position, heading in enumerate(headings):
        # An exact 'x' leaves a species called 'X' its name.
        if heading.casefold() in reserved and heading.casefold() not in headings:
            headings[position] = heading.casefold()

    for position, heading in enumerate(headings):
        # The first column may go without: R and pandas write their row names there.
        if not heading and position and (filled := table.cells.iloc[:, position] != "").any():
            message = f"a value stands in column {position + 1}, which has no heading."
            raise table.fault(message, int(filled.argmax()))
    repeated = [heading for heading, count in Counter(headings).items() if heading and count > 1]
    if repeated:
        raise table.fault(f"more than one column is headed {listed(repeated)}.")

    named = [bool(heading) for heading in headings]
    cells = table.cells.set_axis(headings, axis="columns").loc[:, named]
    return Table(cells, table.name, table.row_word)
