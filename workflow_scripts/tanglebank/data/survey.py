"""Spatial surveys: the place, the species and the environment of each site."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import pandas as pd


@dataclass(frozen=True, eq=False)
class Survey:
    """Samples in space. Both frames have a row per site, sorted by x and then by y."""

    kind: ClassVar[Literal["survey"]] = "survey"

    sites: pd.DataFrame
    """Columns `x` and `y`."""
    levels: pd.DataFrame
    """A column per species or environment variable, sorted by name; NaN where unsurveyed."""
    environment: tuple[str, ...]
    radius: float | None
    """Sites within this distance are neighbours; None means the four nearest."""
    set_aside: dict[str, str]
    transform: Literal["none", "log1p"] = "none"
    """What was done to the species' levels."""
    notes: tuple[str, ...] = ()
    """How the file was read, in sentences for the report."""

    @property
    def variables(self) -> list[str]:
        return list(self.levels.columns)

    @property
    def targets(self) -> list[str]:
        return [name for name in self.variables if name not in self.environment]

    @property
    def regulators(self) -> list[str]:
        return self.targets
