"""Lists of edges: a true network, pairs that are required or forbidden, or prior probabilities."""

import re
from collections.abc import Collection, Iterable, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from tanglebank.data.accounts import Reading
from tanglebank.data.cells import ANSWERS, HEAD_ROWS, is_number, plain_number
from tanglebank.data.edge_matrices import is_matrix, listed_edges
from tanglebank.data.groups import Labels, first_rows, group_codes
from tanglebank.data.numbers import complete_numbers
from tanglebank.data.reader_settings import FileSettings, Source
from tanglebank.data.roles import REGULATOR, TARGET, Role
from tanglebank.data.rows import Row, is_remark, is_sif, read_rows
from tanglebank.data.sources import frame_table, rows_table
from tanglebank.data.table import Table
from tanglebank.errors import InputError, listed

PAIR = ["regulator", "target"]
# A spreadsheet runs a cell that starts like this, so the tables we write put an apostrophe first.
FORMULA = r"'*[-=+@]"
_ESCAPE = re.compile(f"^'(?={FORMULA})")

type Edges = Source | Iterable[tuple[str, str]]
type EdgePriors = Source | Iterable[tuple[str, str, float]]

_PRESENCE = Role(
    "edge",
    "(is)?(true|edge|link)(edge)?|truth|gold(standard)?|label|value|weight|score|present|exists"
    "|interaction|connected|v3",
)
_SIGN = Role("sign", "type|effect|direction|mode")
_PROBABILITY = Role("probability", "prior(probability)?|prob|p")
_RENAME = "Head the columns 'regulator' and 'target'."


def read_edges(
    source: Edges, regulators: Collection[str] = (), directed: bool = True
) -> pd.DataFrame:
    """Distinct (regulator, target) rows, from a file, a data frame or pairs of names.

    Where a further column says whether each pair is an edge, the rows with 0 are left out.
    The analysis's `regulators` can show which way a matrix runs, which matters if it is `directed`.
    """
    return _distinct_edges(*_edge_table(source, PAIR, "edge", regulators, directed))


def _distinct_edges(table: Table, ends: list[str]) -> pd.DataFrame:
    if flag := _presence_column(table, ends):
        table = table.take(complete_numbers(table, flag, ANSWERS) != 0)
    pairs = sorted(set(zip(*(_names(table, end) for end in ends), strict=True)))
    return pd.DataFrame(pairs, columns=PAIR, dtype=str)


def read_edge_priors(
    source: EdgePriors, regulators: Collection[str] = (), need_probabilities: bool = True
) -> pd.DataFrame:
    """Distinct (regulator, target, probability) rows, each probability above 0 and below 1.

    Unless they are needed, a plain list of edges will do, and their probabilities are then NaN.
    """
    table, ends = _edge_table(source, [*PAIR, "probability"], "value", regulators)
    column = _probability_column(table, ends, need_probabilities)
    if column is None and not need_probabilities:
        return _distinct_edges(table, ends).assign(probability=np.nan)
    if column is None:
        raise table.fault(
            f"no column is headed 'probability', of {listed(table.headings)}. Only a method that "
            "learns how far to believe `priors` does without one."
        )
    probability = complete_numbers(table, column)
    for row in np.flatnonzero((probability <= 0) | (probability >= 1))[:1]:
        raise table.fault(
            f"{probability[row]:g} is not above 0 and below 1. List an edge that is certain in "
            "`required`, and one that is impossible in `forbidden`.",
            row,
            column,
        )
    regulator, target = (_names(table, end) for end in ends)
    pair = group_codes(regulator, target)
    firsts = first_rows(pair)
    for row in np.flatnonzero(probability != probability[firsts[pair]])[:1]:
        message = f"{table.place(firsts[pair[row]])} gives the same edge another probability."
        raise table.fault(message, row)
    priors = pd.DataFrame({"regulator": regulator, "target": target}, dtype=str)
    return priors.assign(probability=probability).iloc[firsts].sort_values(PAIR, ignore_index=True)


def _probability_column(table: Table, ends: list[str], needed: bool) -> str | None:
    """The one so headed, or else a lone further column, if `needed` or if it looks like them."""
    rest = [name for name in table.headings if name not in (*ends, *table.row_names)]
    if (headed := table.one(_PROBABILITY)) or len(rest) != 1:
        return headed
    between = {
        0 < number < 1
        for label in set(table.labels(rest[0]))
        if (number := plain_number(label)) and number != 1
    }
    return rest[0] if needed or between == {True} else None


def read_scored_edges(source: Source) -> pd.DataFrame:
    """A method's `regulator`, `target`, `score` and `sign` (0 if not given), each pair once."""
    table, ends = _edge_table(source, [*PAIR, "score"], third="score")
    sign = table.one(_SIGN)
    rest = [name for name in table.headings if name not in (*ends, sign, *table.row_names)]
    scores = [name for name in rest if name.casefold() == "score"] or rest
    if len(scores) != 1:
        raise table.fault(f"no column is headed 'score', of {listed(table.headings)}.")
    edges = pd.DataFrame(
        dict(zip(PAIR, (_names(table, end) for end in ends), strict=True)), dtype=str
    )
    for row in np.flatnonzero(edges.duplicated())[:1]:
        raise table.fault("an earlier row scores the same edge. Keep one method's rows.", row)
    signs = complete_numbers(table, sign, {"+": 1, "-": -1}) if sign else 0.0
    return edges.assign(score=complete_numbers(table, scores[0]), sign=signs)


def unescaped(name: str) -> str:
    return _ESCAPE.sub("", name)


def _names(table: Table, heading: str) -> Labels:
    codes, names = pd.factorize(table.filled_labels(heading))
    return np.array([unescaped(name) for name in names], object)[codes]


