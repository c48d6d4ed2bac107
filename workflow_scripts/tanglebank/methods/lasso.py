"""The Lasso (thesis 2.4): the size of each weight under an ℓ1 penalty."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tanglebank.fit import Fit
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.penalised import (
    PenalisedRegression,
    draw_folds,
    within_one_error,
)

PATH_STEPS = 100

Folds = Annotated[int, Field(ge=2)]


class Lasso(TargetMethod):
    name = "lasso"

    penalty: Literal["cv_min", "cv_1se", "bic"] = "cv_min"
    folds: Folds = 10

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        return self._fit(problem, rng, l1_ratio=1)

    def _fit(self, problem: Problem, rng: np.random.Generator, l1_ratio: float) -> Fit:
        rows = len(problem.response)
        regression = PenalisedRegression(problem, (np.ones(rows, bool),))
        path = regression.penalties(PATH_STEPS, l1_ratio)
        if self.penalty == "bic":
            step = int(regression.bic(path).argmin())
        else:
            errors, spread = regression.cross_validate(path, draw_folds(rows, self.folds, rng))
            step = within_one_error(errors, spread * (self.penalty == "cv_1se"))
        (weights,) = regression.weights(path[: step + 1])
        return Fit(np.abs(weights), weights)
