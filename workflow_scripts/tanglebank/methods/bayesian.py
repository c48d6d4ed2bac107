"""The options and limits that the Bayesian regressions share."""

import math
from typing import Annotated, Literal

from pydantic import Field

from tanglebank.errors import InputError
from tanglebank.mcmc.sampler import Budget
from tanglebank.methods.parent_sets import ParentSetMethod
from tanglebank.models.regression.partitions import Partition
from tanglebank.models.regression.specification import NO_LEAPING, Leaping, Schedule, Target
from tanglebank.problems import Problem

MAX_TABLE_BYTES = 250_000_000


class BayesianMethod(ParentSetMethod):
    sampler: Literal["auto", "exact", "mcmc"] = "auto"
    chains: Annotated[int, Field(ge=2, le=16)] = 4
    min_iterations: Annotated[int, Field(ge=100)] | None = None
    max_iterations: Annotated[int, Field(ge=100)] | None = None
    prior_only: bool = False

    def check(self, problem: Problem) -> None:
        if self.sampler == "exact" and not self.can_enumerate():
            raise InputError(f"{self.name} cannot be enumerated. Use sampler='auto'.")
        if self.affordable_cells(problem) < self.fewest_cells():
            raise InputError(
                f"{len(problem.regulators):,} candidates for a target would take {self.name} past "
                f"its limit of {MAX_TABLE_BYTES // 10**6} MB. Name the likely ones in `regulators`."
            )
        super().check(problem)

    def can_enumerate(self) -> bool:
        return False

    def fewest_cells(self) -> int:
        """The fewest cells of a partition on which the method still is what it claims to be."""
        return 1

    def affordable_cells(self, problem: Problem) -> int:
        """The most cells for which the table of cross-products stays within its limit."""
        return MAX_TABLE_BYTES // (8 * self.columns(problem) ** 2)

    def columns(self, problem: Problem) -> int:
        return problem.forced.shape[1] + len(problem.regulators) + 2

    def target(self, problem: Problem, partition: Partition) -> Target:
        return Target(problem, self.set_prior(problem), partition)

    def schedule(
        self,
        rungs: int,
        hottest: float,
        cut_moves: int,
        least: int,
        most: int,
        cheap: float = 1.0,
        leaping: Leaping = NO_LEAPING,
    ) -> Schedule:
        """A geometric ladder of powers from 1 to `hottest`; `least` and `most` are defaults.
        `cheap` is the share of the least iterations that costs next to nothing."""
        powers = tuple(hottest ** (rung / max(rungs - 1, 1)) for rung in range(rungs))
        powers = (0.0,) if self.prior_only else powers
        least = self.min_iterations or least
        most = self.max_iterations or max(least, most)
        budget = Budget(min(least, most) // 6, least, most, cheap=math.ceil(cheap * least))
        return Schedule(self.chains, powers, cut_moves, budget, leaping)
