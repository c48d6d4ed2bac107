"""The options and limits that the Bayesian regressions share."""

from typing import Annotated, Literal

from pydantic import Field

from tanglebank.bayes.set_prior import SetPrior, edge_probabilities, make_set_prior
from tanglebank.errors import InputError
from tanglebank.methods.knowledge import EdgePriors
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem

MAX_TABLE_BYTES = 250_000_000


class BayesianMethod(TargetMethod):
    gives_probabilities = True
    takes_priors = True

    fan_in: Annotated[int, Field(ge=1, le=20)] | None = None
    size_prior: Literal["uniform", "poisson"] = "uniform"
    priors: EdgePriors = ()
    sampler: Literal["auto", "mcmc"] = "auto"
    chains: Annotated[int, Field(ge=2, le=16)] = 4
    max_iterations: Annotated[int, Field(ge=100)] | None = None
    prior_only: bool = False

    def most_parents(self, problem: Problem) -> int:
        required = 0 if problem.priors is None else int((problem.priors == 1).sum())
        return min(self._fan_in(problem) + required, len(problem.regulators))

    def _fan_in(self, problem: Problem) -> int:
        return self.fan_in or (3 if problem.places is None else 5)

    @property
    def edge_priors(self) -> tuple[tuple[str, str, float], ...]:
        return self.priors

    def set_prior(self, problem: Problem) -> SetPrior:
        return make_set_prior(problem, self._fan_in(problem), poisson=self.size_prior == "poisson")

    def prior_probability(self, problem: Problem) -> float:
        return float(edge_probabilities(self.set_prior(problem)).mean())

    def ladder(self, rungs: int, hottest: float) -> tuple[float, ...]:
        """The powers to which a chain's replicas raise the likelihood."""
        if self.prior_only:
            return (0.0,)
        return tuple(hottest ** (rung / max(rungs - 1, 1)) for rung in range(rungs))

    def check(self, problem: Problem) -> None:
        if table_bytes(problem, cells=1) > MAX_TABLE_BYTES:
            raise InputError(
                f"{self.name} takes about {(MAX_TABLE_BYTES / 8) ** 0.5:,.0f} candidates for a "
                f"target, not {len(problem.regulators):,}. Name the likely ones in `regulators`."
            )
        if problem.priors is not None:
            self.set_prior(problem)


def table_bytes(problem: Problem, cells: int) -> int:
    """The size of the table of cross-products."""
    return 8 * cells * (problem.forced.shape[1] + len(problem.regulators) + 2) ** 2
