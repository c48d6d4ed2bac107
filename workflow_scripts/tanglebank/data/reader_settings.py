"""The arguments of the readers, which docs/inputs.md and docs/survey-inputs.md describe."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import BeforeValidator, ConfigDict, PositiveFloat, PositiveInt, model_validator

from tanglebank.data.series import Scale
from tanglebank.data.survey import Observation
from tanglebank.settings import Names, Settings, split_names

type Source = str | PathLike[str] | pd.DataFrame
# The same, as pydantic can check it.
type SourceSetting = str | Path | pd.DataFrame
type Decimal = Literal[".", ","]
type Layout = Literal["wide", "long", "matrix"]
type AfterDot = Literal["decimals", "replicate"]


class FileSettings(Settings):
    """The arguments of both readers. `sheet` and `header` are for the main file alone."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    encoding: str = "utf-8"
    """That of text files. Excel writes 'cp1252' as "CSV", and 'utf-16' as "Unicode Text"."""
    sheet: str | None = None
    """The sheet of the main workbook. Name any other file's like 'book.xlsx#Plots'."""
    header: PositiveInt | None = None
    """The line of the main file that holds the headings."""
    decimal: Decimal | None = None
    """'.' or ',', where a number such as 1,250 leaves it open."""
    missing: Names = ()
    """More marks for a missing value, such as 'Undetermined' or -999."""
    ignore: Names = ()
    """Columns to leave out, of any of the files."""
    keep: Names = ()
    """Columns that are genes or species, whatever their headings or values suggest."""
    layout: Layout | None = None
    """'wide' (a row per sample or site), 'long' (a row per measurement) or 'matrix' (a row per
    gene or species), where the table does not show it."""
    value: str | None = None
    """In a long table, the column of measurements."""


class SeriesSettings(FileSettings):
    inputs: Names = ()
    """Regulators that are never targets. `light` regulates only if it is listed."""
    rates: SourceSetting | None = None
    """'forward', 'central', 'gp', 'next', or a table of measured rates by series and time."""
    scale: Scale | None = None
    """The values are 'linear' (assumed) or 'log2' levels, 'ct' values or read 'counts'."""
    reference: Names = ()
    """Reference genes that each sample is divided by; or with counts, a column of library sizes."""
    replicates: Literal["mean", "traces"] | None = None
    """'mean' (assumed) averages those of a series and time; 'traces' makes each a series."""
    control: Names = ()
    """The series whose time 0 is also the start of those that have none."""
    unmeasured: Names = ()
    """Perturbed genes that were not measured, where their names could be slips."""
    samples: SourceSetting | None = None
    """A sample sheet: a table of `sample, time` and whatever else describes the samples."""
    time: str | None = None
    """The column of times."""
    series: Names = ()
    """The columns that tell the series apart."""
    replicate: Names = ()
    """The columns that tell the replicates apart."""
    variable: str | None = None
    """In a long table or a matrix, the column of names."""
    labels: SourceSetting | None = None
    """A table of `identifier, label`. The variables then go by their labels."""
    repeats: Literal["replicates", "highest", "varied", "mean", "sum"] | None = None
    """For probes or rows that share a name: keep the 'highest' or the most 'varied', or take their
    'mean' or 'sum'. 'replicates' accepts a name or a sample that comes twice as a replicate."""
    after_dot: AfterDot | None = None
    """'decimals' or 'replicate', for headings such as 4.1, 4.2, 8.1, 8.2."""

    def among(self, has: Callable[[str], object]) -> Self:
        """With only those columns of `series` and `replicate` that one of the tables `has`."""
        lists = {key: tuple(filter(has, getattr(self, key))) for key in ("series", "replicate")}
        return self.model_copy(update=lists)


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
