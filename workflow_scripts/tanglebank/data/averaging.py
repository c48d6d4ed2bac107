"""Replicates are averaged. What only looks like replicates is not."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.design import Design
from tanglebank.data.headings import REMARK, ROW_NAMES, SAMPLE
from tanglebank.data.limits import MIN_VALUES
from tanglebank.data.numbers import word_columns
from tanglebank.data.samples import Samples
from tanglebank.data.series_settings import SeriesSettings
from tanglebank.data.table import Labels, Table, first_repeat, group_codes, group_count, occurrences
from tanglebank.data.time_columns import in_order
from tanglebank.errors import listed

# Among more variables than this, one may follow the replicates by chance.
MOST_SUSPECTS = 100
# A lone letter from a to h marks a replicate or a well.
_WORD = re.compile(r"[^\W\d_]{2,}|[i-z]")


def means(values: Floats, groups: Integers) -> Floats:
    """(groups, columns): the mean of each group's rows, without the values that are missing."""
    order, sizes = np.argsort(groups), np.bincount(groups)
    if len(sizes) == len(groups) and sizes.all():
        return values[order]
    starts = sizes.cumsum() - sizes
    found = np.full((len(sizes), values.shape[1]), np.nan)
    for size in np.unique(sizes):
        alike = sizes == size
        # Summed in order of value, so that the file's order cannot change the rounding.
        replicates = np.sort(values[order[starts[alike, None] + np.arange(size)]], axis=1)
        counts = (~np.isnan(replicates)).sum(axis=1)
        found[alike] = np.nancumsum(replicates, axis=1)[:, -1] / np.where(counts, counts, np.nan)
    return found


def run_numbers(samples: Samples) -> Integers | None:
    """Each row's run in its series, if runs without labels stand one below the other.

    Runs repeat each other's times or, where those are as measured, overlap and are no stray rows.
    """
    design = samples.design
    if (np.diff(design.time) >= 0).all():
        return None
    groups, time = group_codes(design.series, design.replicate), pd.Series(design.time)
    steps = time.groupby(groups).diff()
    backwards = steps > 0 if (steps < 0).sum() > (steps > 0).sum() else steps < 0
    if not backwards.any() or not in_order(steps.fillna(0).cumsum().to_numpy()):
        return None
    runs = backwards.groupby(groups).cumsum().to_numpy()
    recur = group_count(groups, design.time, runs) > group_count(groups, design.time)
    spans = time.groupby([groups, runs]).agg(["size", "min", "max"])
    whole = spans["size"].nunique() == 1 or spans["size"].min() >= MIN_VALUES
    return runs if recur or (whole and spans["min"].max() < spans["max"].min()) else None


def trace_labels(samples: Samples) -> Labels:
    """What tells the replicates apart: their labels, else their runs, else their order."""
    design = samples.design
    if any(design.replicate):
        return design.replicate
    runs = run_numbers(samples)
    return (
        (1 + (occurrences(design.averaged()) if runs is None else runs)).astype(str).astype(object)
    )


def refuse_separate_runs(samples: Samples, settings: SeriesSettings) -> None:
    """Refuses to join rows without labels if a variable, or their order, sets them apart."""
    _refuse_grouping_variable(samples)
    # A matrix's headings and a sample sheet list replicates in any order.
    listed_freely = settings.samples is not None or samples.table.is_turned
    if not listed_freely and (runs := run_numbers(samples)) is not None:
        raise samples.table.fault(
            f"the times start over, so the table seems to hold {runs.max() + 1} runs. Set "
            "replicates='traces' if each is a series of its own, or replicates='mean' to make one "
            "of them all. If they are different measurements, give each its own names.",
            samples.design.row[(runs > 0).argmax()],
        )


def _refuse_grouping_variable(samples: Samples) -> None:
    table, design = samples.table, samples.design
    points = design.averaged()
    sizes = np.bincount(points)
    if sizes.max(initial=0) < 2:
        return
    columns = dict(zip(samples.names[:MOST_SUSPECTS], samples.values.T, strict=False))
    columns |= {} if samples.light is None else {"light": samples.light}
    for name, values in columns.items():
        if np.isnan(values).any() or not 1 < len(set(values)) <= sizes.max():
            continue
        kinds = pd.Series(values).groupby(points).nunique()[sizes > 1]
        everywhere = len(kinds) > 3 and (kinds == len(set(values))).all()
        if everywhere and _sets_apart(values, points, design.time, design.replicate):
            raise table.fault(
                f"samples of one time differ in {name!r}, always in the same way. Give them labels "
                "of their own in `series` if they are separate experiments, or set "
                "replicates='mean' to average them."
            )


def refuse_hidden_series(
    table: Table,
    unused: Sequence[str],
    samples: Integers,
    along: Floats | Labels,
    replicate: Labels,
) -> None:
    """Rows with one code in `samples` are averaged. Is an unused column what sets them apart?"""
    if first_repeat(samples) is None:
        return
    for heading in unused:
        if REMARK.fits(heading) or len(table.positions[heading]) > 1:
            continue
        labels = table.labels(heading)
        # Data frames that were stacked repeat their row numbers.
        if heading == ROW_NAMES and all(map(str.isdigit, labels)):
            continue
        if _sets_apart(labels, samples, along, replicate):
            ignore = table.adding("ignore", heading)
            raise table.fault(
                f"samples of one time differ in it ({listed(dict.fromkeys(labels), 4)}). Add it to "
                "`series` if they are separate experiments, name it in `variable` if it says what "
                f"was measured, or set {ignore} and replicates='mean' to average them.",
                column=heading,
            )


def refuse_named_series(table: Table, design: Design, *variable: Labels) -> None:
    """Refuses to average samples whose names, such as 'wt_0' and 'mut_0', differ in a word."""
    headings = dict.fromkeys([*table.headings[:1], *table.row_names, *table.find(SAMPLE)])
    for heading in word_columns(table, (n for n in headings if len(table.positions[n]) == 1)):
        codes, names = pd.factorize(table.labels(heading))
        words = np.array([" ".join(_WORD.findall(name.casefold())) for name in names], object)
        if _sets_apart(words[codes], design.averaged(*variable), design.time, design.replicate):
            raise table.fault(
                f"the names of samples of one time differ in {listed(dict.fromkeys(words), 4)}. "
                "Add a column 'series' if they are separate experiments, or set replicates='mean' "
                "to average them.",
                column=heading,
            )


def _sets_apart(
    labels: Labels | Floats, samples: Integers, along: Floats | Labels, replicate: Labels
) -> bool:
    """Whether they differ within the `samples` and recur `along` the times or the variables.

    The replicates under other names do not count.
    """
    kinds = group_count(labels)
    return (
        group_count(samples, labels) > group_count(samples)
        and group_count(labels, along) >= 2 * kinds
        and not kinds == group_count(replicate) == group_count(labels, replicate)
    )
