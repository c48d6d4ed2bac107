"""HBR with one set of coefficients for the dark and one for the light (thesis 4.3.1)."""

import numpy as np

from tanglebank.fit import Fit
from tanglebank.methods.hbr import HierarchicalRegression
from tanglebank.models.regression.partitions import Partition, given_segments
from tanglebank.models.regression.posterior import Posterior, timeline_fit
from tanglebank.models.regression.specification import Target
from tanglebank.problems import Problem
from tanglebank.problems.timeline import in_light, timing_of


class HbrLight(HierarchicalRegression):
    name = "hbr_light"
    kinds = ("series",)

    def check(self, problem: Problem) -> None:
        in_light(problem, self.name)
        super().check(problem)

    def fewest_cells(self) -> int:
        return 2

    def partition(self, problem: Problem) -> Partition:
        return given_segments(in_light(problem, self.name).astype(np.int64), 2)

    def report(self, posterior: Posterior, target: Target) -> Fit:
        light = timing_of(target.problem).light
        assert light is not None
        return timeline_fit(posterior, target, "light", light)
