"""The chains over one model, their warm-up, and the draws that they keep."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.lanes import LANES
from tanglebank.mcmc.sampler import Means, Sampler
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.kinetic import tallies
from tanglebank.models.kinetic.dependence import inflation
from tanglebank.models.kinetic.draws import Draw, Reservoir
from tanglebank.models.kinetic.likelihood import SHIFTED
from tanglebank.models.kinetic.model import initial_shared, initial_states
from tanglebank.models.kinetic.state import UNUSED, Model, Shared, State
from tanglebank.models.kinetic.sweeps import Workload, advance, evaluate, refilter
from tanglebank.models.kinetic.tuning import Tuning, make_tuning, retune
from tanglebank.models.kinetic.work import PRECISION, Work, make_work

# Sweeps without any slots, which cost little, to find how well a target does without regulators.
UNREGULATED_SWEEPS = 100
# The warm-up's stages raise the likelihood's power by these shares, so chains do not settle early.
ANNEALING = (0.2, 0.4, 0.6, 0.8, 1, 1, 1, 1, 1, 1)
# The stages whose states say which values are wild.
VOTING = range(3, 7)
# The stage after which the residuals are judged, and of at most how many targets.
JUDGING, MOST_JUDGED = 5, 200
LEARNING = 0.3
# How often in a round a chain offers its state to the draws that are kept.
DRAWS_PER_ROUND = 10
# In place of a power of 0, by which the kernels would divide.
NO_POWER = 1e-12
# Where regulators add more to a target's log evidence than this, both in all and per observation,
# its power falls in proportion, down to the least.
FULL_POWER_GAIN, FULL_POWER_GAIN_EACH, LEAST_POWER = 12.0, 0.1, 0.4


class Chain(NamedTuple):
    states: State
    shared: Shared
    tuning: Tuning
    work: Work
    reservoir: Reservoir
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
                initial_shared(model, stream),
                make_tuning(model),
                make_work(model),
                Reservoir(model.steps, chains),
                stream,
            )
            for stream in rng.spawn(chains)
        ]
        targets, slots = np.nonzero(model.targets.reserved >= 0)
        self.candidates = model.targets.candidates > 0
        sources = model.targets.reserved[targets, slots]
        self.candidates[targets, sources] = True
        # The driver needs a column to judge, so the light's stands in where there is no other.
        self.candidates[:, -1] = ~self.candidates[:, :-1].any(axis=1)
        self.powers = np.full(len(self.candidates), 1.0 if power is None else max(power, NO_POWER))
        self.inflation = 1.0
        self._last_edges = np.zeros(self.candidates.shape)
        self._required = np.zeros_like(self.candidates)
        self._required[targets, sources] = np.isinf(model.targets.vacancy[targets, slots])

    def warm_up(self, iterations: int) -> None:
        """Anneal and tune, choose the powers, and bridge the values that most states find wild."""
        model = self.model
        unused = np.full_like(model.targets.reserved, UNUSED)
        self.model = model._replace(targets=model.targets._replace(reserved=unused))
        self._learn(UNREGULATED_SWEEPS, 1.0, LEARNING)
        self.model, unregulated = model, self._evidence()

        observations = np.isfinite(model.targets.observed).sum(axis=1)
        trusted, votes = np.maximum(FULL_POWER_GAIN_EACH * observations, FULL_POWER_GAIN), []
        for stage, share in enumerate(ANNEALING):
            self._learn(iterations // len(ANNEALING), share, LEARNING / (1 + stage))
            if stage > VOTING[-1]:
                continue
            if self._chooses_powers:
                if stage == JUDGING:
                    self.inflation = min(inflation(self._residuals()), 1 / LEAST_POWER)
                gain = self._evidence() - unregulated
                wanted = np.minimum(trusted / np.maximum(gain, trusted), 1 / self.inflation)
                self.powers = wanted.clip(LEAST_POWER)
            if stage in VOTING:
                votes += [chain.states.wild.copy() for chain in self.chains]
            if stage == VOTING[-1] and (wild := np.mean(votes, axis=0) > 0.5).any():
                self.model = self._bridged(wild)

    def advance(self, chain: int, iterations: Integers) -> Means:
        return self._run(chain, Workload(iterations, self.powers, 0.0))

    def end_round(self, means: Sequence[Means]) -> None:
        self._last_edges = np.mean([each.edges for each in means], axis=0).clip(0, 1)
        retune([chain.tuning for chain in self.chains], self.model)

    @property
    def draws(self) -> list[Draw]:
        return [draw for chain in self.chains for draw in chain.reservoir.draws]

    def _learn(self, sweeps: int, share: float, learning: float) -> None:
        workload = Workload(np.full(len(self.powers), sweeps), share * self.powers, learning)
        self.end_round(for_each_chain(partial(self._run, workload=workload), self.chain_count))

    def _run(self, chain: int, workload: Workload) -> Means:
        """An edge has two estimates. Each is weighted where the last round finds it steadier."""
        states, shared, tuning, work, reservoir, rng = self.chains[chain]
        targets, sources = self.candidates.shape
        counts = np.zeros((targets, len(tallies.TALLIES), sources))
        totals = np.zeros((targets, len(tallies.TOTALS)))
        parts = 1 if workload.learning else DRAWS_PER_ROUND
        for sweeps in np.diff(np.arange(parts + 1)[:, None] * workload.sweeps // parts, axis=0):
            part = workload._replace(sweeps=sweeps)
            advance(self.model, states, shared, tuning, work, part, counts, totals, rng)
            if not workload.learning:
                reservoir.offer(states, shared, sweeps.mean(), rng)
        presence, share, visits, effects, *others = counts.swapaxes(0, 1) / workload.sweeps[:, None]
        evidence, unregulated = np.hsplit(totals / workload.sweeps[:, None], [tallies.UNREGULATED])
        edges = self._last_edges * presence + (1 - self._last_edges) * share
        edges[self._required] = 1
        return Means(edges, effects, evidence, (visits, *others, unregulated))

    def _evidence(self) -> Floats:
        """(targets,): the mean log evidence of the chains' present states, at full power."""
        totals = np.zeros(len(self.powers))
        for states, shared, _, work, _, _ in self.chains:
            for index in range(len(totals)):
                work.weights[:] = 0
                evaluate(self.model, states, index, shared.release.repeat(LANES), 1.0, work)
                totals[index] += work.weights[0]
        return totals / self.chain_count

    def _residuals(self) -> Floats:
        """(chains, some targets, measurements): the present states' standardised innovations."""
        steps, observed = self.model.steps, self.model.targets.observed
        judged = range(0, len(observed), 1 + (len(observed) - 1) // MOST_JUDGED)
        residuals = np.zeros((self.chain_count, len(judged), observed.shape[1]))
        series = np.repeat(np.arange(len(steps.bounds) - 1), np.diff(steps.bounds))
        for own, (states, shared, _, work, _, _) in zip(residuals, self.chains, strict=True):
            columns = work.columns
            for row, index in zip(own, judged, strict=True):
                evaluate(self.model, states, index, shared.release.repeat(LANES), 1.0, work)
                refilter(steps, observed[index] - states.offsets[index], shared.release[0], work)
                innovations, drawn = (
                    columns.innovations.reshape(-1, LANES),
                    states.coefficients[index],
                )
                shifts = columns.variances * (columns.overlaps.reshape(-1, LANES) @ drawn)
                row[:] = shifts[series] * innovations[:, SHIFTED] - innovations @ drawn
                row *= np.sqrt(columns.filter[:, PRECISION])
        return residuals
