"""Any layout of a time series becomes a row per sample and a column per variable."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.averaging import refuse_hidden_series, refuse_named_series
from tanglebank.data.design import (
    Design,
    is_light,
    read_design,
    read_inputs,
    read_light,
    series_columns,
)
from tanglebank.data.headings import (
    CYCLES,
    LEVEL,
    LIGHT,
    REPLICATE,
    ROW_NUMBER,
    SAMPLE,
    SERIES,
    TIME,
    TIME_UNIT,
    VARIABLE,
)
from tanglebank.data.limits import require_size
from tanglebank.data.numbers import (
    are_gaps,
    counts_rows,
    head_numbers,
    is_number,
    read_numbers,
    word_columns,
)
from tanglebank.data.probes import JOINS, joined_probes
from tanglebank.data.reading import Layout
from tanglebank.data.sample_sheets import describes_columns, matched
from tanglebank.data.samples import Samples
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.sources import read_table
from tanglebank.data.table import (
    HEAD_ROWS,
    Labels,
    Table,
    first_repeat,
    first_rows,
    group_codes,
    occurrences,
)
from tanglebank.data.time_columns import may_be_times, time_columns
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
# What read counters report besides genes, and a plate reader's thermometer.
_NO_VARIABLE = {
    "reads of no gene": re.compile(
        r"__[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+|no_feature"
        r"|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|\*"
    ),
    "totals": re.compile(r"(?i)(grand )?totals?"),
    "a temperature, which `inputs` may name": re.compile(
        r"(?i)t(emp\w*)?\W*°.*|temp\w*\W+.?c[)\]]"
    ),
}


@dataclass(frozen=True)
class _Described:
    """A table of measurements, and what it or a sample sheet says of each of its rows."""

    table: Table
    samples: Samples
    """With the inputs as its only variables."""

    def completed(self, measured: Samples) -> Samples:
        """`measured`, which was cut from `samples`, with the inputs beside its variables."""
        inputs = self.samples
        if twice := sorted(set(measured.names).intersection(inputs.names)):
            raise self.table.fault(f"{twice[0]!r} is given both per sample and as a variable.")
        values = np.hstack([measured.values, inputs.values[measured.design.row]])
        return replace(measured, names=[*measured.names, *inputs.names], values=values)


def read_samples(table: Table, settings: SeriesSettings) -> Samples:
    sheet = None if settings.samples is None else read_table(settings.samples, table.reading)
    layout = settings.layout or _layout(table, sheet, settings)
    table.reading.note(f"In {table.title}, {_LAYOUTS[layout]}.")
    if layout == "long":
        return _from_long(table, sheet, settings)
    traces = None
    if layout == "matrix":
        (table, traces), settings = turned_matrix(table, settings), settings.without(table)
    return _from_wide(_described(table, sheet, settings), traces, settings)


def _layout(table: Table, sheet: Table | None, settings: SeriesSettings) -> Layout:
    if sheet is not None and describes_columns(sheet, table):
        return "matrix"
    # The transpose of a table with times in its first column has 'Time' in the corner.
    timed_rows = (mostly_times(table.head(name)) for name in table.find(TIME))
    if sheet is None and not settings.time and has_timed_columns(table) and not any(timed_rows):
        numbered = all(map(is_number, table.head(table.headings[0])))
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
    return "long" if any(table.count(name) < len(table) for name in named) else "wide"


def _described(table: Table, sheet: Table | None, settings: SeriesSettings) -> _Described:
    time = time_columns(table if sheet is None else sheet, settings.time, sheet is not None)
    about, specimen = table, None
    if sheet is not None:
        table, about, specimen = matched(table, sheet, time[0])
    elif settings.time is not None or SAMPLE.fits(time[0]):
        # Cells on another branch than the chosen one have no time, nor have empty wells.
        table = about = table.skip(are_gaps(table, time[0]), "no time")
    if not len(table):
        raise about.fault("no sample has a time.", column=time[0])
    design = read_design(about, time, settings)
    light, inputs = read_light(about, settings), read_inputs(about, settings)
    values = np.array([*inputs.values()]).reshape(len(inputs), len(about)).T
    if sheet is not None:
        _refuse_hidden(
            about, design, [name for name in about.positions if name not in about.used()]
        )
    return _Described(table, Samples(about, design, list(inputs), values, light, specimen))


def _refuse_hidden(table: Table, design: Design, unused: list[str], *variable: Labels) -> None:
    if unused:
        averaged = design.averaged(*variable)
        refuse_hidden_series(table, unused, averaged, design.time, design.replicate)


def _check_keys(described: _Described, settings: SeriesSettings, *variable: Labels) -> None:
    """Refuses a misspelt or unlabelled series, and two rows that claim to be the same replicate."""
    table, about, design = described.table, described.samples.table, described.samples.design
    for heading in series_columns(about, settings):
        timed = ~design.steady
        sample = (each[timed] for each in (design.time, design.replicate, *variable))
        refuse_slips(about if timed.all() else about.take(timed), heading, *sample)
    labelled = settings.repeats != "replicates" and any(design.replicate)
    if labelled and (repeat := first_repeat(design.averaged(design.replicate, *variable))):
        raise table.fault(
            f"{table.place(repeat[0])} has the same series, time and replicate. Name in "
            "`series` a column that tells experiments apart, or set repeats='replicates'.",
            repeat[1],
        )
    if settings.replicates is None and first_repeat(design.averaged(*variable)):
        refuse_named_series(about, design, *variable)


def _no_variables(names: list[str], settings: SeriesSettings) -> dict[str, list[str]]:
    """Those names that stand among the variables without being any, by the reason."""
    wanted = {*settings.keep, *settings.inputs}
    return {
        why: [name for name in filter(pattern.fullmatch, names) if name not in wanted]
        for why, pattern in _NO_VARIABLE.items()
    }


def _from_wide(described: _Described, traces: Traces | None, settings: SeriesSettings) -> Samples:
    table, design = described.table, described.samples.design
    used = table.used()
    unused = label_columns(table, used, SAMPLE)
    roles = TIME, TIME_UNIT, SERIES, REPLICATE, ROW_NUMBER
    rivals = (name for name in table.find(*roles) if name not in used)
    labels = [name for name in rivals if may_be_times(table, name)]
    # Whatever an instrument calls the numbers of its readings, it puts them first.
    first = (name for name in table.headings[:1] if name not in (*used, *settings.keep))
    labels += [name for name in first if counts_rows(head_numbers(table, name))]
    table.leave(labels, "labels")
    _refuse_hidden(table, design, unused + labels)
    _check_keys(described, settings)
    skipped = {*used, *unused, *labels}
    for why, names in _no_variables(table.headings, settings).items():
        table.leave(set(names) - skipped, why)
        skipped.update(names)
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
    _note_gaps(table, values)
    if settings.repeats in JOINS:
        codes = group_codes(*traces)
        values = joined_probes(table, values, codes, settings)
        traces = Traces(*(labels[first_rows(codes)] for labels in traces))
    columns = replace(described.samples, values=values, specimen=None)
    return described.completed(stacked(columns, traces, settings))


def _note_gaps(table: Table, values: Floats) -> None:
    if gaps := int(np.isnan(values).sum()):
        table.reading.note(f"{table.title} lacks {counted(gaps, 'value')}.")


def _from_long(table: Table, sheet: Table | None, settings: SeriesSettings) -> Samples:
    if settings.repeats in JOINS and settings.labels is None:
        raise table.fault(
            "to join the probes of a long table, name their column in `variable`, and give a "
            "table of their genes in `labels`, which may be the same file."
        )
    variable = _variable_column(table, settings)
    table.use([variable], "the names")
    table = _without_blanks(table, variable, settings)
    described = _described(table, sheet, settings)
    table, samples, design = described.table, described.samples, described.samples.design
    value = _value_column(table, settings)
    table.use([value], "the values")
    labels, used = table.filled_labels(variable), table.used()
    _refuse_hidden(table, design, [name for name in table.positions if name not in used], labels)
    _check_keys(described, settings, labels)
    refuse_slips(table, variable, design.series, design.time, design.replicate)

    column, distinct = pd.factorize(labels)
    named = _sample_names(table) if samples.specimen is None else [samples.specimen]
    light = [] if samples.light is None else [samples.light]
    keys = design.series, design.time, design.replicate, *design.perturbations.values()
    sample = group_codes(*keys, *named, *light, *samples.values.T)
    row = group_codes(sample, occurrences(group_codes(sample, column)))
    firsts = first_rows(row)
    require_size(table.name, len(firsts), len(distinct))
    measured = read_numbers(table, [table.position(value)])[:, 0]
    _note_gaps(table, measured)
    values = np.full((len(firsts), len(distinct)), np.nan)
    values[row, column] = measured
    specimen = sample[firsts] if named or any(design.replicate) else None
    found = replace(samples.take(firsts), names=list(distinct), values=values, specimen=specimen)
    return described.completed(_with_light_apart(found, settings))


def _without_blanks(table: Table, variable: str, settings: SeriesSettings) -> Table:
    """Without the wells that hold nothing, and the rows that measure no variable."""
    labels = table.labels(variable)
    for why, names in _no_variables(list(pd.unique(labels)), settings).items():
        if names:
            table = table.skip(np.isin(labels, names), why, labels)
            labels = table.labels(variable)
    keys = [labels, *map(table.labels, table.find(TIME, SAMPLE))]
    blank = np.any([each == "" for each in keys], axis=0)
    if blank.any() and (value := table.one(LEVEL, settings.value)):
        table = table.skip(blank & are_gaps(table, value), "an empty well")
    return table


def _sample_names(table: Table) -> list[Integers]:
    """Those in columns such as 'sample'. A number for every row names no sample."""
    used = table.used()
    codes = (group_codes(table.labels(name)) for name in table.find(SAMPLE) if name not in used)
    return [each for each in codes if each.max() + 1 < len(table)]


def _with_light_apart(samples: Samples, settings: SeriesSettings) -> Samples:
    """Takes the light out of the variables, if it was recorded as one of them."""
    for index, name in enumerate(samples.names if samples.light is None else []):
        values = samples.values[:, index]
        if name.casefold() == LIGHT.word and is_light(
            samples.table, name, values[~np.isnan(values)][:HEAD_ROWS], settings
        ):
            names = samples.names[:index] + samples.names[index + 1 :]
            return replace(
                samples, names=names, values=np.delete(samples.values, index, 1), light=values
            )
    return samples


def _variable_column(table: Table, settings: SeriesSettings) -> str:
    if settings.variable:
        return table.require(settings.variable, "variable")
    found = table.find(VARIABLE)
    # A probe's symbol says no more than the probe, but a species beside a gene does.
    if not found or (found[1:] and table.count(*found) > table.count(found[0])):
        raise table.fault(f"set `variable` to the column of names, of {listed(table.headings)}.")
    return found[0]


def _value_column(table: Table, settings: SeriesSettings) -> str:
    labelling = {*table.used(), *label_columns(table, table.used(), SAMPLE, VARIABLE)}
    numeric = [heading for heading in table.positions if heading not in labelling]
    value = table.one(LEVEL, settings.value) or (numeric[0] if len(numeric) == 1 else None)
    if value is None:
        raise table.fault(
            f"with a row per measurement, one column holds the values, but there are "
            f"{counted(len(numeric), 'column')} of numbers: {listed(numeric)}. Set `value`, or "
            "layout='wide' if each is a variable."
        )
    if CYCLES.fits(value) and settings.scale is None:
        raise table.fault(
            "it seems to hold Ct values. Set scale='ct', or scale='linear' if not.", column=value
        )
    return value
