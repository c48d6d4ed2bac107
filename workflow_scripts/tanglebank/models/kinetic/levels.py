"""A variable's levels on a scale from 0 to 1 that a wild value does not stretch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tanglebank.arrays import Floats, Mask
from tanglebank.data.series import PERTURBATIONS
from tanglebank.models.kinetic.steps import Layout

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
# The level of a gene whose knock-down was not measured, as a share of its usual one.
KNOCKED_DOWN = 0.5
# An overexpressed gene counts as at most this high, so that its usual range is not squeezed flat.
OVEREXPRESSED = 2.0


class Scale(NamedTuple):
    """A level is low + span · its scaled value. The fields are numbers, or arrays (variables,)."""

    low: Any
    span: Any
    usual: Any
    """The mean scaled value where the gene is intact."""


class Levels(NamedTuple):
    course: Floats
    """(points,): with gaps and spikes bridged. It is 0 in a knock-out, which has no function."""
    observed: Floats
    """(measurements,): spikes included, for the model to judge. NaN where missing or perturbed."""
    counting: Floats
    """(measurements,): the variance that comes from counting reads."""
    oddness: Floats
    """(measurements,): how far each lies outside its neighbours."""
    scale: Scale


def scaled_levels(
    layout: Layout, name: str, wild: Mask | None = None, scale: Scale | None = None
) -> Levels:
    """`wild` (measurements,) marks further values to treat as spikes.

    A table to predict takes the fitted data's `scale`. It has no spikes, and may pass the top.
    """
    means, single = layout.levels[name].to_numpy(), layout.single[name].to_numpy()
    counting = np.zeros(len(single))
    if layout.depth is not None:
        counting = (np.nan_to_num(single) + 1 / layout.depth) / layout.depth
    absent, lowered, raised = (layout.perturbs(name, kind) for kind in PERTURBATIONS)
    intact = ~(absent | lowered | raised)
    trusted, oddness = _trusted(layout, np.where(absent, np.nan, means))
    if scale:
        trusted = ~(absent | np.isnan(means))
    elif wild is not None:
        doubted = np.isin(np.arange(len(means)), layout.point[wild])
        doubted[len(layout.times) :] = False
        trusted &= ~doubted if (trusted & ~doubted).any() else True

    course = np.full(len(means), np.nan)
    if trusted.any():
        course[len(layout.times) :] = means[len(layout.times) :]
    for rows in layout.spans:
        times, kept = layout.times[rows], trusted[rows]
        if kept.any():
            course[rows] = np.interp(times, times[kept], means[rows][kept])
        # What was measured of the intact gene says nothing of its level once it is perturbed.
        if intact[rows][kept].all():
            course[rows][~intact[rows]] = np.nan
    highest = np.where(raised | bool(scale), OVEREXPRESSED, 1)
    low, span, usual = scale = scale or _scale(means, trusted, absent, raised, intact)
    course, zero = ((course - low) / span).clip(0, highest), min(-low / span, 0)
    factors = np.select([lowered, raised], [KNOCKED_DOWN, OVEREXPRESSED], 1)
    assumed = (zero + factors * (usual - zero)).clip(0, OVEREXPRESSED)
    observed = np.where(intact[layout.point], (single - low) / span, np.nan)
    apart = np.nan_to_num(np.abs(single - means[layout.point]))
    return Levels(
        np.where(absent, 0, np.where(np.isnan(course), assumed, course)),
        observed.clip(-FARTHEST, FARTHEST),
        counting / span**2,
        ((oddness[layout.point] + apart) / span).clip(max=1),
        scale,
    )


def _scale(means: Floats, trusted: Mask, absent: Mask, raised: Mask, intact: Mask) -> Scale:
    if not trusted.any():
        return Scale(0.0, 1.0, 1.0)
    # A knock-out often shows where the true zero lies.
    low = np.r_[means[trusted], _median_of_three(means[absent & ~np.isnan(means)])].min()
    span = means[trusted & ~raised].max(initial=low) - low or 1.0
    usual = (means[trusted & intact].mean() - low) / span if (trusted & intact).any() else 1.0
    return Scale(low, span, usual)


def _trusted(layout: Layout, means: Floats) -> tuple[Mask, Floats]:
    """The points that are measured and are no spike, and how far each lies outside the others."""
    trusted, oddness = ~np.isnan(means), np.zeros(len(means))
    series = [span.start + np.flatnonzero(trusted[span]) for span in layout.spans]
    if series := [own for own in series if len(own)]:
        points = np.concatenate(series)
        oddness[points], spikes = _find_spikes([means[own] for own in series])
        trusted[points[spikes]] = False
    steady = len(layout.times) + np.flatnonzero(trusted[len(layout.times) :])
    if len(steady) and trusted.sum() > FEWEST_MEDIANS:
        # A steady state has no neighbours, and may rightly be the only one of its kind.
        low, high = np.sort(means[trusted])[[1, -2]]
        oddness[steady] = np.abs(means[steady] - np.median(means[steady]))
        beyond = np.abs(means[steady] - means[steady].clip(low, high))
        trusted[steady] = (beyond <= PAIR_RANGES * (high - low)) | (high == low)
        trusted[steady] |= layout.screened[steady]
    return trusted, oddness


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
