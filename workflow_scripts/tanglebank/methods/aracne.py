"""ARACNE (thesis 2.11): mutual information with the response, less the indirect links."""

import numpy as np
from pydantic import NonNegativeFloat

from tanglebank.fit import Fit
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.association import direct_information


class Aracne(TargetMethod):
    name = "aracne"

    tolerance: NonNegativeFloat = 0

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        table = np.column_stack([problem.response, problem.candidates, problem.forced])
        information, correlations = direct_information(table, self.tolerance)
        scored = slice(len(problem.regulators))
        return Fit(information[scored], (information * correlations)[scored])
