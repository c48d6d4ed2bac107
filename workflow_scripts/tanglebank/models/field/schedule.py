"""The order of a chain's moves."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import kernel
from tanglebank.models.field.community import Community, Tiles
from tanglebank.models.field.curves import CURVES
from tanglebank.models.field.joint_moves import move_together, refresh
from tanglebank.models.field.jumps import Tally, move_pairs
from tanglebank.models.field.levels import Powers, draw_sites
from tanglebank.models.field.responses import Responses, move_responses
from tanglebank.models.field.reversals import move_knots
from tanglebank.models.field.rotation import Rotated, draw_pulls, fill_bound, measure
from tanglebank.models.field.sharing import move_shared
from tanglebank.models.field.sites import Sites
from tanglebank.models.field.spectra import move_spectra
from tanglebank.models.field.state import State

# How far the moves reach. Each includes those before it.
LINKS, RESPONSES, SITES = range(3)
SWEEPS_PER_THOROUGH = 4


class Plan(NamedTuple):
    reach: int
    done: int
    sweeps: int
    stretch: int
    """The sweeps for each visit to the sites."""
    joint_period: int
    """The sweeps for each set of joint moves."""
    rescaling: float
    """The share of the visits that move the powers."""


class Outliers(NamedTuple):
    share: Floats
    """(1,)"""
    prior: tuple[float, float]


@kernel
def advance(
    community: Community,
    tiles: Tiles,
    state: State,
    responses: Responses,
    sites: Sites,
    rotated: Rotated,
    powers: Powers,
    outliers: Outliers,
    tally: Tally,
    plan: Plan,
    rng: np.random.Generator,
) -> None:
    """Even with no sweeps, this makes the moves that need none, and fills all tables."""
    (species, curves), random = responses.slopes.shape, len(sites.pulls)
    end, slopes, scatter = plan.done + plan.sweeps, responses.slopes, state.regions.scatter
    for first in range(plan.done, max(end, plan.done + 1), plan.stretch):
        if plan.reach >= RESPONSES:
            means = np.dot(slopes, sites.values[random:])
            for i, site in np.ndindex(means.shape):
                sites.values[i, site] = sites.levels[i, site] - means[i, site]
        if plan.reach >= SITES:
            bands = responses.precisions
            for region, counts in enumerate(community.counts):
                fill_bound(bands[region], counts, sites.precisions[region])
            if len(tiles.loadings):
                draw_pulls(tiles, rotated, slopes, bands, sites.precisions, sites.pulls, rng)
            rescaling = rng.random() < plan.rescaling
            found = draw_sites(sites, slopes, outliers.share[0], powers, rescaling, rng)
            odd = rng.standard_gamma(outliers.prior[0] + found)
            records = species * responses.counts.sum()
            outliers.share[0] = odd / (
                odd + rng.standard_gamma(outliers.prior[1] + records - found)
            )
        if plan.reach >= RESPONSES:
            drawn = random + CURVES * (random - species)
            measure(tiles, sites.values, rotated.values, drawn, responses.moments)
            for i, p in np.ndindex((species, curves)):
                rotated.slopes[i, p] = slopes[i, p]
            for region, i, j in np.ndindex(scatter.shape):
                scatter[region, i, j] = responses.moments[region, i, j]
        refresh(community, state, first == plan.done)
        move_spectra(community, state, rng)
        for number in range(first, min(first + plan.stretch, end)):
            thorough = number % SWEEPS_PER_THOROUGH == 0
            if number % plan.joint_period == 0:
                state.evidence[0] = move_together(community, state, rng)
                if community.is_acyclic:
                    state.evidence[0] = move_knots(community, state, state.evidence[0], rng)
            if thorough and number > first:
                move_spectra(community, state, rng)
            move_shared(community, state, rng)
            move_pairs(community, state, tally, thorough, rng)
            tally.evidence[0] += state.evidence[0]
            tally.evidence[1] += state.evidence[0] ** 2
        if plan.reach >= RESPONSES:
            move_responses(community, state, responses, rng)
