import numba
import numpy as np

from tanglebank.compiled.vector_math import exp, log

EXPONENTS = np.linspace(-699, 699, 10_001)


def test_the_exponential():
    compiled = np.vectorize(numba.njit(lambda value: exp(value)))
    np.testing.assert_allclose(compiled(EXPONENTS), np.exp(EXPONENTS), rtol=1e-12)
    assert compiled(-np.inf) == 0


def test_the_logarithm():
    compiled = np.vectorize(numba.njit(lambda value: log(value)))
    np.testing.assert_allclose(compiled(np.exp(EXPONENTS)), EXPONENTS, rtol=0, atol=1e-12)
