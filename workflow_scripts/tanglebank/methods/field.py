"""`field`: one model of a whole community, with a smooth random landscape for each species."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field as Limits

from tanglebank.data import Survey
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.mcmc.driver import sample
from tanglebank.mcmc.sampler import Budget
from tanglebank.methods.method import DataSetMethod
from tanglebank.models.field.modes import MAX_TILE
from tanglebank.models.field.priors import edge_probability
from tanglebank.problems import Question

MAX_SPECIES = 200
MAX_SITES = 100_000
# Sites times the square of the species, which sets both the memory and the time of a sweep.
MAX_SIZE = 100_000_000
# Beyond the environment and the mean, in the survey or in each of its tiles.
LEAST_SPARE_SITES = 5
# A chain's default cap is this many sweeps over the square of the species, within these bounds.
PAIR_SWEEPS = 5_000_000
LEAST_CAP, GREATEST_CAP = 750, 45_000


class Field(DataSetMethod[Survey]):
    name = "field"
    kinds = ("survey",)
    gives_probabilities = True
    costly = True

    chains: Annotated[int, Limits(ge=2, le=16)] = 4
    max_iterations: Annotated[int, Limits(ge=100)] | None = None

    @property
    def most_threads(self) -> int:
        return self.chains

    def prior_probability(self, question: Question) -> float:
        required = question.required.sum() / question.candidates.sum()
        free = edge_probability(question.candidates.sum(axis=1).mean())
        return float(required + (1 - required) * free)

    def check(self, data: Survey, question: Question) -> None:
        sites, columns = len(data.levels), len(data.environment)
        if columns > (most := min(sites, MAX_TILE // 2) - 1 - LEAST_SPARE_SITES):
            raise InputError(
                f"field takes at most {most} environment columns on {sites:,} sites, not "
                f"{columns}. Name fewer in `environment`."
            )
        if sites > MAX_SITES:
            raise InputError(f"field takes at most {MAX_SITES:,} sites, not {sites:,}.")
        if len(question.variables) > (most := min(MAX_SPECIES, math.isqrt(MAX_SIZE // sites))):
            raise InputError(
                f"field takes at most {most} species on {sites:,} sites. Name those of interest "
                "in both `targets` and `regulators`."
            )

    def fit(self, data: Survey, question: Question, rng: np.random.Generator) -> list[Fit]:
        from threadpoolctl import threadpool_limits

        from tanglebank.models.field.community import make_community
        from tanglebank.models.field.sampler import FieldSampler

        usual_cap = PAIR_SWEEPS // len(question.variables) ** 2
        cap = self.max_iterations or min(max(usual_cap, LEAST_CAP), GREATEST_CAP)
        targets = np.searchsorted(question.variables, question.targets)
        # The rounding of the modes, and so a seed's result, would depend on the BLAS threads.
        with threadpool_limits(1):
            community, observations = make_community(data, question, spatial=self.autocorrelation)
            sampler = FieldSampler(community, observations, targets, self.chains, rng)
            return sample(sampler, Budget(cap // 10, cap // 6, cap)).fits()
