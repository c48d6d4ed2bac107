"""The numbers in a table's cells, with a decimal point or comma and the usual marks for a gap."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from tanglebank.data.table import Table

Decimal = Literal[".", ","]

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"})
_NUMBER = {mark: re.compile(rf"[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?") for mark in ".,"}
_GROUPED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_numbers(
    table: Table, columns: Sequence[str], decimal: Decimal | None, complete: Collection[str] = ()
) -> pd.DataFrame:
    """The columns as finite floats, NaN where missing. Those in `complete` may have no gaps."""
    cells = table.cells[list(columns)]
    is_text = np.array([not pd.api.types.is_numeric_dtype(kind) for kind in cells.dtypes], bool)
    values = np.empty(cells.shape)
    values[:, ~is_text] = cells.loc[:, ~is_text].to_numpy(float, na_value=np.nan)

    codes, spellings = pd.factorize(cells.loc[:, is_text].to_numpy(object, na_value="").ravel())
    texts = [str(text).strip().replace("\N{MINUS SIGN}", "-") for text in spellings]
    mark = decimal or _decimal_mark(table, texts)
    parsed = np.array([_parse(text, mark) for text in texts])
    values[:, is_text] = parsed[codes].reshape(len(cells), is_text.sum())

    for row, column in np.argwhere(np.isinf(values))[:1]:
        message = f"{str(cells.iat[row, column])!r} is not a number. Leave a missing value empty."
        raise table.fault(message, row, columns[column])
    numbers = pd.DataFrame(values, columns=list(columns))
    for name in complete:
        if numbers[name].isna().any():
            raise table.fault("the value is missing.", int(numbers[name].isna().argmax()), name)
    return numbers


def _parse(text: str, mark: Decimal) -> float:
    """The number, NaN for a gap, or infinity for anything else."""
    if _NUMBER[mark].fullmatch(text):
        return float(text.replace(",", "."))
    return np.nan if text.casefold() in MISSING else np.inf


def _decimal_mark(table: Table, texts: Sequence[str]) -> Decimal:
    commas = [text for text in texts if "," in text and _NUMBER[","].fullmatch(text)]
    if len(commas) <= sum("." in text for text in texts):
        return "."
    if all(_GROUPED_THOUSANDS.fullmatch(text) for text in commas):
        raise table.fault(
            f"the comma in {commas[0]!r} may mark decimals or thousands. "
            "Set decimal=',' or save the numbers without separators for thousands."
        )
    return ","
