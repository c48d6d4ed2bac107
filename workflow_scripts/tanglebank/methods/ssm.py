"""A state-space model with inputs (thesis 2.9): direct effects and those through hidden states."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from tanglebank.fit import Fit
from tanglebank.methods import timings
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.linear import with_intercept
lazy from tanglebank.models.comparison.state_space import StateSpaceModel


class Ssm(TargetMethod):
    name = "ssm"
    kinds = ("series",)
    costly = True

    hidden: Annotated[int, Field(ge=1, le=50)] = 8
    restarts: PositiveInt = 2
    max_iterations: PositiveInt = 1000

    def check(self, problem: Problem) -> None:
        rows, count = problem.candidates.shape
        each = timings.state_space_iteration(rows, count + self.hidden)
        seconds = self.restarts * self.max_iterations * each
        timings.require_affordable(self.name, problem, seconds, "restarts", "max_iterations")

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        assert problem.timing is not None
        forced = with_intercept(problem.forced)
        inputs = np.column_stack([forced, problem.candidates])
        model = StateSpaceModel(problem.response, inputs, forced.shape[1], problem.timing.series)
        fits = [model.fit(self.hidden, self.max_iterations, rng) for _ in range(self.restarts)]
        effects = max(fits, key=lambda fit: fit.bounds[-1]).effects[forced.shape[1] :]
        return Fit(np.abs(effects), effects)
