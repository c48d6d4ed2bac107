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
    return _distinct(*_edge_table(source, PAIR, "edge", regulators, directed))


def read_edge_priors(
    source: EdgePriors, regulators: Collection[str] = (), need_probabilities: bool = True
) -> pd.DataFrame:
    """Distinct (regulator, target, probability) rows, each probability above 0 and below 1.

    Unless they are needed, a plain list of edges will do, and their probabilities are then NaN.
    """
    table, edges = _edge_table(source, [*PAIR, "probability"], "value", regulators)
    column = table.one(_PROBABILITY)
    # A lone further column holds them, if they are needed or if it looks like them.
    if column is None and len(rest := table.free()) == 1:
        numbers = _values(table, *rest) - {None, 0, 1}
        if need_probabilities or (numbers and all(0 < number < 1 for number in numbers)):
            column = rest[0]
    if column is None and not need_probabilities:
        return _distinct(table, edges).assign(probability=np.nan)
    if column is None:
        raise table.fault(
            f"no column is headed 'probability', of {listed(table.headings)}. Only a method that "
            "learns how far to believe `priors` does without one."
        )
    edges["probability"] = probability = complete_numbers(table, column)
    message = "it must be above 0 and below 1. List certain edges in `required` or `forbidden`."
    table.refuse((probability <= 0) | (probability >= 1), message, column)
    again = edges.duplicated(PAIR) & ~edges.duplicated()
    table.refuse(again.to_numpy(), "an earlier row gives the same edge another probability.")
    return edges.drop_duplicates().sort_values(PAIR, ignore_index=True)


def read_scored_edges(source: Source) -> pd.DataFrame:
    """A method's `regulator`, `target`, `score` and `sign` (0 if not given), each pair once."""
    table, edges = _edge_table(source, [*PAIR, "score"], third="score")
    sign = table.one(_SIGN)
    scores = table.headed(Role("score")) or [name for name in table.free() if name != sign]
    if len(scores) != 1:
        raise table.fault(f"no column is headed 'score', of {listed(table.headings)}.")
    message = "an earlier row scores the same edge. Keep one method's rows."
    table.refuse(edges.duplicated().to_numpy(), message)
    signs = complete_numbers(table, sign, {"+": 1, "-": -1}) if sign else 0.0
    return edges.assign(score=complete_numbers(table, scores[0]), sign=signs)


def _distinct(table: Table, edges: pd.DataFrame) -> pd.DataFrame:
    """Without repeats, nor the pairs that a further column marks with 0 as no edges."""
    rest = table.free()
    for heading in (name for name in rest if 0 in _values(table, name) and not _SIGN.fits(name)):
        if _PRESENCE.fits(heading):
            edges = edges[complete_numbers(table, heading, ANSWERS) != 0]
            break
        if rest == [heading] and _values(table, heading) <= {0, 1}:
            message = "its zeros may mark pairs that are not edges. Head it 'edge', or delete it."
            raise table.fault(message, column=heading)
    return edges.drop_duplicates().sort_values(PAIR, ignore_index=True)


def _values(table: Table, heading: str) -> set[Any]:
    """The column's numbers, and None for any word."""
    return {ANSWERS.get(word, plain_number(word)) for word in table.profile(heading).words}


def unescaped(name: str) -> str:
    return _ESCAPE.sub("", name)


def _edge_table(
    source: Source | Iterable[Sequence[Any]],
    fields: list[str],
    third: str,
    regulators: Collection[str] = (),
    directed: bool = True,
) -> tuple[Table, pd.DataFrame]:
    """The table, and each row's regulator and target. `third` heads an unheaded third column."""
    reading, corner = Reading(FileSettings()), None
    if isinstance(source, str | PathLike):
        name, rows = str(source), list(read_rows(source, "utf-8").rows)
        if is_sif(name):
            table = rows_table(name, PAIR, _sif_edges(name, rows), reading)
        elif start := _matrix_start(rows):
            table = rows_table(name, rows[start - 1][1], _without_remarks(rows[start:]), reading)
            corner = table.headings[0]
        else:
            table = rows_table(name, *_header_and_body(name, rows, third), reading)
    elif isinstance(source, pd.DataFrame):
        if list(source.columns) in ([0, 1], [0, 1, 2]):
            source = source.set_axis([*PAIR, third][: source.shape[1]], axis="columns")
        table = frame_table(source, reading)
        if len(table) and not _names_both_ends(table.headings) and is_matrix(table.cells[-1]):
            other_side = {"regulator": "target", "target": "regulator"}
            corner = other_side.get(str(source.columns.name), table.headings[0])
    else:
        for edge in (given := list(source)):
            if not isinstance(edge, list | tuple) or len(edge) != len(fields):
                raise InputError(f"An edge is [{', '.join(fields)}], which {edge!r} is not.")
        table = frame_table(pd.DataFrame(given, columns=fields, dtype=object), reading)
    if corner is not None:
        table = listed_edges(table, [*PAIR, third], regulators, directed, corner)

    ends = {}
    for end in (REGULATOR, TARGET):
        if len(found := [end.word] if end.word in table else table.headed(end)) != 1:
            raise table.fault(f"its columns are {listed(table.headings)}. {_RENAME}")
        codes, names = pd.factorize(table.filled_labels(*table.use(found, end.word)))
        ends[end.word] = np.array([unescaped(name) for name in names], object)[codes]
    table.leave(table.row_names, "labels")
    return table, pd.DataFrame(ends, dtype=str)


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
