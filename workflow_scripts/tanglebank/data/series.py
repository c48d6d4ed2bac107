"""Time series: the levels of each sample, and the measured rates that may go with them."""

from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

import pandas as pd

RateKind = Literal["forward", "central", "gp", "next"]
RATE_KINDS = get_args(RateKind)


@dataclass(frozen=True, eq=False)
class Series:
    """Samples in time. Every frame has a row per sample, sorted by series and then by time."""

    kind: ClassVar[Literal["series"]] = "series"

    samples: pd.DataFrame
    """Columns `series`, `time`, `knockout` (a tuple of names) and, if given, `light`."""
    levels: pd.DataFrame
    """A column per variable, sorted by name; linear levels, NaN where missing."""
    inputs: tuple[str, ...]
    rates: RateKind | pd.DataFrame | None
    """How to estimate rates, or measured ones; None leaves the choice to the method."""
    set_aside: dict[str, str]
    given_order: tuple[str, ...]
    """The series' labels as they first appear in the table."""
    notes: tuple[str, ...] = ()
    """How the file was read, in sentences for the report."""

    @property
    def variables(self) -> list[str]:
        return list(self.levels.columns)

    @property
    def regulators(self) -> list[str]:
        return self.variables

    @property
    def targets(self) -> list[str]:
        """Variables that are not inputs and, if rates were measured, have one."""
        with_rate = self.rates if isinstance(self.rates, pd.DataFrame) else self.levels
        return [name for name in self.variables if name in with_rate and name not in self.inputs]
