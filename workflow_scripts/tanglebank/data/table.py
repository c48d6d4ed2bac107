"""Cells under headings, which know where in the user's file they stood."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Integers, Mask
from tanglebank.data.accounts import Account
from tanglebank.data.headings import ROW_NAMES, SAMPLE_ROLES, TIME, Role, plain
from tanglebank.data.reading import Reading
from tanglebank.errors import InputError, counted, listed, setting, suggestion

# How many rows decide the separator, the header and the roles. Instruments write long preambles.
HEAD_ROWS = 200

type Labels = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    headings: list[str]
    """As typed. They may repeat."""
    cells: NDArray[Any]
    """(rows, columns): text, or a data frame's own values. An empty cell is '' or NaN."""
    places: NDArray[Any]
    """Each row's line in the file or position in the data frame; if turned, its heading."""
    reading: Reading
    row_word: str = "line"
    separator: str = ""
    row_names: tuple[str, ...] = ()
    """The columns that R or pandas keep apart from the data."""
    above: tuple[str, ...] = ()
    """The cells of a skipped row just above the headings."""
    account: Account = field(default_factory=Account)
    """Shared with every table that is cut from this one."""

    def __len__(self) -> int:
        return len(self.cells)

    def __contains__(self, heading: str) -> bool:
        return heading in self.positions

    @property
    def title(self) -> str:
        """The name without its folders, for notes."""
        return Path(self.name).name

    @property
    def is_turned(self) -> bool:
        return self.row_word == "column"

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, heading in enumerate(self.headings):
            positions.setdefault(heading, []).append(position)
        return positions

    def place(self, row: int) -> str:
        return f"{self.row_word} {self.places[row]}"

    def fault(self, message: str, row: int | None = None, column: str | None = None) -> InputError:
        """An error that names this table and, if given, the row (by position) and column."""
        place = [self.name]
        if row is not None:
            place.append(self.place(row))
        if column is not None and not (self.is_turned and column == ROW_NAMES):
            place.append(f"{'row' if self.is_turned else 'column'} {column!r}")
        return InputError(f"{', '.join(place)}: {message}")

    def accounted(self) -> Self:
        """With an account in the notes, in which each column is unused until `use` is called."""
        account = Account(self.title, self.account if self.is_turned else None)
        account.enter(self.headings, False, "no setting asks for it")
        self.reading.accounts.append(account)
        return replace(self, account=account)

    def use(self, headings: Iterable[str | None], as_what: str) -> None:
        self.account.enter(filter(None, headings), True, as_what)

    def leave(self, headings: Iterable[str], why: str) -> None:
        self.account.enter(headings, False, why)

    def used(self) -> list[str]:
        return [heading for heading in self.positions if self.account.fates[heading][0]]

    def skip(self, rows: Mask, why: str, names: Labels | None = None) -> Self:
        """Without these rows, which a note lists by their `names` or else by their places."""
        if not rows.any():
            return self
        if self.account.turned_from:
            self.account.turned_from.enter(self.cells[rows, 0], False, why)
        else:
            shown = (self.places if names is None else names)[rows].tolist()
            self.reading.note(
                f"In {self.title}, {counted(len(shown), self.row_word)} went unused ({why}): "
                f"{listed(dict.fromkeys(shown))}."
            )
        return self.take(~rows)

    def find(self, *roles: Role) -> list[str]:
        """The headings that fit any of the roles.

        Those of a turned table are thousands of genes or species, among which 'Rep' and 'Day' are
        names like any other: only the usual words count there.
        """
        keep = self.reading.settings.keep
        if self.is_turned:
            words = {role.word for role in roles if role in SAMPLE_ROLES}
            pattern = re.compile("|".join([*words, *[TIME.pattern.pattern] * (TIME in roles)]))
        else:
            pattern = re.compile("|".join(role.pattern.pattern for role in roles))
        found = filter(pattern.fullmatch, self._spellings) if pattern.pattern else ()
        names = (name for spelling in found for name in self._spellings[spelling])
        return sorted((name for name in names if name not in keep), key=self.positions.__getitem__)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """The headings by their plain form."""
        spellings: dict[str, list[str]] = {}
        for heading in self.positions:
            spellings.setdefault(plain(heading), []).append(heading)
        return spellings

    def one(self, role: Role, named: str | None = None) -> str | None:
        """The column that the role's setting names, or else the only one that fits the role."""
        if named is not None:
            return self.require(named, role.word)
        found = self.find(role)
        # An exact 'x' leaves a species called 'X' its name.
        if role.word in found:
            return role.word
        if len(found) > 1:
            raise self.fault(f"{listed(found)} could each be the {role.word}. Set `{role.word}`.")
        return found[0] if found else None

    def spelling(self, name: str) -> str | None:
        """The heading that is this name, if need be in another letter case."""
        if (name := as_text(name)) in self:
            return name
        found = [heading for heading in self.positions if heading.casefold() == name.casefold()]
        return found[0] if len(found) == 1 else None

    def require(self, name: str, setting: str) -> str:
        if (heading := self.spelling(name)) is None:
            raise self.fault(
                f"`{setting}` names no column {name!r}{suggestion(name, self.headings)}. "
                f"Its columns: {listed(self.headings)}."
            )
        return heading

    def position(self, heading: str) -> int:
        first, *others = self.positions[heading]
        if others:
            kind = "row" if self.is_turned else "column"
            raise self.fault(f"more than one {kind} is headed {heading!r}.")
        return first

    def labels(self, heading: str) -> Labels:
        """A column as text, with '' where a cell is empty."""
        codes, distinct = pd.factorize(self.cells[:, self.position(heading)])
        return np.array([*map(as_text, distinct), ""], object)[codes]

    def head(self, heading: str) -> list[str]:
        """The text of a column's first cells, without the empty ones."""
        texts = map(as_text, self.cells[:HEAD_ROWS, self.positions[heading][0]])
        return [text for text in texts if text not in ("", "nan")]

    def filled_labels(self, *headings: str, optional: Mask | bool = False) -> Labels:
        """The columns' text joined by '/'. Only in `optional` rows may a cell be empty."""
        joined = np.full(len(self), "", object)
        for count, heading in enumerate(headings):
            labels = self.labels(heading)
            for row in np.flatnonzero((labels == "") & np.logical_not(optional))[:1]:
                raise self.fault("the cell is empty.", row, heading)
            joined = joined_labels(joined, labels) if count else labels
        return joined

    def count(self, *headings: str) -> int:
        """The number of different combinations of these columns' values."""
        return group_count(*(self.cells[:, self.position(heading)] for heading in headings))

    def adding(self, name: Literal["ignore", "keep", "missing"], *values: str) -> str:
        """Advice to add these to a setting, which keeps what the setting already has."""
        return setting(name, *getattr(self.reading.settings, name), *values)

    def take(self, rows: Integers | Mask) -> Self:
        return replace(self, cells=self.cells[rows], places=self.places[rows])

    def without(self, headings: Iterable[str]) -> Self:
        dropped = set(headings)
        kept = [index for index, heading in enumerate(self.headings) if heading not in dropped]
        return replace(
            self,
            headings=[self.headings[index] for index in kept],
            cells=self.cells[:, kept],
            row_names=tuple(name for name in self.row_names if name not in dropped),
        )

    def turned(self, names: str) -> Self:
        """Transposed: the column `names` gives the headings, and the headings the row names."""
        rest = self.without([names])
        corner = names if any(role.fits(names) for role in SAMPLE_ROLES) else ROW_NAMES
        self.use([names], "the names")
        self.use(rest.headings, "samples")
        return replace(
            self,
            headings=[corner, *self.filled_labels(names)],
            cells=np.column_stack([np.array(rest.headings, object), rest.cells.T]),
            places=np.array([repr(heading) for heading in rest.headings], object),
            row_word="column",
            row_names=(corner,),
        ).accounted()


