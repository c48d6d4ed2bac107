"""A file or a data frame becomes a Table: where its header is, and which of its rows are data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Floats, Mask
from tanglebank.data.accounts import FREE, Fate, Reading
from tanglebank.data.cells import HEAD_ROWS, NOT_AVAILABLE, as_text, is_number, starts_as_number
from tanglebank.data.limits import require_size
from tanglebank.data.reader_settings import Source
from tanglebank.data.roles import ROW_NAMES, SPECIES, VARIABLE, is_known, summaries
from tanglebank.data.rows import Row, Rows, is_remark, read_rows
from tanglebank.data.table import Table
from tanglebank.data.time_labels import is_marked_time, mostly_times
from tanglebank.errors import InputError, counted, listed

# How many columns, and rows, show whether a row holds their totals.
SUMMED_COLUMNS, FEWEST_SUMMED = 12, 5
MOST_SUMMARIES = 10
_STRAY = "Look for a stray separator, or set `header` to the line that holds the headings."
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|units?|%|-|°.?|deg(rees)?|a\.?u\.?|ct|cq|counts?|copies|[rf]pkm|tpm|hours?"
    r"|hrs?|min|days?|[kcmµμun]?[mglsh][2²]?(/\w+)?"
)


def read_table(
    source: Source, reading: Reading, main: bool = False, every_row: bool = False
) -> Table:
    """The settings `sheet` and `header` apply if this is the `main` table. With `every_row`, none
    is left out for being empty in a data frame, or for looking like a total."""
    settings = reading.settings
    if isinstance(source, pd.DataFrame):
        table = frame_table(source, reading, every_row)
    else:
        rows = read_rows(source, settings.encoding, settings.sheet if main else None)
        table = _file_table(str(source), rows, reading, settings.header if main else None)
    table.account.title = table.title
    table.account.enter("column", table.headings, FREE)
    reading.accounts.append(table.account)
    if not len(table):
        raise table.fault("it has headings but no rows of data.")
    table = table if every_row else _without_summaries(table)
    if table.leave((name for name in settings.ignore if name in table), "named in `ignore`"):
        table = table.only(table.free())
    if not (len(table) and table.headings):
        raise table.fault("nothing in it is left to read.")
    return table


def _without_summaries(table: Table) -> Table:
    """Without the last rows, if labelled like 'Total'; or a first or last that adds up the rest."""
    for column in table.cells.T[:3]:
        last = [str(cell) for cell in column[-MOST_SUMMARIES:]]
        names = set(summaries(last)).difference(table.reading.settings.keep)
        count = next((at for at, label in enumerate(last[::-1]) if label not in names), 0)
        # A label that several rows have is a category, such as total RNA.
        if count and np.isin(column, last[-count:]).sum() == len(set(last[-count:])):
            ending = np.arange(len(table)) >= len(table) - count
            table = table.skip(ending, "it sums up the others", column)
            break
    for row in (-1, 0):
        while len(table) > 2 and table.headings and _adds_up(table, row):
            table = table.skip(table.places == table.places[row], "it sums up the others")
    return table


def _adds_up(table: Table, row: int) -> bool:
    """A row without a label may hold means. One with a label needs more rows to rule out chance."""
    label, others = as_text(table.cells[row, 0]), table.cells[:-1] if row else table.cells[1:]
    unlabelled = label.casefold() in NOT_AVAILABLE
    if starts_as_number(label) or is_marked_time(label) or (others[:, 0] == "").any():
        return False

    def sums(cells: NDArray[Any]) -> Floats:
        texts = pd.Series(cells[:, 1:SUMMED_COLUMNS].ravel()).astype(str).str.replace(",", ".")
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float).reshape(len(cells), -1)
        return numbers[0] if len(cells) == 1 else np.nansum(numbers, axis=0)

    def mostly(agree: Mask, total: Floats) -> bool:
        return 2 * (agree & (total != 0)).sum() > (~np.isnan(given) & (given + total != 0)).sum()

    # A look at the first rows passes over a large table.
    given, head = sums(table.cells[[row]]), sums(others[:HEAD_ROWS])
    if not (unlabelled or (len(others) >= FEWEST_SUMMED and mostly(given >= 0.99 * head, head))):
        return False
    total, shares = sums(others), (1, len(others)) if unlabelled else (1,)
    return any(mostly(np.isclose(given, total / share, rtol=0.005), total) for share in shares)


def frame_table(frame: pd.DataFrame, reading: Reading, every_row: bool = False) -> Table:
    name = "the data frame"
    if frame.columns.nlevels > 1:
        raise InputError(f"{name}: it has several levels of headings. Join them into one.")
    headings = [re.sub(r"^Unnamed: \d+$", "", as_text(heading)) for heading in frame.columns]
    # Integers stay apart from floats, in which a long identifier would lose digits.
    floats = all(kind == np.float64 for kind in frame.dtypes)
    cells = frame.to_numpy() if floats else frame.to_numpy(object)

    index, row_names = frame.index, []
    if index.names != [None] or not index.equals(pd.RangeIndex(len(frame))):
        for level, given in reversed(list(enumerate(index.names))):
            if (heading := ROW_NAMES if given is None else as_text(given)) not in headings:
                cells = np.column_stack([index.get_level_values(level).to_numpy(object), cells])
                headings.insert(0, heading)
                row_names.append(heading)
    empty = pd.isna(cells)
    if cells.dtype == object:
        cells = np.where(empty, "", cells)
    places = np.arange(1, len(frame) + 1)
    table = Table(name, headings, cells, places, reading, "row", row_names=tuple(row_names))
    # An index of text names a gene or a site, even if nothing was measured for it.
    named = every_row or (bool(row_names) and not pd.api.types.is_numeric_dtype(index))
    return _headed(table if named else table.take(~empty[:, len(row_names) :].all(axis=1)))


def _file_table(name: str, rows: Rows, reading: Reading, header_line: int | None) -> Table:
    head = list(islice(rows.rows, HEAD_ROWS + (header_line or 0)))
    lines = [line for line, _ in head]
    if header_line is not None and header_line not in lines:
        raise InputError(f"{name}: header={header_line} names a line that is empty.")
    if not head:
        raise InputError(f"{name}: the file is empty.")
    start = _find_header(head) if header_line is None else lines.index(header_line)
    _refuse_oversize(name, head[start][1], rows.count)

    below = [*head[start + 1 :], *rows.rows]
    comments = {line for line, row in below if is_remark(row) and not any(map(is_number, row[1:]))}
    body = [row for row in below if row[0] not in comments] if comments else below
    units = [body.pop(0)[0]] if body and _holds_units(body[0][1]) else []
    _refuse_second_table(name, head[: start + 1], body)
    table = rows_table(name, head[start][1], body, reading)

    groups = dict.fromkeys(
        filter(None, head[start - 1][1][1:] if start and not header_line else ())
    )
    if len(groups) > 1 and len(table.positions) < len(table.headings):
        raise table.fault(
            f"the headings repeat under {listed(groups)}, which may be separate experiments. Put "
            "those names into the headings, like 'WT_4h', or set `header` to the line of the "
            "headings to take the repeats as replicates."
        )
    table.note(f"{table.title} was read as {rows.form}, with headings on line {lines[start]}.")
    unread = {"above the headings": lines[:start], "units": units, "comment": sorted(comments)}
    for why, numbers in unread.items():
        table.account.enter("line", numbers, Fate(False, why))
    return replace(table, separator=rows.separator)


def _refuse_second_table(name: str, top: list[Row], body: list[Row]) -> None:
    """`top` ends with the headings. Where they come again, another run or channel begins."""
    first_line, header = top[-1]
    for index, (line, cells) in enumerate(body):
        if cells[0] == header[0] and (cells == header or (cells[0] and not is_number(cells[0]))):
            titles = [row[0] for _, row in (*top[-2:-1], *body[:index][-1:]) if _extent(row) == 1]
            raise InputError(
                f"{name}, line {line}: the headings of line {first_line} come again, so the file "
                f"holds several blocks{f' ({listed(titles)})' if titles else ''}. Save one on its "
                "own, or make one table that labels each block in a column 'series'."
            )


def rows_table(name: str, header: Sequence[str], body: list[Row], reading: Reading) -> Table:
    headings = [header[0].removeprefix("#").strip() or header[0], *header[1:]]
    # R's write.table gives the row names no header cell.
    longer = headings[0] and all(len(cells) == len(headings) + 1 for _, cells in body)
    if longer and any(cells[_extent(headings)] for _, cells in body):
        headings.insert(0, "")
    headed, width = _extent(headings), len(headings)
    for line, cells in body:
        if any(cells[width:]):
            found = f"{_extent(cells)} cells under {width} headings"
            raise InputError(f"{name}, line {line}: {found}. {_STRAY}")
    fitted = [row if len(row) == width else (*row, *[""] * width)[:width] for _, row in body]
    grid = np.array(fitted, object).reshape(len(body), width)
    table = Table(name, headings, grid, np.array([line for line, _ in body]), reading)
    if short := [line for line, cells in body if len(cells) < headed]:
        table.note(
            f"In {table.title}, cells were taken as empty where a line ends early: "
            f"{counted(len(short), 'line')}, from line {short[0]}."
        )
    return _headed(table)


def _headed(table: Table) -> Table:
    """Names the unheaded columns at the left, and drops other unheaded ones without numbers."""
    if "" not in table:
        return table
    headings, row_names = list(table.headings), table.row_names
    for position in table.positions[""]:
        column, name = table.cells[:, position], f"column {position + 1}"
        if not (pd.notna(column) & (column != "")).any():
            continue
        if any(table.headings[:position]):
            numbers = np.array([starts_as_number(cell) for cell in column])
            table.refuse(numbers, f"a value stands in {name}, which has no heading. {_STRAY}")
            table.leave([name], "no heading")
        else:
            headings[position] = name if any(headings[:position]) else ROW_NAMES
            row_names = (*row_names, headings[position])
    return replace(table, headings=headings, row_names=row_names).only(filter(None, headings))


def _find_header(head: list[Row]) -> int:
    """Of the full rows down to the first with data, the one that is most like headings.

    A title is not full; group names and units repeat; data are numbers.
    """
    filled = [[cell for cell in cells if cell] for _, cells in head]
    # The last rows are data, however long the preamble; a few of them may be a footer.
    typical = max(median_high(map(len, filled[-last:])) for last in (3, len(filled) // 2))
    merits = {}
    for index, cells in enumerate(filled):
        # The header lacks the cells over any row names, but one cell alone may be a title.
        unheaded = max(1, min(head[index][1].index(cells[0]), len(cells) - 1))
        titular = len(cells) == 1 < typical and head[index][1][0] and not is_known(cells[0])
        if len(cells) >= typical - unheaded and not titular:
            sample, remark = cells[:HEAD_ROWS], is_remark(cells)
            numbers, repeats = sum(map(is_number, sample)), len(sample) - len(set(sample))
            merits[index] = sum(map(is_known, set(sample))) - numbers - repeats - remark
            if numbers and len(cells) >= min(typical, 3) and not remark:
                break
    return max(merits, key=merits.__getitem__)


def _refuse_oversize(name: str, header: Sequence[str], rows: int) -> None:
    """Spares the wait for a file that is far too large. The readers check the exact size."""
    rows, columns = max(rows - HEAD_ROWS, 0), max(_extent(header) - HEAD_ROWS, 0)
    if mostly_times(header[1:HEAD_ROWS]):
        require_size(name, samples=columns, variables=rows)
    elif not any(VARIABLE.fits(cell) or SPECIES.fits(cell) for cell in header[:HEAD_ROWS]):
        require_size(name, samples=rows, variables=columns)


def _extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1]), 0)


def _holds_units(cells: Sequence[str]) -> bool:
    """Most units are also words, so one that could be a label is not enough."""
    filled = [cell for cell in cells if cell]
    return all(map(_UNIT.fullmatch, filled)) and (len(filled) > 1 or not filled[0].isalpha())
