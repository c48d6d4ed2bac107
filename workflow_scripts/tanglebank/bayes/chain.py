"""One tempered Markov chain over parents, partition and δ.

A chain is a ladder of replicas whose likelihoods are raised to falling powers. Neighbours trade
places in alternating even and odd pairs (Syed et al. 2022), and the top rung is tallied.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Records
from tanglebank.bayes.cuts import CUT, MAX_SEGMENTS, edit_cuts, lay_out
from tanglebank.bayes.delta import DELTA_SCALE, log_delta_density
from tanglebank.bayes.evidence import (
    Fitter,
    log_evidence,
    make_fitter,
    select_columns,
    shrinkage_at,
)
from tanglebank.bayes.model import Model
from tanglebank.bayes.parents import Sweep, make_sweep, sweep_parents
from tanglebank.bayes.scan import Scan, make_scan
from tanglebank.bayes.tally import Tally, record
from tanglebank.jit import hot, inlined

REPLICA = np.dtype([("log_delta", np.float64), ("evidence", np.float64), ("cut_count", np.int64)])


class Chain(NamedTuple):
    replicas: Records
    slots: Integers
    """(replicas, fan-in)"""
    cuts: Records
    """(replicas, most cuts)"""
    replica_on: Integers
    """(rungs,)"""


class Workspace(NamedTuple):
    """Memory that the chains of one model share."""

    fitter: Fitter
    scan: Scan
    sweep: Sweep
    boxes: Integers
    trial_cuts: Records


def _most_segments(model: Model) -> int:
    return min(math.prod(model.cut_prior.cells), MAX_SEGMENTS)


def make_workspace(model: Model) -> Workspace:
    fan_in, segments = model.fan_in, _most_segments(model)
    scan = make_scan(model.regression, fan_in, segments)
    return Workspace(
        fitter=make_fitter(model.regression, fan_in),
        scan=scan,
        sweep=make_sweep(scan, fan_in),
        boxes=np.empty((segments, 4), np.int64),
        trial_cuts=np.empty(segments - 1, CUT),
    )


def start_chain(model: Model, rungs: int, rng: np.random.Generator) -> Chain:
    """Replicas without cuts, with parents and δ scattered so that chains start far apart."""
    fan_in, response = model.fan_in, model.regression.moments.shape[3] - 1
    fillings = np.r_[model.regression.forced : response, [response] * fan_in]
    replicas = np.zeros(rungs, REPLICA)
    replicas["log_delta"] = rng.uniform(-2, 4, rungs)
    return Chain(
        replicas=replicas,
        slots=rng.permuted(np.tile(fillings, (rungs, 1)), axis=1)[:, :fan_in].copy(),
        cuts=np.zeros((rungs, _most_segments(model) - 1), CUT),
        replica_on=np.arange(rungs),
    )


@inlined
def _accept(log_ratio: float, rng: np.random.Generator) -> bool:
    return log_ratio >= 0 or (log_ratio > -40 and rng.random() < math.exp(log_ratio))


@hot
def advance(
    model: Model,
    room: Workspace,
    chain: Chain,
    powers: Floats,
    iterations: int,
    cut_moves: int,
    tally: Tally,
    rng: np.random.Generator,
) -> None:
    """Run the chain on. In an iteration each rung redraws its parents, δ and cuts."""
    for iteration in range(iterations):
        for rung in range(len(powers)):
            _update(model, room, chain, rung, powers[rung], cut_moves, tally, rng)
        for upper in range(iteration % 2, len(powers) - 1, 2):
            above, below = chain.replica_on[upper], chain.replica_on[upper + 1]
            gain = chain.replicas[below]["evidence"] - chain.replicas[above]["evidence"]
            chance = math.exp(min(0.0, (powers[upper] - powers[upper + 1]) * gain))
            tally.refusals[upper] += 1 - chance
            if rng.random() < chance:
                chain.replica_on[upper], chain.replica_on[upper + 1] = below, above


@inlined
def _update(
    model: Model,
    room: Workspace,
    chain: Chain,
    rung: int,
    power: float,
    cut_moves: int,
    tally: Tally,
    rng: np.random.Generator,
) -> None:
    regression, index = model.regression, chain.replica_on[rung]
    replica, slots, cuts = chain.replicas[index], chain.slots[index], chain.cuts[index]
    count, log_delta = replica["cut_count"], replica["log_delta"]
    segments, density = lay_out(model.cut_prior, cuts[:count], room.boxes)
    boxes, shrinkage = room.boxes[:segments], shrinkage_at(regression, log_delta)

    sweep_parents(
        regression,
        shrinkage,
        model.set_prior,
        room.scan,
        room.sweep,
        boxes,
        slots,
        power,
        rung == 0,
        rng,
    )
    selection = select_columns(regression, room.fitter, slots)
    evidence = log_evidence(regression, shrinkage, room.fitter, selection, boxes)
    if rung == 0:
        record(tally, room.sweep, room.scan, boxes, evidence, log_delta)

    # The s.d. of log δ falls with the number of coefficients.
    reach = 4 / math.sqrt(2 + power * segments * selection[0] / 2)
    proposed = log_delta + reach * (2 * rng.random() - 1)
    trial_shrinkage = shrinkage_at(regression, proposed)
    trial = log_evidence(regression, trial_shrinkage, room.fitter, selection, boxes)
    prior_ratio = log_delta_density(proposed, DELTA_SCALE) - log_delta_density(
        log_delta, DELTA_SCALE
    )
    if _accept(power * (trial - evidence) + prior_ratio, rng):
        log_delta, shrinkage, evidence = proposed, trial_shrinkage, trial

    for _ in range(cut_moves):
        for position in range(count):
            room.trial_cuts[position] = cuts[position]
        trial_count, proposal_ratio = edit_cuts(model.cut_prior, room.trial_cuts, count, rng)
        if proposal_ratio == -np.inf:
            continue
        segments, trial_density = lay_out(
            model.cut_prior, room.trial_cuts[:trial_count], room.boxes
        )
        if segments == 0:
            continue
        trial = log_evidence(regression, shrinkage, room.fitter, selection, room.boxes[:segments])
        if _accept(power * (trial - evidence) + trial_density - density + proposal_ratio, rng):
            count, density, evidence = trial_count, trial_density, trial
            for position in range(count):
                cuts[position] = room.trial_cuts[position]
    replica["cut_count"], replica["log_delta"], replica["evidence"] = count, log_delta, evidence
