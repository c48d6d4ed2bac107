"""One tempered Markov chain over parents, partition and δ.

Each target has a ladder of replicas whose likelihoods are raised to falling powers. Neighbours
trade places in alternating even and odd pairs (Syed et al. 2022), and the top rung is tallied.

Targets that share hyperparameters take turns, on ladders of one rung.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Records
from tanglebank.compiled.jit import hot, inlined
from tanglebank.models.regression.cuts import CUT
from tanglebank.models.regression.hierarchy import (
    Hierarchy,
    condition_on_others,
    draw_delta_scale,
    draw_noise_scales,
    remember_fit,
)
from tanglebank.models.regression.leaps import Leaps, move_over_segmentations
from tanglebank.models.regression.model import Model, cut_prior_of, regression_of, set_prior_of
from tanglebank.models.regression.replica import (
    SCALARS,
    Replica,
    Workspace,
    move_cuts,
    move_parents_and_delta,
    refit,
)
from tanglebank.models.regression.tally import Tally, record


class Ladders(NamedTuple):
    """The parts of every Replica, along the axes (targets, replicas)."""

    scalars: Records
    slots: Integers
    cuts: Records
    means: Floats
    replica_on: Integers
    """By rung."""


class Moves(NamedTuple):
    """A Schedule as the kernel takes it, for one round."""

    powers: Floats
    cut_moves: int
    leap_rate: float


def start_ladders(model: Model, rungs: int, fixed: bool, rng: np.random.Generator) -> Ladders:
    """Parents and δ are scattered, so that chains start far apart. Only fixed cuts are made."""
    shape, stack = (model.targets, rungs), model.regressions
    fillings = np.r_[stack.forced : stack.idle, [stack.response] * model.fan_in]
    scalars, cuts = np.zeros((*shape, 1), SCALARS), np.zeros((*shape, model.most_segments - 1), CUT)
    scalars["log_delta"] = rng.uniform(-2, 4, (*shape, 1))
    if fixed:
        scalars["cut_count"] = model.cut_priors.cells[:, :1, None] - 1
        cuts["gap"] = np.arange(1, model.most_segments)
    return Ladders(
        scalars=scalars,
        slots=rng.permuted(np.tile(fillings, (*shape, 1)), axis=-1)[..., : model.fan_in].copy(),
        cuts=cuts,
        means=np.zeros((*shape, stack.response + 1)),
        replica_on=np.tile(np.arange(rungs), (model.targets, 1)),
    )


@inlined
def _replica(ladders: Ladders, target: int, rung: int) -> Replica:
    index = target, ladders.replica_on[target, rung]
    return Replica(
        ladders.scalars[index], ladders.slots[index], ladders.cuts[index], ladders.means[index]
    )


@hot
def advance(
    model: Model,
    hierarchy: Hierarchy,
    room: Workspace,
    leaps: Leaps,
    ladders: Ladders,
    moves: Moves,
    iterations: Integers,
    tally: Tally,
    rng: np.random.Generator,
) -> None:
    """Run the chain on by `iterations` (targets,), each target's evenly spread among the others'.

    An iteration redraws the parents, δ and cuts of the top rung and of one other. So half of the
    work goes to the only rung that is tallied. The first moves all, to give each its evidence.
    """
    targets, rungs = ladders.replica_on.shape
    powers, longest = moves.powers, 0
    for length in iterations:
        longest = max(longest, length)
    for iteration in range(longest):
        delta_prior = hierarchy.delta_shape, hierarchy.delta_scale[0]
        for target in range(targets):
            if iteration * iterations[target] % longest >= iterations[target]:
                continue
            set_prior, cut_prior = set_prior_of(model, target), cut_prior_of(model, target)
            regression = regression_of(model, target)
            if hierarchy.active:
                condition_on_others(hierarchy, regression)
            for rung in range(rungs):
                if rung and iteration and (iteration + rung) % (rungs - 1):
                    continue
                replica, power = _replica(ladders, target, rung), powers[rung]
                if rung == 0 and moves.leap_rate > 0 and rng.random() < moves.leap_rate:
                    move_over_segmentations(
                        regression, set_prior, cut_prior, delta_prior, room, leaps, replica, rng
                    )
                segments, evidence = refit(regression, cut_prior, room, replica)
                move_parents_and_delta(
                    regression,
                    set_prior,
                    delta_prior,
                    room,
                    replica,
                    segments,
                    power,
                    rung == 0,
                    rng,
                )
                if rung == 0:
                    record(tally, target, room.sweep, room.boxes[:segments], evidence)
                move_cuts(regression, cut_prior, room, replica, power, moves.cut_moves, rng)
            _trade(ladders, target, powers, iteration % 2, tally.refusals, rng)

            if hierarchy.active and powers[0] > 0:
                segments = refit(regression, cut_prior, room, _replica(ladders, target, 0))[0]
                remember_fit(hierarchy, target, room.fitter, room.boxes[:segments])
        if hierarchy.active:
            inverse_deltas = 0.0
            for target in range(targets):
                inverse_deltas += math.exp(-_replica(ladders, target, 0).scalars[0]["log_delta"])
            draw_delta_scale(hierarchy, inverse_deltas, rng)
            if hierarchy.noise_scale_sampled:
                draw_noise_scales(hierarchy, rng)


@inlined
def _trade(
    ladders: Ladders,
    target: int,
    powers: Floats,
    parity: int,
    refusals: Floats,
    rng: np.random.Generator,
) -> None:
    scalars, replica_on = ladders.scalars[target], ladders.replica_on[target]
    for rung in range(parity, len(powers) - 1, 2):
        above, below = replica_on[rung], replica_on[rung + 1]
        gain = scalars[below, 0]["evidence"] - scalars[above, 0]["evidence"]
        chance = math.exp(min(0.0, (powers[rung] - powers[rung + 1]) * gain))
        refusals[rung] += 1 - chance
        if rng.random() < chance:
            replica_on[rung], replica_on[rung + 1] = below, above
