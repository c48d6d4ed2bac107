"""A target's posterior on the cells of its partition, and the Fit that reports it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.fit import Diagnostics, Fit, Maps, Timeline
from tanglebank.models.regression.specification import Target


@dataclass(frozen=True, eq=False)
class Posterior:
    scores: Floats
    coefficients: Floats
    """(X, Y, candidates)"""
    x_boundaries: Floats
    """(X - 1, Y)"""
    y_boundaries: Floats
    """(X, Y - 1)"""
    x_co_occurrence: Floats
    """(X, X)"""
    segments: float
    history: tuple[Diagnostics, ...] = ()


def plain_fit(posterior: Posterior, target: Target) -> Fit:
    rows = target.partition.rows_in_cells()
    effects = np.einsum("xy,xyr->r", rows / rows.sum(), posterior.coefficients)
    return Fit(posterior.scores, effects, posterior.history, posterior.segments)


def mapped_fit(posterior: Posterior, target: Target) -> Fit:
    maps = Maps(
        x_borders=target.partition.axes[0].borders,
        y_borders=target.partition.axes[1].borders,
        sites=target.partition.rows_in_cells(),
        x_boundaries=posterior.x_boundaries,
        y_boundaries=posterior.y_boundaries,
        x_co_occurrence=posterior.x_co_occurrence,
        coefficients=posterior.coefficients.transpose(2, 0, 1).astype(np.float32),
    )
    return replace(plain_fit(posterior, target), maps=maps)


def timeline_fit(
    posterior: Posterior,
    target: Target,
    along: Literal["time", "response", "light"],
    positions: Floats,
) -> Fit:
    """`positions` follow the problem's rows."""
    assert target.problem.timing
    series, cell_of = target.problem.timing.series, target.partition.axes[0].cell_of
    order = np.lexsort((positions, series if along == "time" else cell_of))
    cells = cell_of[order]
    timeline = Timeline(
        along=along,
        positions=positions[order],
        series=series[order],
        change_points=np.r_[0, posterior.x_boundaries[:, 0]][cells[1:]] * (np.diff(cells) > 0),
        coefficients=posterior.coefficients[cells, 0].T.astype(np.float32),
    )
    return replace(plain_fit(posterior, target), timeline=timeline)
