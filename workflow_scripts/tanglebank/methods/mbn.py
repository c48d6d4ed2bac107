"""Mixture Bayesian networks (thesis 2.12): how often a parent is in the set with the least BIC."""

import numpy as np
from pydantic import PositiveInt

from tanglebank.fit import Fit
from tanglebank.methods import timings
from tanglebank.methods.method import TargetMethod
from tanglebank.models.comparison.limits import FanIn, count_parent_sets
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.mixtures import least_bic
lazy from tanglebank.models.comparison.parent_sets import edge_shares, parent_sets


class Mbn(TargetMethod):
    name = "mbn"
    costly = True

    fan_in: FanIn = 3
    components: PositiveInt = 10
    restarts: PositiveInt = 10

    def check(self, problem: Problem) -> None:
        rows, count = problem.candidates.shape
        variables = 1 + problem.forced.shape[1] + min(self.fan_in, count)
        gaussians = self.restarts * self.components * (self.components + 1) / 2
        each = timings.mixture_fits(gaussians, rows, variables)
        seconds = count_parent_sets(count, self.fan_in) * each
        timings.require_affordable(self.name, problem, seconds, "fan_in", "components", "restarts")

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        count = len(problem.regulators)
        sets = parent_sets(count, self.fan_in)
        tables = (
            np.column_stack([problem.forced, problem.candidates[:, parents], problem.response])
            for parents in sets
        )
        bic = np.array([least_bic(table, self.components, self.restarts, rng) for table in tables])
        wins = np.bincount(bic.argmin(axis=0), minlength=len(sets)).astype(float)
        return Fit(edge_shares(count, sets, wins), np.zeros(count))
