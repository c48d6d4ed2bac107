"""The regression that BRAM and BRAMP fit in each segment of a survey (thesis 5.2)."""

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.bayesian import MAX_TABLE_BYTES, BayesianMethod, table_bytes
from tanglebank.problems import Problem

if TYPE_CHECKING:
    from tanglebank.bayes.cuts import CutPrior
    from tanglebank.bayes.lattice import Axis

NOISE_PRIOR = (0.5, 0.05)


class SpatialMethod(BayesianMethod):
    kinds = ("survey",)
    costly = True

    size_prior: Literal["uniform", "poisson"] = "poisson"
    max_gaps: Annotated[int, Field(ge=1, le=255)] = 63

    @abstractmethod
    def cut_prior(self, axes: "tuple[Axis, Axis]") -> "CutPrior":
        """The prior on partitions."""

    def check(self, problem: Problem) -> None:
        super().check(problem)
        self._affordable_gaps(problem)

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        from tanglebank.bayes.driver import Schedule, sample
        from tanglebank.bayes.lattice import make_axis
        from tanglebank.bayes.model import Model, make_regression
        from tanglebank.bayes.posterior import summarise

        assert problem.places is not None
        gaps, fan_in = self._affordable_gaps(problem), self.most_parents(problem)
        axes = make_axis(problem.places[:, 0], gaps), make_axis(problem.places[:, 1], gaps)
        model = Model(
            make_regression(
                problem, axes, g_prior=True, shared_noise=False, noise_prior=NOISE_PRIOR
            ),
            self.set_prior(problem),
            self.cut_prior(axes),
        )
        width, depth = model.regression.moments.shape[3], model.regression.forced + fan_in
        most = self.max_iterations or int(800_000 / (depth * math.sqrt(width)))
        moves = 20 if axes[0].cells * axes[1].cells > 1 else 0
        schedule = Schedule(self.chains, self.ladder(8, 0.15), moves, most // 40, most)
        return summarise(model, axes, sample(model, schedule, rng), mapped=True)

    def _affordable_gaps(self, problem: Problem) -> int:
        """The most gaps on an axis that keep the table of cross-products within its limit."""
        assert problem.places is not None
        distinct = [len(np.unique(coordinates)) for coordinates in problem.places.T]
        for gaps in range(self.max_gaps, 0, -1):
            cells = math.prod(min(count, gaps + 1) for count in distinct)
            if table_bytes(problem, cells) <= MAX_TABLE_BYTES:
                return gaps
        raise InputError(
            f"{self.name} takes about {(MAX_TABLE_BYTES / 32) ** 0.5:,.0f} candidates for a "
            f"target, not {len(problem.regulators):,}. Name the likely ones in `regulators`."
        )
