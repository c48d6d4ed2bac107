"""Which columns of a table are variables, and which of those hold nothing to learn from."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Floats
from tanglebank.data.headings import BOOKKEEPING, COUNTER, REMARK, TOTAL, Role
from tanglebank.data.limits import MIN_VALUES
from tanglebank.data.numbers import head_numbers, holds_fractions, seem_measured, text_columns
from tanglebank.data.reading import Reading
from tanglebank.data.table import Table, group_codes
from tanglebank.errors import listed, require_known

# What arithmetic leaves of a constant, as in 0.3 and 0.1 + 0.2, relative to its size.
ROUNDING = 1e-12

_SPREAD = re.compile(r"(?i)(.+)[ _.](sd|se|sem|stdev)")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)"
_DATE = re.compile(
    rf"(?i)\d\d?[-. ]+{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d+"
    r"|\d\.\d+E\+\d+"
)


def label_columns(table: Table, used: Collection[str], *roles: Role) -> list[str]:
    """Of the columns not yet `used`, those that describe a row instead of measuring it.

    The table's account is told why. Its heading alone does not make a column a label.
    """
    used = {*used, *table.reading.settings.keep}
    rest = [heading for heading in table.positions if heading not in used]
    labels = (name for name in table.find(BOOKKEEPING, *roles) if not holds_fractions(table, name))
    counters = (
        name for name in table.find(COUNTER) if not seem_measured(head_numbers(table, name))
    )
    reasons = {
        "labels": {*table.row_names, *labels, *counters},
        "remarks": set(table.find(REMARK)),
        "totals": set(table.find(TOTAL)),
        # Such as 'LHY_sd' beside 'LHY'.
        "the spread of another": {
            name for name in rest if (match := _SPREAD.fullmatch(name)) and match[1] in table
        },
    }
    described = set().union(*reasons.values())
    reasons["text"] = set(text_columns(table, (name for name in rest if name not in described)))
    for why, headings in reasons.items():
        table.leave(headings.difference(used), why)
    return [heading for heading in rest if heading in described or heading in reasons["text"]]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def refuse_slips(table: Table, heading: str, *sample: NDArray[Any]) -> None:
    """Refuses labels like 'Poa sp' and 'poa sp.', which would be split in two.

    Two that occur in one `sample` are evidently meant to differ, as the genes 'dl' and 'Dl' are.
    """
    labels = table.labels(heading)
    spellings: dict[str, str] = {}
    for label in pd.unique(labels):
        if (other := spellings.setdefault(_folded(label), label)) != label:
            codes = group_codes(*sample) if sample else np.arange(len(table))
            if not np.isin(codes[labels == label], codes[labels == other]).any():
                first, row = (int((labels == each).argmax()) for each in (other, label))
                raise table.fault(
                    f"{label!a} is nearly {other!a} on {table.place(first)}. Spell them alike, or "
                    "clearly apart if they are two things.",
                    row,
                    heading,
                )


def uninformative(names: Sequence[str], values: Floats) -> dict[str, str]:
    """The variables to set aside, each with its reason."""
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    constant = highest - lowest <= ROUNDING * np.abs(highest)
    sparse = (~np.isnan(values)).sum(axis=0) < MIN_VALUES
    return {
        names[index]: f"it has fewer than {MIN_VALUES} values"
        if sparse[index]
        else "it is constant"
        for index in np.flatnonzero(constant | sparse).tolist()
    }


def closing_notes(
    reading: Reading, names: Sequence[str], identifiers: Collection[str] = ()
) -> tuple[str, ...]:
    """All the notes, once those on the variables' names are added and `ignore` is checked."""
    headings = {heading for account in reading.accounts for heading in account.fates}
    require_known(reading.settings.ignore, headings, "`ignore` names no column")
    require_known(
        reading.settings.keep, {*headings, *names, *identifiers}, "`keep` names no column"
    )
    reading.notes += [sentence for account in reading.accounts for sentence in account.sentences()]
    if dates := [name for name in names if _DATE.fullmatch(name)]:
        reading.note(
            f"A spreadsheet may have turned these names into dates or numbers: {listed(dates)}. "
            "They were kept as they stand."
        )
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(_folded(name), []).append(name)
    if alike := [name for group in spellings.values() if len(group) > 1 for name in group]:
        reading.note(f"These differ only in case or spaces, and were kept apart: {listed(alike)}.")
    return tuple(reading.notes)
