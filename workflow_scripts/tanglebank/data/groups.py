"""Rows that belong together, as whole numbers from 0; and how their values become one."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Floats, Integers

type Labels = NDArray[np.object_]


def group_codes(*columns: NDArray[Any]) -> Integers:
    """Numbers the distinct combinations of the columns' values, in the order of appearance."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        own, distinct = pd.factorize(column, use_na_sentinel=False)
        if len(distinct) > 1:
            codes = pd.factorize(codes * len(distinct) + own)[0] if codes.any() else own
    return codes


def group_count(*columns: NDArray[Any]) -> int:
    return int(group_codes(*columns).max(initial=-1)) + 1


def first_rows(codes: Integers) -> Integers:
    """The first row of each group."""
    return np.unique(codes, return_index=True)[1]


def first_repeat(codes: Integers) -> tuple[int, int] | None:
    """Two rows of one group, if there are any."""
    if codes.max(initial=-1) + 1 == len(codes):
        return None
    row = int(pd.Index(codes).duplicated().argmax())
    return int((codes == codes[row]).argmax()), row


def occurrences(codes: Integers) -> Integers:
    """How many earlier rows are in each row's group."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()


def joined_labels(first: Labels, second: Labels) -> Labels:
    if not any(second):
        return first
    return first + np.where((first != "") & (second != ""), "/", "").astype(object) + second


def _mean(parts: Floats) -> Floats:
    counts = (~np.isnan(parts)).sum(axis=1)
    return np.nancumsum(parts, axis=1)[:, -1] / np.where(counts, counts, np.nan)


# Each takes (groups, parts, columns), with the parts sorted, and so with any gap last.
_JOINS: dict[str, Callable[[Floats], Floats]] = {
    "mean": _mean,
    "sum": lambda parts: parts.cumsum(axis=1)[:, -1],
    "max": lambda parts: parts[:, -1],
}


def joined(values: Floats, codes: Integers, how: str = "mean") -> Floats:
    """(groups, columns). A mean passes over gaps, but one gap leaves a sum or a maximum unknown.

    Values are added in order of size, so that the file's order cannot change the rounding.
    """
    order, sizes = np.argsort(codes), np.bincount(codes)
    if (sizes == 1).all():
        return values[order]
    starts, found = sizes.cumsum() - sizes, np.empty((len(sizes), values.shape[1]))
    for size in np.unique(sizes):
        alike = sizes == size
        parts = values[order[starts[alike, None] + np.arange(size)]]
        found[alike] = _JOINS[how](np.sort(parts, axis=1))
    return found
