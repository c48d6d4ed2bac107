"""The column that holds the samples' times, and the times, replicates and series that it gives."""

import re
from collections import defaultdict
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data.headings import IDENTIFIER, ROW_NAMES, TIME, TIME_SYMBOL, TIME_UNIT
from tanglebank.data.numbers import MISSING, complete_numbers, counts_rows, is_number, plain_number
from tanglebank.data.rows import HEAD_ROWS
from tanglebank.data.table import Labels, Table, as_text, first_rows, group_codes
from tanglebank.data.time_labels import CLOCK, TimeLabel, mostly_times, parse_label
from tanglebank.errors import listed

AfterDot: TypeAlias = Literal["decimals", "replicate"]

SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_SHEET = "Give each sample's time in a sample sheet (`samples`)"
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d([ T]\d\d:.*)?")
# Spreadsheets count dates in days from 1900. These are the years from 1990 to 2059.
_DATE_SERIALS = (32874, 58441)
_SERIAL_ZERO = pd.Timestamp("1899-12-30", tz="UTC")
_NAMES_NO_UNIT = re.compile(
    rf"(?i)(sampling|date)?[\W_]*(date|time(s|stamp|.?points?)?)|t|{ROW_NAMES}"
)


class Times(NamedTuple):
    time: Floats
    replicate: Labels | None = None
    series: Labels | None = None


def declared_time_column(table: Table, named: str | None = None) -> str | None:
    """The column whose heading or labels say that it holds times."""
    if heading := table.one(TIME, named) or table.one(TIME_UNIT):
        return heading
    first = [heading for heading in table.headings if heading not in table.row_names][:1]
    if first and TIME_SYMBOL.fits(first[0]) and not table.is_turned:
        return first[0]
    for heading in [*table.row_names, *table.find(IDENTIFIER), *first]:
        cells = table.cells[:HEAD_ROWS, table.positions[heading][0]]
        labels = [parse_label(as_text(cell)) for cell in cells]
        if 2 * sum(label is not None and label.is_marked for label in labels) > len(labels):
            return heading
    return None


def time_column(table: Table, named: str | None) -> str:
    """The declared one, or else the first column unless it just numbers the rows."""
    if heading := declared_time_column(table, named):
        return heading
    first = table.headings[0]
    if table.is_turned:
        return first
    labels = list(table.labels(first)[:HEAD_ROWS])
    if not all(map(is_number, labels)):
        if mostly_times(labels):
            return first
    elif not IDENTIFIER.fits(first):
        traces = len(table.positions) < len(table.headings)
        if first != ROW_NAMES or traces or not counts_rows(complete_numbers(table, first)):
            return first
    raise table.fault(
        f"neither a column nor the headings hold times. Its columns: {listed(table.headings)}. "
        "Name the column in `time`, or give a sample sheet in `samples`."
    )


def read_times(table: Table, heading: str, after_dot: AfterDot | None) -> Times:
    column = table.cells[:, table.position(heading)]
    if not table.is_turned and isinstance(column[0], float | int):
        return Times(_numeric_times(table, heading, complete_numbers(table, heading)))
    labels = table.labels(heading)
    codes = group_codes(labels)
    distinct = table.take(first_rows(codes))
    texts = list(distinct.labels(heading))
    for row, text in enumerate(texts):
        if text.casefold() in MISSING:
            raise distinct.fault("the time is missing.", row, heading)

    if not table.is_turned and all(map(is_number, texts)):
        return Times(_numeric_times(table, heading, complete_numbers(table, heading)))
    if all(map(_DATE.fullmatch, texts)) and heading != ROW_NAMES:
        return Times(_hours_since_first(table, heading, _dates(distinct, heading, texts))[codes])
    if all(map(CLOCK.fullmatch, texts)):
        return Times(_clock_hours(distinct, heading, texts)[codes])
    time, *labelled = _labelled_times(distinct, heading, texts, after_dot)
    if all(map(is_number, texts)):
        time = _numeric_times(table, heading, time)
    return Times(time[codes], *(None if part is None else part[codes] for part in labelled))


def _numeric_times(table: Table, heading: str, numbers: Floats) -> Floats:
    """The numbers as they are, unless they are dates that have lost their format."""
    earliest, latest = _DATE_SERIALS
    in_range = earliest <= numbers.min() and numbers.max() < latest
    if not (in_range and _NAMES_NO_UNIT.fullmatch(heading)):
        return numbers
    dates = _SERIAL_ZERO + pd.to_timedelta(np.round(numbers * SECONDS["d"]), unit="s")
    table.reading.note(
        f"Times such as {numbers.min():.10g} were read as a spreadsheet's dates "
        f"({dates.min():%Y-%m-%d %H:%M}). If they are not, give their unit, as in 'time (s)' or "
        "'36000s'."
    )
    return _hours_since_first(table, heading, dates)


def _dates(table: Table, heading: str, texts: list[str]) -> pd.DatetimeIndex:
    dates = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
    for row in np.flatnonzero(dates.isna())[:1]:
        raise table.fault(f"{texts[row]!r} is not a date.", row, heading)
    return dates


def _hours_since_first(table: Table, heading: str, dates: pd.DatetimeIndex) -> Floats:
    reading = table.reading
    reading.first_date = reading.first_date or dates.min()
    reading.note(f"The dates in {heading!r} became hours since the earliest.")
    return ((dates - reading.first_date) / pd.Timedelta(hours=1)).to_numpy()


