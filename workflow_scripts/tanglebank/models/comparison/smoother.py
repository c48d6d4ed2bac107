"""The posterior of a Gaussian chain of hidden states, whose precision is block tridiagonal."""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import kernel
from tanglebank.compiled.small_matrices import invert


@kernel
def smooth(
    entering: Floats, leaving: Floats, coupling: Floats, pulls: Floats
) -> tuple[Floats, Floats, float]:
    """For series of one length, each with states h_0 to h_T of k values and a log density of

        Σ_t pulls_tᵀh_t - |h_0|²/2 + Σ_{t>0} (h_tᵀM h_{t-1} - h_tᵀE h_t / 2 - h_{t-1}ᵀL h_{t-1} / 2)

    with E, L and M = `entering`, `leaving` and `coupling` (k, k), and `pulls` (T + 1, series, k).

    Returns the means, shaped as `pulls`; the covariance of (h_{t-1}, h_t), summed over t, which
    all series share (2k, 2k); and the log determinant of a series' precision.
    """
    length, size = len(pulls), len(coupling)
    # Forwards, each state is eliminated: given the next, it has covariance V and mean m + Gh.
    covariances, gains = np.empty((length, size, size)), np.empty((length, size, size))
    means, passed, square = np.empty(pulls.shape), np.zeros(pulls[0].shape), np.zeros((size, size))
    log_determinant = 0.0
    for time in range(length):
        for i in range(size):
            for j in range(size):
                own = entering[i, j] if time else 1.0 * (i == j)
                onward = leaving[i, j] if time < length - 1 else 0.0
                covariances[time, i, j] = own + onward - square[i, j]
        log_determinant += invert(covariances[time])
        np.dot(covariances[time], coupling.T, gains[time])
        np.dot(coupling, gains[time], square)
        _add(passed, pulls[time])
        np.dot(passed, covariances[time], means[time])
        np.dot(means[time], coupling.T, passed)

    pairs, cross = np.zeros((2 * size, 2 * size)), np.empty((size, size))
    for time in range(length - 2, -1, -1):
        np.dot(means[time + 1], gains[time].T, passed)
        _add(means[time], passed)
        np.dot(gains[time], covariances[time + 1], cross)
        np.dot(cross, gains[time].T, square)
        _add(covariances[time], square)
        for i in range(size):
            for j in range(size):
                pairs[i, j] += covariances[time, i, j]
                pairs[i, size + j] += cross[i, j]
                pairs[size + j, i] += cross[i, j]
                pairs[size + i, size + j] += covariances[time + 1, i, j]
    return means, pairs, log_determinant


@kernel
def _add(total: Floats, values: Floats) -> None:
    for row in range(total.shape[0]):
        for column in range(total.shape[1]):
            total[row, column] += values[row, column]
