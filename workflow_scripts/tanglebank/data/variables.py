"""Which columns of a table are variables, and which of those hold nothing to learn from."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Floats
from tanglebank.data.groups import group_codes
from tanglebank.data.limits import MIN_VALUES
from tanglebank.data.roles import BOOKKEEPING, COUNTER, REMARK, Role, summaries
from tanglebank.data.table import Table
from tanglebank.errors import listed, require_known

# What arithmetic leaves of a constant, as in 0.3 and 0.1 + 0.2, relative to its size.
ROUNDING = 1e-12

_SPREAD = re.compile(r"(?i)(.+)[ _.](sd|se|sem|stdev)")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)"
_DATE = re.compile(
    rf"(?i)\d\d?[-. ]+{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?/\d\d?/\d+"
    r"|\d\.\d+E\+\d+"
)


def leave_labels(table: Table, *roles: Role, but: Collection[str] = ()) -> None:
    """Claims the free columns that describe a row instead of measuring it."""
    spreads = (m[0] for m in map(_SPREAD.fullmatch, table.positions) if m and m[1] in table)
    table.leave([*table.row_names, *table.find(BOOKKEEPING, COUNTER, *roles)], "labels")
    table.leave(table.headed(REMARK), "remarks")
    table.leave(spreads, "the spread of another")
    for name in summaries(table.headings):
        # In capitals it may be the code of a species, which is often absent.
        numbers = table.profile(name).numbers
        if not (name.isupper() and 4 * (numbers == 0).sum() > len(numbers)):
            table.leave([name], "it sums up the others")
    worded = table.free(name for name in table.worded if name not in but)
    table.leave((name for name in worded if table.profile(name).is_text()), "text")


def _folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split()).rstrip(".")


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
                found = (
                    f"{label!a} is nearly {other!a} on {table.place((labels == other).argmax())}"
                )
                advice = "Spell them alike, or clearly apart if they are two things."
                table.refuse(labels == label, f"{found}. {advice}", heading)


def uninformative(names: Sequence[str], values: Floats) -> dict[str, str]:
    """The variables to set aside, each with its reason."""
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    # What arithmetic leaves of 0 has no size of its own, so the other variables lend theirs.
    sizes = np.fmax(highest, -lowest)
    typical = np.median(sizes[sizes > 0]) if (sizes > 0).any() else 0
    constant = highest - lowest <= ROUNDING * np.where(lowest <= 0, np.fmax(sizes, typical), sizes)
    sparse = (~np.isnan(values)).sum(axis=0) < MIN_VALUES
    reasons = "it is constant", f"it has fewer than {MIN_VALUES} values"
    return {
        names[at]: reasons[int(sparse[at])] for at in np.flatnonzero(constant | sparse).tolist()
    }


def closing_notes(
    table: Table, names: Sequence[str], identifiers: Collection[str] = ()
) -> tuple[str, ...]:
    """All the notes, once those on the variables' names are added and `ignore` is checked."""
    reading = table.reading
    headings = {heading for each in reading.accounts for heading in each.fates["column"]}
    require_known(reading.settings.ignore, headings, "`ignore` names no column")
    require_known(
        reading.settings.keep, {*headings, *names, *identifiers}, "`keep` names no column"
    )
    reading.notes += [sentence for account in reading.accounts for sentence in account.sentences()]
    if dates := list(filter(_DATE.fullmatch, names)):
        table.note(f"These were kept, though a spreadsheet may have changed them: {listed(dates)}.")
    spellings = defaultdict(list)
    for name in names:
        spellings[_folded(name)].append(name)
    if alike := [name for group in spellings.values() if len(group) > 1 for name in group]:
        table.note(f"These differ only in case or spaces, and were kept apart: {listed(alike)}.")
    return tuple(dict.fromkeys(reading.notes))
