"""Probes or rows that share a name become one variable, in the way that `repeats` says."""

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.averaging import means
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.table import Table
from tanglebank.errors import counted

JOINS = {
    "highest": "the one with the highest mean level was kept",
    "varied": "the one that varies most was kept",
    "mean": "their mean was taken",
    "sum": "they were added up",
}


def joined_probes(
    table: Table, values: Floats, codes: Integers, settings: SeriesSettings
) -> Floats:
    """(rows, codes): one column for all those of `values` that have one code."""
    rule = str(settings.repeats)
    if rule == "sum" and settings.scale in ("log2", "ct"):
        raise table.fault(f"{settings.scale} values cannot be added up. Set repeats='highest'.")
    if shared := int((np.bincount(codes) > 1).sum()):
        table.reading.note(
            f"Of the probes or rows that share a name, {JOINS[rule]}: {counted(shared, 'name')}."
        )
    if rule == "mean":
        return means(values.T, codes).T
    # Sorted, so that the file's order cannot change the rounding. One gap leaves the sum unknown.
    if rule == "sum":
        order = np.lexsort([*values, codes])
        return np.add.reduceat(values[:, order], np.searchsorted(codes[order], np.unique(codes)), 1)
    probes = pd.DataFrame(np.sort(values, axis=0))
    merit = (
        probes.var() if rule == "varied" else probes.mean() * (-1 if settings.scale == "ct" else 1)
    )
    best_first = np.lexsort([*values, -merit.to_numpy(), codes])
    return values[:, best_first[np.searchsorted(codes[best_first], np.unique(codes))]]
