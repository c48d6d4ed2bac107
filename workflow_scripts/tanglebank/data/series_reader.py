"""A table becomes a Series."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.design import joined_labels
from tanglebank.data.numbers import MISSING
from tanglebank.data.reading import Reading, Source
from tanglebank.data.rows import split_sheet
from tanglebank.data.series import RATE_KINDS, RateKind, Series
from tanglebank.data.series_layouts import Samples, read_samples
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.sources import read_table
from tanglebank.data.table import Labels, Table, first_rows, group_codes, occurrences
from tanglebank.data.variables import MIN_VALUES, closing_notes, uninformative
from tanglebank.errors import InputError, counted, listed, require_known
from tanglebank.settings import takes_settings

MIN_SAMPLES = MIN_VALUES + 1
# No assay spans 2^200, and the squares of such levels would overflow.
MAX_EXPONENT = 200
WILD_TYPE = MISSING | {"wt", "wildtype", "wild type", "wild-type", "-"}
_SCALES = {
    "linear": "The values were taken as linear levels.",
    "log2": "The values were taken as log2 levels, and turned into linear ones.",
    "ct": "The values were taken as Ct values, and turned into linear levels as 2^-Ct.",
    None: "The values were assumed to be linear levels; if not, set scale='log2' or scale='ct'.",
}


@dataclass(frozen=True)
class _Points:
    """The distinct pairs of series and time, sorted."""

    series: Labels
    time: Floats
    of_row: Integers
    """The point of each row of the Samples."""

    def index(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([self.series, self.time])


@takes_settings(SeriesSettings)
def read_series(source: Source, **settings: Any) -> Series:
    """Read a time series in any of the usual layouts, from a path or a data frame.

    docs/inputs.md lists the layouts. `.notes` says how the file was read.
    """
    parsed = SeriesSettings.parse(settings, "read_series")
    return series_from(read_table(source, Reading(parsed), main=True), parsed)


def series_from(table: Table, settings: SeriesSettings) -> Series:
    samples = read_samples(table, settings)
    column = {name: index for index, name in enumerate(samples.names)}
    inputs = {"light" if name.casefold() == "light" else name for name in settings.inputs}
    require_known(inputs, column, f"{table.name}: `inputs` names no variable")
    # Sorted, so that no result depends on the order of the file's columns.
    names = sorted(name for name in column if name != "light" or name in inputs)
    measured = [column[name] for name in names if name not in inputs]

    points = _points(samples, settings)
    _refuse_thin(table, points, settings)
    means = _means(_linear_levels(table, samples, measured, settings), points.of_row)
    levels = means[:, [column[name] for name in names]]
    set_aside = uninformative(names, levels)
    kept = [index for index, name in enumerate(names) if name not in set_aside]
    _note_samples(table.reading, samples, points, settings)

    about = {"series": points.series, "time": points.time}
    about |= {"light": means[:, column["light"]]} if "light" in column else {}
    about["knockout"] = _knockouts(samples, points, names)
    return Series(
        samples=pd.DataFrame(about),
        levels=pd.DataFrame(levels[:, kept], columns=[names[index] for index in kept]),
        inputs=tuple(sorted(inputs.difference(set_aside))),
        rates=_rates(table.reading, points, names, settings),
        set_aside=set_aside,
        given_order=tuple(dict.fromkeys(points.series[points.of_row])),
        notes=closing_notes(table.reading, names),
    )


def _points(samples: Samples, settings: SeriesSettings) -> _Points:
    design = samples.design
    series = design.series
    if settings.replicates == "traces":
        replicate = design.replicate
        if not any(replicate):
            counts = occurrences(group_codes(series, design.time)) + 1
            replicate = counts.astype(str).astype(object)
        series = joined_labels(series, replicate)
    codes = group_codes(series, design.time)
    firsts = first_rows(codes)
    order = np.lexsort([design.time[firsts], pd.factorize(series[firsts], sort=True)[0]])
    return _Points(series[firsts[order]], design.time[firsts[order]], np.argsort(order)[codes])


def _refuse_thin(table: Table, points: _Points, settings: SeriesSettings) -> None:
    count, series = len(points.time), len(set(points.series))
    if count < MIN_SAMPLES:
        raise table.fault(
            f"the data are too thin: {counted(count, 'time point')}, where a regression on even "
            f"one regulator needs {MIN_SAMPLES}."
        )
    if count - series < MIN_VALUES and _is_estimated(settings.rates):
        raise table.fault(
            f"the data are too thin: {count} time points in {series} series make "
            f"{counted(count - series, 'step')}, where a regression on even one regulator needs "
            f"{MIN_VALUES}. Check `series`, or `ignore` the column that splits them."
        )


def _is_estimated(rates: object) -> TypeGuard[RateKind | None]:
    return rates is None or (isinstance(rates, str) and rates in RATE_KINDS)


def _linear_levels(
    table: Table, samples: Samples, measured: list[int], settings: SeriesSettings
) -> Floats:
    table.reading.note(_SCALES[settings.scale])
    if settings.scale in (None, "linear"):
        if settings.scale is None and (samples.values[:, measured] < 0).any():
            table.reading.note("Some values are negative, as logarithms or scaled levels may be.")
        return samples.values
    exponents = samples.values[:, measured]
    for row, column in np.argwhere(np.abs(exponents) > MAX_EXPONENT)[:1]:
        raise table.fault(
            f"{samples.names[measured[column]]!r} is {exponents[row, column]:g} at time "
            f"{samples.design.time[row]:g}, which cannot be on the scale {settings.scale!r}. "
            "Check `scale`."
        )
    levels = samples.values.copy()
    levels[:, measured] = np.exp2(-exponents if settings.scale == "ct" else exponents)
    return levels


def _means(values: Floats, points: Integers) -> Floats:
    """The mean of each point's replicates, without those that are missing."""
    order, sizes = np.argsort(points), np.bincount(points)
    starts = sizes.cumsum() - sizes
    means = np.full((len(sizes), values.shape[1]), np.nan)
    for size in np.unique(sizes):
        alike = sizes == size
        # Summed in order of value, so that the file's order cannot change the rounding.
        replicates = np.sort(values[order[starts[alike, None] + np.arange(size)]], axis=1)
        counts = (~np.isnan(replicates)).sum(axis=1)
        means[alike] = np.nancumsum(replicates, axis=1)[:, -1] / np.where(counts, counts, np.nan)
    return means


