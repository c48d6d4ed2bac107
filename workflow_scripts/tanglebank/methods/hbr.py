"""Hierarchical Bayesian regression (thesis 2.2): one linear model for all rows."""

import math
from typing import Literal

import numpy as np

from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.bayesian import BayesianMethod
from tanglebank.problems import Problem

NOISE_PRIOR = (0.005, 0.005)
# In units of `_enumeration_cost`: where sampling gets quicker, and about a minute for a target.
AUTO_EXACT_COST = 700_000
MAX_EXACT_COST = 1_000_000_000


class Hbr(BayesianMethod):
    name = "hbr"

    sampler: Literal["auto", "exact", "mcmc"] = "auto"  # type: ignore[assignment]

    def check(self, problem: Problem) -> None:
        super().check(problem)
        if self.sampler == "exact" and self._enumeration_cost(problem) > MAX_EXACT_COST:
            raise InputError(
                f"sampler='exact' cannot enumerate the sets of {self.most_parents(problem)} among "
                f"{len(problem.regulators):,} candidates. Use sampler='auto', or lower `fan_in`."
            )

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        from tanglebank.bayes.cuts import cut_prior
        from tanglebank.bayes.driver import Schedule, sample
        from tanglebank.bayes.exact import enumerate_parents
        from tanglebank.bayes.lattice import make_axis
        from tanglebank.bayes.model import Model, make_regression
        from tanglebank.bayes.posterior import summarise

        axes = (make_axis(np.zeros(len(problem.response)), 0),) * 2
        regression = make_regression(
            problem, axes, g_prior=False, shared_noise=True, noise_prior=NOISE_PRIOR
        )
        model = Model(regression, self.set_prior(problem), cut_prior(axes))
        small = self._enumeration_cost(problem) <= AUTO_EXACT_COST
        if self.sampler == "exact" or (self.sampler == "auto" and small):
            everywhere = np.array([[0, 0, 1, 1]])
            return Fit(*enumerate_parents(model, everywhere, float(not self.prior_only)))
        schedule = Schedule(self.chains, self.ladder(3, 0.3), 0, 500, self.max_iterations or 50_000)
        return summarise(model, axes, sample(model, schedule, rng), mapped=False)

    def _enumeration_cost(self, problem: Problem) -> int:
        """The columns scored at each δ, with the overhead of a scan counted as 24 of them."""
        candidates, sizes = len(problem.regulators), range(self.most_parents(problem))
        return sum(math.comb(candidates, size) for size in sizes) * (candidates + 24)
