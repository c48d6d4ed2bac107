"""The accounts of a survey, which differ in their number of unmeasured gradients.

Links and gradients can stand in for one another, and a chain seldom passes from one account to the
other. Nor can the likelihood choose, since a further gradient always takes up some misfit, and real
links with it. So each account has chains of its own, and is weighted by how few parts it needs.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax
from scipy.stats import rankdata

from tanglebank.arrays import Floats, Mask
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.field.chain import Chain
from tanglebank.models.field.community import Layout, Records
from tanglebank.models.field.curves import CURVES
from tanglebank.models.field.priors import (
    ACCOUNT_SOFTNESS,
    AS_RECORDED_WEIGHT,
    GRADIENT_COST,
    SPECIES_PER_GRADIENT,
)
from tanglebank.models.field.scales import NARROWEST, Scale
from tanglebank.models.field.state import FIRST

# For each number of gradients, the rows of `first_guesses` from which they are tried.
STARTS: tuple[list[list[int]], ...] = ([[]], [[0], [1]], [[0, 1]], [[0, 1, 2]])
# Counts of links are rough. Among as many gradients, a later start's is raised by this share.
LATER_COST = 0.3
LEAST_WEIGHT = 0.05
# A further gradient is tried only if it could win at this cost.
LEAST_COST = GRADIENT_COST / 3
# A pilot goes on while its links grow by this factor, up to so many sweeps, or sweeps × species.
RISING = 1.1
MOST_SWEEPS, MOST_WORK = 500, 16_000


class Account(NamedTuple):
    """As a short pilot run leaves it."""

    records: Records
    gradients: Floats
    """(H, n)"""
    cost: float
    """Of those, in links for each species."""
    links: Floats
    """(S, S): their probabilities."""
    regulators: Mask
    """(S, S): of each species, by the first effects of the last draw's probable links."""
    residuals: Floats
    """(S, n): x with its landscapes scaled down to the noise, plus the regions' differences."""
    fixed_weight: float = 0.0
    """Of an account that is not weighed by its parts."""

    @property
    def parts(self) -> float:
        """For each species."""
        if self.fixed_weight:
            return np.inf
        return float(self.links.sum() / 2 / len(self.links) + self.cost)


def parsimony(accounts: list[Account]) -> Floats:
    return np.asarray(softmax([-account.parts / ACCOUNT_SOFTNESS for account in accounts]))


def weights_of(accounts: list[Account]) -> Floats:
    fixed = np.array([account.fixed_weight for account in accounts])
    return np.asarray(fixed + (1 - fixed.sum()) * parsimony(accounts))


def as_recorded(account: Account, presences: Floats) -> Account:
    """The account in which the `presences` (S, n) themselves act on one another, as in a Markov
    network, with no gradient and no hidden levels."""
    seen, ones = np.ma.masked_invalid(presences), np.ones(len(presences))
    scores = (seen - seen.mean(axis=1, keepdims=True)) / seen.std(axis=1, keepdims=True)
    sizes = np.array([scores.filled(-np.inf), scores.filled(np.inf) + NARROWEST])
    scale = Scale("scores", [], 0 * ones, 0 * ones, ones, ones, outlier_widths=np.inf * ones)
    start = account.records.start._replace(scale=scale, levels=scores.filled(0))
    records = account.records._replace(start=start, sizes=sizes)
    return account._replace(
        records=records, gradients=account.gradients[:0], fixed_weight=AS_RECORDED_WEIGHT
    )