def _clock_hours(table: Table, heading: str, texts: list[str]) -> Floats:
    parts = np.array([[*map(int, f"{text}:0".split(":")[:3])] for text in texts])
    hours = parts @ [3600, 60, 1] / 3600
    if hours.max() < 24:
        for row in np.flatnonzero(np.diff(hours) < 0)[:1] + 1:
            message = f"{texts[row]!r} may be on the next day. Give dates too, or elapsed times."
            raise table.fault(message, row, heading)
    table.reading.note(f"Times such as {texts[-1]!r} were read as hours and minutes.")
    return hours


def _labelled_times(
    table: Table, heading: str, texts: list[str], after_dot: AfterDot | None
) -> Times:
    labels = []
    for row, text in enumerate(texts):
        label = parse_label(text) if plain_number(text) is None else TimeLabel(text, "", "", "", "")
        if label is None and table.is_turned:
            message = f"the heading is not one time, like 'ZT4' or '6h'. {_SHEET}, or `ignore` it."
            raise table.fault(message, row)
        if label is None:
            message = f"{text!r} is not a time like '4', 'ZT4', '6h' or '2024-03-01 08:00'."
            raise table.fault(message, row, heading)
        labels.append(label)

    if after_dot is None and (dotted := _dotted_replicate(labels)) is not None:
        raise table.fault(
            f"in {texts[dotted]!r} the dot may begin decimals or the number of a replicate. "
            "Set after_dot='decimals' or after_dot='replicate'."
        )
    if after_dot == "replicate":
        labels = [_with_dotted_replicate(label) for label in labels]
    time = _in_one_unit(table, labels, texts)
    if doubt := _doubt(labels, time):
        raise table.fault(f"labels such as {texts[-1]!r} {doubt}. {_SHEET}.")

    replicate = np.array([label.replicate for label in labels], object)
    series = np.array([label.series for label in labels], object)
    several = len(set(series)) > 1
    meaning = [f"time {time[-1]:g}"]
    meaning += [f"replicate {replicate[-1]}"] if replicate[-1] else []
    meaning += [f"series {series[-1]!r}"] if several else []
    table.reading.note(f"The label {texts[-1]!r} was read as {', '.join(meaning)}, and so on.")
    return Times(time, replicate if any(replicate) else None, series if several else None)


def _dotted_replicate(labels: list[TimeLabel]) -> int | None:
    """A label like '4.1', if all are numbered as R and pandas number repeated headings."""
    suffixes = defaultdict(set)
    dotted = None
    for row, label in enumerate(labels):
        whole, _, suffix = label.number.partition(".")
        if suffix and not label.unit and not label.replicate:
            suffixes[whole].add(suffix)
            dotted = row
    # Nine in a row are tenths.
    numbered = [len(found) < 9 and _from_one(found) for found in suffixes.values()]
    return dotted if len(numbered) > 1 and all(numbered) else None


def _with_dotted_replicate(label: TimeLabel) -> TimeLabel:
    whole, _, suffix = label.number.partition(".")
    return label._replace(number=whole, replicate=label.replicate or suffix or "0")


def _from_one(numbers: set[str]) -> bool:
    return {number.lstrip("0") for number in numbers} == {str(n + 1) for n in range(len(numbers))}


def _in_one_unit(table: Table, labels: list[TimeLabel], texts: list[str]) -> Floats:
    time = np.array([float(label.number.replace(",", ".")) for label in labels])
    # In 'ZT-0', 'ZT-4' and so on, the hyphen is no minus sign.
    if all(label.prefix and label.number.startswith("-") for label in labels):
        time = np.abs(time)
    units = [label.unit or ("h" if label.prefix in ("zt", "ct") else "") for label in labels]
    used = {unit for unit, number in zip(units, time, strict=True) if number}
    if len(used) < 2:
        return time
    if "" in used or ("m" in used and "h" not in used):
        row = next(row for row, unit in enumerate(units) if unit in ("", "m") and time[row])
        raise table.fault(f"the unit of {texts[row]!r} is unclear beside the others. {_SHEET}.")
    table.reading.note("The times are in several units, and were all turned into hours.")
    return time * [SECONDS.get(unit, 0) for unit in units] / SECONDS["h"]


def _doubt(labels: list[TimeLabel], time: Floats) -> str | None:
    """Why the labels may not mean what they seem to."""
    numbers = {label.number for label in labels}
    replicates = {label.replicate for label in labels if label.replicate.isdigit()}
    clocks = {
        prefix: {label.number for label in labels if label.prefix == prefix}
        for prefix in ("zt", "ct")
    }
    series_sizes = pd.Series(time).groupby([label.series for label in labels]).nunique()
    if clocks["zt"] & clocks["ct"]:
        return "give the same time as ZT and as CT"
    if len(series_sizes) > 1 and series_sizes.min() == 1:
        return f"would make a series {series_sizes.idxmin()!r} of a single time"
    if any(label.is_marked for label in labels):
        return None
    if all(label.prefix == "x" and not label.replicate for label in labels) and _from_one(numbers):
        return "may only number the columns"
    counted_from_one = _from_one(replicates - {"0"})
    if not counted_from_one or (_from_one(numbers) and len(numbers) <= len(replicates)):
        return "do not show which number is the time and which the replicate"
    return None
