"""The numbers in a table's cells, with a decimal point or comma and the usual marks for a gap."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Floats
from tanglebank.data.cells import GROUPED, NUMBER, TRUTHS, is_number, plain_number, starts_as_number
from tanglebank.data.reader_settings import Decimal
from tanglebank.data.table import Table
from tanglebank.errors import InputError

CODES_FOR_GAPS = (-999, -9999)
_DOUBTFUL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# Marks for a little, for a lot or for "present", which are anything but gaps.
_AMOUNT = re.compile(
    r"(?i).*[+•●✓✔×].*|(?![mnu])[a-z*]|tr\.?|trace|present|yes|few|many|tntc|over(flow)?|ovrflw"
    r"|[<>≤≥].*|[^#]*\d.*"
)


def complete_numbers(table: Table, heading: str, words: Mapping[str, float] = TRUTHS) -> Floats:
    """A column that may have no gaps."""
    values = read_numbers(table, [table.position(heading)], words)[:, 0]
    table.refuse(np.isnan(values), "the value is missing.", heading)
    return values


def read_numbers(
    table: Table, positions: Sequence[int], words: Mapping[str, float] = TRUTHS
) -> Floats:
    """(rows, positions): finite floats, NaN where missing. `words` also stand for numbers."""
    cells = table.cells[:, positions]
    values = _plain_numbers(table, cells)
    if values is None:
        values = _spelt_numbers(table, cells, words)
    for number in set(map(plain_number, table.reading.settings.missing)) - {None}:
        values[values == number] = np.nan

    for row, column in np.argwhere(np.isinf(values))[:1]:
        message = _no_number(table, str(cells[row, column]))
        raise table.fault(message, row, table.headings[positions[column]])
    for code in CODES_FOR_GAPS:
        if (coded := values == code).any():
            for row, column in np.argwhere(coded & ~((values < 0) & ~coded).any(axis=0))[:1]:
                message = (
                    f"{code} looks like a code for a gap. Set {table.adding('missing', f'{code}')}."
                )
                raise table.fault(message, row, table.headings[positions[column]])
    return values


def _no_number(table: Table, text: str) -> str:
    if is_number(text):
        return "the numbers mix points and commas. Set `decimal` to the one that marks decimals."
    if starts_as_number(text) or _AMOUNT.fullmatch(text):
        mend = "Replace it by the amount that it stands for"
    else:
        mend = f"Set {table.adding('missing', text)} if it marks a value that is not known"
    return f"{text!r} is not a number. {mend}, or `ignore` a column that holds no measurements."


def _plain_numbers(table: Table, cells: NDArray[Any]) -> Floats | None:
    """The quick way, for cells that are all empty or numbers as Python writes them."""
    if cells.dtype != object:
        return cells.astype(float)
    if table.separator == ";" or table.reading.settings.decimal == ",":
        return None
    try:
        values = np.where(cells == "", np.nan, cells).astype(float)
    except ValueError, TypeError:
        return None
    # Python reads '1_2' as 12.
    texts = ("".join(filter(str.__instancecheck__, column.tolist())) for column in cells.T)
    return None if any("_" in text for text in texts) else values


def _spelt_numbers(table: Table, cells: NDArray[Any], words: Mapping[str, float]) -> Floats:
    """Infinity stands for a cell that cannot be read."""
    codes, found = pd.factorize(cells.ravel())
    distinct = [cell.strip().replace("−", "-") if isinstance(cell, str) else cell for cell in found]
    texts = [cell for cell in distinct if isinstance(cell, str)]
    mark, is_certain = _decimal_mark(table, texts)
    if mark == ",":
        table.note(f"In {table.title}, commas in numbers were read as decimal marks.")
    meanings = dict.fromkeys(table.gaps, np.nan) | dict(words)

    def parse(cell: object) -> float:
        if not isinstance(cell, str):
            return float(cell) if isinstance(cell, int | float | np.number | np.bool_) else np.inf
        if NUMBER[mark].fullmatch(cell):
            return float(cell.replace(",", "."))
        if (is_certain or not _DOUBTFUL.fullmatch(cell)) and GROUPED[mark].fullmatch(cell):
            return float(re.sub(rf"[^-\d{mark}]", "", cell).replace(",", "."))
        return meanings.get(cell.casefold(), np.inf)

    return np.array([*map(parse, distinct), np.nan])[codes].reshape(cells.shape)


def _decimal_mark(table: Table, texts: Sequence[str]) -> tuple[Decimal, bool]:
    """The commoner mark, and whether `decimal` or a number such as '1.910,89' makes it certain."""
    if table.reading.settings.decimal:
        return table.reading.settings.decimal, True
    commas, points = (_with_mark(texts, mark) for mark in ",.")
    if both := [text for text in commas + points if "," in text and "." in text]:
        return "," if both[0] in commas else ".", True
    mark: Decimal = "," if len(commas) > len(points) else "."
    marked = commas if mark == "," else points
    # A point may group thousands where semicolons separate, and smaller numbers are then whole.
    grouping = mark == "," or (
        table.separator == ";" and any(t.isdigit() and int(t) for t in texts)
    )
    if marked and grouping and all(map(_DOUBTFUL.fullmatch, marked)):
        everywhere = (cell for cell in table.cells.flat if isinstance(cell, str))
        if all(map(_DOUBTFUL.fullmatch, _with_mark(everywhere, mark))):
            raise doubtful_mark(table, marked[0])
    return mark, False


def _with_mark(texts: Iterable[str], mark: str) -> list[str]:
    marked = (text for text in texts if mark in text)
    return [
        text for text in marked if NUMBER[mark].fullmatch(text) or GROUPED[mark].fullmatch(text)
    ]


def doubtful_mark(table: Table, text: str) -> InputError:
    row, column = next(iter(np.argwhere(table.cells == text)), (None, 0))
    return table.fault(
        f"the {text[-4]!r} in {text!r} may mark decimals or thousands. "
        "Set decimal=',' or decimal='.', whichever marks decimals in this file.",
        row,
        None if row is None else table.headings[column],
    )
