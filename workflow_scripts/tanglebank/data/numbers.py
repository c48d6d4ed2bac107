"""The numbers in a table's cells, with a decimal point or comma and the usual marks for a gap."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Floats, Mask
from tanglebank.data.reading import Decimal
from tanglebank.data.table import HEAD_ROWS, Table, as_text
from tanglebank.errors import InputError

# A category may be called 'None', but a number may not.
NOT_AVAILABLE = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>"})
MISSING = NOT_AVAILABLE | {"null", "none"}
TRUTHS = {"true": 1.0, "false": 0.0}
ANSWERS = TRUTHS | {"yes": 1.0, "no": 0.0, "y": 1.0, "n": 0.0}
CODES_FOR_GAPS = (-999, -9999)

_NUMBER = {mark: re.compile(rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?") for mark in ".,"}
# By the decimal mark: numbers whose thousands are set apart.
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other}'’ \xa0\u202f]\d{{3}})+([{mark}]\d+)?")
    for mark, other in (".,", ",.")
}
_ANY_NUMBER = re.compile("|".join(form.pattern for form in (*_NUMBER.values(), *_GROUPED.values())))
_DOUBTFUL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_START = re.compile(r"(?i)['<>~≈]?\s*[-+−]?[.,]?\d|(true|false|-?inf)$")
# Marks for a little, for a lot or for "present", which are anything but gaps.
_AMOUNT = re.compile(
    r"(?i).*[+•●✓✔×].*|(?![mnu])[a-z*]|tr\.?|trace|present|yes|few|many|tntc|over(flow)?|ovrflw"
    r"|[<>≤≥].*|[^#]*\d.*"
)


def is_number(text: str) -> bool:
    return _ANY_NUMBER.fullmatch(text) is not None


def plain_number(text: str) -> float | None:
    """With either decimal mark, and no separators for thousands."""
    text = text.replace(",", ".")
    return float(text) if _NUMBER["."].fullmatch(text) else None


def starts_as_number(cell: object) -> bool:
    """Also true of '12%' and '<0.1', which are measurements that cannot be read, not labels."""
    return _START.match(str(cell).strip()) is not None


def word_columns(table: Table, headings: Iterable[str]) -> list[str]:
    """Those that could hold names: mostly words, though some may be like '007' or '18S'."""
    if table.cells.dtype != object:
        return []

    def mostly_words(cells: NDArray[Any]) -> bool:
        texts = [text for cell in cells if (text := as_text(cell)).casefold() not in MISSING]
        return 2 * sum(map(is_number, texts)) < len(texts)

    columns = ((name, table.cells[:HEAD_ROWS, table.positions[name][0]]) for name in headings)
    # A look at three cells passes over thousands of columns of numbers.
    return [
        name
        for name, cells in columns
        if not all(is_number(str(cell)) for cell in cells[:3]) and mostly_words(cells)
    ]


def text_columns(table: Table, headings: Iterable[str]) -> list[str]:
    """Those that cannot be measurements: mostly words, and not one number."""
    if table.cells.dtype != object or not len(table):
        return []
    gaps = gap_marks(table, MISSING)

    def is_text(cells: NDArray[Any]) -> bool:
        if any(is_number(str(cell)) for cell in cells.flat):
            return False
        texts = [text for cell in set(cells.flat) if (text := as_text(cell)).casefold() not in gaps]
        return 2 * sum(map(starts_as_number, texts)) < len(texts)

    # A look at one row passes over thousands of columns of numbers.
    first = table.cells[0].tolist()
    rest = (name for name in headings if not is_number(str(first[table.positions[name][0]])))
    return [heading for heading in rest if is_text(table.cells[:, table.positions[heading]])]


def head_numbers(table: Table, heading: str) -> Floats:
    """The numbers among a column's first cells, or none if most of those are words."""
    with suppress(ValueError, TypeError):
        plain = table.cells[:HEAD_ROWS, table.positions[heading][0]].astype(float)
        return plain[np.isfinite(plain)]
    numbers = [plain_number(text) for text in table.head(heading) if text.casefold() not in MISSING]
    found = [number for number in numbers if number is not None]
    return np.array(found if 2 * len(found) > len(numbers) else [], float)


def holds_fractions(table: Table, heading: str) -> bool:
    """Whether it is mostly numbers that are not whole and seldom repeat, as labels never are."""
    numbers = head_numbers(table, heading)
    return 2 * len(set(numbers[numbers % 1 != 0])) > int(np.count_nonzero(numbers))


def seem_measured(numbers: Floats) -> bool:
    """Whether they seldom repeat, and are not whole numbers that are in order or close together."""
    if 4 * len(set(numbers)) <= 3 * len(numbers):
        return False
    close = np.ptp(numbers) <= max(len(numbers), numbers.min() / 20)
    return bool((numbers % 1).any() or not (close or (np.diff(numbers) >= 0).all()))


def gap_marks(table: Table, usual: frozenset[str]) -> frozenset[str]:
    return usual | {mark.casefold() for mark in table.reading.settings.missing}


