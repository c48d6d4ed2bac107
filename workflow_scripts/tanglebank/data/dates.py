"""Dates, in one column or spread over several, as time since the earliest."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data.headings import DATE, DAY, DAY_OF_YEAR, HOUR, MONTH, ROW_NAMES, TIME, YEAR
from tanglebank.data.numbers import complete_numbers, head_numbers
from tanglebank.data.table import Table
from tanglebank.data.time_labels import duration_hours

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: float(number)
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, None)
}
# From the year down, with or without separators: 2024-03, 2024/03/01 08:00, 20240301.
_DATE = re.compile(
    r"((?:1[6-9]|20)\d\d)[-/]?(0[1-9]|1[0-2])(?:[-/]?([0-3]\d)(?:[ T]?(\d\d:.*|\d{4}|\d{6}))?)?"
)
# Spreadsheets count dates in days from 1900. These are the years from 1990 to 2059.
_SERIALS = (32874, 58441)
_SERIAL_ZERO = pd.Timestamp("1899-12-30", tz="UTC")
_NAMES_NO_UNIT = re.compile(
    rf"(?i)(sampling|date)?[\W_]*(date|time(s|stamp|.?points?)?)|t|{ROW_NAMES}"
)


def are_dates(texts: Sequence[str]) -> bool:
    return len(texts) > 0 and all(map(_DATE.fullmatch, texts))


def calendar_columns(table: Table) -> list[str]:
    """Those that make a date only together: year, month and day; or date and time of day."""
    years = [name for name in table.find(YEAR) if (head_numbers(table, name) >= 1600).any()]
    parts = years[:1] + table.find(MONTH)[:1]
    if len(parts) == 2:
        parts += table.find(DAY)[:1]
    elif years and (days := table.find(DAY_OF_YEAR)):
        return [years[0], days[0]]
    else:
        parts = [name for name in table.find(DATE) if are_dates(table.head(name))][:1]
    if not parts:
        return []
    clocks = [name for name in table.find(TIME) if all(map(_is_clock, table.head(name)))]
    if len(parts) == 3:
        parts += (clocks or table.find(HOUR))[:1]
    elif len(parts) == 1:
        parts += clocks[:1]
    return parts if len(parts) > 1 else []


def _is_clock(text: str) -> bool:
    return "day" not in text and duration_hours(text) < 24


def read_calendar(table: Table, headings: Sequence[str]) -> Floats:
    """The times in the `calendar_columns`."""
    *days, last = headings
    hours = np.zeros(len(table))
    if DAY_OF_YEAR.fits(last):
        new_years = [f"{year}-01-01" for year in table.filled_labels(*days)]
        return read_dates(table, days[0], new_years, 24 * (complete_numbers(table, last) - 1))
    if TIME.fits(last):
        hours = np.array([duration_hours(text) for text in table.filled_labels(last)])
    elif HOUR.fits(last):
        hours = complete_numbers(table, last)
    else:
        days.append(last)
    if len(days) == 1:
        return read_dates(table, days[0], list(table.filled_labels(*days)), hours)
    parts = np.column_stack([complete_numbers(table, name, _MONTH_NUMBERS) for name in days])
    texts = ["-".join(f"{part:02g}" for part in row) for row in parts]
    return read_dates(table, days[-1], texts, hours)


def read_dates(table: Table, heading: str, texts: list[str], hours: Floats | int = 0) -> Floats:
    """A text for each row, and the `hours` to add to it. Months without days are counted."""
    parts = [match.groups() if (match := _DATE.fullmatch(text)) else ("",) * 4 for text in texts]
    spelt = [f"{year}-{month}-{day or '01'}T{clock or '00'}" for year, month, day, clock in parts]
    dates = pd.to_datetime(spelt, format="ISO8601", utc=True, errors="coerce")
    dates += pd.to_timedelta(hours, unit="h")
    for row in np.flatnonzero(dates.isna())[:1]:
        raise table.fault(f"{texts[row]!r} is not a date and time.", row, heading)
    return _since_first(table, dates, monthly=not any(day for _, _, day, _ in parts))


def undated(table: Table, heading: str, numbers: Floats) -> Floats:
    """The numbers as they are, unless they are dates that have lost their format."""
    earliest, latest = _SERIALS
    if earliest <= numbers.min() and numbers.max() < latest and _NAMES_NO_UNIT.fullmatch(heading):
        dates = _SERIAL_ZERO + pd.to_timedelta(np.round(numbers * 86400), unit="s")
        table.reading.note(
            f"Times such as {numbers.min():.10g} were read as a spreadsheet's dates. If they are "
            "not, give their unit, as in 'time (s)' or '36000s'."
        )
        return _since_first(table, dates, monthly=False)
    if numbers.min() >= 10_000 and (DATE.fits(heading) or _spell_dates(numbers)):
        first = f"{numbers[0]:.0f}"
        message = f"write a date like '2024-03-01', not {first}; or a time with its unit: {first}s."
        raise table.fault(message, 0, heading)
    return numbers


def _spell_dates(numbers: Floats) -> bool:
    """Whether they are all like 240131, 310124 or 31012024."""
    texts = pd.Index(np.unique(numbers).astype(np.int64).astype(str))
    return any(
        pd.to_datetime(texts.str.zfill(width), format=form, errors="coerce").notna().all()
        for form, width in (("%y%m%d", 6), ("%d%m%y", 6), ("%d%m%Y", 8))
    )


def _since_first(table: Table, dates: pd.DatetimeIndex, monthly: bool) -> Floats:
    reading = table.reading
    first = reading.first_date = reading.first_date or dates.min()
    reading.form.time_unit = "month" if monthly else "h"
    if monthly:
        reading.note(f"The dates became months since {first:%Y-%m}.")
        return (12 * (dates.year - first.year) + dates.month - first.month).to_numpy(float)
    reading.note(f"The dates became hours since {first:%Y-%m-%d %H:%M}.")
    return ((dates - first) / pd.Timedelta(hours=1)).to_numpy()
