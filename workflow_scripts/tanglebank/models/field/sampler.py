"""The chains over one community, averaged over its accounts and regions."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from tanglebank.arrays import Floats, Integers
from tanglebank.fit import Fit
from tanglebank.mcmc.driver import Sampled
from tanglebank.mcmc.sampler import Means, Sampler
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.field.accounts import Account, parsimony, weights_of
from tanglebank.models.field.cells import Regions
from tanglebank.models.field.chain import Averages, Chain
from tanglebank.models.field.community import Layout
from tanglebank.models.field.draws import draws_wanted, take_draw
from tanglebank.models.field.posterior import Draw
from tanglebank.models.field.priors import FORBIDDEN, REQUIRED

INTERVAL = float(ndtri(0.95))
# A round falls into pieces. Each starts with a draw of the regions, and ends with one of the rest.
MOST_PIECES, LEAST_PIECE = 4, 4
SETTLING_SWEEPS = 8


class Structure(NamedTuple):
    """What a survey's chains share."""

    accounts: list[Account]
    regions: Regions
    layout: Callable[[Integers], Layout]
    """For a draw of the regions' labels."""


class Strand:
    """A chain under one account, through changing regions, and its latest draws."""

    def __init__(
        self,
        structure: Structure,
        account: Account,
        stretch: int,
        chains: int,
        rng: np.random.Generator,
    ) -> None:
        self._structure, self._labels = structure, structure.regions.commonest
        layout = structure.layout(self._labels)
        self.chain = Chain(account.records, layout, account.gradients, stretch, rng)
        self.draws = deque[Draw](maxlen=math.ceil(draws_wanted(self.chain) / chains))

    def run(self, sweeps: int) -> Averages:
        """Effects are in s.d.s of the levels. The regional ones are those of each cell, or of none
        if there is one region."""
        regions, parts = self._structure.regions, []
        pieces = min(MOST_PIECES, sweeps // LEAST_PIECE or 1)
        for _ in range(pieces):
            labels = regions.labels[self.chain.rng.integers(len(regions.labels))]
            if not np.array_equal(labels, self._labels):
                self._labels = labels
                self.chain.move_to(self._structure.layout(labels), SETTLING_SWEEPS)
            part = self.chain.run(sweeps // pieces)
            cells = labels if regions.are_several else labels[:0]
            parts.append(part._replace(regional=part.regional[cells]))
            self.draws.append(take_draw(self.chain, labels))
        links, moments, regional, evidence = _mixed(parts, np.full(pieces, 1 / pieces))
        sds = self.chain.levels.std(axis=1)
        factors = sds / sds[:, None]
        moments *= factors[..., None] ** np.arange(3)
        return Averages(links, moments, factors * regional, evidence)


class FieldSampler(Sampler):
    """An iteration is a sweep over all pairs. Every species is a column.

    Each of its chains has a strand for each account, and shares its sweeps by their weights.
    """

    def __init__(
        self,
        structure: Structure,
        targets: Integers,
        chains: int,
        stretch: int,
        rng: np.random.Generator,
    ) -> None:
        self._structure, self._targets, self._accounts = structure, targets, structure.accounts
        self._strands = [
            [Strand(structure, each, stretch, chains, *stream.spawn(1)) for each in self._accounts]
            for stream in rng.spawn(chains)
        ]
        self._rules = self._strands[0][0].chain.layout.community.rules
        # With its own column, a target that has no regulator can be judged too.
        judged = (self._rules != FORBIDDEN) | np.eye(len(self._rules), dtype=bool)
        self.chain_count, self.candidates = chains, judged[targets]
        self._links, self._sweeps = np.zeros((chains, len(self._accounts), *judged.shape)), 0

    def warm_up(self, iterations: int) -> None:
        chains = [strand.chain for strands in self._strands for strand in strands]
        for_each_chain(lambda chain: chains[chain].warm_up(iterations), len(chains))

    def advance(self, chain: int, iterations: Integers) -> Means:
        weights, sweeps, targets = weights_of(self._accounts), int(iterations[0]), self._targets
        parts = [
            strand.run(math.ceil(weight * sweeps))
            for strand, weight in zip(self._strands[chain], weights, strict=True)
        ]
        self._links[chain] += sweeps * np.array([part.links for part in parts])
        self._sweeps += sweeps * (chain == 0)
        links, moments, regional, evidence = _mixed(parts, weights)
        edges = np.where(self._rules == REQUIRED, 1.0, links * (self._rules != FORBIDDEN))
        effects = edges * moments[..., 1] / np.where(self._rules != FORBIDDEN, moments[..., 0], 1)
        others = moments[targets], regional.transpose(2, 3, 0, 1)[targets]
        return Means(edges[targets], effects[targets], np.tile(evidence, (len(targets), 1)), others)

    def end_round(self, means: Sequence[Means]) -> None:
        """The chains count an account's links far better than its pilot did."""
        counted = (self._rules != FORBIDDEN) | (self._rules.T != FORBIDDEN)
        self._accounts = [
            account._replace(links=np.where(counted, links, account.links))
            for account, links in zip(
                self._accounts, self._links.mean(axis=0) / self._sweeps, strict=True
            )
        ]

    def draws(self) -> list[Draw]:
        """From the chains in turn, and from the accounts with levels by their weights."""
        pools = [
            [draw for latest in zip(*(each.draws for each in own), strict=True) for draw in latest]
            for own in zip(*self._strands, strict=True)
        ]
        counts = (parsimony(self._accounts) * max(map(len, pools))).round().astype(int)
        return [
            draw for pool, count in zip(pools, counts, strict=True) for draw in pool[::-1][:count]
        ]

    def fits(self, sampled: Sampled, places: Floats) -> list[Fit]:
        """Effects are those of an edge that exists."""
        regions, fits = self._structure.regions, []
        maps = regions.maps(places) if regions.are_several else None
        for target, edges, history, moments, regional in zip(
            self._targets,
            sampled.means.edges,
            sampled.histories,
            *sampled.means.others,
            strict=True,
        ):
            own = self._rules[target] != FORBIDDEN
            weights, sums, squares = moments[own].T
            means = sums / weights
            reach = INTERVAL * np.sqrt((squares / weights - means**2).clip(min=0))
            coefficients = regional[own].astype(np.float32)
            fits.append(
                Fit(
                    np.where(self._rules[target, own] == REQUIRED, 1.0, edges[own]),
                    means,
                    history,
                    segments=float(1 + regions.labels.max(axis=(1, 2)).mean()),
                    maps=maps and replace(maps, coefficients=coefficients),
                    effect_intervals=np.column_stack([means - reach, means + reach]),
                )
            )
        return fits


def _mixed(parts: list[Averages], weights: Floats) -> Averages:
    return Averages(*(np.tensordot(weights, field, 1) for field in zip(*parts, strict=True)))