def find_accounts(
    records: Records, layout: Layout, sweeps: int, stretch: int, rng: np.random.Generator
) -> list[Account]:
    """Those of any weight, best first. A pilot warms up for `sweeps`."""
    guesses, accounts = first_guesses(records), list[Account]()

    def pilot(starts: list[list[int]], streams: list[np.random.Generator], at: int) -> Account:
        chain = Chain(records, layout, guesses[starts[at]], stretch, streams[at])
        chain.warm_up(sweeps)
        links = _settled_links(chain, sweeps)
        regulators = (links > 0.5) & (chain.state.roles == FIRST)
        cost, residuals = _cost_of_gradients(chain), _whitened_residuals(chain)
        return Account(records, chain.gradients, cost, links, regulators, residuals)

    for starts in STARTS[: len(layout.community.rules) // SPECIES_PER_GRADIENT + 1]:
        if any(each.parts < accounts[-1].cost + LEAST_COST for each in accounts):
            break
        tried = for_each_chain(partial(pilot, starts, rng.spawn(len(starts))), len(starts))
        costs = [each.links.sum() * (1 + LATER_COST * order) for order, each in enumerate(tried)]
        accounts.append(tried[np.argmin(costs)])
    accounts.sort(key=lambda account: account.parts)
    return accounts[: (parsimony(accounts) >= LEAST_WEIGHT).sum()]


def first_guesses(records: Records) -> Floats:
    """(3, n): normal scores of the first axis of correspondence analysis, of the sites' richness,
    and of the second axis, all free of the known curves.

    Correspondence analysis orders sites along a gradient with hump-shaped responses, which a
    principal component would fold.
    """
    amounts = records.start.levels.T - records.start.levels.min(axis=1)
    amounts = amounts / amounts.mean(axis=0).clip(min=1e-9) + 0.01
    roots = np.sqrt(amounts.sum(axis=1, keepdims=True))
    known = np.vstack([np.ones(len(amounts)), records.known]).T

    def unexplained(values: Floats, columns: Floats) -> Floats:
        return np.asarray(values - columns @ np.linalg.lstsq(columns, values)[0])

    profiles = unexplained(amounts / roots, known * roots)
    axes = profiles @ np.linalg.eigh(profiles.T @ profiles)[1][:, -2:] / roots
    guesses = np.array([axes[:, 1], unexplained(roots[:, 0], known), axes[:, 0]])
    return np.asarray(ndtri(rankdata(guesses.round(9), axis=1) / (len(amounts) + 1)))


def _settled_links(chain: Chain, sweeps: int) -> Floats:
    """From ever longer runs, since the dense web that stands in for a gradient is slow to grow."""
    links, before = chain.run(sweeps).links, 0.0
    most = min(MOST_SWEEPS, MOST_WORK / len(links))
    while (sweeps := 2 * sweeps) <= most and links.sum() > RISING * before:
        links, before = chain.run(sweeps).links, links.sum()
    return links


def _cost_of_gradients(chain: Chain) -> float:
    if chain.records.observation == "presence":
        # A threshold lets any gradient take most of the levels' variance.
        return GRADIENT_COST * len(chain.gradients)
    variances, total = chain.levels.var(axis=1), 0.0
    most = max(len(variances) // 2 + 1, SPECIES_PER_GRADIENT)
    for first in range(0, CURVES * len(chain.gradients), CURVES):
        own = slice(first, first + CURVES)
        shares = (chain.responses.slopes[:, own] @ chain.curves[own]).var(axis=1) / variances
        total += GRADIENT_COST * max(1 - np.sort(shares)[-most], 0) ** 2
    return total


def _whitened_residuals(chain: Chain) -> Floats:
    slopes, regions = chain.responses.slopes, chain.state.regions
    residuals = chain.levels - slopes @ chain.curves
    if not chain.records.space.is_flat:
        precisions = regions.precisions.reshape(*regions.spectra.shape[:2], -1)
        weights = np.sqrt(precisions * np.exp(regions.spectra[..., :1]))
        for tile in chain.records.space.modes(chain.layout.regions):
            in_modes = residuals[:, tile.sites] @ tile.loadings
            in_modes *= weights[tile.region].repeat(np.diff(tile.band_starts), axis=1)
            residuals[:, tile.sites] = in_modes @ tile.loadings.T
    means = slopes[:, -len(regions.spectra) :][:, chain.layout.regions]
    return np.asarray(residuals + means - means.mean(axis=1, keepdims=True))
