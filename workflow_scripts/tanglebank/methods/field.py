"""`field`: one model of a whole community, and of what its species share without interacting."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field as Limits

from tanglebank.data import Data, Survey
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.generative import FittedModel
from tanglebank.methods.knowledge import EdgeBeliefs
from tanglebank.methods.method import GenerativeMethod
from tanglebank.models.field.priors import link_probability
from tanglebank.problems import Question
lazy from tanglebank.models.field.fitting import fit_survey

MAX_SPECIES = 200
MAX_SITES = 100_000
# Sites times the square of the species, which sets both the memory and the time of a sweep.
MAX_SIZE = 250_000_000
# Of the environment columns and the groups together.
MAX_KNOWN = 394
# Beyond those and the mean.
LEAST_SPARE_SITES = 5


class Field(GenerativeMethod[Survey]):
    name = "field"
    kinds = ("survey",)
    gives_probabilities = True
    costly = True

    chains: Annotated[int, Limits(ge=2, le=16)] = 8
    max_iterations: Annotated[int, Limits(ge=100)] | None = None
    priors: EdgeBeliefs = ()

    @property
    def edge_priors(self) -> tuple[tuple[str, str, float | None], ...]:
        return self.priors

    @property
    def most_threads(self) -> int:
        return self.chains

    def notes(self, data: Data) -> tuple[str, ...]:
        return (
            "`field` scores links, so the two edges of a pair have the same probability. An effect "
            "is the direct change in the target, in standard deviations, for one of the regulator, "
            "on scales that are learnt from the data. A link's two effects share its strength.",
        )

    def prior_probability(self, question: Question) -> float:
        usual = link_probability(question.candidates.sum(axis=1).mean())
        unstated = np.where(question.believed, 0.5, usual)
        priors = np.where(np.isnan(question.priors), unstated, question.priors)
        return float(priors[question.candidates].mean())

    def check(self, data: Survey, question: Question) -> None:
        sites, columns = len(data.levels), len(data.environment)
        if columns > (most := min(sites - 1 - LEAST_SPARE_SITES, MAX_KNOWN)):
            raise InputError(
                f"field takes at most {most} environment columns on {sites:,} sites, not "
                f"{columns}. Name fewer in `environment`."
            )
        if (groups := data.groups.nunique().sum()) > MAX_KNOWN - columns:
            raise InputError(
                f"field takes at most {MAX_KNOWN - columns} groups in all, not {groups:,}. Name "
                "fewer or coarser columns in `groups`."
            )
        if sites > MAX_SITES:
            raise InputError(f"field takes at most {MAX_SITES:,} sites, not {sites:,}.")
        if len(question.variables) > (most := min(MAX_SPECIES, math.isqrt(MAX_SIZE // sites))):
            raise InputError(
                f"field takes at most {most} species on {sites:,} sites. Name those of interest "
                "in both `targets` and `regulators`."
            )

    def drivers(self, data: Survey, question: Question) -> list[str]:
        return list(data.environment)

    def fit_model(
        self, data: Survey, question: Question, rng: np.random.Generator, effort: float = 1.0
    ) -> tuple[list[Fit], FittedModel[Survey]]:
        return fit_survey(
            data,
            question,
            rng,
            chains=self.chains,
            cap=self.max_iterations,
            effort=effort,
            spatial=self.autocorrelation,
        )
