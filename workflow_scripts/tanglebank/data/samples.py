"""The samples of a time series, a row each, before any is averaged."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.groups import Labels, group_codes
from tanglebank.data.table import Table
from tanglebank.data.times import STEADY
from tanglebank.errors import InputError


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
        apart = np.where(self.steady, np.arange(len(self.time)), -1)
        return group_codes(self.series, self.time, apart, *within)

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
