"""Runs a sampler's chains in ever longer rounds, until they agree or reach a cap."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.fit import Diagnostics, Fit
from tanglebank.mcmc.convergence import diagnose
from tanglebank.mcmc.progress import Progress
from tanglebank.mcmc.sampler import Budget, Means, Sampler
from tanglebank.mcmc.threads import for_each_chain

FIRST_ROUNDS = 4
# A round that ends within this share of a run is dropped, in case the warm-up was too short.
BURN_IN = 0.2
# The bounds on the share by which a round lengthens a run.
LEAST_GROWTH, MOST_GROWTH = 0.15, 0.4
# The goal for the Monte Carlo error loosens from the first to the second. Even that is inside the
# verdict's limit, since stopping at the first check that passes favours an underestimated error.
FINE_ERROR, COARSE_ERROR = 0.004, 0.018
# A target that has reached the goal still moves what the others share, at this share of their pace.
IDLE_PACE = 0.25


class Sampled(NamedTuple):
    means: Means
    """Over all chains, and the rounds that count."""
    histories: list[tuple[Diagnostics, ...]]
    """Each target's diagnostics at each check."""
    candidates: Mask

    def fits(self) -> list[Fit]:
        """Each target's edges and their effects."""
        parts = zip(
            self.means.edges, self.means.effects, self.candidates, self.histories, strict=True
        )
        return [Fit(edges[own], effects[own], history) for edges, effects, own, history in parts]


class _Round(NamedTuple):
    lengths: Integers
    """(targets,)"""
    ends: Integers
    by_chain: Means
    """With a further first axis of chains, and without the `others`."""
    others: tuple[Floats, ...]


def sample(sampler: Sampler, budget: Budget) -> Sampled:
    """Where targets have their own pace, the cap is on the mean of their iterations."""
    targets, progress = len(sampler.candidates), Progress("iterations", budget.most, capped=True)
    sampler.warm_up(budget.warm_up)
    progress.step(budget.warm_up)

    done = np.full(targets, budget.warm_up)
    marks = np.linspace(budget.warm_up, min(budget.least, budget.most), FIRST_ROUNDS + 1)
    pending = [np.full(targets, length) for length in np.diff(marks.astype(int))]
    rounds: list[_Round] = []
    checks: list[list[Diagnostics]] = []
    while pending:
        lengths = pending.pop(0)
        done = done + lengths
        rounds.append(_run_round(sampler, lengths, done))
        progress.step(int(lengths.mean()))
        if pending:
            continue
        rounds = [each for each in rounds if (each.ends > BURN_IN * done).any()]
        weights = np.array([each.lengths * (each.ends > BURN_IN * done) for each in rounds])
        checks.append(_diagnose(sampler, rounds, weights))
        goal = _goal(done.mean() / budget.cheap)
        wanted = done * [_growth(check, goal) for check in checks[-1]]
        if wanted.any() and (allowance := budget.most - done.mean()) >= 1:
            wanted = wanted if sampler.paces_targets else np.full(targets, wanted.max())
            pending.append(_within(wanted, allowance))
    return Sampled(_averaged(rounds, weights), list(zip(*checks, strict=True)), sampler.candidates)


def _run_round(sampler: Sampler, lengths: Integers, ends: Integers) -> _Round:
    means = for_each_chain(partial(sampler.advance, iterations=lengths), sampler.chain_count)
    sampler.end_round(means)
    edges, effects, evidence, others = zip(*means, strict=True)
    return _Round(
        lengths,
        ends,
        Means(np.array(edges), np.array(effects), np.array(evidence)),
        tuple(np.mean(parts, axis=0) for parts in zip(*others, strict=True)),
    )


def _diagnose(sampler: Sampler, rounds: Sequence[_Round], weights: Integers) -> list[Diagnostics]:
    checks = []
    for target, columns in enumerate(sampler.candidates):
        own = weights[:, target]
        kept = [each.by_chain for each, weight in zip(rounds, own, strict=True) if weight]
        checks.append(
            diagnose(
                edges=np.array([means.edges[:, target, columns] for means in kept]),
                effects=np.array([means.effects[:, target, columns] for means in kept]),
                evidence=np.array([means.evidence[:, target] for means in kept]),
                lengths=own[own > 0],
                iterations=int(rounds[-1].ends[target]),
            )
        )
    return checks


def _goal(effort: float) -> float:
    """The error at which to stop, after this many times the iterations that are cheap."""
    return min(FINE_ERROR * math.sqrt(max(effort, 1)), COARSE_ERROR)


def _growth(check: Diagnostics, goal: float) -> float:
    """The share by which a target's run should grow, as errors fall with its square root."""
    if not check.converged:
        return MOST_GROWTH
    if check.error <= goal:
        return 0.0
    return min((check.error / goal) ** 2 - 1 + LEAST_GROWTH, MOST_GROWTH)


def _within(wanted: Floats, allowance: float) -> Integers:
    """Each target's next iterations: at least 1, and on average within the allowance."""
    extra = np.maximum(wanted, IDLE_PACE * wanted.mean())
    return 1 + (extra * min((allowance - 1) / extra.mean(), 1) + 1e-9).astype(np.int64)


def _averaged(rounds: Sequence[_Round], weights: Integers) -> Means:
    shares = weights / weights.sum(axis=0)

    def average(arrays: Sequence[Floats]) -> Floats:
        return np.einsum("rt,rt...->t...", shares, arrays)

    fields = zip(*(each.by_chain[:3] for each in rounds), strict=True)
    edges, effects, evidence = (average(list(np.mean(field, axis=1))) for field in fields)
    others = zip(*(each.others for each in rounds), strict=True)
    # An estimate that is right on average may pass 0 or 1 by its sampling error.
    return Means(edges.clip(0, 1), effects, evidence, tuple(map(average, others)))
