"""The light of an experiment: five days of 12 hours, then days of its own length.

Time is in hours from the first dawn. Days of 0 and 24 hours are constant darkness and light.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import hot, kernel
from tanglebank.simulate.clock.protocol import DAY, ENTRAINMENT_DAYS, USUAL_DAY_LENGTH

TWILIGHT = 0.5


@hot
def _light(dawn_clock: float, dusk_clock: float, day_length: float) -> float:
    """Σ_days (tanh((dawn_clock - dawn) / w) - tanh((dusk_clock - dusk) / w)) / 2, w = TWILIGHT."""
    total = 0.0
    # The observed day ends in the dawn of one more.
    for day in range(ENTRAINMENT_DAYS + 2):
        dawn = day * DAY
        dusk = dawn + (USUAL_DAY_LENGTH if day < ENTRAINMENT_DAYS else day_length)
        total += math.tanh((dawn_clock - dawn) / TWILIGHT) - math.tanh(
            (dusk_clock - dusk) / TWILIGHT
        )
    return min(max(total / 2, 0.0), 1.0)


@hot
def light_at(time: float, day_length: float) -> float:
    """From 0 to 1, and 1/2 at dawn and at dusk."""
    return _light(time, time, day_length)


@hot
def light_bounds(start: float, end: float, day_length: float) -> tuple[float, float]:
    """Bounds on the light in an interval: with time, dawns only add to it and dusks only take."""
    return _light(start, end, day_length), _light(end, start, day_length)


@kernel
def light_curve(times: Floats, day_length: float) -> Floats:
    """The light at `times` (n,)."""
    return np.array([light_at(time, day_length) for time in times])
