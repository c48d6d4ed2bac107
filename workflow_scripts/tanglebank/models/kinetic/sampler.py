"""The chains over one model, and their warm-up."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.lanes import LANES
from tanglebank.mcmc.sampler import Means, Sampler
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.kinetic.model import UNUSED, Model, Shared, State, initial_states
from tanglebank.models.kinetic.sweeps import Workload, advance, evaluate
from tanglebank.models.kinetic.tuning import Tuning, make_tuning, retune
from tanglebank.models.kinetic.work import Work, make_work

# Sweeps without any slots, which cost little, to find how well a target does without regulators.
UNREGULATED_SWEEPS = 100
# The warm-up's stages raise the likelihood's power by these shares, so chains do not settle early.
ANNEALING = (0.2, 0.4, 0.6, 0.8, 1, 1, 1, 1, 1, 1)
# The stages whose states say which values are wild.
VOTING = range(3, 7)
LEARNING = 0.3
# Where regulators add more than this to the log evidence per observation, the power falls in
# proportion, down to the least.
FULL_POWER_GAIN, LEAST_POWER = 0.2, 0.4


class Chain(NamedTuple):
    states: State
    shared: Shared
    tuning: Tuning
    work: Work
    rng: np.random.Generator


class KineticSampler(Sampler):
    """An iteration is a sweep of one target. The columns are the model's sources.

    `bridged` makes the model, given any values (targets, samples) that are to be taken as wild.
    Each target's power is chosen in the warm-up, unless `power` is given.
    """

    paces_targets = True

    def __init__(
        self,
        bridged: Callable[[Mask | None], Model],
        power: float | None,
        chains: int,
        rng: np.random.Generator,
    ) -> None:
        self._bridged, self._chooses_powers = bridged, power is None
        self.model = model = bridged(None)
        self.chain_count = chains
        self.chains = [
            Chain(
                initial_states(model),
                Shared(np.ones(len(model.sources.lags)), stream.choice(model.releases, 1)),
                make_tuning(model),
                make_work(model),
                stream,
            )
            for stream in rng.spawn(chains)
        ]
        targets, slots = np.nonzero(np.isinf(model.targets.vacancy))
        self._required = np.zeros(model.targets.candidates.shape, bool)
        self._required[targets, model.targets.reserved[targets, slots]] = True
        self.candidates = self._required | (model.targets.candidates > 0)
        self.powers = np.full(len(self.candidates), 1.0 if power is None else power)
        self._last_edges = np.zeros(self.candidates.shape)

    def warm_up(self, iterations: int) -> None:
        """Anneal and tune, choose the powers, and bridge the values that most states find wild."""
        model = self.model
        unused = np.full_like(model.targets.reserved, UNUSED)
        self.model = model._replace(targets=model.targets._replace(reserved=unused))
        self._learn(UNREGULATED_SWEEPS, 1.0, LEARNING)
        self.model, unregulated = model, self._evidence_per_observation()

        votes = []
        for stage, share in enumerate(ANNEALING):
            self._learn(iterations // len(ANNEALING), share, LEARNING / (1 + stage))
            retune([chain.tuning for chain in self.chains], self.model)
            if stage > VOTING[-1]:
                continue
            if self._chooses_powers:
                gain = self._evidence_per_observation() - unregulated
                self.powers = (FULL_POWER_GAIN / gain.clip(FULL_POWER_GAIN)).clip(LEAST_POWER)
            if stage in VOTING:
                votes += [chain.states.wild.copy() for chain in self.chains]
            if stage == VOTING[-1] and (wild := np.mean(votes, axis=0) > 0.5).any():
                self.model = self._bridged(wild)

    def advance(self, chain: int, iterations: Integers) -> Means:
        return self._run(chain, Workload(iterations, self.powers, 0.0))

    def end_round(self, means: Sequence[Means]) -> None:
        self._last_edges = np.mean([each.edges for each in means], axis=0).clip(0, 1)

    def _learn(self, sweeps: int, share: float, learning: float) -> None:
        workload = Workload(np.full(len(self.powers), sweeps), share * self.powers, learning)
        self.end_round(for_each_chain(partial(self._run, workload=workload), self.chain_count))

    def _run(self, chain: int, workload: Workload) -> Means:
        """An edge has two estimates. Each is weighted where the last round finds it steadier."""
        states, shared, tuning, work, rng = self.chains[chain]
        targets, sources = self.candidates.shape
        tallies, evidence = np.zeros((targets, 3, sources)), np.zeros((targets, 2))
        advance(self.model, states, shared, tuning, work, workload, tallies, evidence, rng)
        presence, share, effects = tallies.swapaxes(0, 1) / workload.sweeps[:, None]
        edges = self._last_edges * presence + (1 - self._last_edges) * share
        edges[self._required] = 1
        return Means(edges, effects, evidence / workload.sweeps[:, None])

    def _evidence_per_observation(self) -> Floats:
        """(targets,): the mean log evidence of the chains' present states, at full power."""
        observed = self.model.targets.observed[:, self.model.steps.first + 1]
        totals = np.zeros(len(observed))
        for states, shared, _, work, _ in self.chains:
            for index in range(len(totals)):
                work.weights[:] = 0
                evaluate(self.model, states, index, shared.release.repeat(LANES), 1.0, work)
                totals[index] += work.weights[0]
        return totals / self.chain_count / np.isfinite(observed).sum(axis=1).clip(1)
