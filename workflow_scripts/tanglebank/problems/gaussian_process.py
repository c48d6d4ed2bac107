"""The derivative of a Gaussian process fitted to one series (thesis 4.5.3)."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.errors import InputError

MAX_TIMES = 1000
LENGTH_SCALES = 32
NOISE_RATIOS = np.geomspace(1e-6, 1e2, 49)
# Most eigenvalues of K are below this, a millionth of the least noise, and count as 0.
LEAST_EIGENVALUE = 1e-12
# The spectra of a series this short take 2 MB, and those of the longest 150 MB.
SHORT_TIMES = 100


class Spectra(NamedTuple):
    """The eigenvectors of K at every length scale, side by side: the `modes`."""

    vectors: Floats
    """(modes, times)"""
    slopes: Floats
    """(modes, times): K's derivative in its first argument, applied to each vector."""
    precisions: Floats
    """(modes, noise ratios): 1 / (eigenvalue + r)."""
    counts: Integers
    """(length scales,): how many modes each has."""
    log_determinants: Floats
    """(length scales, noise ratios)"""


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
    remembered = _short_spectra if len(times) <= SHORT_TIMES else _long_spectra
    spectra, centred = remembered(tuple(times - times[0])), levels - levels.mean()
    rotated, starts = spectra.vectors @ centred, spectra.counts.cumsum() - spectra.counts
    outside = (centred @ centred - np.add.reduceat(rotated**2, starts)).clip(min=0)
    misfit = np.add.reduceat(rotated[:, None] ** 2 * spectra.precisions, starts)
    misfit += outside[:, None] / NOISE_RATIOS
    deviance = len(times) * np.log(misfit) + spectra.log_determinants
    weights = np.exp((deviance.min() - deviance) / 2)
    weights = (weights / weights.sum()).repeat(spectra.counts, axis=0)
    return (rotated * np.einsum("mr,mr->m", weights, spectra.precisions)) @ spectra.slopes


def _spectra(times: tuple[float, ...]) -> Spectra:
    lags = np.subtract.outer(times, times)
    vectors, slopes, precisions, log_determinants = [], [], [], []
    # Below one step the curve is flat at every sample and jumps between them.
    for length in np.geomspace(np.median(np.diff(times)), 2 * times[-1], LENGTH_SCALES):
        covariance = np.exp(-((lags / length) ** 2) / 2)
        eigenvalues, eigenvectors = np.linalg.eigh(covariance)
        kept = eigenvalues > LEAST_EIGENVALUE
        variances = (eigenvalues * kept)[:, None] + NOISE_RATIOS
        vectors.append(eigenvectors.T[kept])
        slopes.append(vectors[-1] @ (lags * covariance) / length**2)
        precisions.append(1 / variances[kept])
        log_determinants.append(np.log(variances).sum(axis=0))
    return Spectra(
        vectors=np.vstack(vectors),
        slopes=np.vstack(slopes),
        precisions=np.vstack(precisions),
        counts=np.array([len(each) for each in vectors]),
        log_determinants=np.array(log_determinants),
    )


# Every variable of a series has the same times, but for its gaps.
_short_spectra, _long_spectra = lru_cache(64)(_spectra), lru_cache(2)(_spectra)
