"""The samples' times, and the replicates and series that their labels give."""

from collections import defaultdict
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from tanglebank.arrays import Floats
from tanglebank.data.dates import are_dates, read_calendar, read_dates, undated
from tanglebank.data.numbers import MISSING, complete_numbers, is_number, plain_number
from tanglebank.data.table import Labels, Table, first_rows
from tanglebank.data.time_labels import (
    DURATION,
    STEADY_STATE,
    TimeLabel,
    duration_hours,
    parse_label,
)

type AfterDot = Literal["decimals", "replicate"]

# The time of a sample at equilibrium.
STEADY = np.inf
SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_SHEET = "Give each sample's time in a sample sheet (`samples`)"


class Times(NamedTuple):
    time: Floats
    replicate: Labels | None = None
    series: Labels | None = None


def read_times(table: Table, headings: list[str], after_dot: AfterDot | None) -> Times:
    if len(headings) > 1:
        return Times(read_calendar(table, headings))
    column = table.cells[:, table.position(*headings)]
    # Dates such as 20240131 are told by their digits.
    if (
        infer_dtype(column) in ("integer", "floating")
        and column.max() < 100_000
        and not table.is_turned
    ):
        return Times(undated(table, headings[0], complete_numbers(table, headings[0])))
    codes, texts = pd.factorize(table.labels(*headings))
    steady = np.array([STEADY_STATE.fullmatch(text) is not None for text in texts])
    if steady.all():
        return Times(np.full(len(table), STEADY))
    distinct = table.take(first_rows(codes)[~steady])
    time, *labels = _distinct_times(distinct, headings[0], list(texts[~steady]), after_dot)
    # A steady state takes the entry that is appended.
    rows = np.where(steady, -1, (~steady).cumsum() - 1)[codes]
    labelled = (None if part is None else np.append(part, "")[rows] for part in labels)
    return Times(np.append(time, STEADY)[rows], *labelled)


def _distinct_times(
    table: Table, heading: str, texts: list[str], after_dot: AfterDot | None
) -> Times:
    for row, text in enumerate(texts):
        if text.casefold() in MISSING:
            raise table.fault("the time is missing.", row, heading)
    are_headings = table.is_turned and heading in table.row_names
    # A spreadsheet turns headings such as '12-1' into dates at midnight.
    if are_dates(texts) and not (are_headings and all(map(_is_midnight, texts))):
        return Times(read_dates(table, heading, texts))
    if all(map(is_number, texts)):
        if are_headings:
            time, *labels = _labelled_times(table, heading, texts, after_dot)
            return Times(undated(table, heading, time), *labels)
        return Times(undated(table, heading, complete_numbers(table, heading)))
    if all(map(DURATION.fullmatch, texts)):
        return Times(_hours(table, heading, texts))
    return _labelled_times(table, heading, texts, after_dot)


def _is_midnight(text: str) -> bool:
    return text.endswith(" 00:00:00")


def _hours(table: Table, heading: str, texts: list[str]) -> Floats:
    hours = np.array([duration_hours(text) for text in texts])
    if hours.max() < 24 and "day" not in texts[-1]:
        for row in np.flatnonzero(np.diff(hours) < 0)[:1] + 1:
            message = f"{texts[row]!r} may be on the next day. Give dates too, or elapsed times."
            raise table.fault(message, row, heading)
    table.reading.note(f"Times such as {texts[-1]!r} were read as {hours[-1]:g} hours.")
    table.reading.form.time_unit = "h"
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
            message = (
                f"{text!r} is not a time like '4', 'ZT4', '6h', '2024-03-01 08:00' or 'steady'."
            )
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
    table.reading.form.time_unit = "h" if len(used) > 1 else min(used, default=None) or None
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
    courses = pd.Series(time).groupby([label.series for label in labels]).agg(["nunique", "max"])
    # Time 0 alone is a control.
    single = courses.index[(courses["nunique"] == 1) & (courses["max"] != 0)]
    if clocks["zt"] & clocks["ct"]:
        return "give the same time as ZT and as CT"
    if len(courses) > 1 and len(single):
        return f"would make a series {single[0]!r} of a single time"
    if any(label.is_marked for label in labels):
        return None
    if all(label.prefix == "x" and not label.replicate for label in labels) and _from_one(numbers):
        return "may only number the columns"
    if any(label.series and not label.prefix for label in labels) and _from_one(numbers):
        return "may only number the samples"
    counted_from_one = _from_one(replicates - {"0"})
    if not counted_from_one or (_from_one(numbers) and len(numbers) <= len(replicates)):
        return "do not show which number is the time and which the replicate"
    return None
