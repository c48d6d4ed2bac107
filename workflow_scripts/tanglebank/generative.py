"""A fitted model that can be run forwards: what it is handed, and what it gives back.

A model is handed the same kind of record that it was fitted to, with the same columns, and with
NaN for whatever is not known. Its rows are a Survey's sites, or a Series' time points and then its
steady states. All values are on the scale of `Series.levels` or `Survey.observed`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data import Data, Series, Survey

INTERVAL = (0.05, 0.95)


class Prediction(NamedTuple):
    """Three arrays (rows, targets), which are finite unless every draw diverged."""

    mean: Floats
    low: Floats
    """With `high`, it bounds a new measurement with probability 0.9."""
    high: Floats
    diverged: float = 0.0
    """The share of the drawn networks that ran off without bound, and were left out."""

    @classmethod
    def of_draws(cls, expected: Floats, measured: Floats) -> Self:
        """From two arrays (draws, rows, targets): without the error of measuring, and with it.
        A draw has diverged if it holds a value that is not finite."""
        kept = (np.isfinite(expected) & np.isfinite(measured)).all(axis=(1, 2))
        if not kept.any():
            return cls(expected[0], expected[0], expected[0], 1.0)
        low, high = np.quantile(measured[kept], INTERVAL, axis=0)
        return cls(expected[kept].mean(axis=0), low, high, float(1 - kept.mean()))


@dataclass(frozen=True, eq=False)
class FittedModel[Taken: Data](ABC):
    """Draws from a posterior. A subclass adds its fields, which an archive must be able to hold."""

    targets: tuple[str, ...]
    """The variables that it predicts: the columns of every Prediction."""
    needs: tuple[str, ...]
    """The variables that drive it and that it cannot predict, so that a table must give them.
    `light` is among them if the model uses that column."""

    @abstractmethod
    def predict(self, table: Taken, rng: np.random.Generator) -> Prediction:
        """Simulate the whole network.

        Each series runs on from the levels in its first row, of which any may be unknown. At a
        site, the species that are known inform the others.
        """

    @abstractmethod
    def each_given_the_rest(self, held_out: Taken, rng: np.random.Generator) -> Prediction:
        """Predict each value of data that the fit never saw, without looking at that value.

        In a series it may draw on the target's earlier samples and on the other variables'
        courses, and at a steady state or a site on the other variables there.
        """

    @abstractmethod
    def fitted(self, data: Taken, rng: np.random.Generator) -> Prediction:
        """The model's own courses or maps for the data that it was fitted to."""


@dataclass(frozen=True, eq=False)
class SeriesModel(FittedModel[Series]):
    @abstractmethod
    def knockouts(self, rng: np.random.Generator) -> pd.DataFrame:
        """A row for each regulator, best first: the `knockout`, the `information` that its steady
        state is expected to give about the edges, and the `target` that it says most about."""


@dataclass(frozen=True, eq=False)
class SurveyModel(FittedModel[Survey]):
    """In a table that it is handed, a group that the fit never saw has the code -1, and `effort`
    is None if it is to be the usual one."""

    @abstractmethod
    def responses(self, rng: np.random.Generator) -> pd.DataFrame:
        """The expected record of each `species` at each `value` along each `environment` column,
        with the others at their usual values: its `mean`, and a 90% interval `low` to `high`."""

    @abstractmethod
    def variation(self) -> pd.DataFrame:
        """For each `species`, the shares of its variation, which sum to 1: `environment`, `space`,
        `gradients`, `links` and `unexplained`."""
