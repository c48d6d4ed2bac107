"""A table becomes a Series."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from tanglebank.arrays import Integers
from tanglebank.data.controls import with_shared_start
from tanglebank.data.groups import Labels, first_rows, joined, joined_labels
from tanglebank.data.labels import labelled
from tanglebank.data.limits import MIN_VALUES
from tanglebank.data.perturbations import with_genes
from tanglebank.data.reader_settings import SeriesSettings
from tanglebank.data.replicates import refuse_separate_runs, trace_labels
from tanglebank.data.roles import LIGHT
from tanglebank.data.rows import split_sheet
from tanglebank.data.samples import Samples, with_light
from tanglebank.data.scales import FLAT, linear_levels, silent_genes
from tanglebank.data.series import RATE_KINDS, RateKind, Replicates, Series, SteadyStates
from tanglebank.data.series_layouts import read_samples
from tanglebank.data.sources import read_table
from tanglebank.data.table import Table
from tanglebank.data.variables import closing_notes, uninformative
from tanglebank.errors import InputError, counted, listed, require_known

MIN_SAMPLES = MIN_VALUES + 1


def series_from(table: Table, settings: SeriesSettings) -> Series:
    samples, lit = with_light(read_samples(table, settings), settings)
    samples, identifiers, settings = labelled(samples, settings)
    inputs = {"light" if lit and LIGHT.fits(name) else name for name in settings.inputs}
    require_known(inputs, samples.names, f"{table.name}: `inputs` names no variable")
    # The light goes along as a variable, but stays one only if it is an input.
    unscaled = inputs | {"light"} if lit else inputs
    samples = linear_levels(samples, [n for n in samples.names if n not in unscaled], settings)
    # Sorted, so that no result depends on the order of the file's columns.
    samples = samples.only(sorted(set(samples.names).difference(settings.reference)))
    names = [name for name in samples.names if name not in unscaled - inputs]
    known = identifiers | {name: name for name in (*names, *settings.reference)}
    samples = with_genes(samples, known, settings)

    steady, timed = samples.take(samples.steady), samples.take(~samples.steady)
    if settings.replicates is None and settings.repeats != "replicates":
        refuse_separate_runs(timed, settings)
    timed, shared = with_shared_start(timed, settings)
    means, point = _averaged(timed, settings)
    _check_size(means, point, len(steady.time), settings)
    set_aside = uninformative(samples.names, np.vstack([means.values, steady.values]))
    set_aside |= silent_genes(samples, {*unscaled, *settings.keep})
    set_aside = {name: why for name, why in set_aside.items() if name not in unscaled - inputs}

    singles = timed.take(order := _ordered(timed, point))
    repeated = len(point) > len(means.time) or (len(point) > 0 and timed.depth is not None)
    states = steady.take(_ordered(steady, steady.series))
    series = Series(
        samples=_descriptions(means, lit),
        levels=_levels(means),
        inputs=tuple(sorted(inputs.difference(set_aside))),
        rates=_rates(means, names, identifiers, settings),
        set_aside=set_aside | dict.fromkeys(settings.reference, "it is the reference"),
        given_order=tuple(dict.fromkeys(means.series[point])),
        scale=settings.scale or "linear",
        replicates=Replicates(point[order], _levels(singles), singles.depth) if repeated else None,
        steady=_steady_states(states, lit) if len(states.time) else None,
        shared_start=tuple(sorted(set(means.series[point[np.isin(timed.series, shared)]]))),
        identifiers=identifiers,
    )
    if FLAT in set_aside.values():
        expressed = [name for name in names if set_aside.get(name, FLAT) == FLAT]
        series = replace(series, unfiltered=series.with_variables(expressed))
    if (kept := [name for name in names if name not in set_aside]) != samples.names:
        series = series.with_variables(kept)
    notes = closing_notes(table, names, identifiers)
    return replace(series, notes=notes, form=table.reading.final_form(settings))


def _averaged(samples: Samples, settings: SeriesSettings) -> tuple[Samples, Integers]:
    """A row for each series and time, sorted; and which of those each sample has gone into."""
    if settings.replicates == "traces":
        samples = replace(samples, series=joined_labels(samples.series, trace_labels(samples)))
    ranks = [pd.factorize(key, sort=True)[0] for key in (samples.series, samples.time)]
    point = pd.factorize(ranks[0] * len(samples.time) + ranks[1], sort=True)[0]
    return replace(samples.take(first_rows(point)), values=joined(samples.values, point)), point


def _check_size(means: Samples, point: Integers, steady: int, settings: SeriesSettings) -> None:
    """Refuses data that are too thin, and notes how much there is."""
    table, count, series = means.table, len(means.time), len(set(means.series))
    found = f"{counted(count, 'time point')} in {series:,} series"
    found += f" and {counted(steady, 'steady state')}" if steady else ""
    # A series' last point has no rate, unless the rates were measured.
    usable = count if _names_table(settings.rates) else min(count, count - series + 1)
    if (steady + count - series if steady else usable) < MIN_SAMPLES:
        raise table.fault(
            f"the data are too thin: {found} make {counted(count - series, 'step')}, where a "
            f"regression on even one regulator needs {MIN_SAMPLES} samples. If a column splits "
            "them too finely, `ignore` it or set `series`. A sample at equilibrium has the time "
            "'steady'."
        )
    span = f" The times run from {means.time.min():g} to {means.time.max():g}." if count else ""
    table.note(f"There are {found}.{span}")
    if settings.replicates == "traces":
        table.note("Each replicate was taken as a series of its own.")
    if (sizes := np.bincount(point)).max(initial=0) > 1:
        number = " to ".join(dict.fromkeys(map(str, [sizes.min(), sizes.max()])))
        advice = "" if settings.replicates else " For separate runs, set replicates='traces'."
        table.note(f"The {number} replicates at each time were averaged.{advice}")


def _descriptions(samples: Samples, lit: bool) -> pd.DataFrame:
    light = {"light": samples.only(["light"]).values[:, 0]} if lit else {}
    columns = {"series": samples.series, "time": samples.time, **light, **samples.perturbations}
    return pd.DataFrame(columns)


def _levels(samples: Samples) -> pd.DataFrame:
    return pd.DataFrame(samples.values, columns=samples.names, copy=False)


def _steady_states(samples: Samples, lit: bool) -> SteadyStates:
    about = _descriptions(samples, lit).drop(columns="time")
    return SteadyStates(about, _levels(samples), samples.depth)


def _ordered(samples: Samples, key: Labels | Integers) -> Integers:
    """By the key and then by the values, so that the file's order does not show."""
    ranks, distinct = pd.factorize(key, sort=True)
    return np.lexsort([*samples.values.T[::-1], ranks] if len(distinct) < len(key) else [ranks])


