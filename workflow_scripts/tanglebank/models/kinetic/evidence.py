"""The likelihood of a target's levels, with its true course and every coefficient integrated out.

Over a step of length Δ, with decay rate λ and φ = exp(-λΔ),

    x' = φ x + (1 - φ) (basal + Σ coefficient · Π gates + shift) + drift,    y = x + error.

A Kalman filter turns y into independent innovations. It is linear, so it does the same to each
term's column, which leaves a regression with a small Gram matrix. Kernels work on Lanes of such
matrices: eight settings of the noise in kalman.py, and eight responses of a gate in gating.py.
"""

from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import LANES, Number, Numbers
from tanglebank.compiled.vector_math import log
from tanglebank.models.kinetic.model import BASAL_SD, COEFFICIENT_SPREAD, TERMS

# The columns after those of the terms. The shift's is integrated out series by series.
BASAL, LEVELS, SHIFTED = range(TERMS, TERMS + 3)
COLUMNS = TERMS + 2
assert TERMS == 3, "kernels write out the terms, to keep them in registers"
assert SHIFTED < LANES, "a step's columns share one set of Lanes"


@inlined
def at(row: int, column: int) -> int:
    """Matrices are flat, so that the compiler knows each entry's place and can use a register."""
    return row * COLUMNS + column


@inlined
def add_multiple(totals: Numbers, factor: Number, values: Numbers) -> Numbers:
    """totals + factor · values, as a tuple of COLUMNS, which unlike an array stays in registers."""
    return (
        totals[0] + factor * values[0],
        totals[1] + factor * values[1],
        totals[2] + factor * values[2],
        totals[3] + factor * values[3],
        totals[4] + factor * values[4],
    )


@inlined
def log_evidence(
    matrix: Numbers, log_determinant: Number, amplitude: Number, power: Number
) -> Number:
    """Eliminate the lower triangle of a Gram matrix in place. The likelihood is raised to `power`.

    Up to a constant, for whitened columns Z and levels r, and coefficients N(μ, V):

    -2 log L = log|noise| + log|V| + log|A| + rᵀr + μᵀV⁻¹μ - bᵀA⁻¹b,
    where A = ZᵀZ + V⁻¹ and b = Zᵀr + V⁻¹μ.
    """
    for row in range(COLUMNS):
        for column in range(row + 1):
            matrix[at(row, column)] *= power
    precision = 1 / (COEFFICIENT_SPREAD * COEFFICIENT_SPREAD * amplitude * amplitude)
    determinant = BASAL_SD**2
    matrix[at(BASAL, BASAL)] += 1 / BASAL_SD**2
    for term in range(TERMS):
        matrix[at(term, term)] += precision
        matrix[at(LEVELS, term)] += precision * amplitude
        matrix[at(LEVELS, LEVELS)] += 1 / COEFFICIENT_SPREAD**2
    for index in range(LEVELS):
        determinant *= matrix[at(index, index)]
        inverse = 1 / matrix[at(index, index)]
        for row in range(LEVELS, index, -1):
            ratio = matrix[at(row, index)] * inverse
            for column in range(index + 1, row + 1):
                matrix[at(row, column)] -= ratio * matrix[at(column, index)]
            matrix[at(row, index)] = ratio
    determinant /= precision * precision * precision
    return -0.5 * (power * log_determinant + log(determinant) + matrix[at(LEVELS, LEVELS)])


@inlined
def solve(matrix: Numbers) -> None:
    """After `log_evidence`: put the mean coefficients in the row of the levels."""
    for index in range(BASAL - 1, -1, -1):
        for later in range(index + 1, LEVELS):
            matrix[at(LEVELS, index)] -= matrix[at(later, index)] * matrix[at(LEVELS, later)]
