"""The prior on the signal-to-noise ratio: δ ~ IG(2, 0.2)."""

import math

from tanglebank.jit import inlined

DELTA_SHAPE = 2.0
DELTA_SCALE = 0.2


@inlined
def log_delta_density(log_delta: float, scale: float) -> float:
    """The log density of log δ, up to a constant."""
    return -DELTA_SHAPE * log_delta - scale * math.exp(-log_delta)
