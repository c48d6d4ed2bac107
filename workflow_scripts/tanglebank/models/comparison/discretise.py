"""Discretisation by quantiles, and Hartemink's merging of levels that keeps mutual information."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.problems import Problem


def sharing_rows(problems: Sequence[Problem]) -> list[list[int]]:
    """The problems' positions, in groups with the same rows, which are discretised together."""
    groups = defaultdict(list)
    for position, problem in enumerate(problems):
        timing = problem.timing
        rows = (timing.series, timing.times) if timing else problem.surveyed
        groups[np.asarray(rows, float).tobytes()].append(position)
    return list(groups.values())


def by_quantiles(table: Floats, levels: int) -> Integers:
    """Levels from 0 in each column. Equal values share a level, so there may be fewer."""
    edges = np.quantile(table, np.arange(1, levels) / levels, axis=0)
    codes = (table > edges[:, None, :]).sum(axis=0)
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in codes.T])


def hartemink(table: Floats, levels: int, initial_levels: int = 20) -> Integers:
    """Start from quantiles. In turn, each column merges the two neighbouring levels whose union
    loses the least mutual information with all other columns, until `levels` are left."""
    codes = by_quantiles(table, initial_levels)
    rows, columns = codes.shape
    counts = np.arange(rows + 1)
    entropy_terms = counts * np.log(np.maximum(counts, 1))
    for size in range(initial_levels, levels, -1):
        for column in np.flatnonzero(codes.max(axis=0) == size - 1):
            own = codes[:, column]
            cells = (own[:, None] * columns + np.arange(columns)) * size + codes
            counts = np.bincount(cells.ravel(), minlength=size * columns * size)
            joint = counts.reshape(size, columns, size)
            joint[:, column] = 0
            kept = _merging_gains(joint.reshape(size, -1), entropy_terms)
            kept -= (columns - 1) * _merging_gains(np.bincount(own)[:, None], entropy_terms)
            own[own > kept.argmax()] -= 1
    return codes


def _merging_gains(counts: Integers, entropy_terms: Floats) -> Floats:
    """The change in Σ n log n over `counts` (levels, cells) if a level and the next were one."""
    apart = entropy_terms[counts].sum(axis=1)
    return entropy_terms[counts[:-1] + counts[1:]].sum(axis=1) - apart[:-1] - apart[1:]
