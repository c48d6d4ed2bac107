"""The inverses and products of a Problem's candidates (thesis 4.3.3)."""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.problems.problem import Problem, standardised


def non_linear_terms(problem: Problem) -> Floats:
    """The terms (rows, p + p(p - 1)/2).

    The p inverses, of 1 + the level above its minimum, come first; then the products of candidates
    (1, 0), (2, 0), (2, 1) and so on. Like all columns, they are scaled with the knock-out rows.
    """
    rows, levels = len(problem.response), problem.candidates
    if problem.dropped is not None:
        levels = np.vstack([levels, problem.dropped])
    inverses = 1 / (1 + levels - levels.min(axis=0))
    high, low = np.tril_indices(levels.shape[1], -1)
    return standardised(np.hstack([inverses, levels[:, high] * levels[:, low]]))[:rows]
