"""The samples of a time series, a row each, and what a table says of them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.cells import ANSWERS, Profile
from tanglebank.data.groups import Labels, group_codes, joined_labels
from tanglebank.data.numbers import read_numbers
from tanglebank.data.reader_settings import SeriesSettings
from tanglebank.data.roles import CONDITION, LIGHT, PERTURBATION, REPLICATE, SERIES
from tanglebank.data.table import Table
from tanglebank.data.times import STEADY, read_times
from tanglebank.errors import InputError, listed

_LIGHTS = ANSWERS | {"light": 1, "l": 1, "on": 1, "day": 1, "dark": 0, "d": 0, "off": 0, "night": 0}
THE_SERIES = "the series"


@dataclass(frozen=True)
class Samples:
    """Each array has an entry per row. A label is '' where the table gives none."""

    table: Table
    """The one that describes the samples."""
    row: Integers
    """Where it does so."""
    series: Labels
    time: Floats
    replicate: Labels
    perturbations: dict[str, Labels]
    """By kind, such as 'knockout'."""
    names: list[str]
    values: Floats
    """(rows, names)"""
    specimen: Integers | None = None
    """Rows with one code are the same sample, measured more than once."""
    depth: Floats | None = None
    """Of counts, relative to the typical sample's."""

    @property
    def steady(self) -> Mask:
        return self.time == STEADY

    def points(self, *within: Labels) -> Integers:
        """Rows with one code would be averaged. A steady state never is."""
        apart = [self.steady.cumsum() * self.steady] if self.steady.any() else []
        return group_codes(self.series, self.time, *apart, *within)

    def fault(self, message: str, sample: int) -> InputError:
        return self.table.fault(message, self.row[sample])

    def take(self, rows: Integers | Mask) -> Self:
        parts: dict[str, Any] = {k: v[rows] for k, v in vars(self).items() if type(v) is np.ndarray}
        perturbations = {kind: each[rows] for kind, each in self.perturbations.items()}
        return replace(self, perturbations=perturbations, **parts)

    def columns(self, names: list[str]) -> list[int]:
        position = {name: index for index, name in enumerate(self.names)}
        return [position[name] for name in names]

    def only(self, names: list[str]) -> Self:
        return replace(self, names=names, values=self.values[:, self.columns(names)])


def read_design(table: Table, headings: list[str], settings: SeriesSettings) -> Samples:
    """`headings` are those of the times. The variables are the inputs, references and light."""
    time, in_series, in_replicate = read_times(table, headings, settings.after_dot)
    table.use(headings, "the times")
    order = time[np.sort(np.unique(time, return_index=True)[1])]
    if (np.diff(order) < 0).sum() == 1 and order[-1] < order[0] and order.max() <= 24:
        table.note(
            f"The times run from {order[0]:g} round to {order[-1]:g}, and were sorted. If they "
            "pass into a second day, number them on from 24."
        )
    lights = table.headed(LIGHT) if any(map(LIGHT.fits, settings.inputs)) else table.find(LIGHT)
    names: list[str] = []
    wanted = {"inputs": settings.inputs, "the reference": settings.reference, "the light": lights}
    for as_what, named in wanted.items():
        single = (name for name in dict.fromkeys(named) if len(table.positions.get(name, ())) == 1)
        names += table.use((name for name in single if name not in names), as_what)
    values = read_numbers(table, [*map(table.position, names)], _LIGHTS)

    series, replicate = grouping_columns(table, settings)
    kinds = {role.word: heading for role in PERTURBATION if (heading := table.one(role))}
    table.use(kinds.values(), "perturbations")
    # A control that several series share may belong to none.
    steady, shared = time == STEADY, (time == 0) & (time > 0).any()
    return Samples(
        table,
        np.arange(len(table)),
        joined_labels(table.filled_labels(*series, optional=steady | shared), in_series),
        time,
        joined_labels(table.filled_labels(*replicate, optional=steady), in_replicate),
        {kind: table.labels(heading) for kind, heading in kinds.items()},
        names,
        values,
    )


def grouping_columns(table: Table, settings: SeriesSettings) -> tuple[list[str], list[str]]:
    """Those of the series and those of the replicates. What a setting names is claimed first."""
    series = table.use([table.require(name, "series") for name in settings.series], THE_SERIES)
    replicate = [table.require(name, "replicate") for name in settings.replicate]
    if not replicate:
        usual = table.free(name for name in table.headed(REPLICATE) if name == "replicate")
        replicate = usual or sorted(table.find(REPLICATE))
    table.use(replicate, "the replicates")
    if not series:
        series = table.free(filter(None, [table.one(SERIES)])) or sorted(table.find(CONDITION))
    return table.use(series, THE_SERIES), replicate


def with_light(samples: Samples, settings: SeriesSettings) -> tuple[Samples, bool]:
    """With the variable that is the light called 'light'; and whether there is one."""
    table, is_input = samples.table, any(map(LIGHT.fits, settings.inputs))
    usual = (name for name in samples.names if name.casefold() == LIGHT.word)
    named = {*usual, *table.headed(LIGHT)}.intersection(samples.names).difference(settings.keep)
    found = []
    for name in ["light"] if "light" in named else sorted(named):
        column = Profile(name, samples.only([name]).values[:, 0])
        if not is_input and not name.isupper() and column.is_measured():
            raise table.fault(
                f"{name!r} varies as a gene does. Set inputs='light' if it is the light, or "
                f"{table.adding('keep', name)} if it is a gene."
            )
        if is_input or LIGHT.holds(column):
            found.append(name)
    if found[1:]:
        raise table.fault(f"{listed(found)} could each be the light. `ignore` all but one.")
    names = ["light" if name in found else name for name in samples.names]
    return replace(samples, names=names), bool(found)
