"""Runs several chains in ever longer rounds, until they agree or reach a cap."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.bayes.chain import advance, make_workspace, start_chain
from tanglebank.bayes.convergence import MAX_ERROR, diagnose
from tanglebank.bayes.model import Model
from tanglebank.bayes.tally import EVIDENCE, EVIDENCE_SQUARED, Tally, make_tally
from tanglebank.fit import Diagnostics
from tanglebank.progress import Progress

# Only the last rounds count, so the burn-in is about a fifth of a run however long it gets.
GROWTH = 1.4
KEPT_ROUNDS = 5
TUNING_ROUNDS = 3
FINE_ERROR = 0.004


@dataclass(frozen=True)
class Schedule:
    """Iterations are counted per chain."""

    chains: int
    powers: tuple[float, ...]
    """The ladder to start from. Its inner rungs move while the chains warm up."""
    cut_moves: int
    least_iterations: int
    most_iterations: int


@dataclass(frozen=True, eq=False)
class Sample:
    means: Tally
    history: tuple[Diagnostics, ...]


def sample(model: Model, schedule: Schedule, rng: np.random.Generator) -> Sample:
    room, powers = make_workspace(model), np.array(schedule.powers)
    chains = [start_chain(model, len(powers), rng) for _ in range(schedule.chains)]
    kept: deque[tuple[int, list[Tally]]] = deque(maxlen=KEPT_ROUNDS)
    history, done, progress = [], 0, Progress("iterations", schedule.most_iterations)
    for number, length in enumerate(_round_lengths(schedule), start=1):
        tallies = [make_tally(model, len(powers)) for _ in chains]
        for chain, tally in zip(chains, tallies, strict=True):
            advance(model, room, chain, powers, length, schedule.cut_moves, tally, rng)
        done += length
        progress.step(length)
        if number <= TUNING_ROUNDS:
            powers = _levelled(powers, np.sum([tally.refusals for tally in tallies], axis=0))
            continue
        kept.append((length, tallies))
        if len(kept) == KEPT_ROUNDS:
            history.append(_diagnose(model, kept, done))
            if history[-1].converged and history[-1].error <= _goal(
                done / schedule.most_iterations
            ):
                break

    draws = schedule.chains * sum(length for length, _ in kept)
    fields = zip(*(tally for _, tallies in kept for tally in tallies), strict=True)
    return Sample(Tally(*(np.sum(parts, axis=0) / draws for parts in fields)), tuple(history))


def _round_lengths(schedule: Schedule) -> list[int]:
    """Lengths that grow by GROWTH and add up to the cap, first diagnosed at about the least."""
    checks = math.log(schedule.most_iterations / max(schedule.least_iterations, 100), GROWTH)
    ends = GROWTH ** np.arange(TUNING_ROUNDS + KEPT_ROUNDS + max(0, int(checks)) + 1)
    ends = (ends - 1) / (ends[-1] - 1) * schedule.most_iterations
    return np.diff(ends.round().astype(int)).tolist()


def _goal(spent: float) -> float:
    """The error at which to stop with this share of the cap spent: cheap precision is taken."""
    return max(FINE_ERROR, MAX_ERROR * math.sqrt(spent))


def _levelled(powers: Floats, refusals: Floats) -> Floats:
    """A ladder with the same ends on which all neighbours should refuse to trade equally often."""
    if len(powers) < 3:
        return powers
    barrier = np.r_[0, np.cumsum(refusals + 1e-9)]
    levels = np.linspace(0, barrier[-1], len(powers))
    return np.exp(np.interp(levels, barrier, np.log(powers)))


def _diagnose(model: Model, kept: deque[tuple[int, list[Tally]]], done: int) -> Diagnostics:
    lengths = np.array([length for length, _ in kept], float)
    edges = np.array([[tally.edges for tally in tallies] for _, tallies in kept])
    scalars = np.array([[tally.scalars for tally in tallies] for _, tallies in kept])
    return diagnose(
        edges[..., model.candidates] / lengths[:, None, None],
        scalars[..., [EVIDENCE, EVIDENCE_SQUARED]] / lengths[:, None, None],
        lengths,
        done,
    )
