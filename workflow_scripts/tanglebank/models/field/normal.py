"""The normal distribution's lower tail and its inverse, in plain arithmetic, for Lanes.

Each is a polynomial that is fitted on import, and is good to about 1e-8 of its value.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import erfcx, ndtri_exp

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import Number, choose
from tanglebank.compiled.vector_math import exp, log, polynomial

DEGREE = 15
LEAST_MASS = 1e-300
BEND = 4.0


def _fitted(function: Callable[[Floats], Floats], low: float, high: float) -> tuple[float, ...]:
    series = np.polynomial.Chebyshev.interpolate(function, DEGREE, (low, high))
    return tuple(series.convert(kind=np.polynomial.Polynomial).coef[::-1].tolist())


# Φ(-x) exp(x² / 2), in BEND / (BEND + x).
TAIL = _fitted(lambda t: erfcx((BEND / t - BEND) / math.sqrt(2)) / 2, 0.09, 1.0)
# Φ⁻¹(p) / r, in 1 / √r, where r = √(-2 log p).
QUANTILE = _fitted(lambda t: ndtri_exp(-(t**-4) / 2) * t**2, 0.16, 0.93)


@inlined
def below(value: Number) -> Number:
    """Φ"""
    size = max(value, -value)
    tail = exp(size * size / -2) * polynomial(TAIL, BEND / (BEND + size))
    return choose(value > 0, 1 - tail, tail)


@inlined
def quantile(mass: Number) -> Number:
    """Φ⁻¹"""
    root = math.sqrt(-2 * log(max(min(mass, 1 - mass), LEAST_MASS)))
    value = root * polynomial(QUANTILE, 1 / math.sqrt(root))
    return choose(mass > 0.5, -value, value)
