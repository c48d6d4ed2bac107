"""HBR with one set of coefficients for the dark and one for the light (thesis 4.3.1)."""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.bayes.partitions import Partition, given_segments
from tanglebank.bayes.posterior import Posterior, timeline_fit
from tanglebank.bayes.specification import Target
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.hbr import HierarchicalRegression
from tanglebank.problems import Problem


class HbrLight(HierarchicalRegression):
    name = "hbr_light"
    kinds = ("series",)

    def check(self, problem: Problem) -> None:
        _light(problem)
        super().check(problem)

    def fewest_cells(self) -> int:
        return 2

    def partition(self, problem: Problem) -> Partition:
        light = _light(problem)
        return given_segments((light > (light.min() + light.max()) / 2).astype(np.int64), 2)

    def report(self, posterior: Posterior, target: Target) -> Fit:
        return timeline_fit(posterior, target, "light", _light(target.problem))


def _light(problem: Problem) -> Floats:
    if problem.timing is None or problem.timing.light is None:
        raise InputError(
            "hbr_light needs a column 'light', with 1 for light and 0 for darkness. "
            "Add one to the table, or use hbr."
        )
    return problem.timing.light
