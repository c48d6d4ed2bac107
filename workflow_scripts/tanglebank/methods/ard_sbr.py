"""Sparse Bayesian regression with automatic relevance determination (thesis 2.6)."""

import numpy as np

from tanglebank.fit import Fit
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.linear import partial_out
lazy from tanglebank.models.comparison.relevance import maximise_evidence


class ArdSbr(TargetMethod):
    name = "ard_sbr"

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        table = np.column_stack([problem.response, problem.candidates])
        weights = maximise_evidence(*partial_out(problem.forced, table)).weights
        return Fit(np.abs(weights), weights)
