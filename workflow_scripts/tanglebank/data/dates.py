"""Dates, in one column or spread over several, as time since the earliest."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data.numbers import complete_numbers
from tanglebank.data.roles import DATE, DAY, DAY_OF_YEAR, HOUR, MONTH, ROW_NAMES, TIME, YEAR
from tanglebank.data.table import Table
from tanglebank.data.time_labels import duration_hours

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)
}
# From the year down, with or without separators: 2024-03, 2024/03/01 08:00, 20240301.
_DATE = re.compile(
    r"((?:1[6-9]|20)\d\d)[-/]?(0[1-9]|1[0-2])(?:[-/]?([0-3]\d)(?:[ T]?(\d\d:.*|\d{4}|\d{6}))?)?"
)
# Spreadsheets count dates in days from 1900. These are the years from 1990 to 2059.
_SERIALS, _SERIAL_ZERO = (32874, 58441), pd.Timestamp("1899-12-30", tz="UTC")
_NO_UNIT = re.compile(rf"(?i)(sampling|date)?[\W_]*(date|time(s|stamp|.?points?)?)|t|{ROW_NAMES}")


def are_dates(texts: Sequence[str]) -> bool:
    return len(texts) > 0 and all(map(_DATE.fullmatch, texts))


def calendar_columns(table: Table) -> list[str]:
    """Those that make a date only together: year, month and day; or date and time of day."""
    year, month, day, yearday, hour = (
        table.find(role)[:1] for role in (YEAR, MONTH, DAY, DAY_OF_YEAR, HOUR)
    )
    dates = [name for name in table.find(DATE) if are_dates(table.profile(name).head)]
    if not (year or dates):
        return []
    clock = [name for name in table.headed(TIME) if all(map(_is_clock, table.profile(name).head))]
    if year and month:
        return year + month + (day and day + (clock[:1] or hour))
    return year + yearday if year and yearday else dates and clock and dates[:1] + clock[:1]


def _is_clock(text: str) -> bool:
    return "day" not in text and duration_hours(text) < 24


def read_calendar(table: Table, headings: Sequence[str]) -> Floats:
    """The times in the `calendar_columns`."""
    *days, last = headings
    if DAY_OF_YEAR.fits(last):
        new_years = [f"{year}-01-01" for year in table.filled_labels(*days)]
        return read_dates(table, last, new_years, 24 * (complete_numbers(table, last) - 1))
    if TIME.fits(last):
        hours = np.array([duration_hours(text) for text in table.filled_labels(last)])
    elif HOUR.fits(last):
        hours = complete_numbers(table, last)
    else:
        days, hours = list(headings), np.zeros(len(table))
    if len(days) == 1:
        return read_dates(table, days[0], list(table.filled_labels(*days)), hours)
    parts = np.column_stack([complete_numbers(table, name, _MONTH_NUMBERS) for name in days])
    return read_dates(table, days[-1], ["-".join(f"{n:02g}" for n in row) for row in parts], hours)


def read_dates(table: Table, heading: str, texts: list[str], hours: Floats | int = 0) -> Floats:
    """A text for each row, and the `hours` to add to it. Months without days are counted."""
    parts = [match.groups() if (match := _DATE.fullmatch(text)) else ("",) * 4 for text in texts]
    spelt = [f"{year}-{month}-{day or '01'}T{clock or '00'}" for year, month, day, clock in parts]
    dates = pd.to_datetime(spelt, format="ISO8601", utc=True, errors="coerce")
    dates += pd.to_timedelta(hours, unit="h")
    table.refuse(dates.isna(), "there is no such date and time.", heading)
    return _since_first(table, dates, monthly=not any(day for _, _, day, _ in parts))


def undated(table: Table, heading: str, numbers: Floats) -> Floats:
    """The numbers as they are, unless they are dates that have lost their format."""
    if _SERIALS[0] <= numbers.min() and numbers.max() < _SERIALS[1] and _NO_UNIT.fullmatch(heading):
        table.note("The times were read as a spreadsheet's dates, as they have no unit like '(s)'.")
        dates = _SERIAL_ZERO + pd.to_timedelta(np.round(numbers * 86400), unit="s")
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
    """A table of rates, or one to predict, counts from the data's own first date."""
    form = table.reading.form
    first = pd.Timestamp(form.first_date or dates.min())
    form.first_date, form.time_unit = first.isoformat(), "month" if monthly else "h"
    table.note(f"The dates became {'months' if monthly else 'hours'} since {first:%Y-%m-%d %H:%M}.")
    if monthly:
        return (12 * (dates.year - first.year) + dates.month - first.month).to_numpy(float)
    return ((dates - first) / pd.Timedelta(hours=1)).to_numpy()
