"""Several chains over one model, and their warm-up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.compiled.lanes import LANES
from tanglebank.models.kinetic.chain import Plan, advance, evaluate
from tanglebank.models.kinetic.model import UNUSED, Model, Shared, State, initial_states
from tanglebank.models.kinetic.tuning import make_tuning, retune
from tanglebank.models.kinetic.work import make_work

# Sweeps without any slots, which cost little, to find how well a target does without regulators.
UNREGULATED_SWEEPS = 100
# The warm-up's stages raise the likelihood's power by these shares, so chains do not settle early.
ANNEALING = (0.2, 0.4, 0.6, 0.8, 1, 1, 1, 1, 1, 1)
# The stages whose states say which values are wild.
VOTING = range(3, 7)
LEARNING = 0.1
# Where regulators add more than this to the log evidence per observation, the power falls in
# proportion, down to the least.
FULL_POWER_GAIN, LEAST_POWER = 0.2, 0.4


class Chain(NamedTuple):
    states: State
    shared: Shared
    rng: np.random.Generator


class Chains:
    def __init__(self, model: Model, count: int, rng: np.random.Generator) -> None:
        self.model, self._tuning, self._work = model, make_tuning(model), make_work(model)
        self.members = [
            Chain(
                initial_states(model),
                Shared(np.ones(len(model.sources.lags)), stream.choice(model.releases, 1)),
                stream,
            )
            for stream in rng.spawn(count)
        ]

    def advance(self, plan: Plan) -> tuple[Floats, Floats]:
        """Means of the tallies (chains, targets, 3, sources) and moments (chains, targets, 2)."""
        shape = (len(self.members), len(plan.sweeps))
        tallies, moments = (
            np.zeros((*shape, 3, len(self.model.sources.lags))),
            np.zeros((*shape, 2)),
        )
        for (states, shared, rng), tally, moment in zip(
            self.members, tallies, moments, strict=True
        ):
            advance(self.model, states, shared, self._tuning, self._work, plan, tally, moment, rng)
        return tallies / plan.sweeps[:, None, None], moments / plan.sweeps[:, None]

    def warm_up(self, sweeps: int, power: float | None, bridge: Callable[[Mask], Model]) -> Floats:
        """Anneal and tune, and return each target's power, which is chosen unless it is given.

        Values that most states take to be wild, (targets, samples), go to `bridge`, whose model
        replaces this one.
        """
        model, count = self.model, len(self.model.targets.observed)
        powers = np.full(count, 1.0 if power is None else power)
        unused = np.full_like(model.targets.reserved, UNUSED)
        self.model = model._replace(targets=model.targets._replace(reserved=unused))
        self.advance(Plan(np.full(count, UNREGULATED_SWEEPS), powers, LEARNING))
        self.model, unregulated = model, self._evidence_per_observation()

        lengths, votes = np.full(count, sweeps // len(ANNEALING)), []
        for stage, share in enumerate(ANNEALING):
            self.advance(Plan(lengths, share * powers, LEARNING / (1 + stage)))
            retune(self._tuning, self.model)
            if stage > VOTING[-1]:
                continue
            if power is None:
                gain = self._evidence_per_observation() - unregulated
                powers = (FULL_POWER_GAIN / gain.clip(FULL_POWER_GAIN)).clip(LEAST_POWER)
            if stage in VOTING:
                votes += [chain.states.wild.copy() for chain in self.members]
            if stage == VOTING[-1] and (wild := np.mean(votes, axis=0) > 0.5).any():
                self.model = bridge(wild)
        return powers

    def _evidence_per_observation(self) -> Floats:
        """(targets,): the mean log evidence of the chains' present states, at full power."""
        observed = self.model.targets.observed[:, self.model.steps.first + 1]
        totals = np.zeros(len(observed))
        for index in range(len(totals)):
            self._work.weights[:] = 0
            for states, shared, _ in self.members:
                evaluate(self.model, states, index, shared.release.repeat(LANES), 1.0, self._work)
            totals[index] = self._work.weights[0]
        return totals / len(self.members) / np.isfinite(observed).sum(axis=1).clip(1)
