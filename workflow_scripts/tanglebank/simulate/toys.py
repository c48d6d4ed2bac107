"""Two toy models in which three targets share one non-linear input (thesis 4.7.1)."""

from itertools import product
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from tanglebank.data import read_edges, read_survey
from tanglebank.data.survey_reader import MIN_SITES
from tanglebank.simulate.grid import site_table
from tanglebank.simulate.simulator import Simulation, Simulator

CAUSES = ["X1", "X2", "X3", "X4", "X5"]
EFFECTS = ["X6", "X7", "X8"]


class _Toy(Simulator):
    """Each effect is 2 / (1 + exp(-u / θ)) plus noise, where u is the product of the drivers.

    The samples are independent and have no time, so they form a survey along a line.
    """

    drivers: ClassVar[tuple[str, ...]]

    samples: Annotated[int, Field(ge=MIN_SITES, le=100_000)] = 100
    noise_variance: Annotated[float, Field(gt=0, le=1e6)] = 0.01
    theta: Annotated[float, Field(ge=1e-6)] = 1.0

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        rng = np.random.default_rng(seed)
        causes = rng.standard_normal((len(CAUSES), self.samples))
        drive = causes[np.isin(CAUSES, self.drivers)].prod(axis=0)
        # The same sigmoid, in a form that cannot overflow.
        signal = 1 + np.tanh(drive / (2 * self.theta))
        effects = rng.normal(signal, np.sqrt(self.noise_variance), (len(EFFECTS), self.samples))

        levels = np.vstack([causes, effects])
        levels = (levels - levels.min(axis=1, keepdims=True)) / levels.std(axis=1, keepdims=True)
        names = CAUSES + EFFECTS
        return Simulation(
            data=read_survey(site_table(levels[:, :, None], names)),
            truth=read_edges(product(self.drivers, EFFECTS)),
            forbidden=tuple((name, cause) for name in names for cause in CAUSES if name != cause),
        )


class ToySigmoid(_Toy):
    """Equation 4.7."""

    drivers = ("X5",)


class ToyProduct(_Toy):
    """Equation 4.8."""

    drivers = ("X4", "X5")
