"""Two surveys of 50 species that no default was chosen on."""

import numpy as np
import pandas as pd

from tanglebank.data import Survey
from tanglebank.simulate.food_web.simulator import FoodWeb


def large_surveys() -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """The tables by name, and their true links."""
    web = FoodWeb(species=50, size=100, connectance=0.02, predation="weak", gain=2, steps=300)
    simulation = web.simulate(np.random.SeedSequence(1))
    assert isinstance(simulation.data, Survey)
    grid = pd.concat([simulation.data.sites, simulation.data.levels], axis=1)
    scattered = grid.sample(2000, random_state=1)
    scattered[["x", "y"]] += np.random.default_rng(1).uniform(-0.5, 0.5, (len(scattered), 2))
    return {"2,000 irregular sites": scattered, "100 × 100 cells": grid}, simulation.truth
