"""A variable's levels on a scale from 0 to 1 that a wild value does not stretch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tanglebank.arrays import Floats, Mask
from tanglebank.problems.courses import Courses

# A large step is the largest but for this share, or two. Recurring spikes raise it, so are kept.
LARGE_STEPS = 0.1
# A spike passes both its neighbours by this many large steps, and by the range of the usual levels.
SPIKE_STEPS = 3.0
# Two in a row hide each other, unless they pass the median of five by this many such ranges.
PAIR_RANGES = 3.0
# The usual levels are the medians of five, if there are more than this, or else those of three.
FEWEST_MEDIANS = 5
# Beyond this, on the scale from 0 to 1, all values are equally wild.
FARTHEST = 10.0


class Levels(NamedTuple):
    """Each is (samples,)."""

    course: Floats
    """From 0 to 1, with gaps and spikes bridged. It is 0 in a knock-out, which has no function."""
    observed: Floats
    """Spikes included, for the model to judge. NaN where missing or knocked out."""
    oddness: Floats
    """How far each observation lies outside its neighbours."""


def scaled_levels(courses: Courses, name: str, wild: Mask | None = None) -> Levels:
    """`wild` (samples,) marks further values to treat as spikes."""
    column, knocked_out = courses.column[name], courses.knocked_out(name)
    observed = np.where(knocked_out, np.nan, courses.levels[:, column])
    samples = np.flatnonzero(~np.isnan(observed))
    series = np.split(samples, np.searchsorted(samples, [span.start for span in courses.spans]))
    series = [own for own in series if len(own)]
    course, oddness = courses.filled[:, column].copy(), np.zeros(len(observed))
    if not series:
        return Levels(np.zeros(len(observed)), observed, oddness)

    trusted = ~np.isnan(observed)
    oddness[samples], spikes = _find_spikes([observed[own] for own in series])
    trusted[samples[spikes]] = False
    if wild is not None and (trusted & ~wild).any():
        trusted &= ~wild
    for span in courses.spans:
        times, kept = courses.times[span], trusted[span]
        if kept.any():
            course[span] = np.interp(times, times[kept], observed[span][kept])

    # A knock-out often shows where the true zero lies.
    low = np.r_[observed[trusted], _median_of_three(courses.filled[knocked_out, column])].min()
    scale = observed[trusted].max() - low or 1.0
    return Levels(
        np.where(knocked_out, 0, (course - low) / scale).clip(0, 1),
        ((observed - low) / scale).clip(-FARTHEST, FARTHEST),
        (oddness / scale).clip(max=1),
    )


def _find_spikes(series: Sequence[Floats]) -> tuple[Floats, Mask]:
    """How far each value lies outside its neighbours, and whether that makes it a spike."""
    values = np.concatenate(series)
    smooth = np.concatenate([_median_of_three(own) for own in series])
    oddness = np.abs(values - smooth)
    steps = np.sort(np.abs(np.concatenate([np.diff(own) for own in series])))
    large_step = steps[: -max(2, int(LARGE_STEPS * len(steps)))].max(initial=0)
    # A variable that seldom changes at all is a switch or a train of pulses.
    if large_step == 0:
        return oddness, np.zeros(len(values), bool)

    stops = np.cumsum([len(own) for own in series])
    starts = np.r_[0, stops[:-1]]
    inner = np.concatenate(
        [np.arange(start + 2, stop - 2) for start, stop in zip(starts, stops, strict=True)]
    )
    smoother = np.median(values[inner[:, None] + np.arange(-2, 3)], axis=1)
    usual = smoother if len(inner) > FEWEST_MEDIANS else smooth
    reach = max(np.ptp(usual), large_step)
    # An end has one neighbour, which cannot tell a spike from a quick change to a usual level.
    ends = np.r_[starts, stops - 1]
    beyond = np.abs(values[ends] - values[ends].clip(usual.min(), usual.max()))
    oddness[ends] = np.minimum(oddness[ends], beyond)
    spikes = oddness > max(SPIKE_STEPS * large_step, reach)
    spikes[inner] |= np.abs(values[inner] - smoother) > PAIR_RANGES * reach
    return oddness, spikes


def _median_of_three(values: Floats) -> Floats:
    """By Tukey's rule, an end's missing neighbour is extrapolated, so a steep start is kept."""
    if len(values) < 3:
        return values
    padded = np.r_[3 * values[1] - 2 * values[2], values, 3 * values[-2] - 2 * values[-3]]
    return np.sort(sliding_window_view(padded, 3))[:, 1]