def are_gaps(table: Table, heading: str) -> Mask:
    gaps = gap_marks(table, MISSING)
    return np.array([label.casefold() in gaps for label in table.labels(heading)], bool)


def complete_numbers(table: Table, heading: str, words: Mapping[str, float] = TRUTHS) -> Floats:
    """A column that may have no gaps."""
    values = read_numbers(table, [table.position(heading)], words)[:, 0]
    if (gaps := np.isnan(values)).any():
        raise table.fault("the value is missing.", int(gaps.argmax()), heading)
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
        text = str(cells[row, column])
        raise table.fault(
            f"{text!r} is not a number. {_advice(table, text, row)}",
            row,
            table.headings[positions[column]],
        )
    for code in CODES_FOR_GAPS:
        if (coded := values == code).any():
            lone = coded & ~((values < 0) & ~coded).any(axis=0)
            for row, column in np.argwhere(lone)[:1]:
                message = f"{code} looks like a code for a missing value. {_as_gap(table, code)}."
                raise table.fault(message, row, table.headings[positions[column]])
    return values


def _as_gap(table: Table, mark: object) -> str:
    return f"Set {table.adding('missing', str(mark))}"


def _advice(table: Table, text: str, row: int) -> str:
    if is_number(text):
        return "The numbers mix points and commas. Set `decimal` to the one that marks decimals."
    if starts_as_number(text) or _AMOUNT.fullmatch(text):
        mend = "Replace it by the amount that it stands for"
    else:
        mend = f"{_as_gap(table, text)} if it marks a value that is not known"
    units = " A row of units under the headings must be deleted." if row == 0 else ""
    return f"{mend}, or `ignore` a column that holds no measurements.{units}"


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
    codes, distinct = pd.factorize(cells.ravel())
    distinct = [
        cell.strip().replace("\N{MINUS SIGN}", "-") if isinstance(cell, str) else cell
        for cell in distinct
    ]
    texts = [cell for cell in distinct if isinstance(cell, str)]
    given = table.reading.settings.decimal or _mark_beside_thousands(texts)
    mark = given or _decimal_mark(table, texts)
    if mark == ",":
        table.reading.note(f"In {table.title}, commas in numbers were read as decimal marks.")
    meanings = dict.fromkeys(gap_marks(table, MISSING), np.nan) | dict(words)
    readable = _NUMBER[mark].fullmatch

    def parse(cell: object) -> float:
        if not isinstance(cell, str):
            return float(cell) if isinstance(cell, int | float | np.number | np.bool_) else np.inf
        if readable(cell):
            return float(cell.replace(",", "."))
        if (given or not _DOUBTFUL.fullmatch(cell)) and _GROUPED[mark].fullmatch(cell):
            return float(re.sub(rf"[^-\d{mark}]", "", cell).replace(",", "."))
        return meanings.get(cell.casefold(), np.inf)

    return np.array([*map(parse, distinct), np.nan])[codes].reshape(cells.shape)


def _mark_beside_thousands(texts: Sequence[str]) -> Decimal | None:
    """The decimal mark, if a number such as '1.910,89' leaves no doubt."""
    for text in texts:
        if "," in text and "." in text and is_number(text):
            return "," if text.rfind(",") > text.rfind(".") else "."
    return None


def _decimal_mark(table: Table, texts: Sequence[str]) -> Decimal:
    commas, points = (list(_with_mark(texts, mark)) for mark in ",.")
    mark: Decimal = "," if len(commas) > len(points) else "."
    marked = commas if mark == "," else points
    # A point may group thousands where semicolons separate, and smaller numbers are then whole.
    doubtful = mark == "," or (
        table.separator == ";" and any(text.isdigit() and int(text) for text in texts)
    )
    if marked and doubtful and all(map(_DOUBTFUL.fullmatch, marked)):
        everywhere = (cell for cell in table.cells.flat if isinstance(cell, str))
        if all(map(_DOUBTFUL.fullmatch, _with_mark(everywhere, mark))):
            row, column = next(iter(np.argwhere(table.cells == marked[0])), (None, 0))
            raise doubtful_mark(
                table, marked[0], row, None if row is None else table.headings[column]
            )
    return mark


def doubtful_mark(table: Table, text: str, row: int | None, heading: str | None) -> InputError:
    return table.fault(
        f"the {text[-4]!r} in {text!r} may mark decimals or thousands. "
        "Set decimal=',' or decimal='.', whichever marks decimals in this file.",
        row,
        heading,
    )


def _with_mark(texts: Iterable[str], mark: str) -> Iterable[str]:
    return (
        text
        for text in texts
        if mark in text and (_NUMBER[mark].fullmatch(text) or _GROUPED[mark].fullmatch(text))
    )


def counts_rows(values: Floats) -> bool:
    """Whether these are the numbers of the rows, from 0 or from 1, in any order."""
    return len(values) > 0 and set(np.sort(values) - np.arange(len(values))) in ({0}, {1})
