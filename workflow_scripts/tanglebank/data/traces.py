"""Tables in which a variable may have several traces: a matrix's rows, or repeated columns."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tanglebank.arrays import Integers
from tanglebank.data import groups, roles
from tanglebank.data.cells import HEAD_ROWS
from tanglebank.data.dates import are_dates
from tanglebank.data.groups import Labels, group_codes, joined_labels
from tanglebank.data.limits import require_size
from tanglebank.data.reader_settings import SeriesSettings
from tanglebank.data.repeats import JOINS, refuse_repeat
from tanglebank.data.replicates import refuse_hidden_series, unused_columns
from tanglebank.data.samples import Samples, grouping_columns
from tanglebank.data.table import Table
from tanglebank.data.time_labels import mostly_times
from tanglebank.data.variables import leave_labels

# Replicates do not differ by this factor.
OTHER_UNITS = 10
_CHOICES = (
    "Give each its own name, or say what to do with them: repeats='highest' or repeats='varied' "
    "keeps one, repeats='mean' or repeats='sum' joins them, and repeats='replicates' takes them "
    "for replicates."
)
_OWN_NAMES = "Give each its own names, or set repeats='replicates' to average them."
_NUMBERED_TRACE = re.compile(r"(?i)(.+?)[ _.-]+rep(?:licate)?[ _.]?(\d+)")


class Traces(NamedTuple):
    """For each column of a table, what it is a trace of. A label is '' where none is given."""

    variable: Labels
    series: Labels
    replicate: Labels

    def take(self, columns: Integers) -> Traces:
        return Traces(*(labels[columns] for labels in self))


def has_timed_columns(table: Table) -> bool:
    """Whether the headings are times, or a row is headed 'time'."""
    others = {*table.worded, *table.headed(roles.ANNOTATION)}
    rest = [name for name in table.headings[:HEAD_ROWS] if name not in others]
    return mostly_times(rest) or are_dates(rest[1:]) or _has_time_row(table)


def _has_time_row(table: Table) -> bool:
    return any(roles.TIME.fits(cell) for cell in table.cells[:HEAD_ROWS, 0] if type(cell) is str)


def name_columns(table: Table) -> list[str]:
    """Those that could hold the names of a matrix's rows, likeliest first."""
    found = {*table.headed(roles.VARIABLE, roles.SITE), *table.worded}
    grouping = table.headed(roles.CONDITION, roles.REPLICATE)
    return sorted((name for name in table.positions if name in found), key=grouping.__contains__)


def turned_matrix(table: Table, settings: SeriesSettings) -> tuple[Table, Traces]:
    """A row per sample. `series` and `replicate` may name columns of the matrix."""
    if settings.variable:
        # Not every probe has a gene. A single 'NA' may be the name of one.
        labels = table.labels(names := table.require(settings.variable, "variable"))
        blanks = ["", "---", "NA"] if (labels == "NA").sum() > 1 else ["", "---"]
        table = table.skip(np.isin(labels, blanks), "no name")
    else:
        names = (([] if _has_time_row(table) else name_columns(table)) or table.headings)[0]
    table.use([names], "the names")
    columns = [names], *grouping_columns(table, settings.among(table.spelling))
    table.leave(table.headed(roles.ANNOTATION), "annotation")
    leave_labels(table, roles.SITE, roles.VARIABLE)
    turned = table.turned(names, "samples")

    traces = Traces(*(table.filled_labels(*each) for each in columns))
    if settings.repeats is None:
        _refuse_slip(table, traces)
        _refuse_second_block(table, group_codes(*traces), traces.variable)
    if settings.repeats not in JOINS:
        points = group_codes(traces.variable, traces.series)
        refuse_hidden_series(unused_columns(table), points, traces.variable, traces.replicate)
    return turned, traces


def _refuse_second_block(table: Table, codes: Integers, names: Labels) -> None:
    """Names that start over below an empty line or a title are another channel, or another run."""
    first, again = groups.first_repeat(codes) or (0, 0)
    if again > first + 1:
        spaced = np.diff(table.places[: again + 1]) > 1
        if np.count_nonzero(table.cells[again - 1] != "") == 1 or spaced.argmax() == again - 1:
            refuse_repeat(table, codes, names, f"That is in another block. {_OWN_NAMES}")


def _refuse_slip(table: Table, traces: Traces, positions: list[int] | None = None) -> None:
    """Names that mostly repeat are those of replicates. Among unique ones, a repeat is a slip."""
    if (np.bincount(codes := group_codes(*traces)) > 1).mean() <= 0.5:
        refuse_repeat(table, codes, traces.variable, _CHOICES, positions)


def column_traces(table: Table, positions: list[int], settings: SeriesSettings) -> Traces:
    """Those of a table that has a row per sample to begin with."""
    names = np.array(table.headings, object)[positions]
    unlabelled = np.full(len(names), "", object)
    if all(map(_NUMBERED_TRACE.fullmatch, names)):
        parts = np.array([_NUMBERED_TRACE.split(name)[1:3] for name in names], object)
        return Traces(parts[:, 0], unlabelled, parts[:, 1])
    traces = Traces(names, unlabelled, unlabelled)
    if settings.repeats is None and len(set(names)) < len(names):
        _refuse_slip(table, traces, positions)
    return traces


def stacked(samples: Samples, traces: Traces, settings: SeriesSettings) -> Samples:
    """A column per variable, with a copy of the rows for each series and replicate of `traces`."""
    variable, names = pd.factorize(traces.variable)
    if len(names) == len(variable) and not any(traces.series):
        return replace(samples, names=list(names))
    table, codes, replicate = samples.table, group_codes(*traces), traces.replicate
    table.note("Each repeat of a name was read as another trace of that variable.")
    if (count := groups.occurrences(codes)).any():
        replicate = joined_labels(replicate, (count + 1).astype(str).astype(object))
        sizes = pd.DataFrame(np.abs(samples.values)).mean().groupby(codes)
        apart = (sizes.max() > OTHER_UNITS * sizes.min())[sizes.size() > 1]
        if settings.repeats is None and apart.all():
            found = f"the traces of {traces.variable[count.argmax()]!r} differ tenfold"
            raise table.fault(f"{found}, so they seem to be different measurements. {_OWN_NAMES}")
    copy = group_codes(traces.series, replicate)
    firsts, rows = groups.first_rows(copy), len(samples.values)
    require_size(table.name, len(firsts) * rows, len(names))
    stack = np.full((len(firsts), rows, len(names)), np.nan)
    stack[copy, :, variable] = samples.values.T

    copies = samples.only([]).take(np.tile(np.arange(rows), len(firsts)))
    return replace(
        copies,
        series=joined_labels(copies.series, traces.series[firsts].repeat(rows)),
        replicate=joined_labels(copies.replicate, replicate[firsts].repeat(rows)),
        names=list(names),
        values=stack.reshape(-1, len(names)),
    )
