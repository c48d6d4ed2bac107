"""Hierarchical Bayesian regression (thesis 2.2): one linear model for all rows."""

import math
from typing import ClassVar, Literal

import numpy as np

from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.bayesian import BayesianMethod
from tanglebank.methods.method import TargetMethod
from tanglebank.models.regression.partitions import Partition, given_segments
from tanglebank.models.regression.posterior import Posterior, plain_fit
from tanglebank.models.regression.specification import PLAIN, Family, Schedule, Target
from tanglebank.problems import Problem
lazy from tanglebank.models.regression.exact import enumerate_parents
lazy from tanglebank.models.regression.sampler import sample_posteriors

NOISE_PRIOR = (0.005, 0.005)
# In units of `_enumeration_cost`: where sampling gets quicker, and about two minutes for a target.
AUTO_EXACT_COST = 700_000
MAX_EXACT_COST = 1_000_000_000


class HierarchicalRegression(BayesianMethod, TargetMethod):
    """HBR and its variants: one σ² for all segments, and enumeration where it is quick."""

    form: ClassVar[int] = PLAIN

    def family(self) -> Family:
        return Family(NOISE_PRIOR, form=self.form)

    def partition(self, problem: Problem) -> Partition:
        return given_segments(np.zeros(len(problem.response), np.int64), 1)

    def default_schedule(self) -> Schedule:
        return self.schedule(rungs=3, hottest=0.3, cut_moves=0, least=500, most=50_000)

    def report(self, posterior: Posterior, target: Target) -> Fit:
        return plain_fit(posterior, target)

    def can_enumerate(self) -> bool:
        return True

    def check(self, problem: Problem) -> None:
        super().check(problem)
        if self.sampler == "exact" and self._enumeration_cost(problem) > MAX_EXACT_COST:
            raise InputError(
                f"sampler='exact' cannot enumerate the sets of {self.most_parents(problem)} among "
                f"{len(problem.regulators):,} candidates. Use sampler='auto', or lower `fan_in`."
            )

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        target = self.target(problem, self.partition(problem))
        quick = self.can_enumerate() and self._enumeration_cost(problem) <= AUTO_EXACT_COST
        if self.sampler == "exact" or (self.sampler == "auto" and quick):
            return self.report(
                enumerate_parents(target, self.family(), float(not self.prior_only)), target
            )

        return self.report(
            sample_posteriors([target], self.family(), self.default_schedule(), rng)[0], target
        )

    def _enumeration_cost(self, problem: Problem) -> int:
        """Columns scanned at each δ. Starting a scan counts as 24, and a fresh fit as 50."""
        candidates, sizes = len(problem.regulators), range(self.most_parents(problem))
        scan = candidates + 24 if self.form == PLAIN else candidates * 50
        return sum(math.comb(candidates, size) for size in sizes) * scan


class Hbr(HierarchicalRegression):
    name = "hbr"

    coefficient_prior: Literal["ridge", "g"] = "ridge"

    def family(self) -> Family:
        return Family(NOISE_PRIOR, g_prior=self.coefficient_prior == "g")
