"""Functions in plain arithmetic, since a call into a library keeps a loop from vectorising.

The logarithm and the exponential are good to about 1e-13.
"""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.jit import inlined

LOG_2 = float(np.log(2))
MANTISSA_BITS = 52
EXPONENT_BIAS = 1023
SQRT_HALF_BITS = int(np.sqrt(0.5).view(np.int64))
ATANH_SERIES = tuple(2 / power for power in range(15, 0, -2))
EXP_SERIES = tuple(float(1 / np.arange(1, power + 1).prod()) for power in range(11, -1, -1))
LEAST_EXPONENT = -700.0


@inlined
def log(value: float) -> float:
    """For a positive, normal value = 2^k m with m near 1: k log 2 + 2 atanh((m - 1) / (m + 1))."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - SQRT_HALF_BITS) >> MANTISSA_BITS
    mantissa = np.int64(bits - (exponent << MANTISSA_BITS)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return np.int32(exponent) * LOG_2 + ratio * series


@inlined
def exp(value: float) -> float:
    """For value = k log 2 + r below 700: 2^k exp(r), and 0 below -700."""
    bounded = max(value, LEAST_EXPONENT)
    exponent = np.rint(bounded / LOG_2)
    remainder = bounded - exponent * LOG_2
    series = 0.0
    for coefficient in EXP_SERIES:
        series = series * remainder + coefficient
    power = np.int64((np.int32(exponent) + EXPONENT_BIAS) << MANTISSA_BITS).view(np.float64)
    return series * power if value > LEAST_EXPONENT else 0.0


@inlined
def dot(left: Floats, right: Floats) -> float:
    """Without the call into BLAS, which costs more than a short product."""
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total
