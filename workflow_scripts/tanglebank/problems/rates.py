"""The response of a variable in one series: its rate of change, or its next value."""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.data.series import RateKind
from tanglebank.problems.gaussian_process import fitted_derivative


def estimate_response(kind: RateKind, times: Floats, levels: Floats) -> Floats:
    """A response for each time, NaN where there is none.

    A missing level counts as a sample that was never taken: differences span the gap.
    """
    response = np.full(len(times), np.nan)
    seen = np.flatnonzero(~np.isnan(levels))
    if kind == "next":
        response[:-1] = levels[1:]
    elif len(seen) < 2:
        pass
    elif kind == "forward":
        here, after = seen[:-1], seen[1:]
        response[here] = (levels[after] - levels[here]) / (times[after] - times[here])
    elif kind == "central":
        # Exact for a parabola at uneven times; one-sided at the two ends.
        response[seen] = np.gradient(levels[seen], times[seen])
    else:
        response[seen] = fitted_derivative(times[seen], levels[seen])
    return response
