"""Production less decay, with regulators that act through latent proteins. See docs/kinetic.md."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.method import NetworkMethod
from tanglebank.models.kinetic.sparsity import edge_probability
from tanglebank.problems import Problem
from tanglebank.problems.problem import Courses

# The default cap on iterations is what fits into about this many seconds, within these bounds.
USUAL_SECONDS = 140
FEWEST_ITERATIONS, MOST_ITERATIONS = 1000, 3200
MAX_SECONDS = 3600
MAX_TABLE_BYTES = 500_000_000
# A regulator's gates at one sample; and for one pair, each chain's tallies and the proposals.
GATE_BYTES, TALLY_BYTES, PROPOSAL_BYTES = 640, 200, 160


class Kinetic(NetworkMethod):
    name = "kinetic"
    kinds = ("series",)
    uses_rates = False
    gives_probabilities = True
    takes_priors = True
    costly = True

    fan_in: Annotated[int, Field(ge=1, le=20)] = 6
    light: bool = True
    power: Annotated[float, Field(ge=0, le=1)] | None = None
    chains: Annotated[int, Field(ge=2, le=16)] = 6
    max_iterations: Annotated[int, Field(ge=100)] | None = None

    def prior_probability(self, problem: Problem) -> float:
        count = len(problem.regulators)
        free = count if problem.priors is None else int((problem.priors != 1).sum())
        return 1 - free / count * (1 - edge_probability(max(free, 1), self.fan_in))

    def check(self, problem: Problem) -> None:
        """One problem tells the size of the whole, so that the others need not be posed."""
        courses = _courses(problem)
        targets, _, samples = self._size(problem)
        if len(courses.spans) == samples:
            raise InputError("kinetic follows levels through time, but no series has two samples.")
        regulators = len(self.regulators or courses.variables)
        iterations = self._iterations(problem)
        seconds = iterations * self._iteration_seconds(problem)
        pair_bytes = TALLY_BYTES * self.chains + PROPOSAL_BYTES
        if regulators * (GATE_BYTES * samples + pair_bytes * targets) > MAX_TABLE_BYTES:
            excess = f"more than {MAX_TABLE_BYTES // 10**6} MB"
        elif seconds > MAX_SECONDS:
            excess = (
                f"about {seconds / 60:,.0f} minutes for {iterations:,} iterations, "
                f"past its limit of {MAX_SECONDS // 60}"
            )
        else:
            return
        raise InputError(
            f"On {targets:,} targets, {regulators:,} regulators and {samples:,} samples, kinetic "
            f"would take {excess}. Name fewer `regulators` or `targets`, or use `hbr`."
        )

    def fit(self, problems: Sequence[Problem], rng: np.random.Generator) -> list[Fit]:
        from tanglebank.models.kinetic.sampler import sample_network

        return sample_network(
            problems,
            rng,
            fan_in=self.fan_in,
            light=self.light,
            power=self.power,
            chains=self.chains,
            max_iterations=self._iterations(problems[0]),
        )

    def _iterations(self, problem: Problem) -> int:
        affordable = int(USUAL_SECONDS / self._iteration_seconds(problem))
        return self.max_iterations or min(max(affordable, FEWEST_ITERATIONS), MOST_ITERATIONS)

    def _iteration_seconds(self, problem: Problem) -> float:
        """For all chains, from the size alone, so that every machine runs and refuses alike."""
        targets, candidates, samples = self._size(problem)
        return 2.4e-8 * self.chains * targets * self.fan_in * (samples + 75 + candidates / 10)

    def _size(self, problem: Problem) -> tuple[int, int, int]:
        """Targets, candidates of each, and samples."""
        courses = _courses(problem)
        targets = len(self.targets or set(courses.variables).difference(courses.inputs))
        return targets, len(problem.regulators), len(courses.times)


def _courses(problem: Problem) -> Courses:
    assert problem.courses is not None
    return problem.courses
