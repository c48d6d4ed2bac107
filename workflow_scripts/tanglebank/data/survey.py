"""Spatial surveys: a row per site, with coordinates, species and environment."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from tanglebank.data.numbers import Decimal, read_numbers
from tanglebank.data.table import Source, Table, read_table
from tanglebank.data.variables import uninformative, variable_names
from tanglebank.errors import require_known
from tanglebank.settings import Names, Settings

COORDINATES = ["x", "y"]
# Headings of a site's identifier, which is often a number but never a species.
IDENTIFIER = r"(?i)id|(site|plot|quadrat|sample|station)[ _.]?(id|no\.?|number|name)?"
MIN_SITES = 8
MIN_OCCURRENCES = 5


class SurveySettings(Settings):
    """The arguments of `read_survey`; docs/inputs.md describes them."""

    environment: Names = ()
    transform: Literal["none", "log1p"] = "none"
    radius: PositiveFloat | None = None
    decimal: Decimal | None = None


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


def read_survey(source: Source, **settings: Any) -> Survey:
    """Read a table with columns `x`, `y` and one per variable, from a path or a data frame.

    Settings: `environment`, `transform`, `radius` and `decimal`.
    """
    table = read_table(source, COORDINATES)
    return survey_from(table, SurveySettings.parse(settings, "read_survey"))


def survey_from(table: Table, settings: SurveySettings) -> Survey:
    table.require(*COORDINATES)
    headings = table.cells.columns
    identifiers = headings[headings.str.fullmatch(IDENTIFIER)].difference(settings.environment)
    names = variable_names(table, [*COORDINATES, *identifiers])
    require_known(settings.environment, names, f"{table.name}: environment names no column")
    species = [name for name in names if name not in settings.environment]

    rows = read_numbers(table, COORDINATES + names, settings.decimal, complete=COORDINATES)
    if len(rows) < MIN_SITES:
        raise table.fault(
            f"the data are too thin: {len(rows)} sites, where a regression on the neighbourhood "
            f"and other species needs {MIN_SITES}."
        )
    if settings.transform == "log1p":
        for row, column in np.argwhere(rows[species] < 0)[:1]:
            message = "transform='log1p' is for counts or cover, which cannot be negative."
            raise table.fault(message, row, species[column])
        rows[species] = np.log1p(rows[species])
    # The values break ties between samples at one place, so that the file's order never matters.
    rows = rows.iloc[np.lexsort(rows.to_numpy().T[::-1])].reset_index(drop=True)

    occurrences = (rows[species].fillna(0) != 0).sum()
    rare = occurrences.index[occurrences < MIN_OCCURRENCES]
    set_aside = (
        dict.fromkeys(identifiers, "it identifies the sites")
        | dict.fromkeys(rare, f"it occurs at fewer than {MIN_OCCURRENCES} sites")
        | uninformative(rows[names])
    )
    return Survey(
        sites=rows[COORDINATES],
        levels=rows[[name for name in names if name not in set_aside]],
        environment=tuple(sorted(set(settings.environment) - set(set_aside))),
        radius=settings.radius,
        set_aside=set_aside,
    )
