"""Lists of edges: a true network, or pairs that are forbidden."""

from collections.abc import Iterable
from os import PathLike
from typing import TypeAlias

import pandas as pd

from tanglebank.data.table import Source, read_table
from tanglebank.errors import InputError

COLUMNS = ["regulator", "target"]
# A spreadsheet runs a cell that starts like this, so the tables we write put an apostrophe first.
FORMULA = r"'*[-=+@]"
ESCAPE = f"^'(?={FORMULA})"

Edges: TypeAlias = Source | Iterable[tuple[str, str]]


def read_edges(source: Edges) -> pd.DataFrame:
    """Distinct (regulator, target) rows, from a file, a data frame or pairs of names."""
    if not isinstance(source, str | PathLike | pd.DataFrame):
        pairs = list(source)
        for pair in pairs:
            if not isinstance(pair, list | tuple) or len(pair) != 2:
                raise InputError(f"An edge is a pair [regulator, target], which {pair!r} is not.")
        source = pd.DataFrame(pairs, columns=COLUMNS)
    table = read_table(source, COLUMNS)
    table.require(*COLUMNS)
    edges = pd.DataFrame(
        {
            column: table.filled_labels(column).str.replace(ESCAPE, "", regex=True)
            for column in COLUMNS
        }
    )
    return edges.drop_duplicates().sort_values(COLUMNS, ignore_index=True)
