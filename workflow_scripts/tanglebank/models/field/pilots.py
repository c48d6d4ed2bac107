"""Short runs that choose the number of unmeasured gradients, and the regions.

Links and gradients can stand in for one another, and a chain seldom passes from one account to the
other. So a few are tried, and the one with the fewest parts is kept.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from tanglebank.arrays import Floats
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.field.chain import Chain
from tanglebank.models.field.community import Layout, Records, make_layout
from tanglebank.models.field.priors import LEAST_REGION
from tanglebank.models.field.regions import Regions, find_regions
from tanglebank.problems import Question

# The accounts that are tried: the rows of `first_guesses` from which their gradients start.
ACCOUNTS: tuple[list[int], ...] = ([], [0], [1], [0, 1], [0, 1, 2])
# Among fewer species, a gradient cannot be told from links.
SPECIES_PER_GRADIENT = 5
# A gradient has slopes for every species, and counts as this many links for each.
GRADIENT_COST = 0.7
# Counts of links are rough. Among as many gradients, a later account's is raised by this share.
LATER_COST = 0.3


class Pace(NamedTuple):
    sweeps: int
    """Of a pilot's warm-up. It then counts links for half as many."""
    stretch: int
    """The sweeps for each visit to the sites."""


class Structure(NamedTuple):
    layout: Layout
    gradients: Floats
    """(H, n): as the pilot left them."""
    regions: Regions | None


def choose_structure(
    records: Records, question: Question, places: Floats, pace: Pace, rng: np.random.Generator
) -> Structure:
    """`places` is (n, 2), or (n, 0) for a survey without coordinates."""
    guesses = first_guesses(records)
    layout = make_layout(records, question, np.zeros(len(places), np.int64))
    pilot, regions = _best_pilot(layout, guesses, pace, rng), None
    if places.size and len(places) >= 2 * LEAST_REGION:
        found = find_regions(places, _whitened_residuals(pilot, layout))
        if found.labels.any():
            layout, regions = make_layout(records, question, found.of_sites), found
            pilot = _best_pilot(layout, guesses, pace, rng)
    gradients = np.empty((pilot.community.gradients, len(places)))
    for sites, modes in zip(pilot.sites, layout.modes, strict=True):
        gradients[:, modes.sites] = sites.gradients[:, : sites.count]
    return Structure(layout, gradients, regions)


def first_guesses(records: Records) -> Floats:
    """(3, n): normal scores of the first axis of correspondence analysis, of the sites' richness,
    and of the second axis, all free of the known curves.

    Correspondence analysis orders sites along a gradient with hump-shaped responses, which a
    principal component would fold.
    """
    amounts = records.scales.guesses.T - records.scales.guesses.min(axis=1)
    amounts = amounts / amounts.mean(axis=0).clip(min=1e-9) + 0.01
    roots = np.sqrt(amounts.sum(axis=1, keepdims=True))
    known = np.vstack([np.ones(len(amounts)), records.curves]).T

    def unexplained(values: Floats, columns: Floats) -> Floats:
        return np.asarray(values - columns @ np.linalg.lstsq(columns, values)[0])

    profiles = unexplained(amounts / roots, known * roots)
    axes = profiles @ np.linalg.eigh(profiles.T @ profiles)[1][:, -2:] / roots
    guesses = np.array([axes[:, 1], unexplained(roots[:, 0], known), axes[:, 0]])
    return np.asarray(ndtri(rankdata(guesses.round(9), axis=1) / (len(amounts) + 1)))


def _best_pilot(layout: Layout, guesses: Floats, pace: Pace, rng: np.random.Generator) -> Chain:
    species, best, fewest = len(layout.community.rules), None, np.inf
    for gradients in range(min(species // SPECIES_PER_GRADIENT, len(guesses)) + 1):
        cost = GRADIENT_COST * species * gradients
        if cost >= fewest:
            break
        starts = [guesses[rows] for rows in ACCOUNTS if len(rows) == gradients]
        for order, (chain, links) in enumerate(_run_pilots(layout, starts, pace, rng)):
            if (parts := links * (1 + LATER_COST * order) + cost) < fewest:
                best, fewest = chain, parts
    assert best is not None
    return best


def _run_pilots(
    layout: Layout, starts: list[Floats], pace: Pace, rng: np.random.Generator
) -> list[tuple[Chain, float]]:
    """Each chain, with its mean number of links."""
    streams = rng.spawn(len(starts))

    def run(number: int) -> tuple[Chain, float]:
        chain = Chain(layout, starts[number], streams[number])
        chain.warm_up(*pace)
        return chain, float(chain.run(pace.sweeps // 2, pace.stretch).links.sum() / 2)

    return for_each_chain(run, len(starts))


def _whitened_residuals(pilot: Chain, layout: Layout) -> Floats:
    """(S, n): x, with each species' modes scaled by the s.d. of its own part in them."""
    residuals = np.empty_like(layout.levels)
    weights = np.sqrt(pilot.state.regions.precisions.reshape(len(residuals), -1))
    for sites, modes in zip(pilot.sites, layout.modes, strict=True):
        own = sites.residuals(pilot.responses)[:, : sites.count]
        if modes.loadings.size:
            own = own @ modes.loadings * weights.repeat(np.diff(modes.band_starts), axis=1)
            own = own @ modes.loadings.T
        residuals[:, modes.sites] = own
    return residuals
