"""Which series, time, replicate and perturbation each row of a table belongs to."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.headings import CONDITION, LIGHT, PERTURBATION, REPLICATE, SERIES, Role
from tanglebank.data.numbers import ANSWERS, head_numbers, read_numbers, seem_measured
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.table import Labels, Table, group_codes, joined_labels
from tanglebank.data.times import STEADY, read_times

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
    row: Integers
    """The row of the table that says so."""
    perturbations: dict[str, Labels]
    """By kind, such as 'knockout'."""

    @property
    def steady(self) -> Mask:
        return self.time == STEADY

    def take(self, rows: Integers | Mask) -> Self:
        arrays = self.series[rows], self.time[rows], self.replicate[rows], self.row[rows]
        return type(self)(*arrays, {kind: each[rows] for kind, each in self.perturbations.items()})

    def averaged(self, *within: Labels) -> Integers:
        """Rows with one code would be averaged. A steady state never is."""
        apart = np.where(self.steady, np.arange(len(self.time)), -1)
        return group_codes(self.series, self.time, *within, *[apart] * bool(self.steady.any()))


def read_design(table: Table, time: list[str], settings: SeriesSettings) -> Design:
    """`time` names the columns of times."""
    times = read_times(table, time, settings.after_dot)
    series, replicate = series_columns(table, settings), replicate_columns(table, settings)
    kinds = {role.word: heading for role in PERTURBATION if (heading := table.one(role))}
    table.use(time, "the times")
    table.use(series, "the series")
    table.use(replicate, "the replicates")
    table.use(kinds.values(), "perturbations")

    order = times.time[np.sort(np.unique(times.time, return_index=True)[1])]
    if (np.diff(order) < 0).sum() == 1 and order[-1] < order[0] and order.max() <= 24:
        table.reading.note(
            f"The times run from {order[0]:g} round to {order[-1]:g}, and were sorted. If they "
            "pass into a second day, number them on from 24."
        )
    steady = times.time == STEADY
    # A control that several series share may belong to none.
    shared = (times.time == 0) & (times.time > 0).any()
    return Design(
        series=joined_labels(table.filled_labels(*series, optional=steady | shared), times.series),
        time=times.time,
        replicate=joined_labels(table.filled_labels(*replicate, optional=steady), times.replicate),
        row=np.arange(len(table)),
        perturbations={kind: table.labels(heading) for kind, heading in kinds.items()},
    )


def series_columns(table: Table, settings: SeriesSettings) -> list[str]:
    if settings.series:
        return [table.require(name, "series") for name in settings.series]
    if heading := table.one(SERIES):
        return [heading]
    return _labelling(table, CONDITION, *settings.inputs, *settings.replicate)


def replicate_columns(table: Table, settings: SeriesSettings) -> list[str]:
    if settings.replicate:
        return [table.require(name, "replicate") for name in settings.replicate]
    if "replicate" in table:
        return ["replicate"]
    return _labelling(table, REPLICATE, *settings.inputs, *settings.series)


def _labelling(table: Table, role: Role, *taken: str) -> list[str]:
    """The columns with the role's heading, but not a gene such as 'rep'."""
    found = (name for name in table.find(role) if name not in taken)
    return sorted(name for name in found if not seem_measured(head_numbers(table, name)))


def is_light(table: Table, name: str, numbers: Floats, settings: SeriesSettings) -> bool:
    """Whether what is called light is the light. In capitals it is a gene's name too."""
    if name in settings.keep:
        return False
    if any(map(LIGHT.fits, settings.inputs)):
        return True
    if name.isupper():
        return len(set(numbers)) <= 3
    if seem_measured(numbers):
        raise table.fault(
            f"{name!r} varies as a gene does. Set inputs='light' if it is the light, or "
            f"{table.adding('keep', name)} if it is a gene."
        )
    return True


def read_light(table: Table, settings: SeriesSettings) -> Floats | None:
    found = ["light"] if "light" in table else table.find(LIGHT)
    found = [name for name in found if is_light(table, name, head_numbers(table, name), settings)]
    if found[1:]:
        raise table.fault(f"{found[0]!r} and {found[1]!r} could each be the light. `ignore` one.")
    table.use(found, "the light")
    return read_numbers(table, [table.position(*found)], _LIGHTS)[:, 0] if found else None


def read_inputs(table: Table, settings: SeriesSettings) -> dict[str, Floats]:
    """The inputs and references that have a column each, by name."""
    named = dict.fromkeys([*settings.inputs, *settings.reference])
    single = (name for name in named if len(table.positions.get(name, ())) == 1)
    names = [name for name in single if not LIGHT.fits(name) or name in settings.keep]
    table.use(set(names).intersection(settings.inputs), "inputs")
    table.use(set(names).intersection(settings.reference), "the reference")
    values = read_numbers(table, [*map(table.position, names)], _LIGHTS)
    return dict(zip(names, values.T, strict=True))
