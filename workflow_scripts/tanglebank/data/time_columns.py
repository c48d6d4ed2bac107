"""Which columns hold the samples' times: both the heading and the values have a say."""

from itertools import islice

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data.dates import are_dates, calendar_columns
from tanglebank.data.headings import (
    DATE,
    IDENTIFIER,
    MONTH,
    ROW_NAMES,
    TIME,
    TIME_SYMBOL,
    TIME_UNIT,
    YEAR,
    is_known,
    plain,
)
from tanglebank.data.numbers import counts_rows, head_numbers, seem_measured
from tanglebank.data.table import Table, group_codes
from tanglebank.data.time_labels import is_marked_time, mostly_times
from tanglebank.errors import listed


def in_order(times: Floats) -> bool:
    """Whether they run one way, though they may start over a few times."""
    steps = np.diff(times)
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    return 3 * min(rises, falls) < max(rises + falls, 1)


def seem_planned(numbers: Floats) -> bool:
    """Whether they are times that someone chose, by their order and their steps."""
    distinct, counts = np.unique(numbers, return_counts=True)
    if len(distinct) < 2:
        return True
    steps = np.diff(distinct)
    even = np.isclose(steps, np.median(steps), rtol=0.07, atol=0).mean() >= 0.75
    first_seen = np.diff(pd.unique(numbers))
    one_way = (first_seen > 0).all() or (first_seen < 0).all()
    if not (one_way or (in_order(numbers) and 3 * len(distinct) <= 2 * len(numbers))):
        return bool(counts.min() == counts.max() and (even or counts[0] > 1))
    thousandths = np.round(np.minimum(steps, 1e9) * 1000).astype(np.int64)
    round_steps = thousandths.mean() <= 30 * np.gcd.reduce(thousandths) != 0
    return bool(even or round_steps or 0 in distinct or counts.min() > 1)


def may_be_times(table: Table, heading: str) -> bool:
    """False if the values are those of a gene that happens to have a time's heading."""
    numbers = head_numbers(table, heading)
    return not seem_measured(numbers) or seem_planned(numbers)


def shows_times(table: Table) -> bool:
    """Whether a heading or the labels say that it has times. A survey's sites have dates too."""
    if table.find(TIME, TIME_UNIT) or _labelled(table):
        return True
    return bool(calendar_columns(table) or _dated(table)) and not table.find(IDENTIFIER)


def _declared(table: Table) -> list[str]:
    """The columns whose headings or labels say that they hold the times. Several make a date."""
    headed = table.find(TIME) or table.find(TIME_UNIT)
    fitting = [name for name in headed if may_be_times(table, name)]
    units = [name for name in table.find(TIME_UNIT) if may_be_times(table, name)]
    calendar = calendar_columns(table)
    if fitting and set(fitting) <= set(calendar):
        return calendar
    if fitting == units != []:
        _require_whole(table, units)
    elif len(fitting) == 1 and "point" in plain(fitting[0]):
        # Time points are often just numbered, beside the hours at which they were taken.
        points = group_codes(table.labels(fitting[0]))
        fitting = [n for n in units if (group_codes(table.labels(n)) == points).all()][
            :1
        ] or fitting
    if not fitting:
        rival = (units or _labelled(table))[:1] or calendar or _dated(table)[:1]
        if rival := rival or _first_column(table):
            _require_genes(table, headed, rival[0])
            return rival
    found = fitting or headed
    if len(found) > 1 and "time" not in found:
        raise table.fault(f"{listed(found)} could each be the time. Set `time`.")
    return ["time"] if "time" in found else found


def _require_whole(table: Table, units: list[str]) -> None:
    """Weeks that start over every year, or hours every day, would be sorted into nonsense."""
    larger = (name for name in table.find(YEAR, MONTH) if may_be_times(table, name))
    parts = [name for name in larger if table.count(name) > 1] + units
    if parts[1:]:
        raise table.fault(
            f"{listed(parts)} may be parts of one time. If so, add a column 'time' of dates like "
            "'2024-03-01 08:00', or of the time since the start. If one of them is the whole time, "
            "name it in `time`."
        )


def _require_genes(table: Table, headed: list[str], time: str) -> None:
    """Only in capitals, and with values in no order and no 0, is 'TIME' a gene unasked."""
    for name in headed:
        numbers = head_numbers(table, name)
        if name != time and (not name.isupper() or in_order(numbers) or 0 in numbers):
            raise table.fault(
                f"{listed([name, time])} could each be the time. Set `time`, or "
                f"{table.adding('keep', name)} if that is a gene."
            )


def _first(table: Table) -> list[str]:
    others = (heading for heading in table.headings if heading not in table.row_names)
    return [] if table.is_turned else list(islice(others, 1))


def _labelled(table: Table) -> list[str]:
    """A first column headed like 't', and those with labels such as 'ZT4' or '6h'."""
    found = [name for name in _first(table) if TIME_SYMBOL.fits(name) and may_be_times(table, name)]
    for name in [*table.row_names, *table.find(IDENTIFIER), *_first(table)]:
        labels = table.head(name)
        if 2 * sum(map(is_marked_time, labels)) > len(labels):
            found.append(name)
    return found


def _dated(table: Table) -> list[str]:
    unheaded = [name for name in (*table.row_names, *_first(table)) if are_dates(table.head(name))]
    return [name for name in table.find(DATE) if table.head(name)] + unheaded


def _first_column(table: Table) -> list[str]:
    """The first, if its values alone show that it holds times."""
    first = table.headings[0]
    labels, numbers = table.head(first), head_numbers(table, first)
    if len(numbers) < len(labels) or table.is_turned:
        return [first] if mostly_times(labels) else []
    if first == ROW_NAMES or IDENTIFIER.fits(first):
        # Samples are numbered too, but not beside traces, which repeat their headings.
        steps = np.diff(np.unique(numbers))
        if len(table.positions) == len(table.headings) and 2 * (steps == 1).sum() >= len(steps):
            return []
    elif is_known(first):
        return []
    # Numbers of the rows, or of an instrument's readings, may stand before the times.
    second = head_numbers(table, table.headings[:2][-1])
    rival = 0 in second and len(set(second)) == len(second) and seem_planned(second)
    if rival and counts_rows(numbers) and 0 not in numbers:
        return []
    return [first] if seem_planned(numbers) else []


def time_columns(table: Table, named: str | None, is_sheet: bool = False) -> list[str]:
    if named is not None:
        return [table.require(named, "time")]
    if found := _declared(table) or (table.headings[:1] if table.is_turned else []):
        return found
    other = "add a column 'time'" if is_sheet else "give a sample sheet in `samples`"
    raise table.fault(
        f"no column holds times{'' if is_sheet else ', nor do the headings'}. Its columns: "
        f"{listed(table.headings)}. Name the column in `time`, or {other}."
    )
