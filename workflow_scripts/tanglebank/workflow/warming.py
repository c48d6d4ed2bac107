"""Loads kernels ahead of a fit that is timed."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from tanglebank.data import Data, read_series, read_survey
from tanglebank.errors import InputError
from tanglebank.inference import infer
from tanglebank.methods import Method


def warm_up(methods: Iterable[Method]) -> None:
    """Fit each method to a scrap of noise, which fills the disk cache or loads from it."""
    noise = pd.DataFrame(np.random.default_rng(0).random((24, 3)), columns=["a", "b", "c"])
    step = np.arange(len(noise))
    scraps: dict[str, Data] = {
        "series": read_series(noise.assign(time=step, light=step // 6 % 2)),
        "survey": read_survey(noise.assign(x=step // 4, y=step % 4)),
    }
    for method in {type(method) for method in methods}:
        options: dict[str, Any] = (
            {"max_iterations": 100} if "max_iterations" in method.model_fields else {}
        )
        for more in ({}, {"sampler": "mcmc"}):
            with suppress(InputError):
                infer(scraps[method.kinds[0]], method.name, threads=1, **options | more)
