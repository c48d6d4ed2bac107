"""The measurements of a Series in one line, each with the step in time that leads to it.

A point is a time point of a series, or a steady state. It has one measurement or several.
"""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.series import PERTURBATIONS, Replicates, Series, perturbed
from tanglebank.problems.courses import Courses

# A step follows an earlier sample, opens a series, or is a steady state. An opening is taken as
# given and not explained, so a control that several series share is not counted several times.
FOLLOWING, OPENING, STEADY = range(3)


class Steps(NamedTuple):
    """Of points or of measurements. The steady states, if any, count as the last series."""

    bounds: Integers
    """(series + 1,): where each series' steps start, and the last one's end."""
    kinds: Integers
    lengths: Floats
    """In median steps. Infinite unless FOLLOWING, and 0 for a further replicate."""
    elapsed: Floats
    """From the start of the series to that of the step. Infinite unless FOLLOWING."""
    light: Floats
    """From 0 to 1, at the step's start; all 0 if it never changes or is not used."""


class Units(NamedTuple):
    """What the fitted data make of times and light, which a table to predict must share."""

    step: float
    """The median one."""
    darkest: float
    light_range: float
    usual_light: float


class Layout(NamedTuple):
    units: Units
    points: Steps
    light: Floats
    """(points,): at each point, where `points` have that at the start of the step to it."""
    times: Floats
    """(time points,): in median steps. The steady states come after these points."""
    perturbations: dict[tuple[str, str], list[int]]
    """The points at which a gene is perturbed in some way, by (gene, way)."""
    screened: Mask
    """(points,): the steady states under a perturbation, where an odd value is the very finding."""
    levels: pd.DataFrame
    """A row per point."""
    point: Integers
    """(measurements,): the point of each."""
    single: pd.DataFrame
    """A row per measurement."""
    depth: Floats | None
    """(measurements,): a level times this is a number of reads."""

    def perturbs(self, gene: str, *ways: str) -> Mask:
        """(points,): where the gene is perturbed in these ways, or by default in any."""
        mask = np.zeros(len(self.levels), bool)
        for way in ways or PERTURBATIONS:
            mask[self.perturbations.get((gene, way), [])] = True
        return mask

    @property
    def spans(self) -> list[slice]:
        """The points of each series in time."""
        bounds = self.points.bounds[self.points.bounds <= len(self.times)]
        return [slice(*ends) for ends in pairwise(bounds)]

    @property
    def steps(self) -> Steps:
        """Those of the measurements."""
        points, point, further = self.points, self.point, np.diff(self.point, prepend=-1) == 0
        return Steps(
            bounds=np.searchsorted(point, points.bounds),
            kinds=np.where(further, FOLLOWING, points.kinds[point]),
            lengths=np.where(further, 0.0, points.lengths[point]),
            elapsed=points.elapsed[point],
            light=points.light[point],
        )


def lay_out(data: Series, *, light: bool, units: Units | None = None) -> Layout:
    frames = [data.samples, *([data.steady.samples] if data.steady else [])]
    count, total = len(data.samples), sum(map(len, frames))
    perturbations = defaultdict(list)
    for way in PERTURBATIONS:
        for index, genes in enumerate(row for frame in frames for row in perturbed(frame, way)):
            for gene in genes:
                perturbations[gene, way].append(index)
    screened = np.zeros(total, bool)
    screened[[index for own in perturbations.values() for index in own if index >= count]] = True

    parts = [data.replicates or Replicates(np.arange(count), data.levels)] * bool(count)
    means = [data.levels] * bool(count)
    if steady := data.steady:
        parts.append(Replicates(np.arange(count, total), steady.levels, steady.depth))
        means.append(steady.levels)
    depths = [part.depth for part in parts if part.depth is not None]
    points, times, units = _points(data, total, units)
    follows, lit = points.kinds == FOLLOWING, light * points.light
    held = np.where(follows, np.roll(lit, 1), lit)
    return Layout(
        units=units,
        points=points._replace(light=held),
        # The light that is set at a series' last sample has had no time to act.
        light=np.where(np.roll(follows, -1), lit, held),
        times=times,
        perturbations=perturbations,
        screened=screened,
        levels=pd.concat(means, ignore_index=True),
        point=np.concatenate([part.row for part in parts]),
        single=pd.concat([part.levels for part in parts], ignore_index=True),
        depth=np.concatenate(depths) if depths else None,
    )


def _points(data: Series, total: int, units: Units | None) -> tuple[Steps, Floats, Units]:
    """The steps that lead to all points, but with the light at their ends; and the times."""
    times, opens = data.samples["time"].to_numpy(float), ~data.samples["series"].duplicated()
    count, starts, follows = len(times), np.flatnonzero(opens), np.flatnonzero(~opens)
    kinds, (lengths, elapsed) = np.full(total, STEADY), np.full((2, total), np.inf)
    kinds[starts], kinds[follows] = OPENING, FOLLOWING
    lengths[follows] = times[follows] - times[follows - 1]
    elapsed[follows] = times[follows - 1] - times[starts[np.searchsorted(starts, follows) - 1]]

    light = np.full(total, np.nan)
    if count and (lit := Courses(data).light) is not None:
        light[:count] = lit
    if data.steady and "light" in data.steady.samples:
        light[count:] = data.steady.samples["light"].to_numpy()
    if units is None:
        seen = np.zeros(1) if np.isnan(light).all() else light[~np.isnan(light)]
        step = np.median(lengths[follows]) if len(follows) else 1.0
        units = Units(step, seen.min(), np.ptp(seen) or 1.0, seen.mean())

    # Rounding makes equal steps exactly equal, whatever the unit of time.
    lengths, elapsed, times = ((each / units.step).round(9) for each in (lengths, elapsed, times))
    light = (np.nan_to_num(light, nan=units.usual_light) - units.darkest) / units.light_range
    bounds = np.union1d(starts, [count, total])
    return Steps(bounds, kinds, lengths.clip(1e-9), elapsed, light), times, units
