"""Moves of the parents, δ and σ² with the change-points summed out.

With many change-points, each parent set is held in place by the δ, σ² and segmentation that suit
it, and moving one cut at a time takes thousands of iterations to get anywhere. So a move may also
leap to the parents of a state from an earlier round, and shift δ and σ² as that state's differ
from those of one with the present parents.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.draws import accept, below
from tanglebank.compiled.jit import inlined, inner
from tanglebank.models.regression.coupling import draw_precisions
from tanglebank.models.regression.cuts import CutPrior
from tanglebank.models.regression.filtering import (
    Filter,
    covers,
    draw_change_points,
    make_filter,
    sum_over_segmentations,
)
from tanglebank.models.regression.model import Model
from tanglebank.models.regression.regression import Regression, log_delta_density
from tanglebank.models.regression.replica import Replica, Workspace, refit, select_replica
from tanglebank.models.regression.set_prior import SetPrior
from tanglebank.models.regression.specification import Leaping

REMEMBERED = 64


class States(NamedTuple):
    slots: Integers
    """(targets, room, fan-in), each state's sorted."""
    scales: Floats
    """(targets, room, 2): log δ and log(1/σ²)."""
    counts: Integers
    """(targets,): how many states there have been, which may be more than there is room for."""


class Leaps(NamedTuple):
    """A chain remembers its `own` states, and proposes those of all chains from earlier rounds.
    These change only between rounds, so within a round each chain stays a Markov chain."""

    proposals: int
    sieve: Filter
    own: States
    past: States
    held: Integers
    """(fan-in,): the slots before a proposal."""


def make_leaps(model: Model, columns: int, leaping: Leaping, chains: int) -> list[Leaps]:
    def states(room: int) -> States:
        shape = model.targets, room if leaping.rate else 0
        slots = np.zeros((*shape, model.fan_in), np.int64)
        return States(slots, np.zeros((*shape, 2)), np.zeros(model.targets, np.int64))

    cells, past = model.cells[0] if leaping.rate else 0, states(chains * REMEMBERED)
    return [
        Leaps(
            proposals=leaping.proposals,
            sieve=make_filter(cells, columns, most_segments=len(model.cut_priors.by_counts)),
            own=states(REMEMBERED),
            past=past,
            held=np.zeros(model.fan_in, np.int64),
        )
        for _ in range(chains)
    ]


def pool_states(chains: Sequence[Leaps]) -> None:
    past = chains[0].past
    past.counts[:] = 0
    for own in (leaps.own for leaps in chains):
        for target, count in enumerate(own.counts.clip(max=REMEMBERED)):
            places = slice(past.counts[target], past.counts[target] + count)
            past.slots[target, places] = own.slots[target, :count]
            past.scales[target, places] = own.scales[target, :count]
            past.counts[target] += count


@inner
def move_over_segmentations(
    regression: Regression,
    set_prior: SetPrior,
    cut_prior: CutPrior,
    delta_prior: tuple[float, float],
    room: Workspace,
    leaps: Leaps,
    replica: Replica,
    rng: np.random.Generator,
) -> None:
    """Metropolis-Hastings steps on the parents, δ and σ², then a draw of the change-points."""
    state, slots = replica.scalars[0], replica.slots
    segments = refit(regression, cut_prior, room, replica)[0]
    draw_precisions(regression, room.fitter, room.boxes[:segments], rng)
    log_delta, log_precision = state["log_delta"], math.log(room.fitter.precisions[0])
    current, density = 0, -np.inf
    # The first step proposes the state itself, to find its density.
    for step in range(1 + leaps.proposals):
        _sort(slots)
        _copy(leaps.held, slots)
        shift = (0.0, 0.0, 0.0)
        if step:
            shift = (
                _leap(regression, leaps, slots, rng) if step % 2 else _flip(regression, slots, rng)
            )
        delta_shift, precision_shift, proposal_ratio = shift
        if proposal_ratio == -np.inf:
            continue
        log_prior = _log_set_prior(regression, set_prior, slots)
        if step and log_prior == -np.inf:
            _copy(slots, leaps.held)
            continue
        for column in slots:
            if column not in leaps.held:
                # A draw from its prior, which so cancels from the ratio.
                replica.mean[column] = rng.standard_normal()

        trial_delta, trial_precision = log_delta + delta_shift, log_precision + precision_shift
        count = select_replica(regression, room.fitter, replica)[0]
        trial = sum_over_segmentations(
            regression,
            cut_prior,
            room.fitter,
            leaps.sieve,
            count,
            trial_delta,
            trial_precision,
            1 - current,
        )
        if step == 0 and not covers(leaps.sieve, 1 - current, room.boxes[:segments]):
            _shuffle(slots, rng)
            return
        trial += log_delta_density(trial_delta, *delta_prior) + log_prior
        if step == 0 or accept(trial - density + proposal_ratio, rng):
            log_delta, log_precision, density, current = (
                trial_delta,
                trial_precision,
                trial,
                1 - current,
            )
        else:
            _copy(slots, leaps.held)

    state["log_delta"] = log_delta
    state["cut_count"] = draw_change_points(
        leaps.sieve, current, cut_prior.cells[0], replica.cuts, rng
    )
    _remember(leaps, regression.target, slots, log_delta, log_precision, rng)
    _shuffle(slots, rng)


