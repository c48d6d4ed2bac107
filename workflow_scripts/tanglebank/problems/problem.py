"""One target's regression, complete and scaled."""

from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.limits import MIN_VALUES


class UnusableTarget(Exception):
    """The data say nothing about this target. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Timing:
    """When each row of a series was sampled. The rows of one series are together, in time order."""

    series: Integers
    """(rows,): the series, numbered in the order in which the file gives them."""
    labels: tuple[str, ...]
    """The label of each numbered series."""
    times: Floats
    light: Floats | None
    next_values: bool
    """Whether the response is the next value, rather than a rate."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Which of the candidates explain the response, beside the forced columns?

    Values have no gaps, and had mean 0 and s.d. 1 before any knock-out rows were dropped.
    """

    target: str
    regulators: tuple[str, ...]
    response: Floats
    """(rows,)"""
    candidates: Floats
    """(rows, regulators)"""
    forced: Floats
    """(rows, any): the target's own level, or autocorrelation and environment. No intercept."""
    places: Floats | None = None
    """(rows, 2): the coordinates of a survey's sites; (rows, 0) if it has none."""
    timing: Timing | None = None
    dropped: Floats | None = None
    """(knock-out rows, regulators): the candidates on the rows that were dropped."""
    priors: Floats | None = None
    """(regulators,): stated prior probabilities, NaN where none is; 1 for a required edge."""
    surveyed: Mask | None = None
    """(sites,): which of a survey's sites are the rows."""


def standardised(values: Floats) -> Floats:
    """Each column with mean 0 and s.d. 1 (dividing by n), or all 0 if it is constant."""
    # numpy sums a contiguous column alone, so its rounding is free of the other columns.
    values = np.asfortranarray(values)
    centred = values - values.mean(axis=0)
    spread = np.sqrt((centred**2).mean(axis=0))
    varies = spread > 1e-12 * np.abs(values).max(axis=0)
    return centred / np.where(varies, spread, np.inf)


def require_variation(response: Floats, rows: Mask) -> None:
    if rows.sum() < MIN_VALUES:
        raise UnusableTarget(f"fewer than {MIN_VALUES} samples have a response")
    if not standardised(response[rows]).any():
        raise UnusableTarget("its response is constant")
