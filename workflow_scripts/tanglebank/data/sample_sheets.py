"""A sample sheet says, by name, what each sample of the main table is."""

import numpy as np

from tanglebank.arrays import Integers
from tanglebank.data.headings import ANNOTATION
from tanglebank.data.joins import keys, naming_columns, rows_named, unmatched
from tanglebank.data.numbers import are_gaps
from tanglebank.data.table import Table
from tanglebank.errors import InputError, listed


def describes_columns(sheet: Table, table: Table) -> bool:
    """Whether the sheet's samples are the table's columns rather than its rows."""
    in_rows = (_best_column(sheet, _names(table, own))[0] for own in naming_columns(table))
    return _best_column(sheet, set(table.headings))[0] >= max([1, *in_rows])


def _names(table: Table, heading: str) -> set[str]:
    return set(keys(table.take(table.labels(heading) != ""), [heading]))


def _best_column(sheet: Table, names: set[str]) -> tuple[int, str]:
    """How many of the names the sheet's best column has, and its heading."""
    found = ((heading, _names(sheet, heading)) for heading in naming_columns(sheet))
    shared = [(len(own & names), heading) for heading, own in found if 2 * len(own) > len(sheet)]
    return max(shared, key=lambda each: each[0], default=(0, sheet.headings[0]))


def matched(table: Table, sheet: Table, time: str) -> tuple[Table, Table, Integers]:
    """The table's rows that the sheet gives a `time`; the sheet's row for each, and its number."""
    pairs = [(*_best_column(sheet, _names(table, own)), own) for own in naming_columns(table)]
    shared, other, own = max(pairs, key=lambda each: each[0], default=(0, "", ""))
    if not shared:
        raise _nothing_shared(table, sheet, own)
    table.use([own], "the samples' names")
    sheet.use([other], "the samples' names")
    table = table.skip(table.labels(own) == "", "no sample")
    sheet = sheet.skip(sheet.labels(other) == "", "no sample")

    names = keys(table, [own])
    rows = rows_named(sheet, [other], names, "Give each sample one row.")
    spare = ~np.isin(np.arange(len(sheet)), rows)
    # Either may be a subset of the other; strays on both sides mean a mistyped name.
    if (rows < 0).any() and spare.any():
        stray = int(rows.argmin())
        raise unmatched(table, stray, names[stray], sheet, keys(sheet, [other])[spare])
    sheet.skip(spare, "not in the main table", sheet.labels(other))
    table.skip(rows < 0, "not in the sample sheet", names)
    timed = ~are_gaps(sheet, time)[rows]
    table.skip((rows >= 0) & ~timed, "no time in the sample sheet", names)
    kept = (rows >= 0) & timed
    return table.take(kept), sheet.take(rows[kept]), rows[kept]


def _nothing_shared(table: Table, sheet: Table, own: str) -> InputError:
    theirs = sheet.head((naming_columns(sheet) or sheet.headings)[0])
    headings = [name for name in table.headings if name != own and not ANNOTATION.fits(name)]
    rows = f", and its rows are {listed(dict.fromkeys(table.head(own)), 5)}" if own else ""
    return sheet.fault(
        f"no column holds the names that {table.title} uses. This has {listed(theirs, 5)}; that "
        f"has the headings {listed(headings, 5)}{rows}. Give each sample the same name in both."
    )
