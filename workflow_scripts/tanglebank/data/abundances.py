"""The cells of species: numbers, or the marks of field sheets, such as '+' and 'x'."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data.headings import LATIN_NAME
from tanglebank.data.numbers import MISSING, TRUTHS, doubtful_mark, gap_marks, read_numbers
from tanglebank.data.table import Table, as_text
from tanglebank.errors import InputError, listed

# Braun-Blanquet's and Domin's classes keep their numerals, and the marks take their rank among
# them. In percent cover the same marks mean less than 1%.
COVER = {"r": 0.1, "+": 0.5, "<1": 0.5, "tr": 0.5, "trace": 0.5, "2m": 1.75, "2a": 2.0, "2b": 2.5}
PRESENT = dict.fromkeys(["x", "×", "*", "✓", "p", "present", "detected", "yes", "y"], 1.0)
ABSENT = dict.fromkeys(["absent", "not detected", "no", "n"], 0.0)
# Beside other marks these mean absent. Among numbers alone they may as well mean unsurveyed.
BLANK = dict.fromkeys([".", "·", "-", "–"], 0.0)
_THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")


def marked_columns(table: Table, headings: Iterable[str], marks: Iterable[str]) -> list[str]:
    """Those that hold nothing but these marks and blanks."""
    allowed = gap_marks(table, MISSING).union(marks, BLANK)
    return [heading for heading in headings if _texts(table, [heading]) <= allowed]


def species_in_marks(table: Table, worded: Sequence[str], numeric: Sequence[str]) -> list[str]:
    """Of the `worded` columns, those that are species: a lone column of 'yes' and 'no' is not."""
    found = []
    for marks in (COVER, PRESENT | ABSENT):
        marked = marked_columns(table, worded, marks)
        if marked and (len(marked) > len(numeric) or _texts(table, numeric) & marks.keys()):
            found += marked
        else:
            found += filter(LATIN_NAME.match, marked)
    return found


def read_abundances(table: Table, headings: Sequence[str]) -> tuple[Floats, bool]:
    """(rows, headings), and whether there were marks among the numbers."""
    gaps = gap_marks(table, frozenset())
    if lost := sorted(gaps & {"+", "r"}):
        raise table.fault(
            f"{listed(lost)} means that a species is present. Take it out of `missing`."
        )
    try:
        values = read_numbers(table, list(map(table.position, headings)))
    except InputError:
        texts = _texts(table, headings) - gaps
        if texts.isdisjoint(COVER | PRESENT | ABSENT):
            raise
        return _with_marks(table, headings, texts), True
    if table.reading.settings.decimal is None:
        _refuse_thousands(table, headings, values)
    return values, False


def _refuse_thousands(table: Table, headings: Sequence[str], values: Floats) -> None:
    """Beside counts such as 905, '1.810' is more likely 1810 than a fraction."""
    highest = np.fmax.reduce(values)
    for column in np.flatnonzero((highest >= 100) & (highest < 1000)).tolist():
        if not (values[:, column] % 1 > 0).any():
            continue
        labels = table.labels(headings[column])
        pointed = [row for row, label in enumerate(labels) if "." in label]
        if pointed and all(_THOUSANDS.fullmatch(labels[row]) for row in pointed):
            raise doubtful_mark(table, labels[pointed[0]], pointed[0], headings[column])


def _with_marks(table: Table, headings: Sequence[str], texts: set[str]) -> Floats:
    words = {
        mark: value for mark, value in (COVER | PRESENT | ABSENT | BLANK).items() if mark in texts
    }
    values = read_numbers(table, list(map(table.position, headings)), TRUTHS | words)
    shown = ", ".join(f"{mark!r} as {value:g}" for mark, value in words.items())
    if words.keys() & PRESENT.keys() and (values > 1).any():
        raise _unmeasured(table, headings)
    if len(np.unique(values[values > 0])) == 1:
        values, shown = np.sign(values), f"{listed(words)} as present or absent"
    table.reading.note(f"Marks were read in place of numbers: {shown}.")
    return values


def _texts(table: Table, headings: Sequence[str]) -> set[str]:
    cells = table.cells[:, [table.positions[heading][0] for heading in headings]]
    return {as_text(cell).casefold() for cell in pd.unique(cells.ravel())}


def _unmeasured(table: Table, headings: Sequence[str]) -> InputError:
    row, heading, mark = next(
        (row, heading, label)
        for heading in headings
        for row, label in enumerate(table.labels(heading))
        if label.casefold() in PRESENT
    )
    return table.fault(
        f"{mark!r} says that the species is present, where other cells say how much of it there "
        "is. Write a number in its place.",
        row,
        heading,
    )
