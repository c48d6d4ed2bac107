"""What cells hold: one by one, and as the profile of a column."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Floats

# How many rows decide the separator, the header and the roles. Instruments write long preambles.
HEAD_ROWS = 200

# A category may be called 'None', but a number may not.
NOT_AVAILABLE = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>"})
MISSING = NOT_AVAILABLE | {"null", "none"}
TRUTHS = {"true": 1.0, "false": 0.0}
ANSWERS = TRUTHS | {"yes": 1.0, "no": 0.0, "y": 1.0, "n": 0.0}

# By the decimal mark: numbers, and numbers whose thousands are set apart.
NUMBER = {mark: re.compile(rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?") for mark in ".,"}
GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other}'’ \xa0\u202f]\d{{3}})+([{mark}]\d+)?")
    for mark, other in (".,", ",.")
}
_ANY_NUMBER = re.compile("|".join(form.pattern for form in (*NUMBER.values(), *GROUPED.values())))
_START = re.compile(r"(?i)['<>~≈]?\s*[-+−]?[.,]?\d|(true|false|-?inf)$")


def as_text(cell: object) -> str:
    """A whole number has no decimals, a duration shows its days, and an accent is composed."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = str(pd.Timedelta(cell) if isinstance(cell, timedelta) else cell)
    return normalize("NFC", text.strip())


def is_number(text: str) -> bool:
    return _ANY_NUMBER.fullmatch(text) is not None


def plain_number(text: str) -> float | None:
    """With either decimal mark, and no separators for thousands."""
    text = text.replace(",", ".")
    return float(text) if NUMBER["."].fullmatch(text) else None


def starts_as_number(cell: object) -> bool:
    """Also true of '12%' and '<0.1', which are measurements that cannot be read, not labels."""
    return _START.match(str(cell).strip()) is not None


def grain(numbers: Floats) -> float:
    """The largest step of which they are all multiples, to three decimals."""
    return np.gcd.reduce(np.round(numbers.clip(-1e12, 1e12) * 1000).astype(np.int64)) / 1000


@dataclass(frozen=True)
class Profile:
    """What a column's values look like, which decides the roles that it can have."""

    heading: str
    cells: NDArray[Any]
    gaps: frozenset[str] = MISSING

    def _texts(self, cells: NDArray[Any]) -> list[str]:
        return [text for text in map(as_text, cells) if text.casefold() not in self.gaps]

    @cached_property
    def head(self) -> list[str]:
        """The text of the first cells that are filled."""
        return self._texts(self.cells[:HEAD_ROWS]) or self._texts(pd.unique(self.cells)[:HEAD_ROWS])

    @cached_property
    def words(self) -> set[str]:
        """All that the column holds, without letter case."""
        return {text.casefold() for text in self._texts(pd.unique(self.cells))}

    @cached_property
    def numbers(self) -> Floats:
        """The numbers among the first cells, or none if most of those are words."""
        with suppress(ValueError, TypeError):
            plain = self.cells[:HEAD_ROWS].astype(float)
            return plain[np.isfinite(plain)]
        found = [number for number in map(plain_number, self.head) if number is not None]
        return np.array(found if 2 * len(found) > len(self.head) else [], float)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(text)) for text in self.head) > len(self.head)

    def is_text(self) -> bool:
        """It cannot be measurements: mostly words, and not one number."""
        numeric = sum(map(starts_as_number, self.words))
        return 2 * numeric < len(self.words) and not any(map(is_number, self.words))

    def is_fractional(self) -> bool:
        """Mostly numbers that are not whole and seldom repeat, as labels never are."""
        return 2 * len(set(self.numbers[self.numbers % 1 != 0])) > int(np.sum(self.numbers != 0))

    def is_measured(self) -> bool:
        """Numbers that seldom repeat, and are not whole ones in order or close together."""
        numbers = self.numbers
        if 4 * len(set(numbers)) <= 3 * len(numbers):
            return False
        close = np.ptp(numbers) <= max(len(numbers), numbers.min() / 20)
        return bool((numbers % 1).any() or not (close or (np.diff(numbers) >= 0).all()))

    def counts_rows(self) -> bool:
        """The numbers of the rows, from 0 or from 1, in any order."""
        return set(np.sort(self.numbers) - np.arange(len(self.numbers))) in ({0}, {1})

    def is_regular(self) -> bool:
        """Each number comes as often as the others, and they repeat or are evenly spaced."""
        distinct, counts = np.unique(self.numbers, return_counts=True)
        if len(steps := np.diff(distinct)) == 0:
            return True
        even = (np.abs(steps / np.median(steps) - 1) <= 0.07).mean() >= 0.75
        return bool(counts.min() == counts.max() and (even or counts[0] > 1))

    def is_planned(self) -> bool:
        """Like times that someone chose: regular, or in order and either round or from 0."""
        if self.is_regular():
            return True
        steps = np.diff(pd.unique(self.numbers))
        is_round = np.abs(steps).mean() <= 30 * grain(steps)
        return bool(len(set(steps > 0)) == 1 and (is_round or 0 in self.numbers))
