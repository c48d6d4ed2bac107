"""Algebra on matrices so small that a call to LAPACK would cost more than the arithmetic."""

import math

from tanglebank.arrays import Floats
from tanglebank.jit import hot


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
