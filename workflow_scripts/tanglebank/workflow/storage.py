"""The texts, tables and values that jobs write. Each appears whole, with its stamp."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from tanglebank.archive import write_archive
from tanglebank.data.edges import FORMULA
from tanglebank.errors import InputError
from tanglebank.workflow.stamps import read_stamp, remove_if_ours, stamped, write_stamp
lazy from tanglebank.report.pictures import Picture, save_pictures

FIGURE_INDEX = "figures/index.tsv"


def write_text(path: str | Path, text: str) -> None:
    with stamped(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_table(path: str | Path, table: pd.DataFrame) -> None:
    """Tab-separated, at full precision, with text that a spreadsheet will not run."""
    texts = {
        name: column.replace(f"^(?={FORMULA})", "'", regex=True)
        for name, column in table.select_dtypes(["object", "str"]).items()
        # A few names fill many rows, and hardly any needs the slow replacement.
        if any(re.match(FORMULA, str(text)) for text in column.unique())
    }
    header = [re.sub(f"^(?={FORMULA})", "'", str(name)) for name in table] or True
    with stamped(path) as draft:
        table.assign(**texts).to_csv(
            draft, sep="\t", header=header, index=False, lineterminator="\n"
        )


def write_optional_tables(output: str, tables: Mapping[str, pd.DataFrame]) -> None:
    """Those that have rows, by path. Only the results say which have, so no rule can declare
    them. The stamp of the job's first `output`, which is written already, lists them instead."""
    filled = {path: table for path, table in tables.items() if len(table)}
    remove_if_ours(*tables.keys() - filled.keys())
    for path, table in filled.items():
        write_table(path, table)
    beside = [os.path.relpath(path, Path(output).parent) for path in filled]
    write_stamp(output, **read_stamp(output), beside=beside)


def write_named_table(path: str, table: pd.DataFrame) -> None:
    """An optional one that was asked for by its name."""
    if not len(table):
        raise InputError(f"{path} is not written, since these results have no rows for it.")
    write_table(path, table)


def write_value(path: str | Path, value: object) -> None:
    with stamped(path) as draft:
        write_archive(draft, value)


def write_figures(index: str, pictures: Sequence[Picture]) -> None:
    """Which figures there are depends on the results, so a rule declares their index. It cannot
    declare their folder, which Snakemake would delete with any files of the user's own."""
    save_pictures(Path(index).parent, pictures)
    rows = [(f"{picture.name}.svg", picture.caption) for picture in pictures]
    write_table(index, pd.DataFrame(rows, columns=["file", "caption"]))


def lacks_figures(output: str) -> bool:
    """Whether this is an index of figures, of which one has been deleted."""
    if not (output.endswith(FIGURE_INDEX) and Path(output).exists()):
        return False
    names = pd.read_csv(output, sep="\t")["file"]
    return not all(Path(output).with_name(name).exists() for name in names)
