"""Posterior draws, with all that it takes to run them forwards. An archive can hold them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tanglebank.arrays import Floats
from tanglebank.models.field.cells import Regions
from tanglebank.models.field.curves import Curves
from tanglebank.models.field.kriging import Kriging
from tanglebank.models.field.scales import Scale

SOURCES = ("environment", "space", "gradients", "links", "unexplained")


class Draw(NamedTuple):
    """For S species and H gradients, K in all, in R regions."""

    powers: Floats
    slopes: NDArray[np.float32]
    """(S, P): on the curves of the gradients, the known ones, and the regions."""
    labels: NDArray[np.int8]
    """(X, Y): each cell's region."""
    deviations: NDArray[np.float16]
    """(K, kept sites): x and the gradients."""
    spectra: Floats
    """(K, G): their variances in a mode of each band."""
    precisions: NDArray[np.float32]
    """(R, K, K): theirs at a site, given all other sites."""
    outlier_share: float
    shares: Floats
    """(SOURCES, S): of each species' variance."""


class Posterior(NamedTuple):
    species: list[str]
    scale: Scale
    curves: Curves
    regions: Regions
    """Only the cells' borders, since each draw has its own labels."""
    places: Floats
    """Of the kept sites."""
    kriging: Kriging | None
    draws: list[Draw]
