"""Any layout of a time series becomes a row per sample and a column per variable."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data import roles
from tanglebank.data.cells import is_number
from tanglebank.data.groups import Labels, first_repeat, first_rows, group_codes, occurrences
from tanglebank.data.joins import lists_columns, matched_samples
from tanglebank.data.limits import require_size
from tanglebank.data.numbers import read_numbers
from tanglebank.data.reader_settings import Layout, SeriesSettings
from tanglebank.data.repeats import JOINS, joined_repeats
from tanglebank.data.replicates import refuse_hidden_series, unused_columns, words_in_names
from tanglebank.data.samples import THE_SERIES, Samples, read_design
from tanglebank.data.sources import read_table
from tanglebank.data.table import Table
from tanglebank.data.time_columns import time_columns
from tanglebank.data.time_labels import mostly_times
from tanglebank.data.traces import (
    Traces,
    column_traces,
    has_timed_columns,
    name_columns,
    stacked,
    turned_matrix,
)
from tanglebank.data.variables import leave_labels, refuse_slips
from tanglebank.errors import counted, listed

_LAYOUTS = {
    "wide": "each row is a sample and each column a variable",
    "long": "each row is one measurement",
    "matrix": "each row is a variable and each column a sample",
}
# What read counters report besides genes, and a plate reader's thermometer.
_NO_VARIABLE = re.compile(
    r"__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+|no_feature|ambiguous"
    r"|too_low_aQual|not_aligned|alignment_not_unique|\*|(?i:t(emp\w*)?\W*°.*|temp\w*\W+.?c[)\]]"
    r"|lib(rary)?.?sizes?|(norm|size).?factors?|(total|mapped).?(reads|counts?))"
)
_NO_GENE = "reads of no gene, a summary, or a temperature, which `inputs` may name"


def read_samples(table: Table, settings: SeriesSettings) -> Samples:
    sheet = None if settings.samples is None else read_table(settings.samples, table.reading)
    layout = settings.layout or _layout(table, sheet, settings)
    table.note(f"In {table.title}, {_LAYOUTS[layout]}.")
    if layout == "long":
        return _from_long(table, sheet, settings)
    if layout == "wide":
        return _from_wide(table, sheet, None, settings)
    turned, traces = turned_matrix(table, settings)
    return _from_wide(turned, sheet, traces, settings.among(lambda name: not table.spelling(name)))


def _layout(table: Table, sheet: Table | None, settings: SeriesSettings) -> Layout:
    if sheet is not None and lists_columns(sheet, table):
        return "matrix"
    # The transpose of a table with times in its first column has 'Time' in the corner.
    timed_rows = (mostly_times(table.profile(name).head) for name in table.headed(roles.TIME))
    if sheet is None and not settings.time and has_timed_columns(table) and not any(timed_rows):
        first = table.profile(table.headings[0])
        if all(map(is_number, first.head)) and not (name_columns(table) or table.row_names):
            raise table.fault(
                f"both the headings and the column {first.heading!r} could be times. Set "
                "layout='matrix' if each row is a variable, or layout='wide' if it is a sample."
            )
        return "matrix"
    names = table.headed(roles.VARIABLE)
    names = [name for name in names if table.headed(roles.LEVEL) or name in table.worded]
    # Names that never repeat are those of samples.
    is_long = settings.variable or settings.value or any(table.count(n) < len(table) for n in names)
    return "long" if is_long else "wide"


def _described(
    table: Table, sheet: Table | None, settings: SeriesSettings
) -> tuple[Table, Samples]:
    """The table's rows that have a time, and what it or the sample sheet says of each."""
    time = time_columns(table if sheet is None else sheet, settings.time)
    table, about = (table, table) if sheet is None else matched_samples(table, sheet)
    # Cells on another branch than the chosen one have no time, nor have empty wells.
    if sheet is not None or settings.time is not None or roles.SAMPLE.fits(time[0]):
        untimed = about.are_gaps(time[0])
        table, about = table.skip(untimed, "no time"), about.take(~untimed)
    if not len(table):
        raise about.fault("no sample has a time.", column=time[0])
    return table, read_design(about, time, settings)


def _check_keys(table: Table, samples: Samples, settings: SeriesSettings, *names: Labels) -> None:
    """Refuses a misspelt or hidden series, and two rows that claim to be the same replicate.

    In a long table, `names` are those of each row's variable.
    """
    about, timed, points = samples.table, ~samples.steady, samples.points(*names)
    for heading in about.positions:
        if about.fate(heading).words == THE_SERIES:
            sample = (each[timed] for each in (samples.time, samples.replicate, *names))
            refuse_slips(about.take(timed), heading, *sample)
    suspects = chain(
        unused_columns(table),
        () if settings.samples is None else unused_columns(about),
        () if settings.replicates else words_in_names(about),
    )
    refuse_hidden_series(suspects, points, samples.time, samples.replicate)
    labelled = settings.repeats != "replicates" and any(samples.replicate)
    if labelled and (repeat := first_repeat(group_codes(points, samples.replicate))):
        raise table.fault(
            f"{table.place(repeat[0])} has the same series, time and replicate. Name in "
            "`series` a column that tells experiments apart, or set repeats='replicates'.",
            repeat[1],
        )


def _measurements(table: Table, positions: list[int]) -> Floats:
    values = read_numbers(table, positions)
    if gaps := int(np.isnan(values).sum()):
        table.note(
            f"{table.title} lacks {counted(gaps, 'value')}. Where no replicate fills a gap, the "
            "sample is dropped for that target, and interpolated for it as a regulator."
        )
    return values


