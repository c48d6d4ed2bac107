"""BRAM and BRAMP (thesis 5.2): regressions whose coefficients change from place to place."""

import math
from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.bayesian import BayesianMethod
from tanglebank.methods.method import TargetMethod
from tanglebank.models.regression.axes import Axis, make_axis
from tanglebank.models.regression.partitions import Partition, global_cuts, mondrian
from tanglebank.models.regression.posterior import mapped_fit
from tanglebank.models.regression.specification import Family
from tanglebank.problems import Problem
lazy from tanglebank.models.regression.sampler import sample_posteriors

FAMILY = Family(noise_prior=(0.5, 0.05), shared_noise=False, g_prior=True)


class SpatialRegression(BayesianMethod, TargetMethod):
    kinds = ("survey",)
    costly = True

    size_prior: Literal["uniform", "poisson"] = "poisson"
    max_gaps: Annotated[int, Field(ge=1, le=255)] = 63
    min_sites: NonNegativeInt = 0

    @abstractmethod
    def partition(self, axes: tuple[Axis, Axis]) -> Partition: ...

    def check(self, problem: Problem) -> None:
        assert problem.places is not None
        if not problem.places.size:
            raise InputError(
                f"{self.name} divides a map into regions, and the survey has no coordinates. Name "
                "their columns in `coordinates`, or use a method that needs none, such as field."
            )
        super().check(problem)

    def fewest_cells(self) -> int:
        return 16

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        partition = replace(self.partition(self._axes(problem)), fewest_rows=self.min_sites)
        target = self.target(problem, partition)
        depth = 1 + problem.forced.shape[1] + self.most_parents(problem)
        # An iteration costs about as much as the design is large, and the cap bounds the cost.
        most = max(3000, 18_000_000 // (depth * self.columns(problem)))
        schedule = self.schedule(
            rungs=7, hottest=0.18, cut_moves=30, least=max(600, most // 150), most=most, cheap=0.5
        )
        return mapped_fit(sample_posteriors([target], FAMILY, schedule, rng)[0], target)

    def _axes(self, problem: Problem) -> tuple[Axis, Axis]:
        """With as many gaps as the table of cross-products has room for."""
        assert problem.places is not None
        x, y = problem.places.T
        distinct, gaps = (len(np.unique(x)), len(np.unique(y))), self.max_gaps
        while math.prod(min(count, gaps + 1) for count in distinct) > self.affordable_cells(
            problem
        ):
            gaps -= 1
        return make_axis(x, gaps), make_axis(y, gaps)


class Bram(SpatialRegression):
    """Segments between cuts that cross the whole survey (5.2.4)."""

    name = "bram"

    def partition(self, axes: tuple[Axis, Axis]) -> Partition:
        return global_cuts(axes)


class Bramp(SpatialRegression):
    """Segments from a Mondrian process (5.2.5)."""

    name = "bramp"

    budget: Annotated[float, Field(gt=0, le=20)] = 1.0

    def partition(self, axes: tuple[Axis, Axis]) -> Partition:
        return mondrian(axes, self.budget)
