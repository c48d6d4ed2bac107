"""A sheet of an Excel workbook as rows of text that mean what its cells did."""

import warnings
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

lazy from openpyxl import load_workbook
lazy from openpyxl.utils.datetime import to_excel

from tanglebank.data.cells import as_text
from tanglebank.errors import InputError, listed, require_known


def sheet_rows(path: Path, sheet: str | None, least: int) -> tuple[str, list[list[str]]]:
    """The sheet's name and its rows. Unnamed, it is the only one with `least` cells in a row."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            with ZipFile(file) as parts:
                pages = (name for name in parts.namelist() if "worksheets/" in name)
                merged = any(b"mergeCell " in parts.read(name) for name in pages)
            # The quick way of reading knows nothing of merged cells.
            book = load_workbook(file, read_only=not merged, data_only=True)
        except BadZipFile, KeyError:
            raise InputError(f"{path}: not an Excel workbook, whatever its name says.") from None
        for page in () if merged else book.worksheets:
            # Some programs record a wrong size, which would cut the table short.
            page.reset_dimensions()
        sheet = sheet or _only_sheet(path, book, least)
        require_known([sheet], book.sheetnames, f"{path}: it has no sheet")
        rows = [[_text(cell, book.epoch) for cell in row] for row in book[sheet].values]
    for span in book[sheet].merged_cells.ranges if merged else ():
        left, top, right, bottom = span.bounds
        first = rows[top - 1]
        # A title, which begins its row, stays one cell.
        width = right - left + 1 if any(first[: left - 1]) else 1
        for row in rows[top - 1 : bottom]:
            row[left - 1 : left - 1 + width] = [first[left - 1]] * width
    return sheet, rows


def _only_sheet(path: Path, book: Any, least: int) -> str:
    used = [
        page.title
        for page in book.worksheets
        if any(len(row) - row.count(None) >= least for row in map(list, page.values))
    ]
    if len(used) > 1:
        raise InputError(
            f"{path}: it has the sheets {listed(used)}. Set `sheet` for the main file; "
            f"name any other file like '{path.name}#{used[0]}'."
        )
    return (used or book.sheetnames)[0]


def _text(cell: object, epoch: datetime) -> str:
    # Under the format h:mm, a time past 24 hours is a date in the calendar's first weeks.
    if isinstance(cell, datetime) and cell - epoch < timedelta(days=60):
        cell = timedelta(seconds=round(to_excel(cell, epoch) * 86400, 3))
    return "" if cell is None else as_text(cell)
