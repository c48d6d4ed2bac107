"""What the files of one data set share: how they are written, and notes on how they were read."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias

import pandas as pd
from pydantic import PositiveInt

from tanglebank.settings import Names, Settings

Source: TypeAlias = str | PathLike[str] | pd.DataFrame
# The same, as pydantic can check it.
SourceSetting: TypeAlias = str | Path | pd.DataFrame
Decimal: TypeAlias = Literal[".", ","]
Layout: TypeAlias = Literal["wide", "long", "matrix"]


class FileSettings(Settings):
    """The arguments of both readers. `sheet` and `header` are for the main file alone."""

    encoding: str = "utf-8"
    sheet: str | None = None
    header: PositiveInt | None = None
    decimal: Decimal | None = None
    missing: Names = ()
    ignore: Names = ()
    layout: Layout | None = None
    value: str | None = None


@dataclass
class Reading:
    settings: FileSettings
    notes: list[str] = field(default_factory=list)
    headings: set[str] = field(default_factory=set)
    """Those of every table so far, against which `ignore` is checked."""
    first_date: pd.Timestamp | None = None
    """The earliest in the first table with dates. A table of rates counts its hours from it too."""

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)
