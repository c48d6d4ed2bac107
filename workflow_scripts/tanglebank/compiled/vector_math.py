"""Functions in plain arithmetic, since a call into a library keeps a loop from vectorising.

The logarithm and the exponential take a float or Lanes, and are good to about 1e-13.
"""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import (
    Number,
    binary_exponent,
    choose,
    mantissa_of,
    times_power_of_two,
)

LOG_2 = float(np.log(2))
ATANH_SERIES = tuple(2 / power for power in range(15, 0, -2))
EXP_SERIES = tuple(float(1 / np.arange(1, power + 1).prod()) for power in range(11, -1, -1))
LEAST_EXPONENT = -700.0


@inlined
def polynomial(coefficients: tuple[float, ...], value: Number) -> Number:
    """Horner's rule from the highest power down, as four short chains that run side by side."""
    square = value * value
    cubic, quadratic, linear, constant = coefficients[:4]
    for index in range(4, len(coefficients), 4):
        cubic = cubic * (square * square) + coefficients[index]
        quadratic = quadratic * (square * square) + coefficients[index + 1]
        linear = linear * (square * square) + coefficients[index + 2]
        constant = constant * (square * square) + coefficients[index + 3]
    return (cubic * value + quadratic) * square + (linear * value + constant)


@inlined
def log(value: Number) -> Number:
    """For a positive, normal value = 2^k m with m near 1: k log 2 + 2 atanh((m - 1) / (m + 1))."""
    exponent, mantissa = binary_exponent(value), mantissa_of(value)
    ratio = (mantissa - 1) / (mantissa + 1)
    return exponent * LOG_2 + ratio * polynomial(ATANH_SERIES, ratio * ratio)


@inlined
def exp(value: Number) -> Number:
    """For value = k log 2 + r below 700: 2^k exp(r), and 0 below -700."""
    bounded = max(value, LEAST_EXPONENT)
    exponent = np.rint(bounded / LOG_2)
    series = polynomial(EXP_SERIES, bounded - exponent * LOG_2)
    return choose(value > LEAST_EXPONENT, times_power_of_two(series, exponent), 0.0)


@inlined
def dot(left: Floats, right: Floats) -> float:
    """Without the call into BLAS, which costs more than a short product."""
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total
