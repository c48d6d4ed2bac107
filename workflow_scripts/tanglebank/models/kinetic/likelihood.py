"""The likelihood of a target's levels, with its true course and every coefficient integrated out.

Over a step of length Δ, with decay rate λ, φ = exp(-λΔ) and ρ = exp(-Δ / memory),

    u' = ρ u + noise,
    x' = φ x + (1 - φ) (basal + Σ coefficient · Π gates + shift + u') + drift,
    y' = x' + causes + error.

x is the true level and y its measurement. u stands for regulators that nobody measured: it wanders
about 0, afresh in each series. A steady state is a step of infinite length, and a further replicate
one of length 0.

A Kalman filter turns y into independent innovations. It is linear, so it does the same to each
term's column, which leaves a regression with a small Gram matrix. The functions here take plain
numbers, or several side by side.
"""

from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import Number, Numbers
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.kinetic.priors import BASAL_SD, COEFFICIENT_SPREAD, TERMS, WILD_VARIANCE

# The columns after those of the terms. The shift's is integrated out series by series.
BASAL, LEVELS, SHIFTED = range(TERMS, TERMS + 3)
COLUMNS = TERMS + 2
assert TERMS == 3, "kernels write out the terms, to keep them in registers"
# No measurement is good to more than 1% of the range. Else ties at a limit of detection would count
# as exact, and no regulator could be tried without spoiling them.
LEAST_VARIANCE = 1e-4

# The variance of x, its covariance with u, and the variance of u.
Covariance = tuple[Number, Number, Number]


@inlined
def error_variance(
    seen: float, counting: float, constant: Number, relative: Number, wild: Number
) -> Number:
    """Error that adds, error that multiplies, that of counting reads, and that of a wild value."""
    ordinary = constant + relative * (seen * seen) + (counting + LEAST_VARIANCE)
    return ordinary + wild * (WILD_VARIANCE * (1 + seen * seen))


@inlined
def relaxation(
    decay: Number, light_decay: Number, forgetting: Number, light: float, length: float
) -> tuple[Number, Number, Number, Number]:
    """φ, the gain of production, ρ and 1 - φ². Light speeds decay by the share `light_decay`."""
    speed = 1 + light_decay * light
    kept = exp(-decay * speed * length)
    return kept, (1 - kept) / speed, exp(-forgetting * length), 1 - kept * kept


@inlined
def drift_span(accrued: Number, early: Number, elapsed: float) -> Number:
    """The drift is larger early in a series, where the proteins depend on an unknown past."""
    return accrued * (1 + early * (1 / (1 + elapsed * elapsed)))


@inlined
def after_step(
    before: Covariance,
    kept: Number,
    gain: Number,
    persists: Number,
    wandering: Number,
    drift: Number,
) -> Covariance:
    """`kept` is φ, `gain` 1 - φ and `persists` ρ. `wandering` and `drift` are variances."""
    level, joint, unmeasured = before
    unmeasured = wandering + persists * persists * (unmeasured - wandering)
    carried = kept * persists * joint
    joint = carried + gain * unmeasured
    return kept * kept * level + drift + gain * (carried + joint), joint, unmeasured


@inlined
def after_measurement(before: Covariance, error: Number, precision: Number) -> Covariance:
    """`precision` is the innovation's: 1 / (the variance of x + that of the error)."""
    level, joint, unmeasured = before
    unexplained = error * precision
    return level * unexplained, joint * unexplained, unmeasured - joint * joint * precision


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
def log_evidence(matrix: Numbers, amplitude: Number, power: Number) -> Number:
    """Eliminate the lower triangle of a Gram matrix in place. The likelihood is raised to `power`.

    But for the noise's determinant, for whitened columns Z and levels r, and coefficients N(μ, V):

    -2 log L = log|V| + log|A| + rᵀr + μᵀV⁻¹μ - bᵀA⁻¹b,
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
    return -0.5 * (log(determinant) + matrix[at(LEVELS, LEVELS)])


@inlined
def solve(matrix: Numbers) -> None:
    """After `log_evidence`: put the mean coefficients in the row of the levels."""
    for index in range(BASAL - 1, -1, -1):
        for later in range(index + 1, LEVELS):
            matrix[at(LEVELS, index)] -= matrix[at(later, index)] * matrix[at(LEVELS, later)]
