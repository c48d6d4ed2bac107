"""Which fitted point lends a new one what the model knows only for the fitted data.

That is a target's unmeasured causes, the proteins with which a series starts, and any first level
that is not given. A new series borrows from those whose other variables ran the most alike, at the
same time or, beyond their ends, at the same phase of the target's rhythm.
"""

from itertools import pairwise

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.models.kinetic.draws import Precedents
from tanglebank.models.kinetic.steps import STEADY, Steps

# A lender's weight falls with the square of its mean squared distance, which is at least this.
NEAREST = 1e-3
# That of a lender in which other genes are perturbed is cut to this share.
OTHER_MUTANT = 1e-6
GOLDEN_RATIO = (1 + 5**0.5) / 2


def borrowed_points(
    precedents: Precedents, steps: Steps, times: Floats, known: Floats, perturbed: Mask, paths: int
) -> Integers:
    """(paths, points, variables), given the `known` and `perturbed` levels (points, variables).

    The paths are spread evenly over the lenders, so that their mean has no noise to speak of.
    """
    borrowed = np.zeros((paths, *known.shape), np.int64)
    quantiles = (np.arange(paths) * GOLDEN_RATIO + 0.5) % 1
    # Rounding each path's places by its own amount interpolates their mean between samples.
    rounding = (np.arange(paths) * 2**0.5 + 0.5) % 1
    starts = np.union1d(steps.bounds, np.flatnonzero(steps.kinds == STEADY))
    variables = np.arange(known.shape[1])
    for first, stop in pairwise(starts):
        rows = slice(first, stop)
        places = _places(precedents, None if steps.kinds[first] == STEADY else times[rows])
        nearest = places.round().astype(np.int64)
        squares = (precedents.levels[nearest, variables] - known[rows]) ** 2
        totals, counts = np.nansum(squares, axis=1), np.isfinite(known[rows]).sum(axis=0)
        # No variable chooses its own lender, or a prediction would have seen its value.
        distances = (totals.sum(axis=1, keepdims=True) - totals) / (counts.sum() - counts).clip(1)
        strange = (precedents.perturbed[nearest, variables] & ~perturbed[rows]).any(axis=(1, 2))
        weights = np.where(strange[:, None], OTHER_MUTANT, 1) / (distances + NEAREST) ** 2
        # The variables' running shares lie end to end, so that one search serves them all.
        shares = (weights / weights.sum(axis=0)).T.cumsum()
        lenders = np.searchsorted(shares, quantiles[:, None] + variables) % len(places)
        chosen = places[lenders, :, variables].swapaxes(1, 2)
        borrowed[:, rows] = chosen + rounding[:, None, None]
    return borrowed


def _places(precedents: Precedents, times: Floats | None) -> Floats:
    """(lenders, times, variables): each lender's point at these times, which may lie between two.

    A steady state has no `times`. It borrows from the steady states or, failing that, from where
    the series start and end, since a passing response would otherwise shift its levels.
    """
    (points, variables), in_time = precedents.levels.shape, precedents.bounds[-1]
    if times is None or not in_time:
        ends = np.union1d(precedents.bounds[:-1], precedents.bounds[1:] - 1)
        lenders = np.array(range(in_time, points) or ends, float)
        shape = (len(lenders), 1 if times is None else len(times), variables)
        return np.broadcast_to(lenders[:, None, None], shape)
    places = []
    for first, stop in pairwise(precedents.bounds):
        own = precedents.times[first:stop]
        beyond = times[:, None] - times[:, None].clip(own[0], own[-1])
        repeats = precedents.periods <= own[-1] - own[0]
        periods = np.where(repeats, precedents.periods, 1)
        turns = np.sign(beyond) * np.ceil(np.abs(beyond) / periods) * repeats
        places.append(np.interp(times[:, None] - turns * periods, own, np.arange(first, stop)))
    return np.array(places)
