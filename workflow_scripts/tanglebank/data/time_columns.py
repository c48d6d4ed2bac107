"""Which columns hold the samples' times: both the heading and the values have a say."""

import re

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.data import roles
from tanglebank.data.cells import grain
from tanglebank.data.dates import are_dates, calendar_columns
from tanglebank.data.table import Table
from tanglebank.data.time_labels import is_marked_time, mostly_times
from tanglebank.errors import listed

# Like 'abaK', 'LHY' and 'Per2', and unlike 'Zeit'.
_GENE_SYMBOL = re.compile(r"\w+[A-Z\d]")
_TIME_UNIT = re.compile(r"(?i)[(\[](h|hrs?|hours?|min|s|sec|d|days?)[)\]]")


def shows_times(table: Table) -> bool:
    """Whether a heading or the labels say that it has times. A survey's sites have dates too."""
    if table.headed(roles.TIME, roles.TIME_UNIT) or _labelled(table):
        return True
    return bool(calendar_columns(table) or _dated(table)) and not table.headed(roles.SITE)


def time_columns(table: Table, named: str | None) -> list[str]:
    """One column, or several that make a date. Each kind of evidence gives way to a stronger."""
    if named is not None:
        return [table.require(named, "time")]
    times, units = table.find(roles.TIME), table.find(roles.TIME_UNIT)
    calendar = calendar_columns(table)
    if (times or units) and set(times or units) <= set(calendar):
        return calendar
    # Time points are often just numbered, beside the hours at which they were taken.
    if len(times) == 1 and "point" in roles.plain(times[0]):
        same = (n for n in units if table.count(n) == table.count(*times) == table.count(n, *times))
        times = [next(same, *times)]
    if times:
        return _only(table, times)
    if units:
        _refuse_parts(table, units)
    first = table.headings[:1]
    found = units or _labelled(table)[:1] or calendar or _dated(table)[:1]
    # Their values do not fit their headings.
    doubtful = table.headed(roles.TIME) or ([] if units else table.headed(roles.TIME_UNIT))
    if found or _by_values(table):
        _require_genes(table, doubtful, (found or first)[0])
        return found or first
    if doubtful or table.is_turned:
        return _only(table, doubtful) or first
    raise table.fault(
        f"no column holds times. Its columns: {listed(table.headings)}. Name the column in `time`, "
        "or add a column 'time' to the table or to a sample sheet (`samples`)."
    )


def _refuse_parts(table: Table, units: list[str]) -> None:
    """Weeks that start over every year, or hours every day, would be sorted into nonsense."""
    larger = map(table.profile, table.headed(roles.YEAR, roles.MONTH))
    parts = [each.heading for each in larger if len(each.words) > 1 and not each.is_measured()]
    if len(parts := parts + units) > 1:
        raise table.fault(
            f"{listed(parts)} may be parts of one time. If so, add a column 'time' of dates like "
            "'2024-03-01 08:00', or of the time since the start. Otherwise name one in `time`."
        )


def _require_genes(table: Table, doubtful: list[str], time: str) -> None:
    """Only in capitals, and with values in no order and no 0, is 'TIME' a gene unasked."""
    for name in doubtful:
        numbers = table.profile(name).numbers
        if name != time and (not name.isupper() or 0 in numbers or in_order(numbers)):
            raise table.fault(
                f"{listed([name, time])} could each be the time. Set `time`, or "
                f"{table.adding('keep', name)} if that is a gene."
            )


def in_order(times: Floats) -> bool:
    """Whether they run one way, though they may start over a few times."""
    rises, falls = int((np.diff(times) > 0).sum()), int((np.diff(times) < 0).sum())
    return 3 * min(rises, falls) < max(rises + falls, 1)


def _only(table: Table, found: list[str]) -> list[str]:
    if found[1:] and "time" not in found:
        raise table.fault(f"{listed(found)} could each be the time. Set `time`.")
    return ["time"] if "time" in found else found


def _leading(table: Table) -> list[str]:
    """The row names, and the first column after them."""
    return table.headings[: len(table.row_names) + (not table.is_turned)]


def _labelled(table: Table) -> list[str]:
    """A first column headed like 't', and those with labels such as 'ZT4' or '6h'."""
    symbols = [name for name in table.find(roles.TIME_SYMBOL) if name in _leading(table)]
    names = [*table.row_names, *table.headed(roles.SITE), *_leading(table)]
    return symbols + [name for name in names if table.profile(name).mostly(is_marked_time)]


def _dated(table: Table) -> list[str]:
    return table.find(roles.DATE) + [n for n in _leading(table) if are_dates(table.profile(n).head)]


def _by_values(table: Table) -> bool:
    """Whether the first column's values alone show that it holds times."""
    first, *others = map(table.profile, table.headings[:6])
    name, numbers = first.heading, first.numbers
    if len(numbers) < len(first.head) or table.is_turned:
        return mostly_times(first.head)
    # Traces repeat their headings, so what comes once before them is no gene, and no sample.
    traces = len(table.positions[name]) == 1 and len(table.positions) < len(table.headings)
    if name == roles.ROW_NAMES or roles.SITE.fits(name):
        steps = np.diff(np.unique(numbers))
        return first.is_planned() and (traces or 2 * (steps == 1).sum() < len(steps))
    # An instrument's numbers of its readings may stand before the times.
    rival = any(0 in second.numbers and second.is_planned() for second in others[:1])
    if roles.is_known(name) or (rival and first.counts_rows() and 0 not in numbers):
        return False
    # A gene may rise from 0 too. Uneven times must be rounder than the measurements beside them.
    rounder = grain(numbers) > 2 * grain(np.concatenate([[], *(each.numbers for each in others)]))
    replicated = traces or np.unique_counts(numbers).counts.min(initial=2) > 1
    no_gene = replicated or _TIME_UNIT.search(name) or (rounder and not _GENE_SYMBOL.match(name))
    return first.is_regular() or (first.is_planned() and bool(no_gene))
