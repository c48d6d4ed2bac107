"""Algebra on matrices so small that a call to BLAS would cost more than the arithmetic."""

import math

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import hot
from tanglebank.compiled.lanes import packed


@hot
def invert(matrix: Floats) -> float:
    """Invert a positive definite (k, k) matrix in place, and return its log determinant.

    Gauss-Jordan elimination, which needs no row exchanges for such a matrix.
    """
    size, log_determinant, product = len(matrix), 0.0, 1.0
    for step in range(size):
        pivot = matrix[step, step]
        product *= pivot
        if not 1e-100 < product < 1e100:
            log_determinant, product = log_determinant + math.log(product), 1.0
        matrix[step, step] = 1.0
        for column in range(size):
            matrix[step, column] /= pivot
        for row in range(size):
            if row != step:
                factor, matrix[row, step] = matrix[row, step], 0.0
                for column in range(size):
                    matrix[row, column] -= factor * matrix[step, column]
    return log_determinant + math.log(product)


@hot
def multiply(left: Floats, right: Floats, product: Floats) -> None:
    """product (m, n) = left (m, k or more) · right (k, n), where n is a whole number of Lanes.

    Two rows by three Lanes stay in registers. At an edge, the last row or Lanes is done twice.
    """
    factors, results = packed(right), packed(product)
    rows, blocks = results.shape
    for top in range(0, rows, 2):
        bottom = min(top + 1, rows - 1)
        for first in range(0, blocks, 3):
            second, third = min(first + 1, blocks - 1), min(first + 2, blocks - 1)
            a, b, c, d, e, f = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
            for inner in range(len(factors)):
                upper, lower = left[top, inner], left[bottom, inner]
                x, y, z = factors[inner, first], factors[inner, second], factors[inner, third]
                a, b, c = a + upper * x, b + upper * y, c + upper * z
                d, e, f = d + lower * x, e + lower * y, f + lower * z
            results[top, first], results[top, second], results[top, third] = a, b, c
            results[bottom, first], results[bottom, second], results[bottom, third] = d, e, f
