"""Which columns of a table are variables, and which of those hold nothing to learn from."""

from collections.abc import Collection

import pandas as pd

from tanglebank.data.table import Table

MAX_VARIABLES = 50_000
MAX_ROWS = 1_000_000
MIN_VALUES = 4


def variable_names(table: Table, reserved: Collection[str]) -> list[str]:
    """The other columns, sorted, so that no result depends on their order in the file."""
    names = sorted(name for name in table.cells.columns if name not in reserved)
    if not names:
        raise table.fault("there is no column of measurements.")
    if len(names) > MAX_VARIABLES or len(table.cells) > MAX_ROWS:
        raise table.fault(
            f"{len(names):,} variables in {len(table.cells):,} rows are past the limit of "
            f"{MAX_VARIABLES:,} and {MAX_ROWS:,}. Keep only the regulators and targets of interest."
        )
    return names


def uninformative(values: pd.DataFrame) -> dict[str, str]:
    """The variables to set aside, each with its reason."""
    constant = values.columns[values.min() == values.max()]
    sparse = values.columns[values.count() < MIN_VALUES]
    return dict.fromkeys(constant, "it is constant") | dict.fromkeys(
        sparse, f"it has fewer than {MIN_VALUES} values"
    )
