"""Gaussian processes (thesis 2.10): a smooth function of each parent set, and linear decay."""

import numpy as np
lazy from threadpoolctl import threadpool_limits

from tanglebank.fit import Fit
from tanglebank.methods import timings
from tanglebank.methods.method import TargetMethod
from tanglebank.models.comparison.limits import (
    FanIn,
    count_parent_sets,
    share_of_sets,
)
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.linear import with_intercept
lazy from tanglebank.models.comparison.matern import MaternProcess
lazy from tanglebank.models.comparison.parent_sets import edge_shares, parent_sets


class Gp(TargetMethod):
    name = "gp"
    gives_probabilities = True
    costly = True

    fan_in: FanIn = 3

    def prior_probability(self, problem: Problem) -> float:
        return share_of_sets(len(problem.regulators), self.fan_in)

    def check(self, problem: Problem) -> None:
        rows, count = problem.candidates.shape
        each = timings.gaussian_process_fit(rows)
        seconds = count_parent_sets(count, self.fan_in) * each
        timings.require_affordable(self.name, problem, seconds, "fan_in")

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        count = len(problem.regulators)
        process = MaternProcess(problem.response, with_intercept(problem.forced))
        sets = parent_sets(count, self.fan_in)
        # On matrices this small, BLAS threads wait for one another far longer than they work.
        with threadpool_limits(1):
            evidence = np.array([process.maximise(problem.candidates[:, each]) for each in sets])
        return Fit(edge_shares(count, sets, np.exp(evidence - evidence.max())), np.zeros(count))
