"""The evidence of a set of columns plus each candidate in turn, for about the cost of one.

Each segment holds a stack: the set's columns, eliminated from all the others by Cholesky steps.
Every loop runs along all columns and so vectorises. The response's own position stands for
adding no candidate. Forms other than PLAIN have no such shortcut, and are fitted afresh.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.bayes.evidence import log_evidence
from tanglebank.bayes.fitter import Fitter, select_columns
from tanglebank.bayes.moments import box_corners, box_sum
from tanglebank.bayes.regression import (
    Regression,
    Shrinkage,
    misfit_of,
    noise_term,
    noise_terms,
    usable_pivot,
)
from tanglebank.bayes.specification import NON_LINEAR, PLAIN
from tanglebank.jit import inlined, inner
from tanglebank.vector_math import log

# The layers of a stack at each depth.
FACTOR, PIVOT, CROSS = range(3)


class Scan(NamedTuple):
    """H segments, C columns, and depths from 0 to the most columns that a set can have."""

    stack: Floats
    """(H, depths, 3, C): the last step's Cholesky row, and what is left of each column's sum of
    squares and of its product with the response."""
    spare: Integers
    """(H, depths): the rows less the rank."""
    complexity: Floats
    """(H, depths)"""
    slopes: Floats
    """(H, C): the posterior mean coefficient that each column has if it is the one added."""
    misfits: Floats
    """(C,)"""
    evidence: Floats
    """(C,): log L with each column added."""


def make_scan(regression: Regression, fan_in: int, segments: int) -> Scan:
    depths, width = regression.forced + fan_in + 1, regression.response + 1
    return Scan(
        stack=np.empty((segments, depths, 3, width)),
        spare=np.empty((segments, depths), np.int64),
        complexity=np.empty((segments, depths)),
        slopes=np.zeros((segments, width)),
        misfits=np.empty(width),
        evidence=np.zeros(width),
    )


@inlined
def start_scan(regression: Regression, shrinkage: Shrinkage, scan: Scan, boxes: Integers) -> None:
    """Put the forced columns on an empty stack."""
    if regression.form != PLAIN:
        return
    width = len(scan.evidence)
    for segment in range(len(boxes)):
        corners, bottom = box_corners(regression.moments, boxes[segment]), scan.stack[segment, 0]
        for column in range(width):
            bottom[PIVOT, column] = box_sum(corners, width, column)
        for column in range(width):
            bottom[CROSS, column] = box_sum(corners, width - 1, column)
        scan.spare[segment, 0] = round(bottom[PIVOT, 0])
        scan.complexity[segment, 0] = 0.0
    for column in range(regression.forced):
        push(regression, shrinkage, scan, boxes, column, column)


@inner
def push(
    regression: Regression,
    shrinkage: Shrinkage,
    scan: Scan,
    boxes: Integers,
    depth: int,
    added: int,
) -> None:
    """Keep the first `depth` columns of every stack and eliminate the column `added` next."""
    if regression.form != PLAIN:
        return
    width = len(scan.evidence)
    for segment in range(len(boxes)):
        stack, spare = scan.stack[segment], scan.spare[segment]
        below, top = stack[depth], stack[depth + 1]
        pivot = usable_pivot(regression, shrinkage, below[PIVOT, added], spare[depth])
        scale, cost = 0.0, 0.0
        factor = top[FACTOR]
        corners = box_corners(regression.moments, boxes[segment])
        for column in range(width):
            factor[column] = box_sum(corners, added, column)
        if pivot > 0:
            scale = 1 / math.sqrt(pivot)
            cost = shrinkage.column_cost + (0.0 if regression.g_prior else log(pivot))
            for step in range(depth):
                earlier = stack[step + 1, FACTOR]
                overlap = earlier[added]
                for column in range(width):
                    factor[column] -= overlap * earlier[column]
        explained = below[CROSS, added] * scale
        for column in range(width):
            entry = factor[column] * scale
            factor[column] = entry
            top[PIVOT, column] = below[PIVOT, column] - entry * entry
            top[CROSS, column] = below[CROSS, column] - entry * explained
        spare[depth + 1] = spare[depth] - (pivot > 0)
        scan.complexity[segment, depth + 1] = scan.complexity[segment, depth] + cost


@inlined
def score_additions(
    regression: Regression,
    shrinkage: Shrinkage,
    fitter: Fitter,
    scan: Scan,
    boxes: Integers,
    parents: Integers,
) -> None:
    """Fill `evidence` and `slopes` for `parents`, which are on the stacks, plus each candidate."""
    if regression.form == PLAIN:
        _score_from_stacks(regression, shrinkage, scan, boxes, regression.forced + len(parents))
    else:
        _score_by_fitting(regression, shrinkage, fitter, scan, boxes, parents)


@inner
def _score_by_fitting(
    regression: Regression,
    shrinkage: Shrinkage,
    fitter: Fitter,
    scan: Scan,
    boxes: Integers,
    parents: Integers,
) -> None:
    position = regression.forced + len(parents)
    for column in range(regression.forced, regression.response + 1):
        taken = False
        for parent in parents:
            taken |= parent == column
        if taken:
            continue
        selection = select_columns(regression, fitter, parents, column)
        scan.evidence[column] = log_evidence(regression, shrinkage, fitter, selection, boxes)
        for segment in range(len(boxes) if column != regression.response else 0):
            slope = fitter.coefficients[segment, position]
            if regression.form == NON_LINEAR:
                of_inverse = fitter.coefficients[segment, position + len(parents) + 1]
                slope += of_inverse * regression.inverse_slopes[column - regression.forced]
            scan.slopes[segment, column] = slope


@inner
def _score_from_stacks(
    regression: Regression, shrinkage: Shrinkage, scan: Scan, boxes: Integers, depth: int
) -> None:
    evidence, misfits = scan.evidence, scan.misfits
    width = len(evidence)
    response = width - 1
    for column in range(width):
        evidence[column] = 0.0
        misfits[column] = 0.0
    pooled_rows = 0
    for segment in range(len(boxes)):
        top, slopes = scan.stack[segment, depth], scan.slopes[segment]
        rows, spare = scan.spare[segment, 0], scan.spare[segment, depth]
        total, unexplained = scan.stack[segment, 0, CROSS, response], top[CROSS, response]
        complexity = scan.complexity[segment, depth]
        for column in range(width):
            pivot = usable_pivot(regression, shrinkage, top[PIVOT, column], spare)
            adds = (pivot > 0) & (column != response)
            slope = top[CROSS, column] / pivot if adds else 0.0
            slopes[column] = shrinkage.kept * slope
            misfits[column] += misfit_of(shrinkage, total, unexplained - slope * top[CROSS, column])
            cost = shrinkage.column_cost + (0.0 if regression.g_prior else log(pivot))
            evidence[column] -= (complexity + (cost if adds else 0.0)) / 2
        pooled_rows += rows
        if not regression.shared_noise or segment == len(boxes) - 1:
            terms = noise_terms(regression, pooled_rows, boxes[segment, 0])
            for column in range(width):
                evidence[column] += noise_term(terms, misfits[column])
                misfits[column] = 0.0
            pooled_rows = 0
