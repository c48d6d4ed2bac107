"""Random-forest importances in the manner of dynGENIE3 (Huynh-Thu and Geurts 2018)."""

import numpy as np
from pydantic import PositiveInt

from tanglebank.fit import Fit
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.linear import partial_out
lazy from tanglebank.models.comparison.trees import forest_importances


class Forest(TargetMethod):
    name = "forest"
    costly = True

    trees: PositiveInt = 1000

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        # As in dynGENIE3, the trees explain what linear decay leaves, and see the own level too.
        production, _ = partial_out(problem.forced, problem.response)
        features = np.column_stack([problem.candidates, problem.forced])
        count = len(problem.regulators)
        importances = forest_importances(features, production, self.trees, rng)
        return Fit(importances[:count], np.zeros(count))
