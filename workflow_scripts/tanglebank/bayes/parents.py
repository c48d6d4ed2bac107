"""Gibbs moves on the parent set.

A set is written as `fan_in` slots, each holding a candidate's column or, if empty, the response's.
Redrawing one slot given the others covers every addition, removal and exchange at once. Its
conditional probabilities, added up over the slots, estimate the edges far better than visits do.
"""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.bayes.fitter import Fitter
from tanglebank.bayes.regression import Regression, Shrinkage
from tanglebank.bayes.scan import Scan, push, score_additions, start_scan
from tanglebank.bayes.set_prior import SetPrior
from tanglebank.jit import inlined, inner
from tanglebank.vector_math import exp

NEGLIGIBLE = -1e15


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
        weights=np.empty_like(scan.evidence),
        edges=np.zeros_like(scan.evidence),
        effects=np.zeros(scan.slopes.shape),
    )


@inlined
def weigh_additions(
    weights: Floats,
    evidence: Floats,
    power: float,
    edge_odds: Floats,
    others: Integers,
    size_odds: float,
) -> float:
    """Fill `weights` with L^power times the prior odds of an addition, and 0 for columns in use.

    They are relative to a unit, whose logarithm is returned.
    """
    response = len(weights) - 1
    forced = response - len(edge_odds)
    for column in range(forced):
        weights[column] = -np.inf
    of_candidates, candidates_evidence = weights[forced:], evidence[forced:]
    for index in range(len(edge_odds)):
        of_candidates[index] = power * candidates_evidence[index] + edge_odds[index] + size_odds
    weights[response] = power * evidence[response]
    for column in others:
        weights[column] = -np.inf
    return exponentiate(weights)


@inlined
def exponentiate(weights: Floats) -> float:
    """Turn log weights into weights of about 1 at most, and return the log of their unit."""
    # A maximum of whole numbers vectorises; one of floats, which may be NaN, does not.
    largest = np.int64(NEGLIGIBLE)
    for column in range(len(weights)):
        largest = max(largest, np.int64(max(weights[column], NEGLIGIBLE)))
    for column in range(len(weights)):
        weights[column] = exp(weights[column] - largest)
    return float(largest)


@inlined
def add_weights(sweep: Sweep, scan: Scan, segments: int, scale: float) -> float:
    """Add the scaled weights to `edges`, and times the slopes to `effects`. Returns their sum."""
    weights, added = sweep.weights, 0.0
    for column in range(len(weights)):
        added += scale * weights[column]
        sweep.edges[column] += scale * weights[column]
    for segment in range(segments):
        effects, slopes = sweep.effects[segment], scan.slopes[segment]
        for column in range(len(weights)):
            effects[column] += scale * weights[column] * slopes[column]
    return added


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
            weigh_additions(
                weights, scan.evidence, power, set_prior.log_odds, sweep.others[:size], odds
            )
            weighed, total = size, 0.0
            for column in range(len(weights)):
                total += weights[column]

        if tallied:
            add_weights(sweep, scan, len(boxes), 1 / total)
        slots[slot] = draw(weights, total * rng.random())


@inlined
def draw(weights: Floats, remaining: float) -> int:
    """The position at which the weights pass `remaining`; the last if rounding leaves some over."""
    for column in range(len(weights) - 1):
        remaining -= weights[column]
        if remaining < 0:
            return column
    return len(weights) - 1
