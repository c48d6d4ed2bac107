"""What the files of one data set share: how they are written, and notes on how they were read."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import ConfigDict, PositiveInt

from tanglebank.data.accounts import Account
from tanglebank.data.forms import Form
from tanglebank.settings import Names, Settings

type Source = str | PathLike[str] | pd.DataFrame
# The same, as pydantic can check it.
type SourceSetting = str | Path | pd.DataFrame
type Decimal = Literal[".", ","]
type Layout = Literal["wide", "long", "matrix"]


# The settings that are for the files that were read, and for no later one.
_OF_THESE_FILES = {"sheet", "header", "layout", "rates", "samples", "labels", "sites"}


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


@dataclass
class Reading:
    settings: FileSettings
    notes: list[str] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    """One for every table so far."""
    first_date: pd.Timestamp | None = None
    """The earliest in the first table with dates. A table of rates counts its hours from it too."""
    form: Form = field(default_factory=Form)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def final_form(self, settings: FileSettings) -> Form:
        given = sorted(settings.model_fields_set - _OF_THESE_FILES)
        fates = (each for account in self.accounts for each in account.fates.items())
        return replace(
            self.form,
            settings={name: getattr(settings, name) for name in given},
            unused=tuple(heading for heading, (used, _) in fates if not used),
            first_date=None if self.first_date is None else self.first_date.isoformat(),
        )
