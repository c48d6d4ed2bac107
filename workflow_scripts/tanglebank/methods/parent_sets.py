"""The options of methods that average over parent sets."""

from typing import Annotated, Literal

from pydantic import Field

from tanglebank.methods.knowledge import EdgePriors
from tanglebank.methods.method import RegressionMethod
from tanglebank.models.regression.set_prior import SetPrior, edge_probabilities, make_set_prior
from tanglebank.problems import Problem


class ParentSetMethod(RegressionMethod):
    gives_probabilities = True
    takes_priors = True

    fan_in: Annotated[int, Field(ge=1, le=20)] | None = None
    size_prior: Literal["uniform", "poisson"] = "uniform"
    priors: EdgePriors = ()

    @property
    def edge_priors(self) -> tuple[tuple[str, str, float], ...]:
        return self.priors

    def prior_probability(self, problem: Problem) -> float:
        return float(edge_probabilities(self.set_prior(problem)).mean())

    def check(self, problem: Problem) -> None:
        if problem.priors is not None:
            self.set_prior(problem)

    def set_prior(self, problem: Problem) -> SetPrior:
        return make_set_prior(problem, self._fan_in(problem), poisson=self.size_prior == "poisson")

    def most_parents(self, problem: Problem) -> int:
        required = 0 if problem.priors is None else int((problem.priors == 1).sum())
        return min(self._fan_in(problem) + required, len(problem.regulators))

    def _fan_in(self, problem: Problem) -> int:
        return self.fan_in or (3 if problem.places is None else 5)
