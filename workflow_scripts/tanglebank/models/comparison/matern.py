"""The marginal likelihood of a Gaussian process with a Matérn 3/2 kernel and a linear term."""

import math

import numpy as np
from scipy.linalg import blas, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from tanglebank.arrays import Floats

# Of (length scale, amplitude, noise variance), for data with s.d. 1.
START = np.log([2.0, 0.5, 0.3])
BOUNDS = np.log([[0.05, 100], [1e-4, 1e3], [1e-4, 10]])
# A search stops at this slope of the log likelihood, far below what moves an edge's probability.
FLAT = 0.02


class MaternProcess:
    """y ~ N(0, a (1 + r) exp(-r) + H Hᵀ + σ² I), with r = √3 |x - x′| / ℓ.

    H Hᵀ is what remains of a term Hβ with β ~ N(0, I).
    """

    def __init__(self, response: Floats, linear: Floats) -> None:
        self._response, self._linear = response, linear @ linear.T

    def log_likelihood(self, distances: Floats, logs: Floats) -> tuple[float, Floats]:
        """Its value and gradient at `logs` = log(ℓ, a, σ²), for `distances` (rows, rows).

        With α = K⁻¹y, the derivative along dK is -tr((K⁻¹ - ααᵀ) dK) / 2.
        """
        length, amplitude, noise = np.exp(logs)
        rows = len(distances)
        scaled = distances * (math.sqrt(3) / length)
        matern = np.exp(logs[1] - scaled)
        by_length = scaled * matern
        matern += by_length
        by_length *= scaled
        covariance = matern + self._linear
        covariance.flat[:: rows + 1] += noise

        # The transposes are in LAPACK's order, so it works in place; it fills one triangle.
        factor, _ = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        solved, _ = lapack.dpotrs(factor, self._response, lower=True)
        value = -(self._response @ solved + rows * math.log(2 * math.pi)) / 2
        value -= np.log(factor.diagonal()).sum()
        inverse, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
        triangle = blas.dsyr(-1.0, solved, lower=True, a=inverse, overwrite_a=True).T
        half_trace = triangle.trace() / 2
        by_amplitude = np.vdot(triangle, matern) - amplitude * half_trace
        return value, -np.array([np.vdot(triangle, by_length), by_amplitude, noise * half_trace])

    def maximise(self, inputs: Floats) -> float:
        """The log likelihood at the best hyperparameters for `inputs` (rows, parents)."""
        distances, rows = cdist(inputs, inputs), len(inputs)

        # Per row, the gradient is of order 1, so the search's first step is a sensible one.
        def loss(logs: Floats) -> tuple[float, Floats]:
            value, gradient = self.log_likelihood(distances, logs)
            return -value / rows, -gradient / rows

        options = {"gtol": FLAT / rows}
        best = minimize(loss, START, jac=True, method="L-BFGS-B", bounds=BOUNDS, options=options)
        return -best.fun * rows