def as_text(cell: object) -> str:
    """A whole number has no decimals, a duration shows its days, and an accent is composed."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return normalize(
        "NFC", str(pd.Timedelta(cell) if isinstance(cell, timedelta) else cell).strip()
    )


def joined_labels(first: Labels, second: Labels | None) -> Labels:
    if second is None:
        return first
    return first + np.where((first != "") & (second != ""), "/", "").astype(object) + second


def group_codes(*columns: NDArray[Any] | Sequence[str]) -> Integers:
    """Numbers the distinct combinations of the columns' values, in the order of appearance."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        own, distinct = pd.factorize(np.asarray(column), use_na_sentinel=False)
        codes = pd.factorize(codes * len(distinct) + own)[0]
    return codes


def group_count(*columns: NDArray[Any] | Sequence[str]) -> int:
    return int(group_codes(*columns).max(initial=-1)) + 1


def first_rows(codes: Integers) -> Integers:
    """The first row of each group."""
    return np.unique(codes, return_index=True)[1]


def first_repeat(codes: Integers) -> tuple[int, int] | None:
    """Two rows of one group, if there are any."""
    firsts = first_rows(codes)[codes]
    for row in np.flatnonzero(firsts != np.arange(len(codes)))[:1]:
        return int(firsts[row]), int(row)
    return None


def occurrences(codes: Integers) -> Integers:
    """How many earlier rows are in each row's group."""
    order = np.argsort(codes, kind="stable")
    earlier = np.empty_like(codes)
    earlier[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return earlier
