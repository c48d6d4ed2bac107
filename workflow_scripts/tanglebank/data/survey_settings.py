"""The arguments of `read_survey`; docs/survey-inputs.md describes them."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, PositiveFloat, model_validator

from tanglebank.data.reading import FileSettings, SourceSetting
from tanglebank.data.survey import Observation
from tanglebank.settings import Names, split_names


def as_sources(value: Any) -> Any:
    """One table, a list of them, or paths joined by commas as the command line gives them."""
    if isinstance(value, pd.DataFrame | PathLike) or (
        isinstance(value, str) and Path(value).is_file()
    ):
        return [value]
    return split_names(value)


class SurveySettings(FileSettings):
    environment: Names = ()
    """Columns that describe the sites. They are allowed for in every fit, and are never targets."""
    groups: Names = ()
    """Columns that sort the sites into groups, such as the plot, the year or the observer."""
    effort: str | None = None
    """The column that says how much of each site was searched, such as its area."""
    observation: Observation | None = None
    """'presence', 'counts', 'cover' (percent), 'classes' (of cover), 'amounts' or 'scores' (of
    either sign). The default is told from the values."""
    transform: Literal["none", "log1p"] = "none"
    """'log1p' gives the regressions log(1 + value), after dividing by `effort`."""
    radius: PositiveFloat | None = None
    """Sites within this distance are neighbours. The default is the four nearest."""
    sites: Annotated[tuple[SourceSetting, ...], BeforeValidator(as_sources)] = ()
    """One or more tables that describe the sites."""
    site: Names = ()
    """The columns that together name a site. 'quadrat=number' gives one its two headings."""
    coordinates: Names = ()
    """The two columns of coordinates, one for a transect, or 'none'."""
    x: str | None = None
    """With `y`, the same as `coordinates`. Snakemake's --config takes no key of one letter."""
    y: str | None = None
    """See `x`."""
    degrees: bool | None = None
    """Whether the coordinates are longitude and latitude, where the headings do not say."""
    species: str | None = None
    """In records, or with a row per species, the column of names."""
    gaps: Literal["unsurveyed", "absent"] | None = None
    """What an empty cell means. The default is 'unsurveyed', but 'absent' among cover classes."""
    repeats: Literal["sum", "max"] | None = None
    """How to join the values of one species at one site, such as those of its layers."""

    @property
    def without_coordinates(self) -> bool:
        """Whether the survey is said to have none."""
        return [name.casefold() for name in self.coordinates] == ["none"]

    @property
    def axes(self) -> tuple[str, ...]:
        """The columns of coordinates that are named: none, one for a transect, or two."""
        if self.without_coordinates:
            return ()
        return self.coordinates or tuple(filter(None, [self.x, self.y]))

    @model_validator(mode="after")
    def _check_axes(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.x and self.coordinates):
            raise ValueError("set both `x` and `y`, or `coordinates` alone.")
        if len(self.axes) > 2 or len(set(self.axes)) < len(self.axes):
            raise ValueError("the coordinates are two columns, or one for a transect.")
        if self.without_coordinates and self.radius:
            raise ValueError("`radius` is a distance, which a survey without coordinates lacks.")
        return self
