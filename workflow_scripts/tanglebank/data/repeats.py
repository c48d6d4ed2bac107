"""Rows or columns that share a name: a gene's probes, or a species' layers or records."""

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.groups import Labels, first_repeat, first_rows, joined
from tanglebank.data.table import Table
from tanglebank.errors import counted

# What each value of `repeats` does, unless it makes replicates.
JOINS = {
    "highest": "the one with the highest mean level was kept",
    "varied": "the one that varies most was kept",
    "mean": "their mean was taken",
    "sum": "they were added up",
    "max": "the highest was kept",
}


def refuse_repeat(
    table: Table, codes: Integers, names: Labels, advice: str, positions: list[int] | None = None
) -> None:
    """Refuses two rows with one code, or two of the columns at `positions`."""
    if repeat := first_repeat(codes):
        name = names[repeat[0]]
        if positions is None:
            raise table.fault(f"{name!r} is also on {table.place(repeat[0])}. {advice}", repeat[1])
        first, second = (positions[index] + 1 for index in repeat)
        raise table.fault(f"columns {first} and {second} are both headed {name!r}. {advice}")


def joined_repeats(
    table: Table, values: Floats, codes: Integers, how: str, scale: object
) -> Floats:
    """(codes, columns): one row for all those of `values` that have one code."""
    if shared := int((np.bincount(codes) > 1).sum()):
        if how == "sum" and scale in ("log2", "ct", "classes"):
            other = "max" if scale == "classes" else "highest"
            raise table.fault(f"{scale!r} values cannot be added up. Set repeats={other!r}.")
        table.note(f"Where values share a name, {JOINS[how]}: {counted(shared, 'case')}.")
    if how not in ("highest", "varied"):
        return joined(values, codes, how)
    # Sorted, so that the file's order cannot change the rounding.
    probes = pd.DataFrame(np.sort(values).T)
    merit = probes.var() if how == "varied" else probes.mean() * (-1 if scale == "ct" else 1)
    best_first = np.lexsort([*values.T, -merit.to_numpy()])
    return values[best_first[first_rows(codes[best_first])]]
