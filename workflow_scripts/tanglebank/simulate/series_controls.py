"""Series whose variables are independent but look related, and twins that have true edges too."""

from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from tanglebank.arrays import Floats
from tanglebank.data import read_edges, read_series
from tanglebank.simulate.simulator import Simulation, Simulator

Course = Literal["walks", "rhythms", "switches", "seasons"]
# The series of each kind, and the samples of each series.
DESIGNS = {"walks": (4, 20), "rhythms": (3, 24), "switches": (4, 16), "seasons": (1, 120)}
# The equations are solved at this many times from one sample to the next.
FINE = 10
# In samples: the period of the seasons, and how long a deviation from the course lasts.
YEAR, DEVIATION_LIFETIME = 12, 2.0


class SeriesControl(Simulator):
    """Each variable's log level follows a course of its own, with a deviation in each series.

    The last `edges` variables have no course. Each is made at a rate that one of the first sets,
    and decays. With `edges=0`, every edge that a method finds is false.
    """

    course: Course = "rhythms"
    variables: Annotated[int, Field(ge=2, le=1000)] = 10
    edges: Annotated[int, Field(ge=0)] = 3
    deviation: Annotated[float, Field(ge=0, le=2)] = 0.2
    """The s.d. of a log level about its course."""
    error: Annotated[float, Field(ge=0, le=2)] = 0.1
    """The s.d. of a log measurement about the level."""
    loading: Annotated[float, Field(ge=0, le=2)] = 0.0
    """The s.d. of the log of a factor that multiplies all measurements of a sample."""

    @model_validator(mode="after")
    def _has_enough_regulators(self) -> Self:
        if 2 * self.edges > self.variables:
            raise ValueError(f"edges={self.edges} needs at least {2 * self.edges} variables")
        return self

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        rng, (series, samples) = np.random.default_rng(seed), DESIGNS[self.course]
        times = np.arange(samples * FINE) / FINE
        shape = (len(times), series, self.variables)
        # White noise, scaled so that it has an s.d. of 1 once it is smoothed.
        kept = np.exp(-1 / (FINE * DEVIATION_LIFETIME))
        shocks = rng.standard_normal(shape)
        shocks[1:] *= np.sqrt((1 + kept) / (1 - kept))
        deviations = np.exp(self.deviation * _relaxed(shocks, kept))
        levels = np.exp(self._log_courses(times, shape, rng)) * deviations

        regulators = levels[..., : self.edges]
        powers = rng.choice([-2, 2], self.edges)
        rates = 0.1 + 1 / (1 + (regulators / regulators.mean(axis=(0, 1))) ** powers)
        driven = slice(self.variables - self.edges, None)
        kept = np.exp(-rng.uniform(0.5, 1.5, self.edges) / FINE)
        levels[..., driven] = _relaxed(rates * np.sqrt(deviations[..., driven]), kept)

        measured = levels[::FINE].swapaxes(0, 1).reshape(-1, self.variables)
        measured *= rng.lognormal(0, self.error, measured.shape)
        measured *= rng.lognormal(0, self.loading, (len(measured), 1))
        names = [f"G{number}" for number in range(1, self.variables + 1)]
        label, time = np.divmod(np.arange(len(measured)), samples)
        table = pd.DataFrame(measured, columns=names).assign(series=label + 1, time=time)
        truth = pd.DataFrame({"regulator": names[: self.edges], "target": names[driven]})
        return Simulation(read_series(table), read_edges(truth) if self.edges else truth)

    def _log_courses(
        self, times: Floats, shape: tuple[int, ...], rng: np.random.Generator
    ) -> Floats:
        """(times, series or 1, variables)"""
        if self.course == "walks":
            return rng.normal(0, 0.2 / np.sqrt(FINE), shape).cumsum(axis=0)
        times, (place, width, size) = times[:, None, None], rng.random((3, self.variables))
        if self.course == "rhythms":
            course = np.sin(2 * np.pi * (times / (8 + 8 * width) + place))
        elif self.course == "switches":
            course = np.tanh((times - times.max() * (0.2 + 0.6 * place)) / (1 + 2 * width))
            course *= rng.choice([-1, 1], self.variables)
        else:
            course = 2 * np.exp((1 + 2 * width) * (np.cos(2 * np.pi * (times / YEAR + place)) - 1))
        return (0.5 + 0.5 * size) * course


def _relaxed(goals: Floats, kept: Floats | float) -> Floats:
    """Values that start at their goal, and keep this share of their distance from each next one."""
    values = goals.copy()
    for step in range(1, len(values)):
        values[step] += kept * (values[step - 1] - goals[step])
    return values
