"""The priors on how a target's rows are cut into segments."""

import math
from dataclasses import dataclass, field

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.models.regression.axes import Axis, labelled_axis, make_axis
from tanglebank.models.regression.poisson import poisson_cut_counts


@dataclass(frozen=True, eq=False)
class Partition:
    """Local cuts if `budget` is positive. Otherwise cuts are global, and their log prior is
    `by_counts` at their numbers along x and y (which it bounds) plus `by_span` of each segment."""

    axes: tuple[Axis, Axis]
    fixed: bool = False
    """Whether each cell along x is a segment, for good."""
    budget: float = 0.0
    by_counts: Floats = field(default_factory=lambda: np.zeros((1, 1)))
    by_span: Floats = field(default_factory=lambda: np.zeros((1, 1)))
    """(X + 1, X + 1), by a segment's first cell and the cell after its last; or all 0 as (1, 1)."""
    fewest_rows: int = 0
    """The prior is conditioned on no cut leaving a segment smaller than this."""

    @property
    def cells(self) -> tuple[int, int]:
        return self.axes[0].cells, self.axes[1].cells

    def rows_in_cells(self) -> Integers:
        rows = np.zeros(self.cells, np.int64)
        np.add.at(rows, tuple(axis.cell_of for axis in self.axes), 1)
        return rows


def given_segments(segment_of: Integers, segments: int) -> Partition:
    axes = _line(labelled_axis(segment_of, segments))
    return Partition(axes, fixed=True, by_counts=np.zeros((segments, 1)))


def global_cuts(axes: tuple[Axis, Axis]) -> Partition:
    """BRAM: Poisson numbers of cuts, uniform over the gaps."""
    return Partition(axes, by_counts=poisson_cut_counts(axes[0].cells - 1, axes[1].cells - 1))


def mondrian(axes: tuple[Axis, Axis], budget: float) -> Partition:
    return Partition(axes, budget=budget)


def change_points(
    order: Floats, max_gaps: int, most: int | None, p: float, k: int = 1
) -> Partition:
    """Change-points between distinct values of `order`, at distances that are NBIN(p, k).

    A distance is the number of trials up to the k-th success. The first segment starts with 0 to
    k - 1 successes behind it, and the last need only outlast the rows (Fearnhead 2006). With k = 1
    each gap is cut on its own with probability p.
    """
    ranks = np.unique(order, return_inverse=True)[1]
    axis, length = make_axis(ranks.astype(float), max_gaps), ranks.max() + 1
    starts = np.r_[0, np.ceil(axis.borders[1:-1]), length].astype(int)

    # The log chance of 0 to k - 1 successes in each number of trials.
    trials, successes = np.arange(length)[:, None], np.arange(k)
    ways = [
        [math.log(math.comb(n, s)) if s <= n else -np.inf for s in range(k)] for n in range(length)
    ]
    binomial = ways + successes * math.log(p) + (trials - successes) * math.log1p(-p)
    fewer_than = np.logaddexp.accumulate(binomial, axis=1)

    inside = (starts - starts[:, None] - 1).clip(min=0)
    by_span = binomial[inside, -1] + math.log(p)
    by_span[0] = fewer_than[inside[0], -1] + math.log(p / k)
    by_span[:, -1] = fewer_than[inside[:, -1], -1]
    by_span[0, -1] = np.logaddexp.reduce(fewer_than[-1]) - math.log(k)
    # A gap that stands for several is that much likelier to be cut.
    by_span[:, 1:-1] += np.log(axis.gap_lengths * (length - 1))
    counts = np.zeros((axis.cells if most is None else most + 1, 1))
    return Partition(_line(axis), by_counts=counts, by_span=by_span)


def _line(axis: Axis) -> tuple[Axis, Axis]:
    return axis, labelled_axis(np.zeros_like(axis.cell_of), 1)
