"""Gibbs moves on the parent set.

A set is written as `fan_in` slots, each holding a candidate's column or, if empty, the response's.
Redrawing one slot given the others covers every addition, removal and exchange at once. Its
conditional probabilities, added up over the slots, estimate the edges far better than visits do.
"""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.draws import draw, exponentiate
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import aligned_zeros, packed
from tanglebank.models.regression.fitter import Fitter
from tanglebank.models.regression.regression import Regression, Shrinkage
from tanglebank.models.regression.scan import Scan, push, score_additions, start_scan
from tanglebank.models.regression.set_prior import SetPrior


class Sweep(NamedTuple):
    """Room for `sweep_parents`, and what it found."""

    others: Integers
    """(fan_in,): the parents on the scan's stack."""
    weights: Floats
    """(C,)"""
    edges: Floats
    """(C,): the conditional probability of each column, summed over the slots."""
    effects: Floats
    """(H, C): likewise, times its coefficient in each segment."""


def make_sweep(scan: Scan, fan_in: int) -> Sweep:
    return Sweep(
        others=np.empty(fan_in, np.int64),
        weights=aligned_zeros(*scan.evidence.shape),
        edges=aligned_zeros(*scan.evidence.shape),
        effects=aligned_zeros(*scan.slopes.shape),
    )


@inlined
def weigh_additions(
    weights: Floats,
    evidence: Floats,
    power: float,
    edge_odds: Floats,
    others: Integers,
    size_odds: float,
) -> tuple[float, float]:
    """Fill `weights` with L^power times the prior odds of an addition, and 0 for columns in use.

    Returns what `exponentiate` does.
    """
    lanes = packed(weights)
    for block in range(len(lanes)):
        lanes[block] = power * packed(evidence)[block] + packed(edge_odds)[block] + size_odds
    weights[-1] = power * evidence[-1]
    for column in others:
        weights[column] = -np.inf
    return exponentiate(weights)


@inlined
def add_weights(sweep: Sweep, scan: Scan, segments: int, scale: float) -> None:
    """Add the scaled weights to `edges`, and times the slopes to `effects`."""
    edges, effects, slopes = packed(sweep.edges), packed(sweep.effects), packed(scan.slopes)
    for block in range(len(edges)):
        weight = scale * packed(sweep.weights)[block]
        edges[block] += weight
        for segment in range(segments):
            effects[segment, block] += weight * slopes[segment, block]


@inner
def sweep_parents(
    regression: Regression,
    shrinkage: Shrinkage,
    set_prior: SetPrior,
    fitter: Fitter,
    scan: Scan,
    sweep: Sweep,
    boxes: Integers,
    slots: Integers,
    power: float,
    tallied: bool,
    rng: np.random.Generator,
) -> None:
    """Redraw each slot in turn under the likelihood raised to `power`."""
    weights, forced = sweep.weights, regression.forced
    empty = len(weights) - 1
    if tallied:
        sweep.edges[:] = 0.0
        sweep.effects[: len(boxes)] = 0.0
    start_scan(regression, shrinkage, scan, boxes)
    stacked, weighed, total = 0, -1, 0.0
    for slot in range(len(slots)):
        size = 0
        for other in range(len(slots)):
            if other != slot and slots[other] != empty:
                if size >= stacked or sweep.others[size] != slots[other]:
                    push(regression, shrinkage, scan, boxes, forced + size, slots[other])
                    sweep.others[size] = slots[other]
                    stacked, weighed = size + 1, -1
                size += 1
        if size != weighed:
            score_additions(regression, shrinkage, fitter, scan, boxes, sweep.others[:size])
            # A set of s parents can be written in fan_in! / (fan_in - s)! ways.
            odds = set_prior.by_size[size + 1] - set_prior.by_size[size] - np.log(len(slots) - size)
            total = weigh_additions(
                weights, scan.evidence, power, set_prior.log_odds, sweep.others[:size], odds
            )[1]
            weighed = size

        if tallied:
            add_weights(sweep, scan, len(boxes), 1 / total)
        slots[slot] = draw(weights, total, rng)
