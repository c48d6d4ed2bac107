"""Discrete data for a whole network, and the BDe score of a target's parents."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tanglebank.arrays import Integers
from tanglebank.compiled.jit import hot
from tanglebank.models.comparison.discretise import hartemink, sharing_rows
from tanglebank.problems import Problem


class DiscreteData(NamedTuple):
    """Variables are numbered with the targets first. Each target has rows of its own."""

    codes: NDArray[np.int8]
    """(columns, most rows): levels from 0."""
    levels: Integers
    """(columns,): how many each has."""
    rows: Integers
    """(targets,)"""
    columns: Integers
    """(targets, variables): where in `codes` a target finds a candidate, or -1."""
    families: Integers
    """(targets, 1 + most forced): the columns of the response and forced predictors, then -1."""
    prior_size: float
    """The equivalent sample size, spread evenly over the cells of each table."""


def discrete_data(
    problems: Sequence[Problem], number: Mapping[str, int], levels: int, prior_size: float
) -> DiscreteData:
    """Targets with the same rows are discretised together, and a column that several hold once:
    a species then has the same levels as a target and as a candidate."""
    rows = np.array([len(problem.response) for problem in problems])
    columns = np.full((len(problems), len(number)), -1)
    families = np.full((len(problems), 1 + max(each.forced.shape[1] for each in problems)), -1)
    blocks: list[Integers] = []
    for targets in sharing_rows(problems):
        distinct: dict[bytes, int] = {}
        first = sum(map(len, blocks))
        for target in targets:
            problem = problems[target]
            table = (problem.response, *problem.forced.T, *problem.candidates.T)
            places = [first + distinct.setdefault(each.tobytes(), len(distinct)) for each in table]
            fixed = 1 + problem.forced.shape[1]
            families[target, :fixed] = places[:fixed]
            regulators = [number[name] for name in problem.regulators]
            columns[target, regulators] = places[fixed:]
        codes = hartemink(np.column_stack([np.frombuffer(each) for each in distinct]), levels)
        blocks.append(np.pad(codes.T, [(0, 0), (0, rows.max() - len(codes))]))
    codes = np.vstack(blocks)
    return DiscreteData(
        codes.astype(np.int8, order="C"), codes.max(axis=1) + 1, rows, columns, families, prior_size
    )


@hot
def bde_score(
    data: DiscreteData, target: int, parents: Integers, cells: Integers, counts: Integers
) -> float:
    """log Π_j Γ(α_j) / Γ(α_j + N_j) Π_k Γ(α_jk + N_jk) / Γ(α_jk), over the states j of the parents
    and forced columns and the levels k of the response. Entries of -1 in `parents` are skipped.

    `cells` (rows,) is scratch. `counts` has room for every (j, k), and is all 0 before and after.
    """
    rows, response = data.rows[target], data.families[target, 0]
    forced, size = data.families.shape[1], 1
    for row in range(rows):
        cells[row] = 0
    for place in range(forced + len(parents)):
        if place < forced:
            column = data.families[target, place]
        else:
            parent = parents[place - forced]
            column = -1 if parent < 0 else data.columns[target, parent]
        if column < 0:
            continue
        for row in range(rows):
            cells[row] += size * data.codes[column, row]
        size *= data.levels[column]
    for row in range(rows):
        counts[cells[row]] += 1

    # Only the states that occur count, so the cost does not grow with the size of the table.
    levels, score = data.levels[response], 0.0
    prior = data.prior_size / size
    empty_cell, empty_state = math.lgamma(prior), math.lgamma(prior * levels)
    for row in range(rows):
        if counts[cells[row]]:
            state, total = cells[row] - data.codes[response, row], 0
            for cell in range(state, state + levels):
                if counts[cell]:
                    score += math.lgamma(prior + counts[cell]) - empty_cell
                    total += counts[cell]
                    counts[cell] = 0
            score -= math.lgamma(prior * levels + total) - empty_state
    return score
