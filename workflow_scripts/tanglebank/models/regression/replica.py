"""One state of one target, and the moves that update it under a tempered likelihood."""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Records
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, inner
from tanglebank.models.regression.coupling import draw_mean, draw_precisions
from tanglebank.models.regression.cuts import CUT, CutPrior, edit_cuts, lay_out
from tanglebank.models.regression.evidence import log_evidence
from tanglebank.models.regression.fitter import (
    Fitter,
    Selection,
    make_fitter,
    scrambled,
    select_columns,
)
from tanglebank.models.regression.model import Model, with_form
from tanglebank.models.regression.moments import box_corners, box_sum
from tanglebank.models.regression.parents import Sweep, make_sweep, sweep_parents
from tanglebank.models.regression.regression import Regression, log_delta_density, shrinkage_at
from tanglebank.models.regression.scan import Scan, make_scan
from tanglebank.models.regression.set_prior import SetPrior
from tanglebank.models.regression.specification import GLOBAL, KNOWN_MEAN

SCALARS = np.dtype([("log_delta", np.float64), ("evidence", np.float64), ("cut_count", np.int64)])


class Replica(NamedTuple):
    scalars: Records
    """(1,) of SCALARS: a record cannot be returned inside a tuple."""
    slots: Integers
    cuts: Records
    mean: Floats
    """The coefficients' prior mean under global coupling, by column. Only those in use count."""


class Workspace(NamedTuple):
    fitter: Fitter
    scan: Scan
    sweep: Sweep
    boxes: Integers
    trial_cuts: Records


def make_workspace(model: Model) -> Workspace:
    fitter = make_fitter(model.regressions, model.fan_in, model.most_segments)
    scan = make_scan(model.regressions, fitter, model.fan_in)
    return Workspace(
        fitter=fitter,
        scan=scan,
        sweep=make_sweep(scan, model.fan_in),
        boxes=np.empty((model.most_segments, 4), np.int64),
        trial_cuts=np.empty(model.most_segments - 1, CUT),
    )


@inlined
def select_replica(regression: Regression, fitter: Fitter, replica: Replica) -> Selection:
    """Choose the replica's columns, and their prior mean if it is known."""
    count, key = select_columns(regression, fitter, replica.slots, regression.response)
    for index in range(count if regression.form == KNOWN_MEAN else 0):
        fitter.fits.mean[index] = replica.mean[fitter.columns[index]]
        key = scrambled(key ^ np.float64(fitter.fits.mean[index]).view(np.uint64))
    return count, key


@inner
def refit(
    regression: Regression, prior: CutPrior, room: Workspace, replica: Replica
) -> tuple[int, float]:
    """The replica's number of segments and its evidence. The workspace gets its boxes and fits."""
    state, fitter = replica.scalars[0], room.fitter
    segments = lay_out(prior, replica.cuts[: state["cut_count"]], room.boxes)[0]
    selection = select_replica(regression, fitter, replica)
    shrinkage = shrinkage_at(regression, state["log_delta"])
    return segments, log_evidence(regression, shrinkage, fitter, selection, room.boxes[:segments])


@inlined
def move_parents_and_delta(
    regression: Regression,
    set_prior: SetPrior,
    delta_prior: tuple[float, float],
    room: Workspace,
    replica: Replica,
    segments: int,
    power: float,
    tallied: bool,
    rng: np.random.Generator,
) -> None:
    """Needs the workspace as `refit` leaves it.

    Under global coupling, σ² and the mean m cannot both be integrated out. Cuts move given m.
    Here σ² is drawn, the parents and δ move given it, and m is drawn anew.
    """
    state, fitter, boxes = replica.scalars[0], room.fitter, room.boxes[:segments]
    if regression.form == KNOWN_MEAN:
        draw_precisions(regression, fitter, boxes, rng)
        regression = with_form(regression, GLOBAL)
    shrinkage = shrinkage_at(regression, state["log_delta"])
    sweep_parents(
        regression,
        shrinkage,
        set_prior,
        fitter,
        room.scan,
        room.sweep,
        boxes,
        replica.slots,
        power,
        tallied,
        rng,
    )

    selection = select_columns(regression, fitter, replica.slots, regression.response)
    # The s.d. of log δ falls with the number of coefficients.
    reach = 4 / math.sqrt(2 + power * segments * selection[0] / 2)
    proposed = state["log_delta"] + reach * (2 * rng.random() - 1)
    log_ratio = log_delta_density(proposed, *delta_prior) - log_delta_density(
        state["log_delta"], *delta_prior
    )
    if len(replica.slots):
        # The sweep scored the parents that it ended with.
        log_ratio -= power * room.scan.evidence[replica.slots[-1]]
    else:
        log_ratio -= power * log_evidence(regression, shrinkage, fitter, selection, boxes)
    log_ratio += power * log_evidence(
        regression, shrinkage_at(regression, proposed), fitter, selection, boxes
    )
    if accept(log_ratio, rng):
        state["log_delta"] = proposed
    elif regression.form == GLOBAL:
        log_evidence(regression, shrinkage, fitter, selection, boxes)
    if regression.form == GLOBAL:
        draw_mean(fitter.fits, selection[0], rng)
        for index in range(selection[0]):
            replica.mean[fitter.columns[index]] = fitter.fits.mean[index]


@inlined
def _any_too_small(regression: Regression, prior: CutPrior, boxes: Integers) -> bool:
    """The intercept's sum of squares counts a box's rows."""
    small = False
    for segment in range(len(boxes) if prior.fewest_rows else 0):
        small |= box_sum(box_corners(regression.moments, boxes[segment]), 0, 0) < prior.fewest_rows
    return small


@inlined
def move_cuts(
    regression: Regression,
    prior: CutPrior,
    room: Workspace,
    replica: Replica,
    power: float,
    moves: int,
    rng: np.random.Generator,
) -> None:
    """Reversible jumps, after which the replica holds its evidence."""
    state, cuts, trial_cuts, fitter = replica.scalars[0], replica.cuts, room.trial_cuts, room.fitter
    count, shrinkage = state["cut_count"], shrinkage_at(regression, state["log_delta"])
    selection = select_replica(regression, fitter, replica)
    segments, density = lay_out(prior, cuts[:count], room.boxes)
    evidence = log_evidence(regression, shrinkage, fitter, selection, room.boxes[:segments])
    for _ in range(moves):
        for position in range(count):
            trial_cuts[position] = cuts[position]
        trial_count, proposal_ratio = edit_cuts(prior, trial_cuts, count, rng)
        if proposal_ratio == -np.inf:
            continue
        segments, trial_density = lay_out(prior, trial_cuts[:trial_count], room.boxes)
        if trial_density == -np.inf or _any_too_small(regression, prior, room.boxes[:segments]):
            continue
        trial = log_evidence(regression, shrinkage, fitter, selection, room.boxes[:segments])
        if accept(power * (trial - evidence) + trial_density - density + proposal_ratio, rng):
            count, density, evidence = trial_count, trial_density, trial
            for position in range(count):
                cuts[position] = trial_cuts[position]
    state["cut_count"], state["evidence"] = count, evidence
