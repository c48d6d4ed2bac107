"""The chains over one community, from their start to each target's Fit."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from tanglebank.arrays import Floats, Integers
from tanglebank.fit import Fit, Maps
from tanglebank.mcmc.driver import Sampled
from tanglebank.mcmc.sampler import Means, Sampler
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.field.chain import Chain
from tanglebank.models.field.pilots import Structure
from tanglebank.models.field.priors import FORBIDDEN, REQUIRED
from tanglebank.models.field.regions import Regions
from tanglebank.problems import Question

INTERVAL = float(ndtri(0.95))


class FieldSampler(Sampler):
    """An iteration is a sweep over all pairs. Every species is a column."""

    def __init__(
        self,
        structure: Structure,
        question: Question,
        chains: int,
        stretch: int,
        rng: np.random.Generator,
    ) -> None:
        """The sites are visited once in each `stretch` of sweeps."""
        layout, gradients, self._regions = structure
        self._stretch = stretch
        self._targets = np.searchsorted(question.variables, question.targets)
        self._rules = layout.community.rules[self._targets]
        self.chain_count, self.candidates = chains, self._rules != FORBIDDEN
        self._chains = [Chain(layout, gradients, stream) for stream in rng.spawn(chains)]

    def warm_up(self, iterations: int) -> None:
        chains = self._chains
        for_each_chain(lambda chain: chains[chain].warm_up(iterations, self._stretch), len(chains))

    def advance(self, chain: int, iterations: Integers) -> Means:
        links, moments, regional, evidence = self._chains[chain].run(
            int(iterations[0]), self._stretch
        )
        edges = np.where(self._rules == REQUIRED, 1.0, links[self._targets])
        moments = moments[self._targets]
        effects = edges * moments[..., 1] / np.where(self.candidates, moments[..., 0], 1)
        others = moments, regional[:, self._targets].transpose(1, 2, 0)
        return Means(edges, effects, np.tile(evidence, (len(edges), 1)), others)

    def fits(self, sampled: Sampled) -> list[Fit]:
        """Effects are in s.d.s of the levels, and are those of an edge that exists."""
        levels = [own.levels[:, : own.count] for chain in self._chains for own in chain.sites]
        sds, fits = np.hstack(levels).std(axis=1), []
        for target, fit, rules, moments, regional in zip(
            self._targets, sampled.fits(), self._rules, *sampled.means.others, strict=True
        ):
            own = rules != FORBIDDEN
            factors = sds[own] / sds[target]
            weights, sums, squares = moments[own].T
            means = factors * sums / weights
            reach = INTERVAL * np.sqrt((factors**2 * squares / weights - means**2).clip(min=0))
            fits.append(
                replace(
                    fit,
                    scores=np.where(rules[own] == REQUIRED, 1.0, fit.scores),
                    effects=means,
                    effect_intervals=np.column_stack([means - reach, means + reach]),
                    segments=float(regional.shape[1]),
                    maps=self._regions and _maps(self._regions, factors[:, None] * regional[own]),
                )
            )
        return fits


def _maps(regions: Regions, effects: Floats) -> Maps:
    """From a target's `effects` (regulators, R)."""
    labels, sites = regions.labels, np.zeros(regions.labels.shape, np.int64)
    np.add.at(sites, tuple(regions.cells), 1)
    return Maps(
        regions.x_borders,
        regions.y_borders,
        sites,
        x_boundaries=(np.diff(labels, axis=0) != 0).astype(float),
        y_boundaries=(np.diff(labels, axis=1) != 0).astype(float),
        x_co_occurrence=(labels[:, None] == labels).mean(axis=2),
        coefficients=effects[:, labels].astype(np.float32),
    )
