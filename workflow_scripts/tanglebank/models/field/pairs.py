"""The likelihood of the two effects within a pair of species, with all else held.

Throughout, `forward` is the effect on species i of species j, and `backward` that on j of i. They
meet the rest only through four variables: e_i, e_j, u_j and u_i, in this order.
"""

import math
from typing import NamedTuple

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import Number, Numbers, choose, lane_sum, packed
from tanglebank.compiled.vector_math import log
from tanglebank.models.field.likelihood import (
    condition,
    moments_of_regulators,
    moments_of_residuals,
    moments_with_regulator,
)
from tanglebank.models.field.state import State

PROBE = 0.3  # A typical effect, at which the quadratic meets the likelihood.


class Quadratic(NamedTuple):
    """In the effects f and b: slopes · (f, b) - (curves · (f², b²)) / 2 - cross f b."""

    forward_slope: float
    backward_slope: float
    forward_curve: float
    backward_curve: float
    cross: float


@inlined
def height(quadratic: Quadratic, forward: Number, backward: Number) -> Number:
    return (
        forward * (quadratic.forward_slope - quadratic.forward_curve / 2 * forward)
        + backward * (quadratic.backward_slope - quadratic.backward_curve / 2 * backward)
        - quadratic.cross * forward * backward
    )


@inlined
def take_pair(state: State, i: int, j: int) -> None:
    """Fill `state.pair` with the four variables' moments, given all equations but these two."""
    tables, pair, scratch = state.tables, packed(state.pair), packed(state.tables.scratch)
    species = (i, j)
    for row in range(2):
        for column in range(2):
            moments = moments_with_regulator(tables, species[column], species[1 - row])
            pair[0, 2 + row, column], pair[1, 2 + row, column] = moments
        for column in range(row + 1):
            moments = moments_of_residuals(tables, species[row], species[column])
            pair[0, row, column], pair[1, row, column] = moments
            moments = moments_of_regulators(tables, species[1 - row], species[1 - column])
            pair[0, 2 + row, 2 + column], pair[1, 2 + row, 2 + column] = moments
    for row in range(2):
        precision = packed(tables.precisions)[species[row]]
        weight = precision / (precision * pair[0, row, row] - 1)
        for k in range(4):
            later, earlier = max(row, k), min(row, k)
            scratch[0, k], scratch[1, k] = pair[0, later, earlier], pair[1, later, earlier]
        condition(pair[0], pair[1], scratch, 4, weight, pair[1, row, row])
    for row in range(2):
        pair[0, row, row] += 1 / packed(tables.precisions)[species[row]]


@inlined
def _changed(moments: Numbers, on_i: float, on_j: float) -> tuple[Number, Number, Number]:
    """The moments (ii, jj, ij) of e_i - on_i u_j and e_j - on_j u_i."""
    return (
        moments[0, 0] + on_i * (on_i * moments[2, 2] - 2 * moments[2, 0]),
        moments[1, 1] + on_j * (on_j * moments[3, 3] - 2 * moments[3, 1]),
        moments[1, 0] + on_i * (on_j * moments[3, 2] - moments[2, 1]) - on_j * moments[3, 0],
    )


@inlined
def log_pair_fit(
    counts: Floats, state: State, i: int, j: int, forward: float, backward: float
) -> float:
    """log L with these effects, less a constant, after `take_pair`."""
    effects, inverses, pair = (
        state.tables.effects,
        packed(state.tables.inverses),
        packed(state.pair),
    )
    on_i, on_j = forward - effects[i, j], backward - effects[j, i]
    jacobian = (1 - on_i * inverses[j, i]) * (1 - on_j * inverses[i, j])
    jacobian -= on_i * on_j * inverses[i, i] * inverses[j, j]
    variance_i, variance_j, covariance = _changed(pair[0], on_i, on_j)
    square_i, square_j, product = _changed(pair[1], on_i, on_j)
    reciprocal = 1 / (variance_i * variance_j - covariance * covariance)
    twice = packed(counts)[0] * log(jacobian * jacobian * reciprocal)
    twice -= (variance_j * square_i + variance_i * square_j - 2 * covariance * product) * reciprocal
    return lane_sum(choose(min(jacobian, reciprocal) > 0, twice, -math.inf)) / 2


@inlined
def guess_fit(counts: Floats, state: State, i: int, j: int) -> tuple[float, Quadratic]:
    """`log_pair_fit` without a link, and a concave guess at what a link adds to it.

    The guess does not depend on the pair's present effects, so it can guide their proposals.
    """
    unlinked = log_pair_fit(counts, state, i, j, 0.0, 0.0)
    forward_up = log_pair_fit(counts, state, i, j, PROBE, 0.0) - unlinked
    forward_down = log_pair_fit(counts, state, i, j, -PROBE, 0.0) - unlinked
    backward_up = log_pair_fit(counts, state, i, j, 0.0, PROBE) - unlinked
    backward_down = log_pair_fit(counts, state, i, j, 0.0, -PROBE) - unlinked
    opposed = log_pair_fit(counts, state, i, j, PROBE, -PROBE) - unlinked
    # Not math.isfinite, which the compiler's reordering of sums can make always true.
    if not abs(forward_up + forward_down + backward_up + backward_down + opposed) < math.inf:
        return unlinked, Quadratic(0.0, 0.0, 0.0, 0.0, 0.0)
    forward_curve = max(-(forward_up + forward_down) / PROBE**2, 0.0)
    backward_curve = max(-(backward_up + backward_down) / PROBE**2, 0.0)
    most = math.sqrt(forward_curve * backward_curve)
    return unlinked, Quadratic(
        (forward_up - forward_down) / (2 * PROBE),
        (backward_up - backward_down) / (2 * PROBE),
        forward_curve,
        backward_curve,
        min(max((opposed - forward_up - backward_down) / PROBE**2, -most), most),
    )
