"""Cells under headings, which know where in the user's file they stood and what became of them.

A reader claims each column once, with `use` or `leave`. Those that are still `free` at the end are
the genes or the species.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Integers, Mask
from tanglebank.data.accounts import FREE, Account, Fate, Reading
from tanglebank.data.cells import MISSING, Profile, as_text, is_number
from tanglebank.data.groups import Labels, group_count, joined_labels
from tanglebank.data.roles import OF_SAMPLES, ROW_NAMES, TIME, Role, plain
from tanglebank.errors import InputError, listed, setting, suggestion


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
    account: Account = field(default_factory=Account)
    """Shared with every table that is cut or turned from this one."""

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

    @property
    def column_word(self) -> str:
        return "row" if self.is_turned else "column"

    @property
    def gaps(self) -> frozenset[str]:
        """The marks for a missing value, without letter case."""
        return MISSING | {mark.casefold() for mark in self.reading.settings.missing}

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, heading in enumerate(self.headings):
            positions.setdefault(heading, []).append(position)
        return positions

    def note(self, sentence: str) -> None:
        self.reading.notes.append(sentence)

    def place(self, row: int) -> str:
        return f"{self.row_word} {self.places.item(row)!r}"

    def fault(self, message: str, row: int | None = None, column: str | None = None) -> InputError:
        """An error that names this table and, if given, the row (by position) and column."""
        place = [self.name] if row is None else [self.name, self.place(row)]
        if column is not None and not (self.is_turned and column == ROW_NAMES):
            place.append(f"{self.column_word} {column!r}")
        return InputError(f"{', '.join(place)}: {message}")

    def refuse(self, rows: Mask, message: str, column: str | None = None) -> None:
        """Raises a fault at the first of these rows, if there is any."""
        if rows.any():
            raise self.fault(message, int(rows.argmax()), column)

    def adding(self, name: Literal["ignore", "keep", "missing"], *values: str) -> str:
        """Advice to add these to a setting, which keeps what the setting already has."""
        return setting(name, *getattr(self.reading.settings, name), *values)

    def fate(self, heading: str) -> Fate:
        return self.account.fates[self.column_word].get(heading, FREE)

    def free(self, headings: Iterable[str] | None = None) -> list[str]:
        """Those of the columns, by default of all, that nothing has claimed."""
        among = self.positions if headings is None else dict.fromkeys(headings)
        fates = self.account.fates[self.column_word]
        return [heading for heading in among if fates.get(heading, FREE) is FREE]

    def use(self, headings: Iterable[str], as_what: str) -> list[str]:
        self.account.enter(self.column_word, used := list(headings), Fate(True, as_what))
        return used

    def leave(self, headings: Iterable[str], why: str) -> list[str]:
        """Claims as unused those that are free and not in `keep`."""
        left = [name for name in self.free(headings) if name not in self.reading.settings.keep]
        self.account.enter(self.column_word, left, Fate(False, why))
        return left

    def skip(self, rows: Mask, why: str, names: Labels | None = None) -> Self:
        """Without these rows, which the account lists by their `names` or else by their places."""
        shown = self.places if names is None or self.is_turned else names
        self.account.enter(self.row_word, shown[rows].tolist(), Fate(False, why))
        return self.take(~rows) if rows.any() else self

    def headed(self, *roles: Role) -> list[str]:
        """The headings that fit any of the roles, and are not in `keep`.

        Those of a turned table are thousands of genes or species, among which 'Rep' and 'Day' are
        names like any other: only the usual words count there.
        """
        forms = [role.pattern.pattern for role in roles]
        if self.is_turned:
            forms = [TIME.others if r is TIME else r.word for r in roles if r in OF_SAMPLES]
        matches = re.finditer(f"\n({'|'.join(forms) or '(?!)'})(?=\n)", self._plain)
        found, keep = {match[1] for match in matches}, self.reading.settings.keep
        return [n for n in self.positions if plain(n) in found and n not in keep] if found else []

    @cached_property
    def _plain(self) -> str:
        """A line for each heading, so that one search covers a whole genome."""
        return "\n".join(["", *map(plain, self.headings), ""])

    def find(self, *roles: Role) -> list[str]:
        """The free columns whose heading and values both fit one of the roles."""
        return [
            name
            for name in self.free(self.headed(*roles))
            if any(role.fits(name) and role.holds(self.profile(name)) for role in roles)
        ]

    def one(self, role: Role, named: str | None = None) -> str | None:
        """The column that the role's setting names, or else the only one with its heading."""
        if named is not None:
            return self.require(named, role.word)
        # An exact 'x' leaves a species called 'X' its name.
        if role.word in (found := self.headed(role)):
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
            raise self.fault(f"more than one {self.column_word} is headed {heading!r}.")
        return first

    def profile(self, heading: str) -> Profile:
        return Profile(heading, self.cells[:, self.positions[heading][0]], self.gaps)

    @cached_property
    def worded(self) -> list[str]:
        """The columns that could hold names: mostly words, though some may be like '007'."""
        if self.cells.dtype != object:
            return []
        # A look at three cells passes over thousands of columns of numbers.
        top = self.cells[:3].T.tolist()
        rest = (
            n for n, at in self.positions.items() if not all(map(is_number, map(str, top[at[0]])))
        )
        return [name for name in rest if self.profile(name).mostly(lambda t: not is_number(t))]

    def labels(self, heading: str) -> Labels:
        """A column as text, with '' where a cell is empty."""
        codes, distinct = pd.factorize(self.cells[:, self.position(heading)])
        return np.array([*map(as_text, distinct), ""], object)[codes]

    def filled_labels(self, *headings: str, optional: Mask | bool = False) -> Labels:
        """The columns' text joined by '/'. Only in `optional` rows may a cell be empty."""
        columns = [self.labels(heading) for heading in headings]
        for heading, labels in zip(headings, columns, strict=True):
            self.refuse((labels == "") & np.logical_not(optional), "the cell is empty.", heading)
        return reduce(joined_labels, columns) if columns else np.full(len(self), "", object)

    def are_gaps(self, heading: str) -> Mask:
        return np.isin(np.strings.lower(self.labels(heading).astype("T")), list(self.gaps))

    def count(self, *headings: str) -> int:
        """The number of different combinations of these columns' values."""
        return group_count(*(self.cells[:, self.position(heading)] for heading in headings))

    def take(self, rows: Integers | Mask) -> Self:
        return replace(self, cells=self.cells[rows], places=self.places[rows])

    def only(self, headings: Iterable[str]) -> Self:
        kept = set(headings)
        at = [index for index, heading in enumerate(self.headings) if heading in kept]
        return replace(
            self,
            headings=[self.headings[index] for index in at],
            cells=self.cells[:, at],
            row_names=tuple(name for name in self.row_names if name in kept),
        )

    def turned(self, names: str, as_what: str) -> Self:
        """The free columns become rows, and the column `names` gives the new headings."""
        rest = self.only(self.use(self.free(), as_what))
        corner = names if any(role.fits(names) for role in OF_SAMPLES) else ROW_NAMES
        places = np.array(rest.headings, object)
        return replace(
            self,
            headings=[corner, *self.filled_labels(names)],
            cells=np.column_stack([places, rest.cells.T]),
            places=places,
            row_word="column",
            row_names=(corner,),
        )