def _note_samples(
    reading: Reading, samples: Samples, points: _Points, settings: SeriesSettings
) -> None:
    reading.note(
        f"There are {counted(len(points.time), 'time point')} in "
        f"{counted(len(set(points.series)), 'series')}, from {points.time.min():g} to "
        f"{points.time.max():g}."
    )
    sizes = np.bincount(points.of_row)
    if settings.replicates == "traces":
        reading.note("Each replicate was taken as a series of its own.")
    if sizes.max() > 1:
        span = " to ".join(dict.fromkeys(map(str, [sizes.min(), sizes.max()])))
        advice = " If each is a run of its own, set replicates='traces'."
        reading.note(
            f"The {span} replicates at each time were averaged."
            + (advice if settings.replicates == "mean" else "")
        )
    if samples.gaps:
        reading.note(
            f"The file lacks {counted(samples.gaps, 'value')}. Where no replicate fills a gap, the "
            "sample is dropped for that target, and interpolated for it as a regulator."
        )


def _knockouts(samples: Samples, points: _Points, names: list[str]) -> Labels:
    """The knocked-out variables at each point, as tuples."""
    known = set(names)

    def genes(label: str) -> tuple[str, ...]:
        if label in known:
            return (label,)
        if label.casefold() in WILD_TYPE:
            return ()
        return tuple(sorted({gene.strip() for gene in label.split("+")}))

    codes, labels = pd.factorize(samples.design.knockout)
    meanings = np.fromiter(map(genes, labels), object, len(labels))
    require_known(
        set().union(*meanings),
        known,
        f"{samples.table.name}: 'knockout' holds variables joined by '+' and is empty for the "
        "wild type, but there is no variable",
    )
    knockouts = meanings[codes]
    firsts = knockouts[first_rows(points.of_row)]
    for row in np.flatnonzero(knockouts != firsts[points.of_row])[:1]:
        raise samples.table.fault(
            "an earlier sample of the same series and time has another knock-out. "
            "Give each experiment its own label in a column 'series'.",
            samples.design.row[row],
        )
    return firsts


def _rates(
    reading: Reading, points: _Points, names: list[str], settings: SeriesSettings
) -> RateKind | pd.DataFrame | None:
    source = settings.rates
    if source is None or _is_estimated(source):
        return source
    if not isinstance(source, pd.DataFrame) and not Path(split_sheet(source)[0]).exists():
        raise InputError(
            f"rates={str(source)!r} is neither a file nor one of {listed(RATE_KINDS)}."
        )

    table = read_table(source, reading)
    # It may have a layout of its own.
    fresh = dict.fromkeys(["layout", "samples", "variable", "value"])
    time = table.spelling(settings.time or "")
    own = settings.within(table).model_copy(update=fresh | {"time": time})
    rates = read_samples(table, own)
    rated = sorted(name for name in rates.names if name != "light")
    require_known(rated, names, f"{table.name}: the series has no variable")
    at = _points(rates, own)
    rows = points.index().get_indexer(at.index())
    # Either table may be a subset of the other; strays on both sides mean a mistyped key.
    if (rows < 0).any() and (rows >= 0).sum() < len(points.time):
        row = int((rows[at.of_row] < 0).argmax())
        stray = at.of_row[row]
        raise rates.table.fault(
            f"no sample has series {at.series[stray]!r} and time {at.time[stray]:g}, and some "
            "samples have no rate.",
            rates.design.row[row],
        )
    reading.note(f"The rates of change are those in {table.title}.")
    values = np.full((len(points.time), len(rates.names)), np.nan)
    values[rows[rows >= 0]] = _means(rates.values, at.of_row)[rows >= 0]
    return pd.DataFrame(values, columns=rates.names)[rated]
