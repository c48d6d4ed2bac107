"""The samples of a time series, a row each, before any is averaged."""

from dataclasses import dataclass, replace
from typing import Self

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.design import Design
from tanglebank.data.table import Table


@dataclass(frozen=True)
class Samples:
    table: Table
    """The one that the design was read from."""
    design: Design
    names: list[str]
    values: Floats
    """(rows, names)"""
    light: Floats | None = None
    specimen: Integers | None = None
    """Rows with one code are the same sample, measured more than once."""
    depth: Floats | None = None
    """Of counts, relative to the typical sample's."""

    def take(self, rows: Integers | Mask) -> Self:
        return replace(
            self,
            design=self.design.take(rows),
            values=self.values[rows],
            light=None if self.light is None else self.light[rows],
            specimen=None if self.specimen is None else self.specimen[rows],
            depth=None if self.depth is None else self.depth[rows],
        )

    def columns(self, names: list[str]) -> list[int]:
        position = {name: index for index, name in enumerate(self.names)}
        return [position[name] for name in names]
