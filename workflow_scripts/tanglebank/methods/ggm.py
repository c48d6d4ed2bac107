"""A graphical Gaussian model (thesis 2.7): shrunken partial correlations with the response."""

import numpy as np

from tanglebank.fit import Fit
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.association import partial_correlations


class Ggm(TargetMethod):
    name = "ggm"

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        table = np.column_stack([problem.response, problem.candidates, problem.forced])
        correlations = partial_correlations(table)[0][: len(problem.regulators)]
        return Fit(np.abs(correlations), correlations)
