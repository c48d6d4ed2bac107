"""The arguments of `read_survey`; docs/inputs.md describes them."""

from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, PositiveFloat, model_validator

from tanglebank.data.reading import FileSettings, SourceSetting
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
    transform: Literal["none", "log1p"] = "none"
    radius: PositiveFloat | None = None
    sites: Annotated[tuple[SourceSetting, ...], BeforeValidator(as_sources)] = ()
    site: Names = ()
    x: str | None = None
    y: str | None = None
    coordinates: Names = ()
    """`x` and `y` in one setting, since Snakemake's --config takes no key of one letter."""
    degrees: bool | None = None
    species: str | None = None
    effort: str | None = None
    gaps: Literal["unsurveyed", "absent"] | None = None
    repeats: Literal["sum"] | None = None

    @property
    def axes(self) -> tuple[str, ...]:
        """The columns of coordinates that are named: none, one for a transect, or two."""
        return self.coordinates or tuple(filter(None, [self.x, self.y]))

    @model_validator(mode="after")
    def _check_axes(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.x and self.coordinates):
            raise ValueError("set both `x` and `y`, or `coordinates` alone.")
        if len(self.axes) > 2 or len(set(self.axes)) < len(self.axes):
            raise ValueError("the coordinates are two columns, or one for a transect.")
        return self
