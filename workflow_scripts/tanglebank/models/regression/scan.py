"""The evidence of a set of columns plus each candidate in turn, for about the cost of one.

Each segment holds a stack: the set's columns, eliminated from all the others by Cholesky steps.
Every loop runs along all columns, in Lanes. The response's own position stands for adding no
candidate. Forms other than PLAIN have no such shortcut: each lane fits one candidate afresh.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, aligned_zeros, choose, packed
from tanglebank.compiled.vector_math import log
from tanglebank.models.regression.coupling import fit_with_means
from tanglebank.models.regression.evidence import log_evidence, noise_evidence
from tanglebank.models.regression.fitter import (
    Fitter,
    Sweeping,
    in_lanes,
    make_sweeping,
    select_columns,
)
from tanglebank.models.regression.moments import box_corners, box_sum
from tanglebank.models.regression.regression import (
    PIVOTS_PER_LOG,
    Regression,
    Shrinkage,
    misfit_of,
    noise_term,
    noise_terms,
    usable_pivot,
)
from tanglebank.models.regression.specification import NON_LINEAR, PLAIN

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
    addable: Floats
    """(C,): 1, but 0 for the response."""
    misfits: Floats
    """(C,)"""
    pivots: Floats
    """(C,): their product over the segments since the last logarithm."""
    evidence: Floats
    """(C,): log L with each column added."""
    lane_columns: Integers
    """(K, LANES): the columns that each lane fits, for forms other than PLAIN."""
    lane_fits: Sweeping


def make_scan(regression: Regression, fitter: Fitter, fan_in: int) -> Scan:
    depths, width = regression.forced + fan_in + 1, regression.response + 1
    segments, fitted = len(fitter.rows), len(fitter.columns)
    addable = aligned_zeros(width)
    addable[:-1] = 1
    return Scan(
        stack=aligned_zeros(segments, depths, 3, width),
        spare=np.empty((segments, depths), np.int64),
        complexity=np.empty((segments, depths)),
        slopes=aligned_zeros(segments, width),
        addable=addable,
        misfits=aligned_zeros(width),
        pivots=aligned_zeros(width),
        evidence=aligned_zeros(width),
        lane_columns=np.zeros((fitted, LANES), np.int64),
        lane_fits=make_sweeping(regression, fitted, segments, LANES),
    )


@inlined
def start_scan(regression: Regression, shrinkage: Shrinkage, scan: Scan, boxes: Integers) -> None:
    """Put the forced columns on an empty stack."""
    if regression.form != PLAIN:
        return
    table, diagonal = packed(regression.moments), regression.moments.shape[-1]
    for segment in range(len(boxes)):
        corners, bottom = box_corners(table, boxes[segment]), packed(scan.stack)[segment, 0]
        for block in range(bottom.shape[1]):
            bottom[PIVOT, block] = box_sum(corners, diagonal, block)
            bottom[CROSS, block] = box_sum(corners, regression.response, block)
        scan.spare[segment, 0] = round(scan.stack[segment, 0, PIVOT, 0])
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
    table = packed(regression.moments)
    for segment in range(len(boxes)):
        stack, spare = scan.stack[segment], scan.spare[segment]
        lanes, corners = packed(stack), box_corners(table, boxes[segment])
        pivot = usable_pivot(regression, shrinkage, stack[depth, PIVOT, added], spare[depth])
        scale, cost = 0.0, 0.0
        if pivot > 0:
            scale = 1 / math.sqrt(pivot)
            cost = shrinkage.column_cost + (0.0 if regression.g_prior else log(pivot))
        explained = stack[depth, CROSS, added] * scale
        below, top = lanes[depth], lanes[depth + 1]
        for block in range(lanes.shape[2]):
            entry = box_sum(corners, added, block)
            for step in range(depth):
                entry -= stack[step + 1, FACTOR, added] * lanes[step + 1, FACTOR, block]
            entry *= scale
            top[FACTOR, block] = entry
            top[PIVOT, block] = below[PIVOT, block] - entry * entry
            top[CROSS, block] = below[CROSS, block] - entry * explained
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
    alone = select_columns(regression, fitter, parents, regression.response)
    scan.evidence[regression.response] = log_evidence(regression, shrinkage, fitter, alone, boxes)
    lanes = 0
    for column in range(regression.forced, regression.idle):
        taken = False
        for parent in parents:
            taken |= parent == column
        if not taken:
            count = select_columns(regression, fitter, parents, column)[0]
            # Lanes that no later candidate takes repeat this one.
            for index in range(count + 1):
                for lane in range(lanes, LANES):
                    scan.lane_columns[index, lane] = fitter.columns[index]
            lanes += 1
        if lanes == LANES or (lanes and column == regression.idle - 1):
            _fit_lanes(regression, shrinkage, fitter, scan, boxes, len(parents), count)
            lanes = 0


@inlined
def _fit_lanes(
    regression: Regression,
    shrinkage: Shrinkage,
    fitter: Fitter,
    scan: Scan,
    boxes: Integers,
    parents: int,
    count: int,
) -> None:
    """Fill `evidence` and `slopes` for the candidate in each lane."""
    columns, fits, position = (
        scan.lane_columns,
        in_lanes(scan.lane_fits),
        regression.forced + parents,
    )
    for segment in range(len(boxes)):
        corners, gram = (
            box_corners(regression.moments, boxes[segment]),
            scan.lane_fits.swept[segment],
        )
        for j in range(count + 1):
            for i in range(j + 1):
                if columns[i, 0] == columns[i, -1] and columns[j, 0] == columns[j, -1]:
                    fits.swept[segment, i, j] = box_sum(corners, columns[i, 0], columns[j, 0])
                    continue
                for lane in range(LANES):
                    row, column = np.uint64(columns[i, lane]), np.uint64(columns[j, lane])
                    gram[i, j * LANES + lane] = box_sum(corners, row, column)
    evidence = fit_with_means(
        regression.form, shrinkage, fits, fitter.precisions, count, len(boxes)
    )
    evidence += noise_evidence(regression, fitter.rows, fits.misfits, boxes)
    for lane in range(LANES):
        column = columns[position, lane]
        scan.evidence[column] = evidence[lane]
        for segment in range(len(boxes)):
            coefficients = scan.lane_fits.coefficients[segment]
            slope = coefficients[position * LANES + lane]
            if regression.form == NON_LINEAR:
                # Add the least-squares slopes of its inverse and its products. A derivative would
                # be that at the minimum alone, for a level that mostly rests there.
                corners = box_corners(regression.moments, boxes[segment])
                scale = 1 / max(box_sum(corners, column, column), regression.tolerance)
                for index in range(parents + 1):
                    term = count - index if index else position + parents + 1
                    overlap = box_sum(corners, column, columns[term, lane])
                    slope += coefficients[term * LANES + lane] * overlap * scale
            scan.slopes[segment, column] = slope


@inner
def _score_from_stacks(
    regression: Regression, shrinkage: Shrinkage, scan: Scan, boxes: Integers, depth: int
) -> None:
    """Each logarithm has a loop of its own, since a CPU overlaps the turns of a short one."""
    evidence, misfits, pivots = packed(scan.evidence), packed(scan.misfits), packed(scan.pivots)
    blocks, last, rows = range(len(evidence)), len(boxes) - 1, 0
    for block in blocks:
        evidence[block], misfits[block], pivots[block] = 0.0, 0.0, 1.0
    for segment in range(len(boxes)):
        top, slopes = packed(scan.stack)[segment, depth], packed(scan.slopes)[segment]
        spare, complexity = scan.spare[segment, depth], scan.complexity[segment, depth]
        total = scan.stack[segment, 0, CROSS, regression.response]
        unexplained = scan.stack[segment, depth, CROSS, regression.response]
        for block in blocks:
            pivot = usable_pivot(regression, shrinkage, top[PIVOT, block], spare)
            adds = choose(pivot > 0, packed(scan.addable)[block], 0.0)
            pivot = choose(adds, pivot, 1.0)
            slope = adds * top[CROSS, block] / pivot
            slopes[block] = shrinkage.kept * slope
            misfits[block] += misfit_of(shrinkage, total, unexplained - slope * top[CROSS, block])
            evidence[block] -= (complexity + adds * shrinkage.column_cost) / 2
            pivots[block] *= 1.0 if regression.g_prior else pivot
        if not regression.g_prior and (segment == last or (segment + 1) % PIVOTS_PER_LOG == 0):
            for block in blocks:
                evidence[block] -= log(pivots[block]) / 2
                pivots[block] = 1.0
        rows += scan.spare[segment, 0]
        if not regression.shared_noise or segment == last:
            terms, rows = noise_terms(regression, rows, boxes[segment, 0]), 0
            for block in blocks:
                evidence[block] += noise_term(terms, misfits[block])
                misfits[block] = 0.0