@inlined
def _shuffle(slots: Integers, rng: np.random.Generator) -> None:
    """All the ways to write a set in slots are equally probable."""
    for slot in range(1, len(slots)):
        other = below(slot + 1, rng)
        slots[slot], slots[other] = slots[other], slots[slot]


@inlined
def _log_set_prior(regression: Regression, prior: SetPrior, slots: Integers) -> float:
    size, density = 0, 0.0
    for column in slots:
        if column != regression.response:
            size += 1
            density += prior.log_odds[column]
    return density + prior.by_size[size]


@inlined
def _flip(
    regression: Regression, slots: Integers, rng: np.random.Generator
) -> tuple[float, float, float]:
    """Refill a random slot. Returns shifts of log δ and log(1/σ²), and the log proposal ratio."""
    empty, slot = regression.response, below(len(slots), rng)
    column = regression.forced + below(regression.idle + 1 - regression.forced, rng)
    column = empty if column == regression.idle else column
    free, ratio = 0, 0.0
    for held in slots:
        free += held == empty
    if column == empty or column not in slots:
        # An addition may go to any free slot, and a removal has but one.
        if column == empty and slots[slot] != empty:
            ratio = math.log(free + 1)
        elif column != empty and slots[slot] == empty:
            ratio = -math.log(free)
        slots[slot] = column
    # Modes lie far apart on a ridge, along which σ² falls about as fast as δ grows.
    shift = 3 * rng.random() ** 2 * rng.standard_normal()
    return shift, shift * (0.4 + rng.random()) + 0.1 * rng.standard_normal(), ratio


@inlined
def _leap(
    regression: Regression, leaps: Leaps, slots: Integers, rng: np.random.Generator
) -> tuple[float, float, float]:
    """As `_flip`, but to a past state's parents. It needs a past state with the present ones."""
    count = leaps.past.counts[regression.target]
    past, scales = (
        leaps.past.slots[regression.target, :count],
        leaps.past.scales[regression.target],
    )
    origins, origin = _pick_among(past, slots, rng)
    if origins == 0:
        return 0.0, 0.0, -np.inf
    goal = below(count, rng)
    _copy(slots, past[goal])
    ratio = math.log(origins / _pick_among(past, slots, rng)[0])
    return scales[goal, 0] - scales[origin, 0], scales[goal, 1] - scales[origin, 1], ratio


@inlined
def _pick_among(past: Integers, slots: Integers, rng: np.random.Generator) -> tuple[int, int]:
    """How many past states have these parents, and one of them at random."""
    matches, picked = 0, 0
    for index in range(len(past)):
        same = True
        for slot in range(len(slots)):
            same &= past[index, slot] == slots[slot]
        matches += same
        if same and rng.random() * matches < 1:
            picked = index
    return matches, picked


@inlined
def _remember(
    leaps: Leaps,
    target: int,
    slots: Integers,
    log_delta: float,
    log_precision: float,
    rng: np.random.Generator,
) -> None:
    """Keep a uniform sample of the states so far."""
    seen = leaps.own.counts[target]
    leaps.own.counts[target] += 1
    place = seen if seen < REMEMBERED else below(seen + 1, rng)
    if place < REMEMBERED:
        _sort(slots)
        _copy(leaps.own.slots[target, place], slots)
        scales = leaps.own.scales[target, place]
        scales[0], scales[1] = log_delta, log_precision


@inlined
def _copy(slots: Integers, source: Integers) -> None:
    for slot in range(len(slots)):
        slots[slot] = source[slot]


@inlined
def _sort(slots: Integers) -> None:
    """numba's own sort allocates."""
    for end in range(1, len(slots)):
        for slot in range(end, 0, -1):
            if slots[slot - 1] > slots[slot]:
                slots[slot - 1], slots[slot] = slots[slot], slots[slot - 1]
