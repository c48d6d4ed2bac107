"""Each operation on Lanes against the same one on floats, in numpy."""

import math

import numba
import numpy as np
import pytest

from tanglebank.compiled.lanes import LANES, aligned_zeros, choose, lane_sum, packed
from tanglebank.compiled.vector_math import exp, log

FIRST, SECOND = np.random.default_rng(0).uniform(0.1, 5, (2, 3, 2 * LANES))


@numba.njit
def mixed(a, b):
    total = 1
    total += choose(a < b, -math.sqrt(max(a, 1)), log(b) / min(2, a))
    total *= choose(a > 2, exp(a - b), 3.0)
    return total - 0.5 * b


@numba.njit
def apply(first, second, results):
    for row, column in np.ndindex(results.shape):
        results[row, column] = mixed(first[row, column], second[row, column])


def test_one_function_serves_floats_and_lanes():
    a, b = FIRST, SECOND
    expected = 1 + np.where(a < b, -np.sqrt(a.clip(min=1)), np.log(b) / a.clip(max=2))
    expected = expected * np.where(a > 2, np.exp(a - b), 3) - b / 2
    by_float, by_lanes = np.zeros_like(a), aligned_zeros(*a.shape)
    apply(a, b, by_float)
    numba.njit(lambda a, b, results: apply(packed(a), packed(b), packed(results)))(a, b, by_lanes)
    assert by_float == pytest.approx(expected, abs=1e-11)
    assert by_lanes == pytest.approx(expected, abs=1e-11)


def test_lanes_are_read_and_summed():
    read = numba.njit(lambda values: (packed(values)[2, 1][3], lane_sum(packed(values)[1, 0])))
    assert read(FIRST) == pytest.approx((FIRST[2, LANES + 3], FIRST[1, :LANES].sum()))


def test_only_contiguous_floats_are_packed():
    for values in (FIRST[:, ::2], FIRST.astype(np.float32)):
        with pytest.raises(numba.TypingError):
            numba.njit(lambda values: len(packed(values)))(values)


@pytest.mark.parametrize("rows", range(1, 6))
def test_zeros_start_on_a_cache_line(rows):
    assert aligned_zeros(rows, LANES).ctypes.data % 64 == 0
