"""Runs several chains in ever longer rounds, until they agree or reach a cap."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.fit import Diagnostics
from tanglebank.mcmc.convergence import diagnose
from tanglebank.mcmc.progress import Progress
from tanglebank.models.regression.chain import advance, start_chains
from tanglebank.models.regression.hierarchy import make_hierarchy
from tanglebank.models.regression.leaps import end_round, make_leaps
from tanglebank.models.regression.model import make_model
from tanglebank.models.regression.posterior import Posterior
from tanglebank.models.regression.replica import make_workspace
from tanglebank.models.regression.specification import NO_LEAPING, Family, Schedule, Target
from tanglebank.models.regression.tally import (
    EVIDENCE,
    EVIDENCE_SQUARED,
    SEGMENTS,
    Tally,
    make_tally,
)

# Only the last rounds count, so the burn-in is about a fifth of a run however long it gets.
GROWTH = 1.4
KEPT_ROUNDS = 5
TUNING_ROUNDS = 3
FINE_ERROR = 0.004
COARSE_ERROR = 0.012

Rounds = Sequence[tuple[int, Tally]]


def sample(
    targets: Sequence[Target], family: Family, schedule: Schedule, rng: np.random.Generator
) -> list[Posterior]:
    model, powers = make_model(targets, family), np.array(schedule.powers)
    room, hierarchy = make_workspace(model), make_hierarchy(model, family, schedule.chains)
    fixed = targets[0].partition.fixed
    chains = start_chains(model, schedule.chains, len(powers), fixed, rng)
    cut_moves = 0 if fixed or model.most_segments == 1 else schedule.cut_moves
    leaping = schedule.leaping if cut_moves and powers[0] == 1 else NO_LEAPING
    leaps = make_leaps(model, len(room.fitter.columns), leaping)
    first = model.regressions.forced
    columns = [slice(first, first + len(target.problem.regulators)) for target in targets]

    kept: deque[tuple[int, Tally]] = deque(maxlen=KEPT_ROUNDS)
    checks: list[list[Diagnostics]] = []
    done, progress = 0, Progress("iterations", schedule.most_iterations)
    for number, length in enumerate(_round_lengths(schedule), start=1):
        tally = make_tally(model, schedule.chains, len(powers))
        done += length
        rate = leaping.rate_at(done)
        advance(model, hierarchy, room, leaps, chains, powers, length, cut_moves, rate, tally, rng)
        end_round(leaps)
        progress.step(length)
        if number <= TUNING_ROUNDS:
            powers = _levelled(powers, tally.refusals)
            continue
        kept.append((length, tally))
        if len(kept) == KEPT_ROUNDS:
            checks.append([_diagnose(kept, index, own, done) for index, own in enumerate(columns)])
            goal = _goal(done / schedule.least_iterations)
            if all(check.converged and check.error <= goal for check in checks[-1]):
                break

    draws = schedule.chains * sum(length for length, _ in kept)
    fields = zip(*(tally for _, tally in kept), strict=True)
    means = Tally(*(np.sum(parts, axis=0) / draws for parts in fields))
    return [
        _posterior(means, index, columns[index], target, history)
        for index, (target, *history) in enumerate(zip(targets, *checks, strict=True))
    ]


def _round_lengths(schedule: Schedule) -> list[int]:
    """Lengths that grow by GROWTH and add up to the cap, first diagnosed at about the least."""
    checks = math.log(schedule.most_iterations / max(schedule.least_iterations, 100), GROWTH)
    ends = GROWTH ** np.arange(TUNING_ROUNDS + KEPT_ROUNDS + max(0, int(checks)) + 1)
    ends = (ends - 1) / (ends[-1] - 1) * schedule.most_iterations
    return np.diff(ends.round().astype(int)).tolist()


def _goal(effort: float) -> float:
    """The error at which to stop, after this many times the least iterations.

    Precision is taken while it is cheap. Even the loosest goal is well inside the verdict's limit,
    since stopping at the first check that passes favours an error that is underestimated.
    """
    return min(FINE_ERROR * math.sqrt(max(effort, 1)), COARSE_ERROR)


def _levelled(powers: Floats, refusals: Floats) -> Floats:
    """A ladder with the same ends on which all neighbours should refuse to trade equally often."""
    if len(powers) < 3:
        return powers
    barrier = np.r_[0, np.cumsum(refusals + 1e-9)]
    levels = np.linspace(0, barrier[-1], len(powers))
    return np.exp(np.interp(levels, barrier, np.log(powers)))


def _diagnose(kept: Rounds, target: int, columns: slice, done: int) -> Diagnostics:
    edges = [tally.edges[:, target, columns] / length for length, tally in kept]
    evidence = [
        tally.scalars[:, target, [EVIDENCE, EVIDENCE_SQUARED]] / length for length, tally in kept
    ]
    lengths = np.array([length for length, _ in kept], float)
    return diagnose(np.array(edges), np.array(evidence), lengths, done)


def _posterior(
    means: Tally, index: int, columns: slice, target: Target, history: Sequence[Diagnostics]
) -> Posterior:
    x_cells, y_cells = target.partition.cells
    effects = means.effects[index, :x_cells, :y_cells, columns]
    boundaries = means.boundaries[index, :, :x_cells, :y_cells]
    # Cells i <= j share a segment that starts at or before i and ends after j.
    spans = means.spans[index, :x_cells, 1 : x_cells + 1] / y_cells
    together = np.triu(spans.cumsum(axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1])
    return Posterior(
        # A sum over slots is right on average, but may pass 1 by its sampling error.
        scores=means.edges[:, index, columns].sum(axis=0).clip(max=1),
        coefficients=effects.cumsum(axis=0).cumsum(axis=1),
        x_co_occurrence=np.maximum(together, together.T).clip(max=1),
        x_boundaries=boundaries[0].cumsum(axis=1)[1:].clip(0, 1),
        y_boundaries=boundaries[1].cumsum(axis=0)[:, 1:].clip(0, 1),
        segments=float(means.scalars[:, index, SEGMENTS].sum()),
        history=tuple(history),
    )
