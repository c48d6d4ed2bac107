"""Matches the rows of two tables by name, never by position."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tanglebank.arrays import Integers
from tanglebank.data.headings import IDENTIFIER, SAMPLE
from tanglebank.data.numbers import word_columns
from tanglebank.data.table import Labels, Table, first_repeat, group_codes
from tanglebank.errors import InputError, listed, suggestion

_WHOLE = re.compile(r"^(\d+)\.0+$")


def keys(table: Table, headings: Sequence[str]) -> Labels:
    """Each row's name. One program writes 12.0 where another writes 12."""
    joined = np.full(len(table), "", object)
    for count, heading in enumerate(headings):
        codes, distinct = pd.factorize(table.filled_labels(heading))
        names = [_WHOLE.sub(r"\1", name) if ".0" in name else name for name in distinct]
        joined = joined + ("/" if count else "") + np.array(names, object)[codes]
    return joined


def name_set(names: Sequence[str] | Labels) -> set[str]:
    """The distinct names, spelt as `keys` spells them."""
    return {_WHOLE.sub(r"\1", name) for name in set(names)}


def naming_columns(table: Table) -> list[str]:
    """Those that may name the rows, likeliest first: row names are often just numbers."""
    single = [heading for heading, same in table.positions.items() if len(same) == 1]
    # Numbers that repeat are more likely a species' counts than the names of sites.
    first = [heading for heading in single[:1] if table.count(heading) == len(table)]
    found = [
        *table.find(IDENTIFIER, SAMPLE),
        *table.row_names,
        *first,
        *word_columns(table, single),
    ]
    return [heading for heading in dict.fromkeys(found) if len(table.positions[heading]) == 1]


def column_of_names(table: Table, names: Sequence[str] | Labels) -> str | None:
    """The column that names each row once, mostly by these names or by most of them."""
    wanted = name_set(names)
    for heading in naming_columns(table):
        own = name_set(table.labels(heading))
        if 2 * len(own) > len(table) and 2 * len(own & wanted) > min(len(own), len(wanted)):
            return heading
    return None


def matching_columns(
    table: Table, lookup: Table, advice: str, named: Sequence[str] = ()
) -> tuple[str, str]:
    """A column of each table, which hold the same names. The first is among any `named`."""
    candidates = named or naming_columns(table)
    for heading in candidates:
        if other := column_of_names(lookup, table.labels(heading)):
            return heading, other
    own = table.labels((candidates or table.headings)[0])
    theirs = lookup.labels((naming_columns(lookup) or lookup.headings)[0])
    raise lookup.fault(
        f"no column holds the names that {table.title} uses. That has {listed(pd.unique(own), 5)}, "
        f"and this has {listed(theirs, 5)}. {advice}"
    )


def rows_named(lookup: Table, headings: Sequence[str], names: Labels, advice: str) -> Integers:
    """The row of `lookup` that has each name, or -1."""
    own = keys(lookup, headings)
    if repeat := first_repeat(group_codes(own)):
        raise lookup.fault(
            f"{lookup.place(repeat[0])} also has {'/'.join(headings)} {own[repeat[0]]!r}. {advice}",
            repeat[1],
        )
    return pd.Index(own, dtype=object).get_indexer(pd.Index(names, dtype=object))


def unmatched(table: Table, row: int, name: str, lookup: Table, known: Labels) -> InputError:
    spare = list(known[:10_000])
    return table.fault(
        f"{name!r}{suggestion(name, spare)} is not in {lookup.name}, which has {listed(known, 5)}.",
        row,
    )
