"""The cells of species: numbers, or the marks of field sheets, such as '+' and 'x'."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.data.cells import TRUTHS
from tanglebank.data.numbers import doubtful_mark, read_numbers
from tanglebank.data.roles import LATIN_NAME
from tanglebank.data.table import Table
from tanglebank.errors import InputError

MIN_OCCURRENCES = 5
# Braun-Blanquet's and Domin's classes keep their numerals, and the marks take their rank among
# them. In percent cover the same marks mean less than 1%.
COVER = {"r": 0.1, "+": 0.5, "<1": 0.5, "tr": 0.5, "trace": 0.5, "2m": 1.75, "2a": 2.0, "2b": 2.5}
PRESENT = dict.fromkeys(["x", "×", "*", "✓", "p", "present", "detected", "yes", "y"], 1.0)
ABSENT = dict.fromkeys(["absent", "not detected", "no", "n"], 0.0)
# Beside other marks these mean absent. Among numbers alone they may as well mean unsurveyed.
BLANK = dict.fromkeys([".", "·", "-", "–"], 0.0)
MARKS = COVER | PRESENT | ABSENT | BLANK
_THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")


@dataclass(frozen=True)
class Community:
    """What every layout of a survey becomes."""

    species: list[str]
    values: Floats
    """(sites, species)"""
    marked: bool
    """Whether some values were marks, such as the '+' of a scale of cover."""
    tables: list[Table]
    """Those that may hold coordinates and environment, each with a row per site."""
    source: Table
    cell: Callable[[int, int], tuple[int, str]]
    """From a site and a species to the row and the heading in `source` that hold their value."""
    unsurveyed: Mask
    """(sites,): those that are listed as not surveyed."""
    heading: str = ""
    """That of the column of abundances, if the source holds records."""


def is_common(values: Floats) -> Mask:
    """(sites, species) -> (species,)"""
    return ((values != 0) & ~np.isnan(values)).sum(axis=0) >= MIN_OCCURRENCES


def species_in_marks(table: Table, worded: Sequence[str], numeric: Sequence[str]) -> list[str]:
    """Of the `worded` columns, those that are species: a lone column of 'yes' and 'no' is not."""
    found: list[str] = []
    for marks in (COVER, PRESENT | ABSENT):
        marked = [name for name in worded if table.profile(name).words <= {*marks, *BLANK}]
        usual = marked and (len(marked) > len(numeric) or _words(table, numeric) & marks.keys())
        found += marked if usual else filter(LATIN_NAME.match, marked)
    return found


def read_abundances(table: Table, positions: list[int]) -> tuple[Floats, bool]:
    """(rows, positions), and whether there were marks among the numbers."""
    for lost in sorted(table.gaps & {"+", "r"}):
        raise table.fault(f"{lost!r} means that a species is present. Take it out of `missing`.")
    try:
        return _with_whole_thousands(table, positions, read_numbers(table, positions)), False
    except InputError:
        words = _words(table, [table.headings[at] for at in positions])
        if words.isdisjoint(MARKS.keys() - BLANK.keys()):
            raise
    marks = {mark: value for mark, value in MARKS.items() if mark in words}
    values = read_numbers(table, positions, TRUTHS | marks)
    if marks.keys() & PRESENT.keys() and (values > 1).any():
        texts = np.strings.lower(table.cells[:, positions].astype("T"))
        row, column = np.argwhere(np.isin(texts, list(PRESENT)))[0]
        message = "it says present, where other cells say how much. Write a number in its place."
        raise table.fault(message, row, table.headings[positions[column]])
    if len(np.unique(values[values > 0])) == 1:
        values, marks = np.sign(values), {mark: value > 0 for mark, value in marks.items()}
    shown = ", ".join(f"{mark!r} as {value:g}" for mark, value in marks.items())
    table.note(f"Marks were read in place of numbers: {shown}.")
    return values, True


def _words(table: Table, headings: Sequence[str]) -> set[str]:
    return set().union(*(table.profile(heading).words for heading in headings))


def _with_whole_thousands(table: Table, positions: list[int], values: Floats) -> Floats:
    """Beside counts such as 905, '1.810' is more likely 1810 than a fraction."""
    highest = np.fmax.reduce(values)
    for column in np.flatnonzero((highest >= 100) & (highest < 1000)).tolist():
        if table.reading.settings.decimal is None and (values[:, column] % 1 > 0).any():
            pointed = [
                w for w in table.profile(table.headings[positions[column]]).words if "." in w
            ]
            if pointed and all(map(_THOUSANDS.fullmatch, pointed)):
                raise doubtful_mark(table, min(pointed))
    return values
