"""A table becomes a Series."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.averaging import means, refuse_separate_runs, trace_labels
from tanglebank.data.controls import with_shared_start
from tanglebank.data.expression import silent_genes
from tanglebank.data.headings import LIGHT
from tanglebank.data.labels import labelled
from tanglebank.data.limits import MIN_VALUES
from tanglebank.data.perturbations import with_genes
from tanglebank.data.reading import Reading, Source
from tanglebank.data.rows import split_sheet
from tanglebank.data.samples import Samples
from tanglebank.data.scales import linear_levels
from tanglebank.data.series import RATE_KINDS, RateKind, Replicates, Series, SteadyStates
from tanglebank.data.series_layouts import read_samples
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.sources import read_table
from tanglebank.data.table import Labels, Table, first_rows, group_codes, joined_labels
from tanglebank.data.variables import closing_notes, uninformative
from tanglebank.errors import InputError, counted, listed, require_known
from tanglebank.settings import takes_settings

MIN_SAMPLES = MIN_VALUES + 1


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
    samples, identifiers = labelled(read_samples(table, settings), settings)
    settings = settings.renamed(identifiers)
    samples, inputs = _prepared(samples, identifiers, settings)
    # Sorted, so that no result depends on the order of the file's columns.
    names = sorted(set(samples.names).difference(settings.reference))
    samples = replace(samples, names=names, values=samples.values[:, samples.columns(names)])
    steady = samples.take(samples.design.steady)
    timed = samples.take(~samples.design.steady) if len(steady.values) else samples
    if settings.replicates is None and settings.repeats != "replicates":
        refuse_separate_runs(timed, settings)
    timed, shared = with_shared_start(timed, settings)
    points = _points(timed, settings)
    _refuse_thin(table, points, len(steady.values), settings)
    _note_samples(table.reading, points, len(steady.values), settings)

    levels = means(timed.values, points.of_row)
    set_aside = _set_aside(samples, np.vstack([levels, steady.values]), inputs, settings)
    kept = [name for name in names if name not in set_aside]
    if np.isnan(levels[:, timed.columns(kept)]).any():
        table.reading.note(
            "Where no replicate fills a gap, the sample is dropped for that target, and "
            "interpolated for it as a regulator."
        )
    about = timed.take(first_rows(points.of_row))
    light = None if timed.light is None else means(timed.light[:, None], points.of_row)[:, 0]
    design = replace(about.design, series=points.series)
    about = replace(about, design=design, values=levels, light=light)
    starts = points.of_row[np.isin(timed.design.series, shared)]
    return Series(
        samples=_descriptions(about),
        levels=_levels(about, kept),
        inputs=tuple(sorted(inputs.difference(set_aside))),
        rates=_rates(table.reading, points, names, identifiers, settings),
        set_aside=set_aside,
        given_order=tuple(dict.fromkeys(points.series[points.of_row])),
        notes=closing_notes(table.reading, names, identifiers),
        scale=settings.scale or "linear",
        replicates=_replicates(timed, points, kept),
        steady=_steady_states(steady, kept),
        shared_start=tuple(sorted(set(points.series[starts]))),
        identifiers=identifiers,
        form=table.reading.final_form(settings),
    )


def _prepared(
    samples: Samples, identifiers: dict[str, str], settings: SeriesSettings
) -> tuple[Samples, set[str]]:
    """With linear levels, perturbed genes and, if it is one of the inputs, the light; and those."""
    inputs = set(settings.inputs)
    if samples.light is not None and (spellings := set(filter(LIGHT.fits, inputs))):
        inputs = inputs - spellings | {"light"}
        values = np.column_stack([samples.values, samples.light])
        samples = replace(samples, names=[*samples.names, "light"], values=values)
    name = samples.table.name
    require_known(inputs, samples.names, f"{name}: `inputs` names no variable")
    measured = [each for each in samples.names if each not in inputs]
    require_known(settings.reference, measured, f"{name}: `reference` names no measured variable")
    known = identifiers | {each: each for each in samples.names}
    return with_genes(linear_levels(samples, measured, settings), known, settings), inputs


def _points(samples: Samples, settings: SeriesSettings) -> _Points:
    design = samples.design
    series = design.series
    if settings.replicates == "traces":
        series = joined_labels(series, trace_labels(samples))
    codes = group_codes(series, design.time)
    firsts = first_rows(codes)
    order = np.lexsort([design.time[firsts], pd.factorize(series[firsts], sort=True)[0]])
    return _Points(series[firsts[order]], design.time[firsts[order]], np.argsort(order)[codes])


def _refuse_thin(table: Table, points: _Points, steady: int, settings: SeriesSettings) -> None:
    count, series = len(points.time), len(set(points.series))
    steps = counted(count - series, "step")
    needs = "where a regression on even one regulator needs"
    if steady and steady + count - series < MIN_SAMPLES:
        found = f"{counted(steady, 'steady state')} and {steps} in time"
        raise table.fault(f"the data are too thin: {found}, {needs} {MIN_SAMPLES} in all.")
    if not steady and count < MIN_SAMPLES:
        found = counted(count, "time point")
        raise table.fault(f"the data are too thin: {found}, {needs} {MIN_SAMPLES}.")
    if not steady and count - series < MIN_VALUES and _is_estimated(settings.rates):
        raise table.fault(
            f"the data are too thin: {count} time points in {series} series make {steps}, {needs} "
            f"{MIN_VALUES}. Check `series`, or `ignore` the column that splits them. Samples at "
            "equilibrium have 'steady' for their time."
        )


def _is_estimated(rates: object) -> TypeGuard[RateKind | None]:
    return rates is None or (isinstance(rates, str) and rates in RATE_KINDS)


def _note_samples(reading: Reading, points: _Points, steady: int, settings: SeriesSettings) -> None:
    if steady:
        reading.note(f"There {'is' if steady == 1 else 'are'} {counted(steady, 'steady state')}.")
    if not len(points.time):
        return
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
            + (advice if settings.replicates is None else "")
        )


def _set_aside(
    samples: Samples, levels: Floats, inputs: set[str], settings: SeriesSettings
) -> dict[str, str]:
    """`levels` are those of the `samples` once replicates are averaged."""
    spared = inputs.union(settings.keep)
    silent = {name: why for name, why in silent_genes(samples).items() if name not in spared}
    if silent:
        samples.table.reading.note(
            f"Of {counted(len(samples.names), 'variable')}, {len(silent):,} are not expressed or "
            "flat, and were set aside. `keep` names any to spare."
        )
    references = dict.fromkeys(settings.reference, "it is the reference")
    return uninformative(samples.names, levels) | silent | references


def _descriptions(samples: Samples) -> pd.DataFrame:
    design = samples.design
    light = {} if samples.light is None else {"light": samples.light}
    columns = {"series": design.series, "time": design.time, **light, **design.perturbations}
    return pd.DataFrame(columns)


def _levels(samples: Samples, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame(samples.values[:, samples.columns(names)], columns=names)


def _ordered(samples: Samples, *keys: Labels | Integers) -> Integers:
    """By the keys and then by the values, so that the file's order does not show."""
    ranks = [pd.factorize(key, sort=True)[0] for key in keys]
    return np.lexsort([*samples.values.T[::-1], *ranks[::-1]])


