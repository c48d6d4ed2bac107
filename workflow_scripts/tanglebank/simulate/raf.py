"""The poster's series: a linear network whose coefficients drift between four segments."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from tanglebank.arrays import Floats
from tanglebank.data import read_edges, read_series
from tanglebank.simulate.simulator import Simulation, Simulator

# The RAF signalling pathway of Sachs et al. (2005).
PARENTS = {
    "AKT": ("ERK", "PIP3", "PKA"),
    "ERK": ("MEK", "PKA"),
    "JNK": ("PKA", "PKC"),
    "MEK": ("PKA", "PKC", "RAF"),
    "P38": ("PKA", "PKC"),
    "PIP2": ("PIP3", "PLC"),
    "PIP3": (),
    "PKA": ("PKC",),
    "PKC": ("PIP2", "PLC"),
    "PLC": ("PIP3",),
    "RAF": ("PKA", "PKC"),
}
SEGMENTS = 4


class Raf(Simulator):
    """Each segment's coefficients, the intercept among them, are a unit vector: one that all
    segments share, plus `epsilon` times a random one, rescaled. Segments start every `steps`."""

    observation_settings = ("snr",)

    epsilon: Annotated[float, Field(ge=0, le=1000)] = 0.25
    snr: Annotated[float, Field(gt=0)] = 10.0
    steps: Annotated[int, Field(ge=2, le=10_000)] = 10
    process_noise: Annotated[float, Field(gt=0, le=1000)] = 1.0

    def run(self, seed: np.random.SeedSequence) -> tuple[Floats, Floats]:
        """The levels, and standard normal errors of observation: both (times, proteins)."""
        rng, names = np.random.default_rng(seed), list(PARENTS)
        weights = np.zeros((SEGMENTS, len(names), 1 + len(names)))
        for index, parents in enumerate(PARENTS.values()):
            directions = _unit(rng.standard_normal((1 + SEGMENTS, 1 + len(parents))))
            columns = [0, *(1 + names.index(parent) for parent in parents)]
            weights[:, index, columns] = _unit(directions[0] + self.epsilon * directions[1:])

        levels = rng.standard_normal((SEGMENTS * self.steps + 1, len(names)))
        levels[1:] *= self.process_noise
        for step in range(len(levels) - 1):
            levels[step + 1] += weights[step // self.steps] @ np.r_[1, levels[step]]
        return levels, rng.standard_normal(levels.shape)

    def observe(self, run: tuple[Floats, Floats]) -> Simulation:
        levels, errors = run
        table = pd.DataFrame(levels + errors * levels.std(axis=0) / self.snr, columns=list(PARENTS))
        return Simulation(
            data=read_series(table.assign(time=table.index), rates="next"),
            truth=read_edges([(parent, name) for name in PARENTS for parent in PARENTS[name]]),
        )


def _unit(vectors: Floats) -> Floats:
    """A vector of length 0, as one coefficient and epsilon = 1 can give, stays 0."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 1e-9, lengths, np.inf)
