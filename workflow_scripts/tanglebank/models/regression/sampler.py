"""The chains of a Bayesian regression, and the Posterior of each of its targets."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.fit import Diagnostics
from tanglebank.mcmc.driver import sample
from tanglebank.mcmc.sampler import Means, Sampler
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.regression.hierarchy import Hierarchy, make_hierarchy
from tanglebank.models.regression.ladders import Ladders, Moves, advance, start_ladders
from tanglebank.models.regression.leaps import Leaps, make_leaps, pool_states
from tanglebank.models.regression.model import Model, make_model, with_own_scratch
from tanglebank.models.regression.posterior import Posterior
from tanglebank.models.regression.replica import Workspace, make_workspace
from tanglebank.models.regression.specification import NO_LEAPING, Family, Schedule, Target
from tanglebank.models.regression.tally import Tally, make_tally

TUNING_ROUNDS = 3


class Chain(NamedTuple):
    model: Model
    hierarchy: Hierarchy
    room: Workspace
    leaps: Leaps
    ladders: Ladders
    rng: np.random.Generator


class RegressionSampler(Sampler):
    paces_targets = True

    def __init__(
        self,
        targets: Sequence[Target],
        family: Family,
        schedule: Schedule,
        rng: np.random.Generator,
    ) -> None:
        model, fixed = make_model(targets, family), targets[0].partition.fixed
        self._powers, self.chain_count = np.array(schedule.powers), schedule.chains
        self._cut_moves = 0 if fixed or model.most_segments == 1 else schedule.cut_moves
        self._leaping = schedule.leaping if self._cut_moves and self._powers[0] == 1 else NO_LEAPING
        rooms = [make_workspace(model) for _ in range(schedule.chains)]
        leaps = make_leaps(model, len(rooms[0].fitter.columns), self._leaping, schedule.chains)
        self._chains = [
            Chain(
                with_own_scratch(model),
                make_hierarchy(model, family),
                room,
                own_leaps,
                start_ladders(model, len(self._powers), fixed, stream),
                stream,
            )
            for room, own_leaps, stream in zip(rooms, leaps, rng.spawn(len(rooms)), strict=True)
        ]
        self._done = [0] * schedule.chains
        self._refusals = np.zeros((schedule.chains, len(self._powers) - 1))

        columns = np.arange(model.regressions.response + 1) - model.regressions.forced
        counts = np.array([len(target.problem.regulators) for target in targets])
        self.candidates = (columns >= 0) & (columns < counts[:, None])
        self._corner_shares = np.zeros((len(targets), *np.add(model.cells, 1)))
        for target, shares in zip(targets, self._corner_shares, strict=True):
            rows = target.partition.rows_in_cells()
            beyond = rows[::-1, ::-1].cumsum(axis=0).cumsum(axis=1)[::-1, ::-1]
            shares[: rows.shape[0], : rows.shape[1]] = beyond / rows.sum()

    def warm_up(self, iterations: int) -> None:
        lengths = np.full(len(self.candidates), iterations // TUNING_ROUNDS)
        for _ in range(TUNING_ROUNDS):
            for_each_chain(partial(self._run, lengths=lengths), self.chain_count)
            self.end_round(())

    def advance(self, chain: int, iterations: Integers) -> Means:
        *totals, refusals = self._run(chain, iterations)
        means = Tally._make([*((total.T / iterations).T for total in totals), refusals])
        return Means(
            means.edges,
            np.einsum("txy,txyc->tc", self._corner_shares, means.effects),
            means.evidence,
            (means.effects, means.boundaries, means.spans, means.segments),
        )

    def end_round(self, means: Sequence[Means]) -> None:
        """Move the ladder's inner rungs, and let the chains see one another's states."""
        self._powers = _levelled(self._powers, self._refusals.sum(axis=0))
        if self._leaping.rate:
            pool_states([chain.leaps for chain in self._chains])

    def _run(self, chain: int, lengths: Integers) -> Tally:
        model, hierarchy, room, leaps, ladders, rng = self._chains[chain]
        self._done[chain] += int(lengths.max())
        rate, tally = self._leaping.rate_at(self._done[chain]), make_tally(model, len(self._powers))
        moves = Moves(self._powers, self._cut_moves, rate)
        advance(model, hierarchy, room, leaps, ladders, moves, lengths, tally, rng)
        self._refusals[chain] = tally.refusals
        return tally


def sample_posteriors(
    targets: Sequence[Target], family: Family, schedule: Schedule, rng: np.random.Generator
) -> list[Posterior]:
    sampler = RegressionSampler(targets, family, schedule, rng)
    means, histories, _ = sample(sampler, schedule.budget)
    return [
        _posterior(means, index, np.flatnonzero(columns), target, history)
        for index, (columns, target, history) in enumerate(
            zip(sampler.candidates, targets, histories, strict=True)
        )
    ]


def _levelled(powers: Floats, refusals: Floats) -> Floats:
    """A ladder with the same ends on which all neighbours should refuse to trade equally often."""
    if len(powers) < 3:
        return powers
    barrier = np.r_[0, np.cumsum(refusals + 1e-9)]
    levels = np.linspace(0, barrier[-1], len(powers))
    return np.exp(np.interp(levels, barrier, np.log(powers)))


def _posterior(
    means: Means, index: int, columns: Integers, target: Target, history: tuple[Diagnostics, ...]
) -> Posterior:
    x_cells, y_cells = target.partition.cells
    effects, boundaries, spans, segments = (mean[index] for mean in means.others)
    boundaries = boundaries[:, :x_cells, :y_cells]
    # Cells i <= j share a segment that starts at or before i and ends after j.
    spans = spans[:x_cells, 1 : x_cells + 1] / y_cells
    together = np.triu(spans.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1])
    return Posterior(
        scores=means.edges[index, columns],
        coefficients=effects[:x_cells, :y_cells, columns].cumsum(axis=0).cumsum(axis=1),
        x_co_occurrence=np.maximum(together, together.T).clip(max=1),
        x_boundaries=boundaries[0].cumsum(axis=1)[1:].clip(0, 1),
        y_boundaries=boundaries[1].cumsum(axis=0)[:, 1:].clip(0, 1),
        segments=float(segments),
        history=history,
    )
