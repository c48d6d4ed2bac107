"""HBR with the inverses and pairwise products of the parents (thesis 4.3.3)."""

import math

from tanglebank.methods.hbr import HierarchicalRegression
from tanglebank.models.regression.specification import NON_LINEAR
from tanglebank.problems import Problem


class HbrNl(HierarchicalRegression):
    name = "hbr_nl"
    form = NON_LINEAR

    def columns(self, problem: Problem) -> int:
        return super().columns(problem) + math.comb(len(problem.regulators) + 1, 2)
