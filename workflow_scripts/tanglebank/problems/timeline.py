"""Where a series' rows lie: on the timeline of all series in the file's order, and in light."""

from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.errors import InputError, require_known
from tanglebank.problems.problem import Problem, Timing

# A series' number and a time in it.
Point = tuple[int, float]


def timing_of(problem: Problem) -> Timing:
    assert problem.timing is not None
    return problem.timing


def in_light(problem: Problem, method: str) -> Mask:
    """The rows past halfway between the extremes of the `light` column."""
    light = timing_of(problem).light
    if light is None:
        raise InputError(
            f"{method} needs a `light` column, with 1 for light and 0 for darkness. "
            "Add one to the table, or use another method."
        )
    return light > (light.min() + light.max()) / 2


def joined_order(timing: Timing) -> Floats:
    """Each row's rank on the timeline."""
    return np.lexsort((timing.times, timing.series)).argsort().astype(float)


def segment_labels(timing: Timing, points: Sequence[Point]) -> Integers:
    """Each row's segment, where a new one starts with the first row at or after each point."""
    labels = np.zeros(len(timing.times), np.int64)
    for series, time in points:
        labels += (timing.series > series) | ((timing.series == series) & (timing.times >= time))
    return labels


def locate(texts: Sequence[str], timings: Sequence[Timing]) -> tuple[Point, ...]:
    """Change-points written as 'time', 'series:time', or 'series:' for the start of one."""
    labels = timings[0].labels
    series = np.concatenate([timing.series for timing in timings])
    times = np.concatenate([timing.times for timing in timings])
    points = set()
    for text in texts:
        label, colon, time = text.rpartition(":")
        if not colon and len(labels) > 1:
            raise InputError(
                f"With several series, write the change-point {text!r} as 'series:time'."
            )
        label = label if colon else labels[0]
        require_known([label], labels, "`change_points` names no series")
        own = np.unique(times[series == labels.index(label)])
        try:
            place = float(time) if time else own.min(initial=np.inf)
        except ValueError:
            raise InputError(f"The change-point {text!r} has no number for its time.") from None
        point = (labels.index(label), place)
        if not (own.size and own[0] <= place <= own[-1]) or point == (series.min(), own[0]):
            span = f"from {own[0]:g} to {own[-1]:g}" if own.size else "nowhere"
            raise InputError(
                f"The change-point {text!r} leaves a segment outside the series, whose steps start "
                f"{span}. Give `change_points` after the first step and up to the last."
            )
        points.add((point[0], float(own[np.searchsorted(own, place)])))
    return tuple(sorted(points))