def _names_table(rates: object) -> bool:
    return rates is not None and not (isinstance(rates, str) and rates in RATE_KINDS)


def _rates(
    means: Samples, names: list[str], identifiers: dict[str, str], settings: SeriesSettings
) -> RateKind | pd.DataFrame | None:
    if (source := settings.rates) is None or not _names_table(source):
        return cast(RateKind | None, source)
    if not isinstance(source, pd.DataFrame) and not Path(split_sheet(source)[0]).exists():
        raise InputError(
            f"rates={str(source)!r} is neither a file nor one of {listed(RATE_KINDS)}."
        )
    table = read_table(source, means.table.reading)
    # It may have a layout of its own.
    fresh = dict.fromkeys(["layout", "samples", "variable", "value"]) | {"reference": ()}
    time = table.spelling(settings.time or "")
    own = settings.among(table.spelling).model_copy(update=fresh | {"time": time})
    rates, lit = with_light(read_samples(table, own), own)
    rates, _ = _averaged(rates.take(~rates.steady), own)
    rates = rates.only([name for name in rates.names if not (lit and name == "light")])
    rated = [identifiers.get(name, name) for name in rates.names]
    if len(set(rated)) < len(rated):
        raise table.fault("it has rates for several probes of one label. Keep one of each.")
    require_known(rated, names, f"{table.name}: the series has no variable")

    ours, theirs = (pd.MultiIndex.from_arrays([each.series, each.time]) for each in (means, rates))
    # Either table may be a subset of the other; strays on both sides mean a mistyped key.
    for stray in np.flatnonzero(~theirs.isin(ours) & (not ours.isin(theirs).all()))[:1]:
        key = f"series {rates.series[stray]!r} and time {rates.time[stray]:g}"
        raise rates.fault(f"no sample has {key}, and some samples have no rate.", stray)
    table.note(f"The rates of change are those in {table.title}.")
    values = pd.DataFrame(rates.values, theirs, rated)
    return values.reindex(ours).reset_index(drop=True)[sorted(rated)]
