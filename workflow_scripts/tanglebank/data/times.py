"""The samples' times, and the replicates and series that their labels give."""

from collections import defaultdict

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from tanglebank.arrays import Floats
from tanglebank.data.cells import MISSING, is_number
from tanglebank.data.dates import are_dates, read_calendar, read_dates, undated
from tanglebank.data.groups import Labels, first_rows
from tanglebank.data.numbers import complete_numbers
from tanglebank.data.reader_settings import AfterDot
from tanglebank.data.table import Table
from tanglebank.data.time_labels import (
    DURATION,
    STEADY_STATE,
    TimeLabel,
    duration_hours,
    parse_label,
)

# The time of a sample at equilibrium.
STEADY = np.inf
SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_SHEET = "Give each sample's time in a sample sheet (`samples`)"


def read_times(
    table: Table, headings: list[str], after_dot: AfterDot | None
) -> tuple[Floats, Labels, Labels]:
    """Each row's time, and the series and replicate that its label names, or else ''."""
    heading, none = headings[0], np.full(len(table), "", object)
    if len(headings) > 1:
        return read_calendar(table, headings), none, none
    column = table.cells[:, table.position(heading)]
    # The quick way for a data frame. Dates such as 20240131 are told by their digits.
    if infer_dtype(column) in ("integer", "floating") and column.max() < 100_000:
        return undated(table, heading, complete_numbers(table, heading)), none, none

    codes, texts = pd.factorize(table.labels(heading))
    timed = np.array([STEADY_STATE.fullmatch(text) is None for text in texts])
    time, labels = np.full(len(texts), STEADY), np.full((2, len(texts)), "", object)
    if timed.any():
        distinct = table.take(first_rows(codes)[timed])
        time[timed], labels[:, timed] = _times(distinct, heading, list(texts[timed]), after_dot)
    return time[codes], labels[0, codes], labels[1, codes]


def _times(
    table: Table, heading: str, texts: list[str], after_dot: AfterDot | None
) -> tuple[Floats, Labels | str]:
    """Those of distinct `texts`, one for each row; and (2, rows) series and replicates, or ''."""
    table.refuse(
        np.array([t.casefold() in MISSING for t in texts]), "the time is missing.", heading
    )
    are_headings = table.is_turned and heading in table.row_names
    # A spreadsheet turns headings such as '12-1' into dates at midnight.
    if are_dates(texts) and not (are_headings and all(t.endswith(" 00:00:00") for t in texts)):
        return read_dates(table, heading, texts), ""
    if all(map(is_number, texts)):
        if not are_headings:
            return undated(table, heading, complete_numbers(table, heading)), ""
        time, labels = _labelled_times(table, heading, texts, after_dot)
        return undated(table, heading, time), labels
    if all(map(DURATION.fullmatch, texts)):
        return _hours(table, heading, texts), ""
    return _labelled_times(table, heading, texts, after_dot)


def _hours(table: Table, heading: str, texts: list[str]) -> Floats:
    hours, colons = np.array([(duration_hours(text), text.count(":")) for text in texts]).T
    # Spreadsheets add the seconds from 24:00 on. Otherwise they show that 1:30 may be 90 seconds.
    if ((colons == 2) & (hours < 24)).any():
        message = "it may be minutes and seconds. Write all the times like 0:01:30."
        table.refuse((colons == 1) & (hours > 0), message, heading)
    if hours.max() < 24 and "day" not in texts[-1]:
        message = "it may be on the next day. Give dates too, or elapsed times."
        table.refuse(np.diff(hours, prepend=hours[0]) < 0, message, heading)
    table.note(f"Times such as {texts[-1]!r} were read as {hours[-1]:g} hours.")
    table.reading.form.time_unit = "h"
    return hours


