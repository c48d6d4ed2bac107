"""Which series, time, replicate and knock-out each row of a table belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.headings import (
    CONDITION,
    KNOCKOUT,
    LIGHT,
    REMARK,
    REPLICATE,
    ROW_NAMES,
    SERIES,
    TIME,
)
from tanglebank.data.numbers import ANSWERS, read_numbers
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.table import Labels, Table, first_repeat, group_codes
from tanglebank.data.times import read_times, time_column
from tanglebank.errors import listed

_LIGHTS = (
    ANSWERS
    | dict.fromkeys(["light", "l", "on", "day"], 1.0)
    | dict.fromkeys(["dark", "d", "off", "night"], 0.0)
)


@dataclass(frozen=True)
class Design:
    """Each array has an entry per row. A label is '' where the table gives none."""

    series: Labels
    time: Floats
    replicate: Labels
    knockout: Labels
    row: Integers
    """The row of the table that says so."""

    def take(self, rows: Integers) -> Self:
        return replace(self, **{each.name: getattr(self, each.name)[rows] for each in fields(self)})


def read_design(table: Table, settings: SeriesSettings) -> tuple[Design, list[str]]:
    """Also gives the columns that it was read from."""
    time = time_column(table, settings.time)
    times = read_times(table, time, settings.after_dot)
    series = series_columns(table, settings)
    replicate = replicate_columns(table, settings)
    knockout = table.one(KNOCKOUT)

    if not TIME.fits(time) and time not in table.row_names:
        table.reading.note(f"The times are those in {time!r}; `time` names another column.")
    order = pd.unique(times.time)
    if (np.diff(order) < 0).sum() == 1 and order[-1] < order[0] and order.max() <= 24:
        table.reading.note(
            f"The times run from {order[0]:g} round to {order[-1]:g}, and were sorted. If they "
            "pass into a second day, number them on from 24."
        )
    if series and series != ["series"]:
        table.reading.note(f"The series are told apart by {listed(series)}; see `series`.")
    table.use([] if table.is_turned and time == ROW_NAMES else [time], "the times")
    table.use(series, "the series")
    table.use(replicate, "the replicates")
    table.use([knockout], "the knock-outs")
    design = Design(
        series=joined_labels(table.filled_labels(*series), times.series),
        time=times.time,
        replicate=joined_labels(table.filled_labels(*replicate), times.replicate),
        knockout=table.labels(knockout) if knockout else table.filled_labels(),
        row=np.arange(len(table)),
    )
    return design, [time, *series, *replicate, *filter(None, [knockout])]


def series_columns(table: Table, settings: SeriesSettings) -> list[str]:
    if settings.series:
        return [table.require(name, "series") for name in settings.series]
    if heading := table.one(SERIES):
        return [heading]
    taken = {*settings.inputs, *settings.replicate}
    return sorted(heading for heading in table.find(CONDITION) if heading not in taken)


def replicate_columns(table: Table, settings: SeriesSettings) -> list[str]:
    if settings.replicate:
        return [table.require(name, "replicate") for name in settings.replicate]
    if "replicate" in table:
        return ["replicate"]
    taken = {*settings.inputs, *settings.series}
    return sorted(heading for heading in table.find(REPLICATE) if heading not in taken)


def joined_labels(first: Labels, second: Labels | None) -> Labels:
    if second is None:
        return first
    return first + np.where((first != "") & (second != ""), "/", "").astype(object) + second


def read_conditions(table: Table, settings: SeriesSettings) -> tuple[dict[str, Floats], list[str]]:
    """Light and the inputs that have a column each, by name; and the headings of those columns."""
    light = table.one(LIGHT)
    single = (name for name in settings.inputs if len(table.positions.get(name, ())) == 1)
    headings = {name: name for name in single if name != light}
    headings |= {"light": light} if light else {}
    table.use(headings.values(), "inputs")
    table.use([light], "the light")
    values = read_numbers(table, [*map(table.position, headings.values())], _LIGHTS)
    return dict(zip(headings, values.T, strict=True)), list(headings.values())


def refuse_hidden_series(
    table: Table,
    unused: Sequence[str],
    samples: Integers,
    along: Floats | Labels,
    replicate: Labels,
) -> None:
    """Rows with one code in `samples` are averaged. Is an unused column what sets them apart?

    It may be if its values recur `along` the times or the variables, unless they are just the
    replicates under other names.
    """
    if first_repeat(samples) is None:
        return

    def count(*columns: Labels | Floats | Integers) -> int:
        return int(group_codes(*columns).max()) + 1

    for heading in unused:
        if REMARK.fits(heading) or len(table.positions[heading]) > 1:
            continue
        labels = table.labels(heading)
        # Data frames that were stacked repeat their row numbers.
        if heading == ROW_NAMES and all(map(str.isdigit, labels)):
            continue
        kinds = count(labels)
        if (
            count(samples, labels) > count(samples)
            and count(labels, along) >= 2 * kinds
            and not kinds == count(replicate) == count(labels, replicate)
        ):
            raise table.fault(
                f"samples of one time differ in it ({listed(dict.fromkeys(labels), 4)}). Add it to "
                "`series` if they are separate experiments, name it in `variable` if it says what "
                f"was measured, or set ignore={heading!r} to average them as replicates.",
                column=heading,
            )
