"""Random landscapes with a power-law spectrum."""

import numpy as np

from tanglebank.arrays import Floats


def power_law_fields(count: int, size: int, beta: float, rng: np.random.Generator) -> Floats:
    """Periodic fields (count, size, size) with spectral density f^β, each scaled to [0, 1]."""
    frequencies = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size))
    # The constant term is lost in the scaling, and only needs to be finite.
    frequencies[0, 0] = 1
    white = np.fft.rfft2(rng.standard_normal((count, size, size)))
    fields = np.fft.irfft2(white * frequencies ** (beta / 2), (size, size))
    fields -= fields.min(axis=(1, 2), keepdims=True)
    return fields / fields.max(axis=(1, 2), keepdims=True)
