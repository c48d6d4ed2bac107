"""The texts, tables and intermediate values that jobs write."""

import pickle
import re
from pathlib import Path
from typing import Any

import pandas as pd

from tanglebank.data.edges import FORMULA
from tanglebank.drafts import replacing


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_table(path: str | Path, table: pd.DataFrame) -> None:
    """Tab-separated, at full precision, with text that a spreadsheet will not run."""
    texts = {
        name: column.replace(f"^(?={FORMULA})", "'", regex=True)
        for name, column in table.select_dtypes(["object", "str"]).items()
        # A few names fill many rows, and hardly any needs the slow replacement.
        if any(re.match(FORMULA, str(text)) for text in column.unique())
    }
    with replacing(path) as draft:
        table.assign(**texts).to_csv(draft, sep="\t", index=False, lineterminator="\n")


def save(path: str | Path, value: object) -> None:
    """Hand a value to a later job. These files are remade whenever the code changes."""
    with replacing(path) as draft:
        draft.write_bytes(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))


def load(path: str | Path) -> Any:
    return pickle.loads(Path(path).read_bytes())
