"""The clock on GillesPy2's SSACSolver, restarted whenever the light takes a step."""

import os
import shutil
import sysconfig
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from unittest.mock import patch

import gillespy2
import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.errors import InputError
from tanglebank.simulate.clock.light import light_curve
from tanglebank.simulate.clock.model import clock_model
from tanglebank.simulate.clock.parameters import SPECIES

# The light is held at its mean for as long as it rounds to the same multiple of this.
LIGHT_RESOLUTION = 0.02


def trajectory(
    values: Mapping[str, float], day_length: int, times: Floats, rng: np.random.Generator
) -> Integers:
    """The counts (times, species) at evenly spaced times, as `ssa.trajectory` gives them."""
    light = light_curve((times[:-1] + times[1:]) / 2, float(day_length))
    changes = np.flatnonzero(np.diff(np.round(light / LIGHT_RESOLUTION))) + 1
    solver = _clock_solver()
    counts = np.empty((len(times), len(SPECIES)), np.int64)
    counts[0] = [values[name] for name in SPECIES]
    for start, end in pairwise([0, *changes, len(light)]):
        state = dict(zip(SPECIES, counts[start].tolist(), strict=True))
        # The solver keeps the time span of its first run, and refuses another as an argument.
        solver.model.timespan(times[start : end + 1] - times[start])
        (result,) = solver.run(
            seed=int(rng.integers(1, 2**31)),
            variables={**values, **state, "light": light[start:end].mean()},
        )
        counts[start + 1 : end + 1] = np.column_stack([result[name][1:] for name in SPECIES])
    return counts


@cache
def _clock_solver() -> gillespy2.SSACSolver:
    return built_solver(clock_model(), variable=True)


def built_solver(model: gillespy2.Model, variable: bool) -> gillespy2.SSACSolver:
    """Compile `model`. If `variable`, each run may set its parameters and first counts."""
    if shutil.which("g++") is None:
        raise InputError("clock: engine='gillespy2' needs g++. Install it, or use engine='numba'.")
    # Without `scons` on the PATH, GillesPy2 looks for it outside the virtual environment.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    with patch.dict(os.environ, PATH=path):
        return gillespy2.SSACSolver(model=model, variable=variable)
