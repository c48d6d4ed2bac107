"""The likelihood of the two effects within a pair of species, with all else held.

Throughout, `forward` is the effect on species i of species j, and `backward` that on j of i. They
meet the rest only through four variables: e_i, e_j, u_j and u_i, in this order.

The two species' own variances follow their residuals: each keeps its ratio to its equation's sum of
squares. Otherwise they would hold the effects in place, and with them the direction of a link.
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
from tanglebank.models.field.spectra import log_noise_prior
from tanglebank.models.field.state import State, Tables

# A pair is held as three tables (4, 4) of Lanes. The first two are lower triangles.
COVARIANCES, PRODUCTS, REST = range(3)
# The rows of the last. Its columns are for species i and j, but that of INVERSES is ii, jj, ij, ji.
PRECISIONS, SQUARES, INVERSES, PRESENT = range(4)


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
def take_pair(tables: Tables, pair: Numbers, i: int, j: int) -> None:
    """Hold the four variables' moments, given all equations but these two."""
    scratch, species, rest = packed(tables.scratch), (i, j), pair[REST]
    for row in range(2):
        for column in range(2):
            moments = moments_with_regulator(tables, species[column], species[1 - row])
            pair[COVARIANCES, 2 + row, column], pair[PRODUCTS, 2 + row, column] = moments
        for column in range(row + 1):
            moments = moments_of_residuals(tables, species[row], species[column])
            pair[COVARIANCES, row, column], pair[PRODUCTS, row, column] = moments
            moments = moments_of_regulators(tables, species[1 - row], species[1 - column])
            pair[COVARIANCES, 2 + row, 2 + column], pair[PRODUCTS, 2 + row, 2 + column] = moments
    for row in range(2):
        rest[PRECISIONS, row] = precision = packed(tables.precisions)[species[row]]
        if pair[COVARIANCES, row, row][0] > 0:
            weight = precision / (precision * pair[COVARIANCES, row, row] - 1)
            for k in range(4):
                at = max(row, k), min(row, k)
                scratch[0, k], scratch[1, k] = pair[COVARIANCES][at], pair[PRODUCTS][at]
            condition(
                pair[COVARIANCES], pair[PRODUCTS], scratch, 4, weight, pair[PRODUCTS, row, row]
            )
    for row in range(2):
        own, other = species[row], species[1 - row]
        rest[SQUARES, row] = 1 / lane_sum(pair[PRODUCTS, row, row] * rest[PRECISIONS, row])
        rest[SQUARES, 2 + row] = 1 / rest[PRECISIONS, row]
        rest[INVERSES, row] = packed(tables.inverses)[own, own]
        rest[INVERSES, 2 + row] = packed(tables.inverses)[own, other]
        rest[PRESENT, row], rest[PRESENT, 2 + row] = (
            tables.effects[own, other],
            tables.spectra[own, 0],
        )


@inlined
def _changed(moments: Numbers, on_i: Number, on_j: Number) -> tuple[Number, Number, Number]:
    """The moments (ii, jj, ij) of e_i - on_i u_j and e_j - on_j u_i."""
    return (
        moments[0, 0] + on_i * (on_i * moments[2, 2] - 2 * moments[2, 0]),
        moments[1, 1] + on_j * (on_j * moments[3, 3] - 2 * moments[3, 1]),
        moments[1, 0] + on_i * (on_j * moments[3, 2] - moments[2, 1]) - on_j * moments[3, 0],
    )


@inlined
def noise_factors(pair: Numbers, forward: float, backward: float) -> tuple[float, float]:
    """By which the two species' own variances change if they take these effects."""
    rest = pair[REST]
    squares = _changed(pair[PRODUCTS], forward - rest[PRESENT, 0], backward - rest[PRESENT, 1])
    return (
        lane_sum(squares[0] * rest[PRECISIONS, 0]) * rest[SQUARES, 0][0],
        lane_sum(squares[1] * rest[PRECISIONS, 1]) * rest[SQUARES, 1][0],
    )


@inlined
def _log_fit(counts: Floats, pair: Numbers, forward: float, backward: float) -> float:
    """log L with these effects, less a constant."""
    rest, factors = pair[REST], noise_factors(pair, forward, backward)
    on_i, on_j = forward - rest[PRESENT, 0], backward - rest[PRESENT, 1]
    jacobian = (1 - on_i * rest[INVERSES, 3]) * (1 - on_j * rest[INVERSES, 2])
    jacobian -= on_i * on_j * rest[INVERSES, 0] * rest[INVERSES, 1]
    variance_i, variance_j, covariance = _changed(pair[COVARIANCES], on_i, on_j)
    variance_i += factors[0] * rest[SQUARES, 2]
    variance_j += factors[1] * rest[SQUARES, 3]
    square_i, square_j, product = _changed(pair[PRODUCTS], on_i, on_j)
    reciprocal = 1 / (variance_i * variance_j - covariance * covariance)
    twice = packed(counts)[0] * log(jacobian * jacobian * reciprocal)
    twice -= (variance_j * square_i + variance_i * square_j - 2 * covariance * product) * reciprocal
    return lane_sum(choose(min(jacobian, reciprocal) > 0, twice, -math.inf)) / 2


@inlined
def log_pair_fit(
    counts: Floats, pair: Numbers, state: State, forward: float, backward: float
) -> float:
    """log L with these effects, and the log prior of the variances that follow them."""
    total, factors = (
        _log_fit(counts, pair, forward, backward),
        noise_factors(pair, forward, backward),
    )
    for row in range(2):
        total += log_noise_prior(state, pair[REST, PRESENT, 2 + row][0] + math.log(factors[row]))
    return total


@inlined
def guess_fit(counts: Floats, pair: Numbers, probe: float) -> Quadratic:
    """A concave guess at what a link adds to log L, from effects of size `probe`.

    The guess does not depend on the pair's present effects, so it can guide their proposals.
    """
    unlinked = _log_fit(counts, pair, 0.0, 0.0)
    forward_up = _log_fit(counts, pair, probe, 0.0) - unlinked
    forward_down = _log_fit(counts, pair, -probe, 0.0) - unlinked
    backward_up = _log_fit(counts, pair, 0.0, probe) - unlinked
    backward_down = _log_fit(counts, pair, 0.0, -probe) - unlinked
    opposed = _log_fit(counts, pair, probe, -probe) - unlinked
    # Not math.isfinite, which the compiler's reordering of sums can make always true.
    if not abs(forward_up + forward_down + backward_up + backward_down + opposed) < math.inf:
        return Quadratic(0.0, 0.0, 0.0, 0.0, 0.0)
    forward_slope = (forward_up - forward_down) / (2 * probe)
    backward_slope = (backward_up - backward_down) / (2 * probe)
    # The curves are those at fixed variances. Without the second terms, the guess would overshoot a
    # strong link so far that no jump could make it.
    half = lane_sum(packed(counts)[0]) / 2
    forward_curve = max(-(forward_up + forward_down) / probe**2 + forward_slope**2 / half, 0.0)
    backward_curve = max(-(backward_up + backward_down) / probe**2 + backward_slope**2 / half, 0.0)
    most = math.sqrt(forward_curve * backward_curve)
    return Quadratic(
        forward_slope,
        backward_slope,
        forward_curve,
        backward_curve,
        min(max((opposed - forward_up - backward_down) / probe**2, -most), most),
    )
