"""Tables in which a variable may have several traces: a matrix's rows, or repeated columns."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tanglebank.arrays import Integers
from tanglebank.data.averaging import refuse_hidden_series
from tanglebank.data.dates import are_dates
from tanglebank.data.design import replicate_columns, series_columns
from tanglebank.data.headings import ANNOTATION, CONDITION, IDENTIFIER, REPLICATE, TIME, VARIABLE
from tanglebank.data.limits import require_size
from tanglebank.data.numbers import word_columns
from tanglebank.data.probes import JOINS
from tanglebank.data.samples import Samples
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.table import (
    HEAD_ROWS,
    Labels,
    Table,
    first_repeat,
    first_rows,
    group_codes,
    joined_labels,
    occurrences,
)
from tanglebank.data.time_labels import mostly_times
from tanglebank.data.variables import label_columns
from tanglebank.errors import listed

# Replicates do not differ by this factor.
OTHER_UNITS = 10
_CHOICES = (
    "repeats='highest' or repeats='varied' keeps one, repeats='mean' or repeats='sum' joins them, "
    "and repeats='replicates' takes them for replicates."
)
_NUMBERED_TRACE = re.compile(r"(?i)(.+?)[ _.-]+rep(?:licate)?[ _.]?(\d+)")


class Traces(NamedTuple):
    """For each column of a table, what it is a trace of. A label is '' where none is given."""

    variable: Labels
    series: Labels
    replicate: Labels


def has_timed_columns(table: Table) -> bool:
    """Whether the headings are times, or a row is headed 'time'."""
    headings = table.headings[:HEAD_ROWS]
    text = {*word_columns(table, headings), *filter(ANNOTATION.fits, headings)}
    rest = [name for name in headings if name not in text]
    return mostly_times(rest) or are_dates(rest[1:]) or _has_time_row(table)


def _has_time_row(table: Table) -> bool:
    return any(isinstance(cell, str) and TIME.fits(cell) for cell in table.cells[:HEAD_ROWS, 0])


def name_columns(table: Table) -> list[str]:
    """Those that could hold the names of a matrix's rows, likeliest first."""
    found = {*table.find(VARIABLE, IDENTIFIER), *word_columns(table, table.positions)}
    grouping = table.find(CONDITION, REPLICATE)
    return sorted((name for name in table.positions if name in found), key=grouping.__contains__)


def turned_matrix(table: Table, settings: SeriesSettings) -> tuple[Table, Traces]:
    """A row per sample. `series` and `replicate` may name columns of the matrix."""
    candidates = table.headings[:1] if _has_time_row(table) else name_columns(table)
    names = table.require(settings.variable, "variable") if settings.variable else None
    names = names or (candidates or table.headings)[0]
    if settings.variable:
        # Not every probe has a gene. A single 'NA' may be the name of one.
        labels = table.labels(names)
        table = table.skip(
            np.isin(labels, ["", "---", *["NA"] * (int((labels == "NA").sum() > 1))]), "no name"
        )
    beside = table.without([names])
    series = series_columns(beside, settings.within(beside))
    replicate = replicate_columns(beside, settings.within(beside))
    unused = label_columns(table, [names, *series, *replicate], IDENTIFIER, VARIABLE)
    annotation = [name for name in beside.find(ANNOTATION) if name not in (*series, *replicate)]
    table.leave(annotation, "annotation")
    unused += annotation
    table.use(series, "the series")
    table.use(replicate, "the replicates")

    traces = Traces(*(table.filled_labels(*each) for each in ([names], series, replicate)))
    codes = group_codes(traces.variable, traces.series, traces.replicate)
    if repeat := _stray_repeat(codes, settings):
        raise table.fault(
            f"{traces.variable[repeat[0]]!r} is also on {table.place(repeat[0])}. Name a column "
            f"of distinct names in `variable`, or say what to do with such rows: {_CHOICES}",
            repeat[1],
        )
    _refuse_second_block(table, codes, traces.variable, settings)
    averaged = group_codes(traces.variable, traces.series)
    if settings.repeats not in JOINS:
        refuse_hidden_series(table, unused, averaged, traces.variable, traces.replicate)
    if settings.samples is None:
        _refuse_grouped_headings(table)
    return table.without([*unused, *series, *replicate]).turned(names), traces


