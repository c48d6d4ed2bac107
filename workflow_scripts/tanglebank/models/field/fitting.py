"""From a survey and a question to each target's Fit, and a model that predicts."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from threadpoolctl import threadpool_limits

from tanglebank.arrays import Floats, Integers
from tanglebank.data import Survey
from tanglebank.fit import Fit
from tanglebank.mcmc.driver import sample
from tanglebank.mcmc.sampler import Budget, divide_effort
from tanglebank.models.field.accounts import Account, as_recorded, find_accounts
from tanglebank.models.field.cells import Regions
from tanglebank.models.field.community import Layout, Records, lay_out, make_community, read_records
from tanglebank.models.field.draws import make_posterior
from tanglebank.models.field.pace import Pace, Size, pace_of
from tanglebank.models.field.prediction import FieldModel
from tanglebank.models.field.priors import LEAST_REGION
from tanglebank.models.field.regions import draw_regions
from tanglebank.models.field.sampler import FieldSampler, Structure
from tanglebank.problems import Question

LEAST_PILOT, GREATEST_PILOT = 40, 300
MOST_PILOT_STRETCH = 3
REMEMBERED_LAYOUTS = 8


def fit_survey(
    survey: Survey,
    question: Question,
    rng: np.random.Generator,
    *,
    chains: int,
    cap: int | None,
    effort: float,
    spatial: bool,
) -> tuple[list[Fit], FieldModel]:
    """`cap` is on each chain's sweeps, and `effort` the share of all the work that is done."""
    chains, length = divide_effort(chains, effort)
    pace_for = partial(pace_of, cap=cap, effort=length)
    # The rounding of the modes, and so a seed's result, would depend on the BLAS threads.
    with threadpool_limits(1):
        species, places = question.variables, survey.sites.to_numpy(float)
        records = read_records(survey, species, spatial=spatial)
        structure = _structure(records, question, places, pace_for, rng)
        if records.observation == "presence" and question.candidates.any():
            presences = survey.observed[species].to_numpy(float).T
            structure.accounts.append(as_recorded(structure.accounts[0], presences))
        layout = structure.layout(structure.regions.commonest)
        cap, stretch = pace_for(_size(records, layout, len(structure.accounts[0].gradients)))
        targets = np.searchsorted(species, question.targets)
        sampler = FieldSampler(structure, targets, chains, stretch, rng)
        # Without links the chains agree at once, long before their draws predict well.
        least = cap // 6 if question.candidates.any() else cap
        # Links that act one way are slow to find their order.
        warm_up = cap // (5 if layout.community.is_acyclic else 15)
        sampled = sample(sampler, Budget(warm_up, max(least, 2 * warm_up), cap))
        posterior = make_posterior(survey, species, records, structure.regions, sampler.draws())
        model = FieldModel(tuple(species), survey.environment, posterior)
        return sampler.fits(sampled, places), model


def _structure(
    records: Records,
    question: Question,
    places: Floats,
    pace_for: Callable[[Size], Pace],
    rng: np.random.Generator,
) -> Structure:
    """The pilots may link any pair, since gradients and regions are there whatever is asked."""
    species = tuple(question.variables)

    def layouts(asked: Question, regions: Regions) -> Callable[[Integers], Layout]:
        community = make_community(records, asked, regional=regions.are_several)

        @lru_cache(REMEMBERED_LAYOUTS)
        def layout(key: bytes) -> Layout:
            modes = records.space.modes(np.frombuffer(key, np.int64))
            return lay_out(community, modes, records.known)

        return lambda labels: layout(labels[regions.cells(places)].tobytes())

    def pilots(regions: Regions) -> list[Account]:
        layout = layouts(Question(species, species, {}), regions)(regions.commonest)
        cap, stretch = pace_for(_size(records, layout, 1))
        sweeps = min(max(cap // 20, LEAST_PILOT), GREATEST_PILOT)
        return find_accounts(records, layout, sweeps, min(stretch, MOST_PILOT_STRETCH), rng)

    regions = Regions.whole()
    accounts = pilots(regions)
    if places.size and len(places) >= 2 * LEAST_REGION:
        regions = draw_regions(places, accounts[0].residuals, None, rng)
        if regions.are_several:
            accounts = pilots(regions)
            regions = draw_regions(places, accounts[0].residuals, accounts[0].regulators, rng)
    return Structure(accounts, regions, layouts(question, regions))


def _size(records: Records, layout: Layout, gradients: int) -> Size:
    community = layout.community
    return Size(
        sites=len(layout.columns),
        species=len(community.rules),
        regions=len(community.counts),
        gradients=gradients,
        curves=len(layout.curves),
        tile=len(layout.tiles.loadings) // len(layout.columns),
        has_pasts=community.has_pasts,
        observation=records.observation,
    )
