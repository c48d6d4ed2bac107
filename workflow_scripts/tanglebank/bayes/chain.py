"""Tempered Markov chains over parents, partition and δ.

Each target has a ladder of replicas whose likelihoods are raised to falling powers. Neighbours
trade places in alternating even and odd pairs (Syed et al. 2022), and the top rung is tallied.

Where targets share hyperparameters, only their top rungs do. The lower rungs keep fixed ones, so
that they have no say in the hyperparameters' posterior.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Records
from tanglebank.bayes.cuts import CUT, CutPrior
from tanglebank.bayes.hierarchy import (
    Hierarchy,
    condition_on_others,
    draw_delta_scale,
    draw_noise_scales,
    remember_fit,
)
from tanglebank.bayes.model import Model, cut_prior_of, regression_of, set_prior_of
from tanglebank.bayes.regression import Regression, log_delta_density
from tanglebank.bayes.replica import (
    SCALARS,
    Replica,
    Workspace,
    move_cuts,
    move_parents_and_delta,
    refit,
)
from tanglebank.bayes.tally import Tally, record
from tanglebank.jit import hot, inlined


class Chains(NamedTuple):
    """The parts of every Replica, along the axes (chains, targets, replicas)."""

    scalars: Records
    slots: Integers
    cuts: Records
    means: Floats
    replica_on: Integers
    """By rung."""


def start_chains(
    model: Model, chains: int, rungs: int, fixed: bool, rng: np.random.Generator
) -> Chains:
    """Parents and δ are scattered, so that chains start far apart. Only fixed cuts are made."""
    shape, stack = (chains, model.targets, rungs), model.regressions
    fillings = np.r_[stack.forced : stack.response, [stack.response] * model.fan_in]
    scalars, cuts = np.zeros((*shape, 1), SCALARS), np.zeros((*shape, model.most_segments - 1), CUT)
    scalars["log_delta"] = rng.uniform(-2, 4, (*shape, 1))
    if fixed:
        scalars["cut_count"] = model.cut_priors.cells[:, :1, None] - 1
        cuts["gap"] = np.arange(1, model.most_segments)
    return Chains(
        scalars=scalars,
        slots=rng.permuted(np.tile(fillings, (*shape, 1)), axis=-1)[..., : model.fan_in].copy(),
        cuts=cuts,
        means=np.zeros((*shape, stack.forced + model.fan_in)),
        replica_on=np.tile(np.arange(rungs), (*shape[:2], 1)),
    )


@inlined
def _replica(chains: Chains, chain: int, target: int, rung: int) -> Replica:
    index = chain, target, chains.replica_on[chain, target, rung]
    return Replica(
        chains.scalars[index], chains.slots[index], chains.cuts[index], chains.means[index]
    )


@hot
def advance(
    model: Model,
    hierarchy: Hierarchy,
    room: Workspace,
    chains: Chains,
    powers: Floats,
    iterations: int,
    cut_moves: int,
    tally: Tally,
    rng: np.random.Generator,
) -> None:
    """Run each chain on. In an iteration every replica redraws its parents, δ and cuts."""
    chain_count, targets, rungs = chains.replica_on.shape
    for chain, iteration in np.ndindex(chain_count, iterations):
        inverse_deltas = 0.0
        for target in range(targets):
            set_prior, cut_prior = set_prior_of(model, target), cut_prior_of(model, target)
            lower = top = regression_of(model, target, model.regressions.noise_priors)
            top_delta_prior = hierarchy.delta_prior[0], float(hierarchy.delta_scales[chain])
            if hierarchy.active:
                condition_on_others(hierarchy, chain, target)
                top = regression_of(model, target, hierarchy.noise_priors)

            for rung in range(rungs):
                replica, power = _replica(chains, chain, target, rung), powers[rung]
                regression = lower if rung else top
                delta_prior = hierarchy.delta_prior if rung else top_delta_prior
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
                    record(tally, chain, target, room.sweep, room.boxes[:segments], evidence)
                move_cuts(regression, cut_prior, room, replica, power, cut_moves, rng)

            replica_on = chains.replica_on[chain, target]
            for rung in range(iteration % 2, rungs - 1, 2):
                above, below = (
                    _replica(chains, chain, target, rung),
                    _replica(chains, chain, target, rung + 1),
                )
                gain = below.scalars[0]["evidence"] - above.scalars[0]["evidence"]
                log_ratio = (powers[rung] - powers[rung + 1]) * gain
                if hierarchy.active and rung == 0:
                    scale_excess = top_delta_prior[1] - hierarchy.delta_prior[1]
                    log_ratio = _top_trade_ratio(
                        top, lower, cut_prior, room, above, below, powers[1], scale_excess
                    )
                chance = math.exp(min(0.0, log_ratio))
                tally.refusals[rung] += 1 - chance
                if rng.random() < chance:
                    replica_on[rung], replica_on[rung + 1] = replica_on[rung + 1], replica_on[rung]

            if hierarchy.active:
                replica = _replica(chains, chain, target, 0)
                inverse_deltas += math.exp(-replica.scalars[0]["log_delta"])
                if powers[0] > 0:
                    segments = refit(top, cut_prior, room, replica)[0]
                    remember_fit(hierarchy, chain, target, room.fitter, room.boxes[:segments])
        if hierarchy.active:
            draw_delta_scale(hierarchy, chain, inverse_deltas, rng)
            if hierarchy.noise_scale_sampled:
                draw_noise_scales(hierarchy, chain, rng)


@inlined
def _top_trade_ratio(
    top: Regression,
    lower: Regression,
    cut_prior: CutPrior,
    room: Workspace,
    above: Replica,
    below: Replica,
    lower_power: float,
    delta_scale_excess: float,
) -> float:
    """Each replica is judged under the other's hyperparameters, as well as its power."""
    log_ratio = refit(top, cut_prior, room, below)[1] - above.scalars[0]["evidence"]
    log_ratio += lower_power * (
        refit(lower, cut_prior, room, above)[1] - below.scalars[0]["evidence"]
    )
    log_ratio += log_delta_density(below.scalars[0]["log_delta"], 0.0, delta_scale_excess)
    return log_ratio - log_delta_density(above.scalars[0]["log_delta"], 0.0, delta_scale_excess)
