"""The derivative of a Gaussian process fitted to one series (thesis 4.5.3)."""

from functools import lru_cache

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.errors import InputError

MAX_TIMES = 1000
LENGTH_SCALES = 32
NOISE_RATIOS = np.geomspace(1e-6, 1e2, 49)


def fitted_derivative(times: Floats, levels: Floats) -> Floats:
    """The posterior mean of df/dt at `times`, for levels = mean + f(t) + noise.

    The covariance is s (K + r I) with K_ij = exp(-(t_i - t_j)² / 2ℓ²). A short series
    leaves ℓ and r in doubt, and their best values often call it all noise. So s is integrated out,
    and the result is averaged over a logarithmic grid of ℓ and r by their likelihood.
    With α = (K + r I)⁻¹ (levels - mean), the derivative at t_i is
    -Σ_j K_ij (t_i - t_j) α_j / ℓ².
    """
    if len(times) > MAX_TIMES:
        raise InputError(
            f"rates='gp' takes at most {MAX_TIMES:,} time points in a series, not {len(times):,}. "
            "Use 'forward' or 'central', or supply a table of rates."
        )
    if levels.min() == levels.max():
        return np.zeros(len(times))
    lengths, eigenvalues, eigenvectors = _spectra(tuple(times - times[0]))
    rotated = np.einsum("lij,i->lj", eigenvectors, levels - levels.mean())
    variances = eigenvalues[:, None, :] + NOISE_RATIOS[:, None]
    misfit = (rotated[:, None, :] ** 2 / variances).sum(axis=2)
    deviance = len(times) * np.log(misfit) + np.log(variances).sum(axis=2)
    weights = np.exp((deviance.min() - deviance) / 2)
    weights /= weights.sum()

    alphas = np.einsum(
        "lij,lj->li", eigenvectors, rotated * (weights[..., None] / variances).sum(axis=1)
    )
    lags, derivative = times[:, None] - times, np.zeros(len(times))
    for length, alpha in zip(lengths, alphas, strict=True):
        derivative -= (lags * np.exp(-((lags / length) ** 2) / 2)) @ alpha / length**2
    return derivative


@lru_cache(maxsize=1)
def _spectra(times: tuple[float, ...]) -> tuple[Floats, Floats, Floats]:
    """Length scales (L,) and K's eigenvalues (L, n) and vectors (L, n, n); series share them."""
    # Below one step the curve is flat at every sample and jumps between them.
    lengths = np.geomspace(np.median(np.diff(times)), 2 * times[-1], LENGTH_SCALES)
    lags = np.subtract.outer(times, times)
    eigenvalues, eigenvectors = (
        np.empty((len(lengths), len(times))),
        np.empty((len(lengths), *lags.shape)),
    )
    for index, length in enumerate(lengths):
        eigenvalues[index], eigenvectors[index] = np.linalg.eigh(
            np.exp(-((lags / length) ** 2) / 2)
        )
    return lengths, eigenvalues.clip(min=0), eigenvectors