def _with_inputs(measured: Samples, described: Samples) -> Samples:
    if twice := sorted(set(measured.names).intersection(described.names)):
        raise described.table.fault(f"{twice[0]!r} is given both per sample and as a variable.")
    values = np.hstack([measured.values, described.values[measured.row]])
    return replace(measured, names=[*measured.names, *described.names], values=values)


def _from_wide(
    table: Table, sheet: Table | None, traces: Traces | None, settings: SeriesSettings
) -> Samples:
    table, samples = _described(table, sheet, settings)
    rivals = roles.TIME, roles.TIME_UNIT, roles.SERIES, roles.REPLICATE, roles.ROW_NUMBER
    leave_labels(table, roles.SAMPLE, *rivals)
    # Whatever an instrument calls the numbers of its readings, it puts them first.
    if table.profile(table.headings[0]).counts_rows():
        table.leave(table.headings[:1], "labels")
    table.leave(filter(_NO_VARIABLE.fullmatch, table.headings), _NO_GENE)
    free = set(table.use(table.free(), "variables"))
    _check_keys(table, samples, settings)
    if not (positions := [at for at, heading in enumerate(table.headings) if heading in free]):
        raise table.fault("there is no column of measurements.")
    if traces is None:
        traces = column_traces(table, positions, settings)
    else:
        # The first column of a turned table holds the former headings.
        traces = traces.take(np.array(positions) - 1)
    require_size(table.name, len(table), len(set(traces.variable)))
    values = _measurements(table, positions)
    if settings.repeats in JOINS:
        codes = group_codes(*traces)
        values = joined_repeats(table, values.T, codes, settings.repeats, settings.scale).T
        traces = traces.take(first_rows(codes))
    return _with_inputs(stacked(replace(samples, values=values), traces, settings), samples)


def _from_long(table: Table, sheet: Table | None, settings: SeriesSettings) -> Samples:
    if settings.repeats in JOINS and settings.labels is None:
        raise table.fault(
            "to join the probes of a long table, name their column in `variable`, and give a "
            "table of their genes in `labels`, which may be the same file."
        )
    (variable,) = table.use([_variable_column(table, settings)], "the names")
    table, samples = _described(_without_blanks(table, variable, settings), sheet, settings)
    # A number for every row names no sample.
    named = [n for n in table.free(table.headed(roles.SAMPLE)) if table.count(n) < len(table)]
    (value,) = table.use([_value_column(table, settings)], "the values")
    labels = table.filled_labels(variable)
    _check_keys(table, samples, settings, labels)
    keys = [samples.series, samples.time, samples.replicate]
    refuse_slips(table, variable, *keys)

    column, names = pd.factorize(labels)
    specimens = [*map(table.labels, named)] if sheet is None else [samples.table.places]
    sample = group_codes(*keys, *samples.perturbations.values(), *specimens, *samples.values.T)
    row = group_codes(sample, occurrences(group_codes(sample, column)))
    firsts = first_rows(row)
    require_size(table.name, len(firsts), len(names))
    values = np.full((len(firsts), len(names)), np.nan)
    values[row, column] = _measurements(table, [table.position(value)])[:, 0]
    specimen = sample[firsts] if specimens or any(samples.replicate) else None
    found = replace(samples.take(firsts), names=list(names), values=values, specimen=specimen)
    return _with_inputs(found, samples)


def _without_blanks(table: Table, variable: str, settings: SeriesSettings) -> Table:
    """Without the wells that hold nothing, and the rows that measure no variable."""
    labels = table.labels(variable)
    names, wanted = pd.unique(labels), {*settings.keep, *settings.inputs, *settings.reference}
    others = {*filter(_NO_VARIABLE.fullmatch, names), *roles.summaries(names)} - wanted
    table = table.skip(np.isin(labels, list(others)), _NO_GENE, labels)
    keys = [variable, *table.headed(roles.TIME, roles.SAMPLE)]
    blank = np.any([table.cells[:, table.position(name)] == "" for name in keys], axis=0)
    if blank.any() and (value := table.one(roles.LEVEL, settings.value)):
        return table.skip(blank & table.are_gaps(value), "an empty well")
    return table


def _variable_column(table: Table, settings: SeriesSettings) -> str:
    if settings.variable:
        return table.require(settings.variable, "variable")
    found = table.headed(roles.VARIABLE)
    # A probe's symbol says no more than the probe, but a species beside a gene does.
    if not found or (found[1:] and table.count(*found) > table.count(found[0])):
        raise table.fault(f"set `variable` to the column of names, of {listed(table.headings)}.")
    return found[0]


def _value_column(table: Table, settings: SeriesSettings) -> str:
    # Here a mean may be the value itself.
    means = table.free(roles.summaries(table.headings))
    leave_labels(table, roles.SAMPLE, roles.VARIABLE)
    value, numeric = table.one(roles.LEVEL, settings.value), table.free() + means
    if value is None and len(numeric) != 1:
        raise table.fault(
            f"with a row per measurement, one column holds the values, of {listed(numeric)}. Set "
            "`value`, or layout='wide' if each is a variable."
        )
    if roles.CYCLES.fits(value := value or numeric[0]) and settings.scale is None:
        message = "it seems to hold Ct values. Set scale='ct', or scale='linear' if not."
        raise table.fault(message, column=value)
    return value