def _edge_table(
    source: Source | Iterable[Sequence[Any]],
    fields: list[str],
    third: str,
    regulators: Collection[str] = (),
    directed: bool = True,
) -> tuple[Table, list[str]]:
    """The table, and its columns of regulators and of targets. `third` heads an unheaded third."""
    reading = Reading(FileSettings())

    def from_matrix(matrix: Table, corner: str) -> tuple[Table, list[str]]:
        return listed_edges(matrix, [*PAIR, third], regulators, directed, corner), PAIR

    if isinstance(source, str | PathLike):
        name, rows = str(source), list(read_rows(source, "utf-8").rows)
        if is_sif(name):
            table = rows_table(name, PAIR, _sif_edges(name, rows), reading)
        elif start := _matrix_start(rows):
            table = rows_table(name, rows[start - 1][1], _without_remarks(rows[start:]), reading)
            return from_matrix(table, table.headings[0])
        else:
            table = rows_table(name, *_header_and_body(name, rows, third), reading)
    elif isinstance(source, pd.DataFrame):
        if list(source.columns) in ([0, 1], [0, 1, 2]):
            source = source.set_axis([*PAIR, third][: source.shape[1]], axis="columns")
        table = frame_table(source, reading)
        if len(table) and not _names_both_ends(table.headings) and is_matrix(table.cells[-1]):
            rows_are = {"regulator": "target", "target": "regulator"}.get(str(source.columns.name))
            return from_matrix(table, rows_are or table.headings[0])
    else:
        edges = list(source)
        for edge in edges:
            if not isinstance(edge, list | tuple) or len(edge) != len(fields):
                raise InputError(f"An edge is [{', '.join(fields)}], which {edge!r} is not.")
        table = frame_table(pd.DataFrame(edges, columns=fields, dtype=object), reading)

    ends = []
    for end in (REGULATOR, TARGET):
        found = [end.word] if end.word in table else table.headed(end)
        if len(found) != 1:
            raise table.fault(f"its columns are {listed(table.headings)}. {_RENAME}")
        ends += found
    return table, ends


def _names_both_ends(cells: Sequence[str]) -> bool:
    """Not as 'V1' and 'Gene2' do, which may be the names in a matrix."""
    words = [cell for cell in cells if not cell[-1:].isdigit()]
    return any(map(REGULATOR.fits, words)) and any(map(TARGET.fits, words))


def _matrix_start(rows: list[Row]) -> int | None:
    """The first row below the headings, if the file holds a matrix."""
    if not is_matrix(rows[-1][1]) or any(_names_both_ends(row[1]) for row in rows[:HEAD_ROWS]):
        return None
    # Titles have a single cell.
    wide = (at for at, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 2)
    return next((at + 1 for at in wide if not is_remark(rows[at][1])), None)


def _header_and_body(name: str, rows: list[Row], third: str) -> tuple[Sequence[str], list[Row]]:
    for index, (_, cells) in enumerate(rows[:HEAD_ROWS]):
        if any(map(REGULATOR.fits, cells)) and any(map(TARGET.fits, cells)):
            # 'V1' and 'Gene2' may be names as well, but then other rows have them too.
            later = {cell for _, below in rows[index + 1 :] for cell in below}
            numbered = [cell for cell in cells if cell[-1:].isdigit()]
            if not numbered or (index == 0 and later.isdisjoint(numbered)):
                return cells, _without_remarks(rows[index + 1 :])

    body = _without_remarks(rows)
    # A title has a single cell.
    while body and sum(map(bool, body[0][1])) == 1 and body[0][1][0]:
        body.pop(0)
    if not body:
        raise InputError(f"{name}: no line holds a regulator and a target, in two columns.")
    (line, first), last = body[0], body[-1][1]
    width = max(len(cells) for _, cells in body)
    heads_numbers = any(
        top and not is_number(top) and is_number(bottom)
        for top, bottom in zip(first[2:], last[2:], strict=False)
    )
    if heads_numbers or {cell.casefold() for cell in first} & {*PAIR, "source"}:
        raise InputError(f"{name}, line {line}: {listed(first)} seem to be headings. {_RENAME}")
    return [*PAIR, third, *(f"column {n + 1}" for n in range(3, width))][:width], body


def _sif_edges(name: str, rows: list[Row]) -> list[Row]:
    """Each line is a lone node, or a node, a kind of interaction and any number of targets."""
    edges: list[Row] = []
    for line, cells in _without_remarks(rows):
        node, *rest = filter(None, cells)
        if len(rest) == 1:
            raise InputError(f"{name}, line {line}: no target follows {node!r} and {rest[0]!r}.")
        if edges or not (node.isalpha() and REGULATOR.fits(node) and TARGET.fits(cells[-1])):
            edges += [(line, (node, target)) for target in rest[1:]]
    if not edges:
        raise InputError(f"{name}: no line holds an edge, such as 'A pp B'.")
    return edges


def _without_remarks(rows: list[Row]) -> list[Row]:
    return [row for row in rows if not is_remark(row[1])]


def _presence_column(table: Table, ends: list[str]) -> str | None:
    """The column, if any, whose zeros mark the pairs that are not edges."""
    rest = [name for name in table.positions if name not in (*ends, *table.row_names)]
    for heading in rest:
        values = {
            ANSWERS.get(label.casefold(), plain_number(label))
            for label in set(table.labels(heading))
        }
        if 0 not in values or _SIGN.fits(heading):
            continue
        if _PRESENCE.fits(heading):
            return heading
        if rest == [heading] and values <= {0, 1}:
            raise table.fault(
                "its zeros may mark pairs that are not edges. Head it 'edge' if they do, and "
                "delete it if not.",
                column=heading,
            )
    return None
