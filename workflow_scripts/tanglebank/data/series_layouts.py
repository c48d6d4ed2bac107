"""Any layout of a time series becomes a row per sample and a column per variable."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data.design import (
    Design,
    read_conditions,
    read_design,
    refuse_hidden_series,
    series_columns,
)
from tanglebank.data.headings import CYCLES, LEVEL, REPLICATE, SAMPLE, SERIES, TIME, VARIABLE
from tanglebank.data.joins import column_of_names, keys, matching_columns, rows_named, unmatched
from tanglebank.data.limits import require_size
from tanglebank.data.numbers import is_number, read_numbers, word_columns
from tanglebank.data.reading import Layout
from tanglebank.data.rows import HEAD_ROWS
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.sources import read_table
from tanglebank.data.table import (
    Labels,
    Table,
    as_text,
    first_repeat,
    first_rows,
    group_codes,
    occurrences,
)
from tanglebank.data.time_labels import mostly_times
from tanglebank.data.traces import (
    Traces,
    column_traces,
    has_timed_columns,
    name_columns,
    stacked,
    turned_matrix,
)
from tanglebank.data.variables import label_columns, refuse_slips
from tanglebank.errors import counted, listed

_LAYOUTS = {
    "wide": "each row is a sample and each column a variable",
    "long": "each row is one measurement",
    "matrix": "each row is a variable and each column a sample",
}


@dataclass(frozen=True)
class Samples:
    table: Table
    """The one that the design was read from."""
    design: Design
    names: list[str]
    values: Floats
    """(rows, names). Replicates are still apart, and 'light' may be among the names."""
    gaps: int
    """The number of measurements that the file marks as missing."""


@dataclass(frozen=True)
class _Described:
    """A table of measurements, and what it or a sample sheet says of each of its rows."""

    table: Table
    used: list[str]
    """The table's columns that say so."""
    design_table: Table
    design: Design
    conditions: dict[str, Floats]

    def samples(self, design: Design, names: list[str], values: Floats, gaps: Floats) -> Samples:
        if twice := sorted(set(names).intersection(self.conditions)):
            raise self.table.fault(f"{twice[0]!r} is given both per sample and as a variable.")
        columns = [values, *(column[design.row, None] for column in self.conditions.values())]
        names = [*names, *self.conditions]
        return Samples(
            self.design_table, design, names, np.hstack(columns), int(np.isnan(gaps).sum())
        )


def read_samples(table: Table, settings: SeriesSettings) -> Samples:
    sheet = None if settings.samples is None else read_table(settings.samples, table.reading)
    layout = settings.layout or _layout(table, sheet, settings)
    table.reading.note(f"In {table.title}, {_LAYOUTS[layout]}.")
    if layout == "long":
        return _from_long(_described(table, sheet, settings), settings)
    traces = None
    if layout == "matrix":
        (table, traces), settings = turned_matrix(table, settings), settings.without(table)
    return _from_wide(_described(table, sheet, settings), traces, settings)


def _layout(table: Table, sheet: Table | None, settings: SeriesSettings) -> Layout:
    if sheet is not None:
        if column_of_names(sheet, table.headings):
            return "matrix"
    elif settings.time is None and has_timed_columns(table):
        # The transpose of a table with times in its first column has 'Time' in the corner.
        columns = (list(table.labels(name)[:HEAD_ROWS]) for name in table.find(TIME))
        if not any(map(mostly_times, columns)):
            numbered = all(is_number(as_text(cell)) for cell in table.cells[:HEAD_ROWS, 0])
            if numbered and not (name_columns(table) or table.row_names):
                raise table.fault(
                    f"both the headings and the column {table.headings[0]!r} could be times. Set "
                    "layout='matrix' if each row is a variable, or layout='wide' if it is a sample."
                )
            return "matrix"
    if settings.variable or settings.value:
        return "long"
    # Names that never repeat are those of samples.
    found = table.find(VARIABLE)
    named = found if table.find(LEVEL) else word_columns(table, found)
    return "long" if any(len(set(table.labels(name))) < len(table) for name in named) else "wide"


def _described(table: Table, sheet: Table | None, settings: SeriesSettings) -> _Described:
    if sheet is None:
        design, used = read_design(table, settings)
        conditions, headings = read_conditions(table, settings)
        return _Described(table, used + headings, table, design, conditions)

    own, other = matching_columns(table, sheet, "Give each sample the same name in both.")
    names = keys(table, [own])
    rows = rows_named(sheet, [other], names, "Give each sample one row.")
    spare = np.delete(keys(sheet, [other]), rows[rows >= 0])
    # Either may be a subset of the other; strays on both sides mean a mistyped name.
    if (rows < 0).any() and len(spare):
        raise unmatched(table, int(rows.argmin()), names[rows.argmin()], sheet, spare)
    table.use([] if table.is_turned else [own], "the samples' names")
    sheet.use([other], "the samples' names")
    if strays := list(dict.fromkeys([*names[rows < 0], *spare])):
        table.reading.note(f"Samples in only one of the tables were left out: {listed(strays)}.")

    from_sheet = _described(sheet.take(rows[rows >= 0]), None, settings)
    _leave_out(
        from_sheet, [name for name in sheet.positions if name not in (other, *from_sheet.used)]
    )
    return _Described(
        table.take(rows >= 0), [own], from_sheet.table, from_sheet.design, from_sheet.conditions
    )