def _replicates(samples: Samples, points: _Points, names: list[str]) -> Replicates | None:
    if len(points.of_row) == len(points.time) and (samples.depth is None or not len(points.time)):
        return None
    order = _ordered(samples, points.of_row)
    samples = samples.take(order)
    return Replicates(points.of_row[order], _levels(samples, names), samples.depth)


def _steady_states(samples: Samples, names: list[str]) -> SteadyStates | None:
    if not len(samples.values):
        return None
    samples = samples.take(_ordered(samples, samples.design.series))
    about = _descriptions(samples).drop(columns="time")
    return SteadyStates(about, _levels(samples, names), samples.depth)


def _rates(
    reading: Reading,
    points: _Points,
    names: list[str],
    identifiers: dict[str, str],
    settings: SeriesSettings,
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
    fresh = dict.fromkeys(["layout", "samples", "variable", "value"]) | {"reference": ()}
    time = table.spelling(settings.time or "")
    own = settings.within(table).model_copy(update=fresh | {"time": time})
    rates = read_samples(table, own)
    rates = rates.take(~rates.design.steady)
    rates = replace(rates, names=[identifiers.get(name, name) for name in rates.names])
    if len(set(rates.names)) < len(rates.names):
        raise table.fault("it has rates for several probes of one label. Keep one of each.")
    rated = sorted(rates.names)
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
    values[rows[rows >= 0]] = means(rates.values, at.of_row)[rows >= 0]
    return pd.DataFrame(values, columns=rates.names)[rated]
