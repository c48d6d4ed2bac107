"""The steps between samples, with levels and times free of their units."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.problems.courses import Courses


class Steps(NamedTuple):
    """Step i leads from sample `first[i]` to the next. The unit of time is the median step."""

    first: Integers
    bounds: Integers
    """(series + 1,): where each series' steps start, and the last one's end."""
    lengths: Floats
    elapsed: Floats
    """From the start of the series to that of the step."""
    light: Floats
    """From 0 to 1, at the step's start; all 0 if it never changes or is not used."""


def make_steps(courses: Courses, *, light: bool) -> Steps:
    series = [np.arange(span.start, span.stop - 1) for span in courses.spans]
    series = [samples for samples in series if len(samples)]
    first, counts = np.concatenate(series), [len(samples) for samples in series]
    times = courses.times.astype(float)
    lengths = times[first + 1] - times[first]
    elapsed = times[first] - np.repeat([times[samples[0]] for samples in series], counts)
    lit = courses.light[first] if light and courses.light is not None else np.zeros(len(first))
    # Rounding makes equal steps exactly equal, whatever the unit of time.
    lengths, elapsed = (np.array([lengths, elapsed]) / np.median(lengths)).round(9)
    return Steps(first, np.cumsum([0, *counts]), lengths.clip(1e-9), elapsed, unit_range(lit))


def unit_range(values: Floats) -> Floats:
    """From 0 to 1, or all 0 if constant."""
    return (values - values.min()) / (np.ptp(values) or 1.0)
