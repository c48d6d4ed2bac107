"""HBR with change-points in the size of the response (thesis 4.3.2)."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from tanglebank.arrays import Floats
from tanglebank.fit import Fit
from tanglebank.methods.hbr import HierarchicalRegression
from tanglebank.methods.knowledge import Probability
from tanglebank.models.regression.partitions import Partition, change_points
from tanglebank.models.regression.posterior import Posterior, timeline_fit
from tanglebank.models.regression.specification import (
    NO_LEAPING,
    SEQUENTIAL,
    Leaping,
    Schedule,
    Target,
)
from tanglebank.problems import Problem

MAX_GAPS = 255


class HbrCps(HierarchicalRegression):
    name = "hbr_cps"
    costly = True
    leaping: ClassVar[Leaping] = Leaping(rate=0.1, proposals=2, full_after=10_000)

    max_change_points: Annotated[int, Field(ge=0, le=MAX_GAPS)] = 2
    change_probability: Probability = 0.2

    def can_enumerate(self) -> bool:
        return self.max_change_points == 0

    def fewest_cells(self) -> int:
        return self.max_change_points + 1

    def partition(self, problem: Problem) -> Partition:
        if self.max_change_points == 0:
            return super().partition(problem)
        gaps = min(MAX_GAPS, self.affordable_cells(problem) - 1)
        # Rounded, so that responses which differ only by rounding error stay together.
        order = problem.response.round(10)
        return change_points(order, gaps, self.max_change_points, self.change_probability)

    def default_schedule(self) -> Schedule:
        # Leaps weigh modes against each other, but it takes the hotter rung to find them all.
        return self.schedule(
            rungs=2, hottest=0.5, cut_moves=10, least=1000, most=200_000, leaping=self.leaping
        )

    def report(self, posterior: Posterior, target: Target) -> Fit:
        problem = target.problem
        if problem.timing is None:
            fit = super().report(posterior, target)
        else:
            fit = timeline_fit(posterior, target, "response", problem.response)
        return replace(fit, effects=_slopes(problem, fit.scores)) if self.max_change_points else fit


class HbrCpsCoupled(HbrCps):
    """Each segment's coefficients are centred on the last one's posterior mean (thesis 2.12)."""

    name = "hbr_cps_coupled"
    form = SEQUENTIAL
    # Its evidence is no product over the segments, so change-points cannot be summed out.
    leaping = NO_LEAPING


def _slopes(problem: Problem, scores: Floats) -> Floats:
    """Over all rows, beside the probable parents. A strong effect mostly moves a row to another
    segment, and what is left of it within the segments may have either sign."""
    probable = scores >= 0.5
    design = np.c_[problem.candidates[:, probable], problem.forced, np.ones(len(problem.response))]
    coefficients = np.linalg.lstsq(design, problem.response)[0]
    slopes = (problem.response - design @ coefficients) @ problem.candidates / len(design)
    slopes[probable] = coefficients[: probable.sum()]
    return slopes