def _labelled_times(
    table: Table, heading: str, texts: list[str], after_dot: AfterDot | None
) -> tuple[Floats, Labels]:
    labels = []
    for row, text in enumerate(texts):
        if (label := parse_label(text)) is None:
            forms = "'4', 'ZT4', '6h', '2024-03-01 08:00' or 'steady'"
            advice = f" {_SHEET}, or `ignore` it." if table.is_turned else ""
            raise table.fault(f"{text!r} is not a time like {forms}.{advice}", row, heading)
        labels.append(label.with_dotted_replicate() if after_dot == "replicate" else label)
    if after_dot is None and _dots_may_number(labels):
        raise table.fault(
            f"in {texts[-1]!r} the dot may begin decimals or the number of a replicate. "
            "Set after_dot='decimals' or after_dot='replicate'."
        )
    time = _in_one_unit(table, labels, texts)
    if doubt := _doubt(labels, time):
        raise table.fault(f"labels such as {texts[-1]!r} {doubt}. {_SHEET}.")

    several = len({label.series for label in labels}) > 1
    parts = np.array([(label.series * several, label.replicate) for label in labels], object).T
    meaning = f", replicate {parts[1, -1]}" * bool(parts[1, -1])
    meaning += f", series {parts[0, -1]!r}" * several
    table.note(f"The label {texts[-1]!r} was read as time {time[-1]:g}{meaning}, and so on.")
    return time, parts


def _dots_may_number(labels: list[TimeLabel]) -> bool:
    """Whether labels like '4.1' are all numbered as R and pandas number repeated headings."""
    suffixes = defaultdict(set)
    for label in labels:
        whole, _, suffix = label.number.partition(".")
        if suffix and not label.unit and not label.replicate:
            suffixes[whole].add(suffix)
    # Nine in a row are tenths.
    return len(suffixes) > 1 and all(len(s) < 9 and _from_one(s) for s in suffixes.values())


def _from_one(numbers: set[str]) -> bool:
    return {number.lstrip("0") for number in numbers} == {str(n + 1) for n in range(len(numbers))}


def _in_one_unit(table: Table, labels: list[TimeLabel], texts: list[str]) -> Floats:
    time = np.array([float(label.number.replace(",", ".")) for label in labels])
    # In 'ZT-0', 'ZT-4' and so on, the hyphen is no minus sign.
    if all(label.prefix and label.number.startswith("-") for label in labels):
        time = np.abs(time)
    units = [label.unit or ("h" if label.prefix in ("zt", "ct") else "") for label in labels]
    used = {unit: text for unit, number, text in zip(units, time, texts, strict=True) if number}
    table.reading.form.time_unit = "h" if len(used) > 1 else min(used, default=None) or None
    if len(used) < 2:
        return time
    if unclear := used.get("") or ("h" not in used and used.get("m")):
        raise table.fault(f"the unit of {unclear!r} is unclear beside the others. {_SHEET}.")
    table.note("The times are in several units, and were all turned into hours.")
    return time * [SECONDS.get(unit, 0) for unit in units] / SECONDS["h"]


def _doubt(labels: list[TimeLabel], time: Floats) -> str | None:
    """Why the labels may not mean what they seem to."""
    zt, ct = ({each.number for each in labels if each.prefix == clock} for clock in ("zt", "ct"))
    if zt & ct:
        return "give the same time as ZT and as CT"
    courses = pd.Series(time).groupby([label.series for label in labels]).agg(["nunique", "max"])
    # Time 0 alone is a control.
    single = courses.index[(courses["nunique"] == 1) & (courses["max"] != 0)]
    if len(courses) > 1 and len(single):
        return f"would make a series {single[0]!r} of a single time"
    if any(label.is_marked for label in labels):
        return None
    counted = _from_one(numbers := {label.number for label in labels})
    if counted and (
        all(label.prefix == "x" and not label.replicate for label in labels)
        or any(label.series and not label.prefix for label in labels)
    ):
        return "may only number the samples"
    replicates = {label.replicate for label in labels if label.replicate.isdigit()}
    if not _from_one(replicates - {"0"}) or (counted and len(numbers) <= len(replicates)):
        return "do not show which number is the time and which the replicate"
    return None
