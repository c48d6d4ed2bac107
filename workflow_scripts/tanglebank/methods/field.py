"""`field`: one model of a whole community, with a smooth random landscape for each species."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field as Limits

from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.method import NetworkMethod
from tanglebank.models.field.community import species_in
from tanglebank.models.field.modes import MAX_TILE
from tanglebank.models.field.priors import edge_probability
from tanglebank.problems import Problem

MAX_SPECIES = 200
MAX_SITES = 100_000
# Sites times the square of the species, which sets both the memory and the time of a sweep.
MAX_SIZE = 100_000_000
# Beyond the environment and the mean, in the survey or in each of its tiles.
LEAST_SPARE_SITES = 5
# A chain's default cap is this many sweeps over the square of the species, within these bounds.
PAIR_SWEEPS = 5_000_000
LEAST_CAP, GREATEST_CAP = 750, 45_000


class Field(NetworkMethod):
    name = "field"
    kinds = ("survey",)
    gives_probabilities = True
    takes_priors = True
    costly = True

    chains: Annotated[int, Limits(ge=2, le=16)] = 4
    max_iterations: Annotated[int, Limits(ge=100)] | None = None

    def prior_probability(self, problem: Problem) -> float:
        required = 0.0 if problem.priors is None else float((problem.priors == 1).mean())
        return required + (1 - required) * edge_probability(len(problem.regulators))

    def check(self, problem: Problem) -> None:
        assert problem.census is not None
        sites, columns = problem.census.environment.shape
        if columns > (most := min(sites, MAX_TILE // 2) - 1 - LEAST_SPARE_SITES):
            raise InputError(
                f"field takes at most {most} environment columns on {sites:,} sites, not "
                f"{columns}. Name fewer in `environment`."
            )
        self.check_together([problem])

    def check_together(self, problems: Sequence[Problem]) -> None:
        assert problems[0].census is not None
        sites = len(problems[0].census.places)
        if sites > MAX_SITES:
            raise InputError(f"field takes at most {MAX_SITES:,} sites, not {sites:,}.")
        if len(species_in(problems)) > (most := min(MAX_SPECIES, math.isqrt(MAX_SIZE // sites))):
            raise InputError(
                f"field takes at most {most} species on {sites:,} sites. Name those of interest "
                "in both `targets` and `regulators`."
            )

    def fit(self, problems: Sequence[Problem], rng: np.random.Generator) -> list[Fit]:
        from threadpoolctl import threadpool_limits

        from tanglebank.models.field.sampler import fit_network

        usual_cap = PAIR_SWEEPS // len(species_in(problems)) ** 2
        cap = self.max_iterations or min(max(usual_cap, LEAST_CAP), GREATEST_CAP)
        # The rounding of the modes, and so a seed's result, would depend on the BLAS threads.
        with threadpool_limits(1):
            return fit_network(
                problems, rng, spatial=self.autocorrelation, chains=self.chains, most_sweeps=cap
            )
