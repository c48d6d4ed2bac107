"""A Gaussian Bayesian network with the BGe score (thesis 2.13), summed over all parent sets."""

import numpy as np

from tanglebank.fit import Fit
from tanglebank.methods import timings
from tanglebank.methods.method import TargetMethod
from tanglebank.methods.parent_sets import ParentSetMethod
from tanglebank.models.comparison.limits import FanIn, count_parent_sets
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.wishart import BgeScore, NormalWishart


class Bge(ParentSetMethod, TargetMethod):
    name = "bge"

    fan_in: FanIn = 3

    def check(self, problem: Problem) -> None:
        super().check(problem)
        count = len(problem.regulators)
        each = timings.bge_scan(count)
        seconds = count_parent_sets(count, self.most_parents(problem) - 1) * each
        timings.require_affordable(self.name, problem, seconds, "fan_in")

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        # Thesis 4.5.6.10: α is the number of regulators plus 4, and the response is one more.
        prior = NormalWishart(scale=1, extra_freedom=3, mean_weight=1)
        table = np.column_stack([problem.response, problem.candidates, problem.forced])
        return Fit(*BgeScore(table, len(problem.regulators), prior).edges(self.set_prior(problem)))
