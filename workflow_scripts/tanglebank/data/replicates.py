"""Replicates are averaged. What only looks like replicates is not."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Integers
from tanglebank.data.accounts import FREE
from tanglebank.data.groups import Labels, first_repeat, group_codes, group_count, occurrences
from tanglebank.data.limits import MIN_VALUES
from tanglebank.data.reader_settings import SeriesSettings
from tanglebank.data.roles import REMARK, ROW_NAMES, SAMPLE
from tanglebank.data.samples import Samples
from tanglebank.data.table import Table
from tanglebank.data.time_columns import in_order
from tanglebank.errors import listed

# Among more variables than this, one may follow the replicates by chance.
MOST_SUSPECTS = 100
# A lone letter from a to h marks a replicate or a well.
_WORD = re.compile(r"[^\W\d_]{2,}|[i-z]")

# A table's column, a label for each row, and the advice in case those tell experiments apart.
type Suspects = Iterable[tuple[Table, str, NDArray[Any], str]]


def refuse_hidden_series(
    suspects: Suspects, points: Integers, along: NDArray[Any], replicate: Labels
) -> None:
    """Rows with one code in `points` are to be averaged. Does a suspect set them apart?

    It does if it differs within the points and recurs `along` the times or the variables, unless it
    is just the replicates under other names.
    """
    if first_repeat(points) is None:
        return
    for table, heading, labels, advice in suspects:
        kinds = group_count(labels)
        if (
            group_count(points, labels) > group_count(points)
            and group_count(labels, along) >= 2 * kinds
            and not kinds == group_count(replicate) == group_count(labels, replicate)
        ):
            raise table.fault(
                f"samples of one time differ in it ({listed(pd.unique(labels).tolist(), 4)}). If "
                f"they are separate experiments, {advice} replicates='mean' to average them.",
                column=heading,
            )


def unused_columns(table: Table) -> Suspects:
    for name, positions in table.positions.items():
        describes = table.fate(name).words in (FREE.words, "labels", "text")
        if describes and len(positions) == 1 and not REMARK.fits(name):
            labels, ignore = table.labels(name), table.adding("ignore", name)
            # Data frames that were stacked repeat their row numbers.
            if not (name == ROW_NAMES and all(map(str.isdigit, labels))):
                advice = "add it to `series`. If it says what was measured, name it in `variable`"
                yield table, name, labels, f"{advice}. Or set {ignore} and"


def words_in_names(table: Table) -> Suspects:
    """Such as those in 'wt_0' and 'mut_0'."""
    for name in dict.fromkeys([*table.headings[:1], *table.row_names, *table.headed(SAMPLE)]):
        if name in table.worded and len(table.positions[name]) == 1:
            codes, names = pd.factorize(table.labels(name))
            words = np.array([" ".join(_WORD.findall(each.casefold())) for each in names], object)
            yield table, name, words[codes], "add a column 'series'. Or set"


def _doses(samples: Samples, points: Integers) -> Suspects:
    """The variables that take each of their few values at every time."""
    sizes = np.bincount(points)
    for name, values in zip(samples.names[:MOST_SUSPECTS], samples.values.T, strict=False):
        if not np.isnan(values).any() and 1 < (count := len(set(values))) <= sizes.max():
            kinds = pd.Series(values).groupby(points).nunique()[sizes > 1]
            if len(kinds) > 3 and (kinds == count).all():
                yield samples.table, name, values, "label them in `series`. Or set"


def refuse_separate_runs(samples: Samples, settings: SeriesSettings) -> None:
    """Refuses to join rows without labels if a variable, or their order, sets them apart."""
    table, points = samples.table, samples.points()
    refuse_hidden_series(_doses(samples, points), points, samples.time, samples.replicate)
    # A matrix's headings and a sample sheet list replicates in any order.
    if settings.samples is None and not table.is_turned and (runs := _runs(samples)) is not None:
        raise samples.fault(
            f"the times start over, so the table seems to hold {runs.max() + 1} runs. Set "
            "replicates='traces' if each is a series of its own, or replicates='mean' to make one "
            "of them all. If they are different measurements, give each its own names.",
            int((runs > 0).argmax()),
        )


def trace_labels(samples: Samples) -> Labels:
    """What tells the replicates apart: their labels, else their runs, else their order."""
    if any(samples.replicate):
        return samples.replicate
    numbers = occurrences(samples.points()) if (runs := _runs(samples)) is None else runs
    return (1 + numbers).astype(str).astype(object)


def _runs(samples: Samples) -> Integers | None:
    """Each row's run in its series, if runs without labels stand one below the other.

    Runs repeat each other's times or, where those are as measured, overlap and are no stray rows.
    """
    if (np.diff(samples.time) >= 0).all():
        return None
    groups, time = group_codes(samples.series, samples.replicate), pd.Series(samples.time)
    steps = time.groupby(groups).diff()
    backwards = steps > 0 if (steps < 0).sum() > (steps > 0).sum() else steps < 0
    if not backwards.any() or not in_order(steps.fillna(0).cumsum().to_numpy()):
        return None
    runs = backwards.groupby(groups).cumsum().to_numpy()
    recur = group_count(groups, samples.time, runs) > group_count(groups, samples.time)
    spans = time.groupby([groups, runs]).agg(["size", "min", "max"])
    whole = spans["size"].nunique() == 1 or spans["size"].min() >= MIN_VALUES
    return runs if recur or (whole and spans["min"].max() < spans["max"].min()) else None
