"""The shapes that unmeasured causes may give a target's levels, in groups of up to eight.

Series of genes often share a rhythm, a switch or a response without any edge between them. So
each target may add any mix of a group's shapes to its levels, and its regulators must do better.
A rhythm's period and a switch's time are those that suit the target best, at no cost in evidence.
That errs on the side of no edge.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.linalg import solveh_banded

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.lanes import LANES, aligned_zeros
from tanglebank.models.kinetic.steps import FOLLOWING, Layout

# Series whose ranks correlate by more than this are replicates of one condition. Each series is
# compared with the first of so many conditions.
ALIKE, MOST_CONDITIONS = 0.6, 32
# A rhythm has more harmonics in series of at least this many steps.
LONG_SERIES = 36
# In steps; and the cycles that a series needs for a rhythm to have a phase of its own there.
SHORTEST_PERIOD, FREE_CYCLES = 3, 2
# With so many cycles, a rhythm's shape is taken from the target too, and may differ by this share.
MANY_CYCLES, SLACK = 3, 0.2
# What replicates repeat fills so many groups, with waves that fade beyond so many half turns.
REPEAT_GROUPS, SMOOTH_WAVES = 2, 4
# The factors of single samples: how many, from how many variables, and off how stiff a curve.
FACTORS, FEWEST_VARIABLES, STIFFNESS = 2, 5, 4.0
# So many steady states have a group of factors, with one for each so many variables.
FEWEST_STEADY, VARIABLES_PER_FACTOR = 20, 4


def unmeasured_causes(
    layout: Layout, inputs: Sequence[str], targets: Sequence[str], courses: Floats
) -> tuple[Floats, Floats]:
    """(targets, groups, measurements · LANES), given the targets' `courses` (targets, points), and
    the period of each target's rhythm.

    A group has a mean square of 1 over either the time points or the steady states, and is
    otherwise 0.
    """
    count, groups, periods = len(layout.times), [], np.full(len(courses), np.inf)
    if count > len(layout.spans):
        levels = layout.levels[:count].drop(columns=list(inputs))
        conditions = _conditions(layout, _scores(levels.rank()))
        centred = courses[:, :count] - courses[:, :count].mean(axis=1, keepdims=True)
        rhythms, periods = _rhythms(layout, centred)
        _free_phases(layout, centred, rhythms, periods)
        groups = [
            rhythms,
            _switches(layout.times, conditions, centred),
            *_repeats(layout, conditions),
            *([_factors(layout, levels, targets)] if levels.shape[1] >= FEWEST_VARIABLES else []),
        ]
    placed = [(group, 0) for group in groups]
    steady = layout.levels[count:].drop(columns=list(inputs))
    factors = min(steady.shape[1] // VARIABLES_PER_FACTOR, LANES)
    if len(steady) >= FEWEST_STEADY and factors > 1:
        shared = _components(_scores(steady.rank()), steady.columns, targets, factors)
        placed.append((shared, count))
    table = aligned_zeros(len(courses), len(placed), len(layout.point), LANES)
    for index, (group, first) in enumerate(placed):
        size = np.sqrt((group**2).sum(axis=-1, keepdims=True).mean(axis=-2, keepdims=True))
        rows = (layout.point >= first) & (layout.point < first + group.shape[-2])
        shapes = (group / size.clip(1e-9))[..., layout.point[rows] - first, :]
        table[:, index, rows, : group.shape[-1]] = shapes
    return table.reshape(len(courses), len(placed), len(layout.point) * LANES), periods


def _scores(table: pd.DataFrame) -> Floats:
    """Standardised, and 0 where missing or constant."""
    return ((table - table.mean()) / table.std().replace(0, 1)).fillna(0).to_numpy()


def _conditions(layout: Layout, scores: Floats) -> Integers:
    """(time points,): a number that the series with like courses share."""

    def likeness(span: slice, first: slice) -> float:
        _, own, its = np.intersect1d(layout.times[span], layout.times[first], return_indices=True)
        one, other = scores[span][own], scores[first][its]
        size = np.linalg.norm(one) * np.linalg.norm(other)
        return (one * other).sum() / size if len(one) > 1 and size else 0

    firsts: list[slice] = []
    conditions = np.zeros(len(scores), np.int64)
    for span in layout.spans:
        rivals = [ALIKE, *(likeness(span, first) for first in firsts[:MOST_CONDITIONS])]
        if not (best := np.argmax(rivals)):
            firsts.append(span)
        conditions[span] = (best or len(firsts)) - 1
    return conditions


def _rhythms(layout: Layout, centred: Floats) -> tuple[Floats, Floats]:
    """(targets, time points, 8): harmonics of the period that suits each target best, and that."""
    times = layout.times - layout.times.min()
    duration = max(np.ptp(times[span]) for span in layout.spans)
    harmonics = np.arange(1, 1 + (LANES if duration >= LONG_SERIES else LANES // 2))

    def waves(frequencies: Floats, harmonics: Integers) -> Floats:
        """(frequencies, time points, 2 · harmonics), and 0 for those too fast for the samples."""
        rates = frequencies[:, None, None] * harmonics
        turns = np.exp(2j * np.pi * rates * times[:, None]) * (rates < 0.52) / harmonics**1.5
        return (turns - turns.mean(axis=1, keepdims=True)).view(float)

    def regressed(shapes: Floats, levels: Floats) -> tuple[Floats, Floats]:
        """The coefficients of `levels` (..., time points, targets), and the squares explained."""
        turned = shapes.swapaxes(1, 2)
        products = turned @ levels
        gram = turned @ shapes + 0.1 * np.eye(shapes.shape[2])
        fits = np.linalg.solve(gram, products).astype(float)
        return fits, (products * fits).sum(axis=1)

    grid = np.linspace(0.75 / duration, 1 / SHORTEST_PERIOD, int(min(4 * duration, 1000)) + 2)
    best = grid[regressed(waves(grid, harmonics[:1]), centred.T)[1].argmax(axis=0)]
    for target, own in enumerate(centred):
        for reach in (0.1, 0.02):
            near = best[target] + np.linspace(-reach, reach, 11) / duration
            best[target] = near[regressed(waves(near, harmonics), own[:, None])[1].argmax()]
    shapes = waves(best, harmonics)
    fitted = shapes @ regressed(shapes, centred[..., None])[0]
    fitted /= fitted.std(axis=1, keepdims=True).clip(1e-9)
    shaped = np.dstack([fitted, np.ones_like(fitted), SLACK * shapes[..., : LANES - 2]])
    many = best[:, None, None] * duration >= MANY_CYCLES
    return np.where(many, shaped, shapes[..., :LANES]), 1 / best


def _free_phases(layout: Layout, centred: Floats, rhythms: Floats, periods: Floats) -> None:
    """Where a target runs through one rhythm in a different phase in each series, put that in the
    place of its `rhythms` and `periods`. Any gene that it drives would otherwise explain it."""
    duration = np.median([np.ptp(layout.times[span]) for span in layout.spans])
    if len(layout.spans) < 2 or duration < FREE_CYCLES * SHORTEST_PERIOD:
        return
    count = min(int(8 * duration), 400)
    frequencies = np.linspace(FREE_CYCLES / duration, 1 / SHORTEST_PERIOD, count)

    def waves(span: slice, frequencies: Floats) -> Floats:
        """(frequencies, time points, 2): orthonormal, or 0 where the series cannot show one."""
        turns = np.exp(2j * np.pi * frequencies[:, None, None] * layout.times[span, None])
        bases, sizes, _ = np.linalg.svd((turns - turns.mean(axis=1)[:, None]).view(float), False)
        return bases * (sizes[:, None] > 1e-3)

    explained = np.zeros((count, len(centred)))
    for span in layout.spans:
        explained += ((centred[:, span] @ waves(span, frequencies)) ** 2).sum(axis=2)
    # It must explain most of what a rhythm with one phase leaves.
    shared = rhythms @ (np.linalg.pinv(rhythms) @ centred[..., None])
    free = 2 * explained.max(axis=0) > (centred**2).sum(axis=1) + (shared**2).sum(axis=(1, 2))
    best = frequencies[explained.argmax(axis=0)[free]]
    periods[free], rhythms[free] = 1 / best, 0
    for span in layout.spans:
        own = waves(span, best)
        rhythms[free, span, :1] = own @ (own.swapaxes(1, 2) @ centred[free, span, None])


def _switches(times: Floats, conditions: Integers, centred: Floats) -> Floats:
    """(targets, time points, 2 · conditions): the switch that suits each target best, and a level.

    Where the conditions are too many for a group, they share one switch.
    """
    conditions = conditions * (conditions.max() < LANES // 2)
    middles, widths = np.linspace(0, 1, 41)[:, None, None], 0.5 ** np.arange(1, 6, 0.5)[:, None]
    columns = []
    for inside in conditions == np.unique(conditions)[:, None]:
        # Time counts in samples, since these are taken most often where things change fastest.
        places = np.unique(times[inside], return_inverse=True)[1]
        shapes = np.vstack(list(np.tanh((places / places.max(initial=1) - middles) / widths)))
        shapes -= shapes.mean(axis=1, keepdims=True)
        shapes /= shapes.std(axis=1, keepdims=True).clip(1e-9)
        switch = np.zeros_like(centred)
        switch[:, inside] = shapes[np.abs(centred[:, inside] @ shapes.T).round(9).argmax(axis=1)]
        columns += [switch, np.broadcast_to(inside / 2, switch.shape)]
    return np.stack(columns, axis=2)


def _repeats(layout: Layout, conditions: Integers) -> list[Floats]:
    """Groups (time points, 8): the slowest waves of each condition that has replicates."""
    replicates = np.bincount(conditions[[span.start for span in layout.spans]])
    shapes, most = np.zeros((len(conditions), 0)), REPEAT_GROUPS * LANES
    for inside in conditions == np.flatnonzero(replicates > 1)[:, None]:
        times, places = np.unique(layout.times[inside], return_inverse=True)
        turns = np.arange(min(len(times), most))
        own = np.zeros((len(conditions), len(turns)))
        own[inside] = np.cos(np.pi * turns * (places[:, None] + 0.5) / len(times))
        shapes = np.hstack([shapes, own / (1 + (turns / SMOOTH_WAVES) ** 2)])
    shapes = shapes[:, np.argsort(-(shapes**2).sum(axis=0).round(9), kind="stable")[:most]]
    return [shapes[:, first : first + LANES] for first in range(0, shapes.shape[1], LANES)]


def _factors(layout: Layout, levels: pd.DataFrame, targets: Sequence[str]) -> Floats:
    """(targets, time points, FACTORS): how the other variables jump together in single samples.

    These are the leading principal components of what a smooth curve leaves of each variable.
    """
    scores = _scores(levels.clip(levels.quantile(0.01), levels.quantile(0.99), axis=1))
    ties = STIFFNESS * (layout.points.kinds[: len(scores)] == FOLLOWING)
    bands = [1 + ties + np.roll(ties, -1), -np.roll(ties, -1)]
    rough = scores - solveh_banded(bands, scores, lower=True)
    return _components(rough / rough.std(axis=0).clip(1e-9), levels.columns, targets, FACTORS)


def _components(scores: Floats, names: pd.Index, targets: Sequence[str], count: int) -> Floats:
    """(targets, rows, count): the leading principal components, less each target's own part."""
    weights = np.linalg.svd(scores, full_matrices=False)[2][:count].T
    own = names.get_indexer(pd.Index(targets))
    return scores @ weights - scores.T[own, :, None] * weights[own, None]
