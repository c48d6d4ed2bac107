"""A sample sheet or a site table is joined to the main table by name, never by position."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from tanglebank.arrays import Integers, Mask
from tanglebank.data.groups import Labels, group_codes, group_count, joined_labels
from tanglebank.data.repeats import refuse_repeat
from tanglebank.data.roles import ANNOTATION, SAMPLE, SITE
from tanglebank.data.table import Table
from tanglebank.errors import listed, suggestion

# One program writes 12.0 where another writes 12.
_WHOLE = re.compile(r"^(\d+)\.0+$")
_ONE_ROW = "Give each sample one row."


def keys(table: Table, headings: Iterable[str]) -> Labels:
    """Each row's name."""
    parts = []
    for heading in headings:
        codes, distinct = pd.factorize(table.filled_labels(heading))
        names = [_WHOLE.sub(r"\1", name) if ".0" in name else name for name in distinct]
        parts.append(np.array(names, object)[codes])
    return reduce(joined_labels, parts)


@dataclass(frozen=True)
class Link:
    """A table that describes the main table's samples or sites, a row each."""

    table: Table
    columns: dict[str, str]
    """Its headings, by those of the main table that hold the same names."""
    advice: str
    """What to do if the names do not tell its rows apart."""

    @cached_property
    def names(self) -> Labels:
        names = keys(self.table, self.columns.values())
        advice = f"The rows go by {listed(self.columns.values())}. {self.advice}"
        refuse_repeat(self.table, group_codes(names), names, advice)
        return names

    def rows(self, main: Table, headings: Iterable[str] = ()) -> Integers:
        """Its row for each row of `main`, or -1."""
        wanted = pd.Index(keys(main, list(headings) or self.columns), dtype=object)
        return pd.Index(self.names, dtype=object).get_indexer(wanted)

    def spare(self, rows: Integers) -> Mask:
        return ~np.isin(np.arange(len(self.table)), rows)

    def required_rows(self, main: Table) -> Integers:
        rows = self.rows(main)
        for row in np.flatnonzero(rows < 0)[:1]:
            name, spare = keys(main, self.columns)[row], self.names[self.spare(rows)]
            known = list((spare if len(spare) else self.names)[:10_000])
            found = f"is not in {self.table.name}, which has {listed(known, 5)}."
            advice = " If the column is something else, name it in `ignore`." * main.is_turned
            raise main.fault(f"{name!r}{suggestion(name, known)} {found}{advice}", row)
        return rows

    def take(self, rows: Integers, why: str) -> Table:
        """These rows. The account says `why` the others were not used."""
        self.table.skip(self.spare(rows), why, self.names)
        return self.table.take(rows)


def matched_samples(main: Table, sheet: Table) -> tuple[Table, Table]:
    """The main table's rows that a sample sheet lists, and the sheet's row for each."""
    columns = matching_columns(main, sheet, "Give each sample the same name in both.")
    (own,) = main.use(columns, "the samples' names")
    (other,) = sheet.use(columns.values(), "the samples' names")
    main = main.skip(main.labels(own) == "", "no sample")
    link = Link(sheet.skip(sheet.labels(other) == "", "no sample"), columns, _ONE_ROW)
    # Either may be a subset of the other; strays on both sides mean a mistyped name.
    if link.spare(rows := link.rows(main)).any():
        link.required_rows(main)
    main = main.skip(rows < 0, "not in the sample sheet", main.labels(own))
    return main, link.take(rows[rows >= 0], "not in the main table")


def matching_columns(
    main: Table, other: Table, advice: str, named: Sequence[str] = ()
) -> dict[str, str]:
    """A column of each table, which hold the same names. The first is among any `named`."""
    candidates = named or _naming_columns(main)
    for heading in candidates:
        if found := _column_with(other, main.labels(heading)):
            return {heading: found}
    rows = dict.fromkeys(main.profile((candidates or main.headings)[0]).head)
    headings = (name for name in main.headings[1:] if not ANNOTATION.fits(name))
    theirs = other.profile((_naming_columns(other) or other.headings)[0]).head
    raise other.fault(
        f"no column holds the names that {main.title} uses. This has {listed(theirs, 5)}; that has "
        f"the rows {listed(rows, 5)} and the headings {listed(headings, 5)}. {advice}"
    )


def lists_columns(other: Table, main: Table) -> bool:
    """Whether it describes the main table's columns, and not its rows. Both may be numbered."""
    if not (heading := _column_with(other, main.headings)):
        return False
    names = _name_set(other.labels(heading))
    sides: list[Sequence[str] | Labels] = [main.headings, *map(main.labels, _naming_columns(main))]
    columns, *rows = ((len(names & _name_set(side)), -len(side)) for side in sides)
    return all(columns > each for each in rows)


def _name_set(names: Iterable[str]) -> set[str]:
    return {_WHOLE.sub(r"\1", name) for name in set(names) if name}


def _naming_columns(table: Table) -> list[str]:
    """Those that may name the rows, likeliest first: row names are often just numbers."""
    # In a first column, numbers that repeat are more likely a species' counts.
    first = table.headings[:1] if group_count(table.cells[:, 0]) == len(table) else []
    found = dict.fromkeys([*table.headed(SITE, SAMPLE), *table.row_names, *first, *table.worded])
    return [name for name in found if len(table.positions[name]) == 1]


def _column_with(table: Table, names: Iterable[str]) -> str | None:
    """The best column that names each row once, mostly by these names or by most of them."""
    wanted, shared = _name_set(names), {}
    for heading in _naming_columns(table):
        own = _name_set(table.labels(heading))
        if 2 * len(own) > len(table) and 2 * len(own & wanted) > min(len(own), len(wanted)):
            shared[heading] = len(own & wanted)
    return max(shared, key=shared.__getitem__, default=None)
