"""Surveys: the species at each site, how they were observed, and what is known of the sites."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data.forms import Form

type Observation = Literal["presence", "counts", "cover", "classes", "amounts", "scores"]


@dataclass(frozen=True, eq=False)
class Survey:
    """Every frame has a row per site, sorted by x, then by y, and then by its values."""

    kind: ClassVar[Literal["survey"]] = "survey"

    sites: pd.DataFrame
    """Columns `x` and `y`, or none if the survey has no coordinates."""
    levels: pd.DataFrame
    """What the regressions see: a column per species or environment variable, sorted by name, and
    NaN where unsurveyed. The species are divided by `effort`, and then transformed."""
    observed: pd.DataFrame
    """A column per species, as it was recorded. Every value is of the kind `observation`, or is
    NaN: unsurveyed, or one of the few that are not of that kind."""
    observation: Observation
    """`presence` is 0 or 1, `counts` are whole, and `cover` runs from 0 to 100. Of `classes` only
    the order counts, with 0 for absent. `amounts` are continuous and not negative. `scores`, such
    as logarithms, have either sign."""
    effort: Floats | None
    """(sites,), above 0: the area or time over which each site was searched."""
    groups: pd.DataFrame
    """A column per grouping of the sites, such as by year, with the groups numbered from 0."""
    environment: tuple[str, ...]
    radius: float | None
    """Sites within this distance are neighbours; None means the four nearest."""
    set_aside: dict[str, str]
    transform: Literal["none", "log1p"] = "none"
    """What was done to the species' levels."""
    notes: tuple[str, ...] = ()
    """How the file was read, in sentences for the report."""
    form: Form = field(default_factory=Form, repr=False)

    @property
    def has_coordinates(self) -> bool:
        return not self.sites.columns.empty

    @property
    def indicators(self) -> tuple[str, ...]:
        """The environment columns that take only two values, to which no response is curved."""
        return tuple(name for name in self.environment if self.levels[name].nunique() == 2)

    @property
    def variables(self) -> list[str]:
        return list(self.levels.columns)

    @property
    def targets(self) -> list[str]:
        return [name for name in self.variables if name not in self.environment]

    @property
    def regulators(self) -> list[str]:
        return self.targets