def _leave_out(described: _Described, unused: list[str], *variable: Labels) -> None:
    if unused:
        table, design = described.table, described.design
        averaged = group_codes(design.series, design.time, *variable)
        refuse_hidden_series(table, unused, averaged, design.time, design.replicate)


def _check_keys(described: _Described, settings: SeriesSettings, *variable: Labels) -> None:
    """Refuses a misspelt series, and two rows that claim to be the same replicate."""
    table, design = described.table, described.design
    for heading in series_columns(described.design_table, settings):
        refuse_slips(described.design_table, heading, design.time, design.replicate, *variable)
    if settings.repeats is None and any(design.replicate):
        codes = group_codes(design.series, design.time, design.replicate, *variable)
        if repeat := first_repeat(codes):
            raise table.fault(
                f"{table.place(repeat[0])} has the same series, time and replicate. Name in "
                "`series` a column that tells experiments apart, or set repeats='replicates'.",
                repeat[1],
            )


def _from_wide(described: _Described, traces: Traces | None, settings: SeriesSettings) -> Samples:
    table = described.table
    unused = label_columns(table, described.used, SAMPLE, TIME, SERIES, REPLICATE)
    _leave_out(described, unused)
    _check_keys(described, settings)
    skipped = {*described.used, *unused}
    positions = [index for index, heading in enumerate(table.headings) if heading not in skipped]
    if not positions:
        raise table.fault("there is no column of measurements.")
    table.use((table.headings[index] for index in positions), "variables")
    if traces is None:
        traces = column_traces(table, positions, settings)
    else:
        # The first column of a turned table holds the former headings.
        traces = Traces(*(labels[np.subtract(positions, 1)] for labels in traces))
    require_size(table.name, len(table), len(set(traces.variable)))
    values = read_numbers(table, positions)
    return described.samples(*stacked(table, described.design, traces, values), gaps=values)


def _from_long(described: _Described, settings: SeriesSettings) -> Samples:
    table, design = described.table, described.design
    variable = _variable_column(table, settings)
    used = [*described.used, variable]
    value = _value_column(table, used, settings)
    table.use([variable], "the names")
    table.use([value], "the values")
    labels = table.filled_labels(variable)
    _leave_out(described, [name for name in table.positions if name not in (*used, value)], labels)
    _check_keys(described, settings, labels)

    refuse_slips(table, variable, design.series, design.time, design.replicate)
    column, distinct = pd.factorize(labels)
    sample = group_codes(
        design.series,
        design.time,
        design.replicate,
        design.knockout,
        *described.conditions.values(),
    )
    row = group_codes(sample, occurrences(group_codes(sample, column)))
    firsts = first_rows(row)
    require_size(table.name, len(firsts), len(distinct))
    measured = read_numbers(table, [table.position(value)])[:, 0]
    values = np.full((len(firsts), len(distinct)), np.nan)
    values[row, column] = measured
    names = ["light" if name.casefold() == "light" else name for name in distinct]
    return described.samples(design.take(firsts), names, values, gaps=measured)


def _variable_column(table: Table, settings: SeriesSettings) -> str:
    if settings.variable:
        return table.require(settings.variable, "variable")
    found = table.find(VARIABLE)
    # A probe's symbol says no more than the probe, but a species beside a gene does.
    if not found or (
        found[1:]
        and group_codes(*map(table.labels, found)).max() > group_codes(table.labels(found[0])).max()
    ):
        raise table.fault(f"set `variable` to the column of names, of {listed(table.headings)}.")
    return found[0]


def _value_column(table: Table, used: list[str], settings: SeriesSettings) -> str:
    labelling = {*used, *label_columns(table, used, SAMPLE, VARIABLE)}
    numeric = [heading for heading in table.positions if heading not in labelling]
    value = table.one(LEVEL, settings.value) or (numeric[0] if len(numeric) == 1 else None)
    if value is None:
        raise table.fault(
            f"with a row per measurement, one column holds the values, but there are "
            f"{counted(len(numeric), 'column')} of numbers: {listed(numeric)}. Set `value`, or "
            "layout='wide' if each is a variable."
        )
    if CYCLES.fits(value) and settings.scale is None:
        raise table.fault("it seems to hold Ct values. Set scale='ct' or 'linear'.", column=value)
    return value
