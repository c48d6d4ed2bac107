"""What a method finds out about one target."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tanglebank.arrays import Floats, Integers


@dataclass(frozen=True)
class Diagnostics:
    """How well a target's chains agreed after some number of iterations of each."""

    iterations: int
    error: float
    """The largest Monte Carlo standard error of an edge's probability."""
    spread: float
    """The largest difference between two chains in an edge's probability."""
    psrf: float
    """The largest potential scale reduction factor of an edge."""
    evidence_psrf: float
    """That of the log likelihood, which also reflects the partition."""
    converged: bool


@dataclass(frozen=True, eq=False)
class Maps:
    """Posterior means on the X × Y cells between a survey's candidate cuts."""

    x_borders: Floats
    y_borders: Floats
    sites: Integers
    """(X, Y): the number of sites in each cell."""
    x_boundaries: Floats
    """(X - 1, Y): the probability of a boundary between a cell and the next along x."""
    y_boundaries: Floats
    """(X, Y - 1)"""
    x_co_occurrence: Floats
    """(X, X): the probability that two cells of a row lie in one segment, averaged over y."""
    coefficients: NDArray[np.float32]
    """(regulators, X, Y), counting 0 where the edge is absent."""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Posterior means along a target's rows, in the order in which change-points divide them."""

    along: Literal["time", "response", "light"]
    positions: Floats
    """(rows,): each row's time, scaled response or light."""
    series: Integers
    """(rows,): each row's series, as a position in the Series' `given_order`. Along time, the
    series follow one another, and a segment may span several."""
    change_points: Floats
    """(rows - 1,): the probability of a change between a row and the next."""
    coefficients: NDArray[np.float32]
    """(regulators, rows), counting 0 where the edge is absent."""


@dataclass(frozen=True, eq=False)
class Regulons:
    """What a model of latent activities finds out about the regulators."""

    samples: pd.DataFrame
    """The `series`, `time` and perturbations of each measurement. A steady state has no time."""
    activities: pd.DataFrame
    """A row for each of those and a column for each regulator, with mean 0 and s.d. 1."""
    groups: tuple[tuple[str, ...], ...]
    """Regulators whose activities are so alike that the data cannot tell their targets apart."""
    known: pd.DataFrame
    """The `regulator` and `target` of each edge in the priors, with its probability before the
    data, `prior`, and after them, `support`."""
    trust: float | None
    """The share of the priors without a probability that are taken to be true, if there are any."""


@dataclass(frozen=True, eq=False)
class Fit:
    """`scores` and `effects` follow the Problem's regulators. Without `effect_intervals`, only
    the sign of an effect is reported; a method without signs gives zeros."""

    scores: Floats
    effects: Floats
    history: tuple[Diagnostics, ...] = ()
    """A sampler's diagnostics each time that it checked them."""
    segments: float = 1.0
    """The posterior mean number."""
    maps: Maps | None = None
    timeline: Timeline | None = None
    effect_intervals: Floats | None = None
    """(regulators, 2): the 90% interval of the effect if the edge exists. Where it is given,
    `effects` holds that effect's size."""
    unregulated: float | None = None
    """The probability that no measured regulator is needed, if the method estimates it."""
