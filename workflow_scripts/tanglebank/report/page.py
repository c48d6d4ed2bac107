"""A self-contained HTML page, built from blocks. All text is escaped."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from tanglebank import __version__
from tanglebank.report.pictures import Picture


@dataclass(frozen=True)
class Notice:
    """A paragraph that stands out."""

    text: str
    tone: Literal["good", "warning"] = "warning"


@dataclass(frozen=True, eq=False)
class Table:
    """Sorts by any column when its heading is clicked; a long one scrolls and can be searched."""

    frame: pd.DataFrame
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)
    """By column, such as '.1%'. Other floats get three decimals."""
    prose: bool = False
    """Whether the first column holds sentences, which need more room."""

    @property
    def numeric(self) -> list[bool]:
        return [dtype.kind in "iuf" for dtype in self.frame.dtypes]

    def rows(self) -> Iterator[list[tuple[str, float | None]]]:
        """Each cell's text and, for a number, the value that it sorts by."""
        formats = [
            self.formats.get(column, {"f": ",.3f", "i": ",d"}.get(dtype.kind, ""))
            for column, dtype in self.frame.dtypes.items()
        ]
        columns = list(zip(formats, self.numeric, strict=True))
        for row in self.frame.itertuples(index=False, name=None):
            yield [
                ("", None) if pd.isna(value) else (format(value, spec), value if numeric else None)
                for value, (spec, numeric) in zip(row, columns, strict=True)
            ]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    folded: bool = False
    """Whether it stays closed until its title is clicked."""


type Block = str | list[str] | Notice | Table | Picture | Section
"""A string is a paragraph, and a list of them has bullets."""


@dataclass(frozen=True)
class Page:
    title: str
    sections: Sequence[Section]
    """Those without blocks are left out, at any depth."""

    def html(self) -> str:
        environment = Environment(
            loader=PackageLoader("tanglebank.report"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["kind"] = lambda block: type(block).__name__
        return environment.get_template("page.html").render(page=self, version=__version__)

    def pictures(self) -> list[Picture]:
        return list(_pictures(self.sections))


def _pictures(blocks: Iterable[Block]) -> Iterator[Picture]:
    for block in blocks:
        if isinstance(block, Picture):
            yield block
        elif isinstance(block, Section):
            yield from _pictures(block.blocks)
