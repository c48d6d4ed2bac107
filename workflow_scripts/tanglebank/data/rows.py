"""A text file or a workbook as numbered rows of text. Nothing else opens a user's file.

The csv module splits the lines, since pandas can neither tell a short row from one with empty
cells nor say on which line a row stood, and messages and row names need both.
"""

import csv
import gzip
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from os import PathLike, fspath
from pathlib import Path
from typing import Any
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

lazy from openpyxl import load_workbook
lazy from openpyxl.utils.datetime import to_excel

from tanglebank.data.cells import HEAD_ROWS, as_text
from tanglebank.data.limits import require_memory
from tanglebank.errors import InputError, listed, require_known

# Tuples of text, unlike lists, cost the garbage collector nothing, however many rows there are.
type Row = tuple[int, tuple[str, ...]]

# Of two that fit equally well, the earlier is less likely to be part of a cell.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
# Measured at the peak, which is 15 for a matrix and 30 for a table of counts.
BYTES_PER_CHARACTER = 20
_REMARK = re.compile(r"#(?!\d|N/A)|![A-Za-z]|```|sep=")
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class Rows:
    rows: Iterator[Row]
    """The line and the stripped cells of each row that is not empty. Text is split on demand."""
    count: int
    form: str
    separator: str = ""


def split_sheet(source: str | PathLike[str]) -> tuple[str, str | None]:
    """The file and the sheet in 'book.xlsx#Sheet'."""
    match = re.fullmatch(r"(?i)(.*\.xls[xm])#([^/]+)", fspath(source))
    return (match[1], match[2]) if match else (fspath(source), None)


def is_sif(source: str | PathLike[str]) -> bool:
    return fspath(source).casefold().endswith((".sif", ".sif.gz"))


def is_remark(cells: Sequence[str]) -> bool:
    """A comment, a code fence, or the line that tells Excel the separator."""
    return _REMARK.match(cells[0]) is not None


def read_rows(
    source: str | PathLike[str], encoding: str, sheet: str | None = None, is_list: bool = False
) -> Rows:
    """A list may be one column of names with spaces in them; a table has several columns."""
    name, named_sheet = split_sheet(source)
    path = Path(name)
    try:
        require_memory(name, path.stat().st_size * BYTES_PER_CHARACTER)
        if path.suffix.casefold() in (".xlsx", ".xlsm"):
            rows = _workbook_rows(path, sheet or named_sheet, is_list)
        elif path.suffix.casefold() in (".xls", ".ods", ".numbers", ".rds", ".rdata", ".rda"):
            raise InputError(f"{path}: {path.suffix} files are not read. Save it as .xlsx or .csv.")
        elif Path(name.casefold().removesuffix(".gz")).suffix in _ARCHIVES:
            raise InputError(f"{path}: it is an archive. Unpack it, and name the table inside.")
        elif sheet:
            raise InputError(f"{path}: sheet={sheet!r} is set, but the file is no .xlsx workbook.")
        else:
            rows = _text_rows(path, encoding, is_list)
    except (OSError, EOFError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}).") from None
    if not rows.count:
        raise InputError(f"{path}: the file is empty.")
    return rows


def _text_rows(path: Path, encoding: str, is_list: bool) -> Rows:
    content = path.read_bytes()
    try:
        text = (gzip.decompress(content) if path.suffix == ".gz" else content).decode(encoding)
    except LookupError:
        raise InputError(f"encoding={encoding!r} is not a known encoding.") from None
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError(
            f"{path}: not text in the encoding {encoding!r}. Save it as 'CSV UTF-8', or set "
            "`encoding`: Excel writes 'cp1252' as 'CSV', and 'utf-16' as 'Unicode Text'."
        )
    text = text.removeprefix("\N{BYTE ORDER MARK}").replace("\r\r\n", "\n").replace("\r\n", "\n")
    lines = normalize("NFC", text).replace("\r", "\n").split("\n")
    filled = [line for line in lines if line.strip(' \t;,|"')]
    head = [line for line in filled[:HEAD_ROWS] if not is_remark([line])]
    # Cytoscape's rule, since the lines of such a file have any number of cells.
    separator = ("\t" if "\t" in text else " ") if is_sif(path) else _separator(head, is_list)
    form = f"text separated by {SEPARATORS.get(separator, 'spaces')}"
    return Rows(_split(path, lines, separator), len(filled), form, separator)


def _separator(lines: list[str], is_list: bool) -> str:
    """The one that splits the most lines into the same number of cells."""
    lines = [re.sub(r'"[^"]*"', "", line) for line in lines]

    def counts(separator: str) -> list[int]:
        return [line.count(separator) for line in lines if separator in line]

    found = {separator: counts(separator) for separator in SEPARATORS}
    best = max(found, key=lambda separator: max(Counter(found[separator]).values(), default=0))
    if 2 * len(found[best]) > len(lines):
        return best
    if is_list:
        return "\t"
    return " " if len(counts(" ")) > 2 * len(found[best]) else best


def _split(path: Path, lines: list[str], separator: str) -> Iterator[Row]:
    line = 1
    unclosed = "a quotation mark is not closed, so the rows below it run together."
    ended = ((text.strip() if separator == " " else text) + "\n" for text in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = tuple(map(str.strip, row))
            # A remark may span lines, but does not hold a row's worth of separators.
            if reader.line_num > line and any(
                "\n" in cell and cell.count(separator) >= max(len(row) - 1, 1) for cell in cells
            ):
                raise InputError(f"{path}, line {line}: {unclosed}")
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"{path}, line {line}: {unclosed}") from None


def _workbook_rows(path: Path, sheet: str | None, is_list: bool) -> Rows:
    """As text that means what the cells did."""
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
        # A sheet of remarks beside a table has a single column.
        sheet = sheet or _only_sheet(path, book, least=1 if is_list else 2)
        require_known([sheet], book.sheetnames, f"{path}: it has no sheet")
        rows = [[_text(cell, book.epoch) for cell in row] for row in book[sheet].values]
    for span in book[sheet].merged_cells.ranges if merged else ():
        left, top, right, bottom = span.bounds
        first = rows[top - 1]
        # A title, which begins its row, stays one cell.
        width = right - left + 1 if any(first[: left - 1]) else 1
        for row in rows[top - 1 : bottom]:
            row[left - 1 : left - 1 + width] = [first[left - 1]] * width
    filled = [(line, cells) for line, cells in enumerate(rows, 1) if any(cells)]
    width = max((len(cells) for _, cells in filled), default=0)
    padded = ((line, (*cells, *[""] * (width - len(cells)))) for line, cells in filled)
    return Rows(padded, len(filled), f"the sheet {sheet!r} of a workbook")


def _only_sheet(path: Path, book: Any, least: int) -> str:
    """The one with `least` cells in some row."""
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
