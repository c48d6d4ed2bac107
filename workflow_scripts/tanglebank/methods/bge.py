"""A Gaussian Bayesian network with the BGe score (thesis 2.13), summed over all parent sets."""

import numpy as np

from tanglebank.fit import Fit
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
from tanglebank.solvers.limits import FanIn, count_parent_sets, require_affordable, share_of_sets

SECONDS_PER_ADDITION = 2e-8
SECONDS_PER_SET = 3e-6


class Bge(TargetMethod):
    name = "bge"
    gives_probabilities = True

    fan_in: FanIn = 3

    def prior_probability(self, problem: Problem) -> float:
        return share_of_sets(len(problem.regulators), self.fan_in)

    def check(self, problem: Problem) -> None:
        count = len(problem.regulators)
        each = SECONDS_PER_SET + SECONDS_PER_ADDITION * count
        seconds = count_parent_sets(count, self.fan_in - 1) * each
        require_affordable(self.name, problem, seconds, "fan_in")

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        from tanglebank.solvers.wishart import BgeScore, NormalWishart

        # Thesis 4.5.6.10: α is the number of regulators plus 4, and the response is one more.
        prior = NormalWishart(scale=1, extra_freedom=3, mean_weight=1)
        table = np.column_stack([problem.response, problem.candidates, problem.forced])
        return Fit(*BgeScore(table, len(problem.regulators), prior).edges(self.fan_in))
