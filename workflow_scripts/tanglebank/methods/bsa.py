"""Bayesian spline autoregression (thesis 2.8): the probability that a parent's spline is on."""

from typing import Annotated

import numpy as np
from pydantic import Field

from tanglebank.fit import Fit
from tanglebank.mcmc.driver import sample
from tanglebank.mcmc.sampler import Budget
from tanglebank.methods import timings
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.splines import SplineSampler, spline_model

COLUMNS_PER_SPLINE = 12


class Bsa(TargetMethod):
    name = "bsa"
    gives_probabilities = True
    costly = True

    chains: Annotated[int, Field(ge=2, le=16)] = 4
    max_iterations: Annotated[int, Field(ge=100)] = 5000

    def prior_probability(self, problem: Problem) -> float:
        """The prior on the rate of inclusion is symmetric."""
        return 0.5

    def check(self, problem: Problem) -> None:
        rows, count = problem.candidates.shape
        each = timings.spline_draw(min(rows, COLUMNS_PER_SPLINE * count))
        seconds = self.chains * self.max_iterations * count * each
        timings.require_affordable(self.name, problem, seconds, "max_iterations")

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        sampler = SplineSampler(spline_model(problem), self.chains, rng)
        return sample(sampler, Budget(warm_up=30, least=150, most=self.max_iterations)).fits()[0]