def column_traces(table: Table, positions: list[int], settings: SeriesSettings) -> Traces:
    """Those of a table that has a row per sample to begin with."""
    names = np.array(table.headings, object)[positions]
    unlabelled = np.full(len(names), "", object)
    if all(map(_NUMBERED_TRACE.fullmatch, names)):
        variable, replicate = np.array(
            [_NUMBERED_TRACE.split(name)[1:3] for name in names], object
        ).T
        return Traces(variable, unlabelled, replicate)
    if len(set(names)) < len(names):
        if repeat := _stray_repeat(group_codes(names), settings):
            first, second = (positions[index] + 1 for index in repeat)
            raise table.fault(
                f"columns {first} and {second} are both headed {names[repeat[0]]!r}. "
                f"Rename one, or say what to do with such columns: {_CHOICES}"
            )
        _refuse_grouped_headings(table)
    return Traces(names, unlabelled, unlabelled)


def _stray_repeat(codes: Integers, settings: SeriesSettings) -> tuple[int, int] | None:
    """Names that mostly repeat are replicate traces. Among unique ones, a repeat is a slip."""
    sizes = np.bincount(codes)
    return None if settings.repeats or 2 * (sizes > 1).sum() > len(sizes) else first_repeat(codes)


def _refuse_second_block(
    table: Table, codes: Integers, names: Labels, settings: SeriesSettings
) -> None:
    """Names that start over below an empty line or a title are another channel, or another run."""
    if settings.repeats is None and (repeat := first_repeat(codes)):
        first, again = repeat
        spaced = np.diff(table.places[: again + 1]) > 1
        titled = np.count_nonzero(table.cells[again - 1] != "") == 1
        if again > first + 1 and (titled or (spaced[-1] and not spaced[:-1].any())):
            raise table.fault(
                f"{names[again]!r} is also on {table.place(first)}, in another block. Give each "
                "block its own names, or set repeats='replicates' to average them.",
                again,
            )


def _refuse_grouped_headings(table: Table) -> None:
    groups = list(dict.fromkeys(filter(None, table.above[1:])))
    if len(groups) > 1 and len(table.positions) < len(table.headings):
        raise table.fault(
            f"the headings repeat under {listed(groups)}, which may be separate experiments. Put "
            "those names into the headings, like 'WT_4h', or set `header` to the line of the "
            "headings to take the repeats as replicates."
        )


def _refuse_other_units(samples: Samples, traces: Traces, codes: Integers) -> None:
    """Where every name's repeats are of wholly different sizes, they are channels."""
    sizes = pd.DataFrame(np.abs(samples.values)).mean().groupby(codes).agg(["min", "max", "size"])
    sizes = sizes[sizes["size"] > 1]
    if (sizes["max"] > OTHER_UNITS * sizes["min"]).all():
        name, (least, most, _) = traces.variable[codes == sizes.index[0]][0], sizes.iloc[0]
        raise samples.table.fault(
            f"one trace of {name!r} is about {least:.3g} and another {most:.3g}, so they seem to "
            "be different measurements. Give each its own name, or set repeats='replicates'."
        )


def stacked(samples: Samples, traces: Traces, settings: SeriesSettings) -> Samples:
    """A column per variable, with a copy of the rows for each series and replicate of `traces`."""
    variable, names = pd.factorize(traces.variable)
    if len(names) == len(variable) and not any(traces.series):
        return replace(samples, names=list(names))
    table = samples.table
    table.reading.note("Each repeat of a name was read as another trace of that variable.")
    replicate = traces.replicate
    if (count := occurrences(group_codes(variable, traces.series, replicate))).any():
        if settings.repeats is None:
            _refuse_other_units(samples, traces, group_codes(variable, traces.series, replicate))
        replicate = joined_labels(replicate, (count + 1).astype(str).astype(object))
    copy = group_codes(traces.series, replicate)
    firsts, rows = first_rows(copy), len(samples.values)
    require_size(table.name, len(firsts) * rows, len(names))
    stack = np.full((len(firsts), rows, len(names)), np.nan)
    stack[copy, :, variable] = samples.values.T

    copies = replace(samples, values=samples.values[:, :0]).take(
        np.tile(np.arange(rows), len(firsts))
    )
    design = replace(
        copies.design,
        series=joined_labels(copies.design.series, traces.series[firsts].repeat(rows)),
        replicate=joined_labels(copies.design.replicate, replicate[firsts].repeat(rows)),
    )
    return replace(copies, design=design, names=list(names), values=stack.reshape(-1, len(names)))
