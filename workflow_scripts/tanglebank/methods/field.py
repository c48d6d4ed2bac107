"""`field`: one model of a whole community, and of what its species share without interacting."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field as Limits

from tanglebank.data import Data, Survey
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.mcmc.driver import sample
from tanglebank.mcmc.sampler import Budget
from tanglebank.methods.knowledge import EdgeBeliefs
from tanglebank.methods.method import DataSetMethod
from tanglebank.methods.timings import field_sweep, field_visit
from tanglebank.models.field.priors import link_probability
from tanglebank.problems import Question

MAX_SPECIES = 200
MAX_SITES = 100_000
# Sites times the square of the species, which sets both the memory and the time of a sweep.
MAX_SIZE = 250_000_000
# Of the environment columns and the groups together.
MAX_KNOWN = 394
# Beyond those and the mean.
LEAST_SPARE_SITES = 5
# A chain's default cap takes the first of these times. If that is under USUAL_CAP sweeps, it may
# take up to the second to reach them.
QUICK_SECONDS, LONG_SECONDS = 1.7, 130
USUAL_CAP = 3000
LEAST_PILOT, GREATEST_PILOT = 100, 500
MOST_STRETCH = 10


class Field(DataSetMethod[Survey]):
    name = "field"
    kinds = ("survey",)
    gives_probabilities = True
    costly = True

    chains: Annotated[int, Limits(ge=2, le=16)] = 4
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

    def fit(self, data: Survey, question: Question, rng: np.random.Generator) -> list[Fit]:
        from threadpoolctl import threadpool_limits

        from tanglebank.models.field.community import read_records
        from tanglebank.models.field.pilots import Pace, choose_structure
        from tanglebank.models.field.sampler import FieldSampler

        # The rounding of the modes, and so a seed's result, would depend on the BLAS threads.
        with threadpool_limits(1):
            records = read_records(data, question.variables, spatial=self.autocorrelation)
            cap, stretch = self._cap_and_stretch(data, question, regions=1)
            pace = Pace(min(max(cap // 10, LEAST_PILOT), GREATEST_PILOT), min(stretch, 3))
            structure = choose_structure(records, question, data.sites.to_numpy(float), pace, rng)
            regions = len(structure.layout.community.counts)
            cap, stretch = self._cap_and_stretch(data, question, regions)
            sampler = FieldSampler(structure, question, self.chains, stretch, rng)
            return sampler.fits(sample(sampler, Budget(cap // 10, cap // 5, cap)))

    def _cap_and_stretch(self, data: Survey, question: Question, regions: int) -> tuple[int, int]:
        """A chain's most sweeps, and those for each visit to the sites.

        Levels that are known only within wide bounds hold the links back, so then the visits get
        more of the time.
        """
        species, spatial = len(question.variables), self.autocorrelation and data.has_coordinates
        sweep = field_sweep(species, regions)
        visit = field_visit(len(data.levels), species, regions, spatial)
        share = 0.5 if data.observation in ("amounts", "scores") else 2
        stretch = min(math.ceil(visit / (share * sweep)), MOST_STRETCH)
        seconds = sweep + visit / stretch
        usual = max(QUICK_SECONDS / seconds, min(USUAL_CAP, LONG_SECONDS / seconds))
        return self.max_iterations or int(usual), stretch
