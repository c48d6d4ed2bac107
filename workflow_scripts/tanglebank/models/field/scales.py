"""What was observed, as bounds on a normal level.

A record says that a species' level lies between the midpoints to the next lower and the next higher
of its records. So a presence gives a threshold, a count or a cover class an interval, a measured
amount nearly a point, and a zero or a full cover a bound on one side alone. A gap gives no bound.

The level is a power of the abundance (Box and Cox 1964). Each species' power and unit are those
that make it most nearly normal, with a constant variance, about a rough prediction of it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import boxcox, log_ndtr, ndtri
from scipy.stats import rankdata

from tanglebank.arrays import Floats, Integers

POWERS = np.linspace(0, 1.25, 6)
# The s.d. of a species' power about that which suits the whole survey.
POWER_SD = 0.2
# So that outliers do not set the scale, this share at each end counts only as being extreme.
EXTREME_SHARE = 0.025
FITTED_SITES = 600
FITTING_STEPS = 20
RIDGE = 0.5  # For each predictor, in sites.
# No bounds are closer than this many units, at which a difference of probabilities is still exact.
NARROWEST = 0.01
NO_BOUND = 1e6


class Scales(NamedTuple):
    """For S species at n sites."""

    lower: Floats
    """(S, n): bounds on the levels, whose median is about 0."""
    upper: Floats
    guesses: Floats
    """(S, n): rough levels, without extremes."""
    powers: Floats
    """(S,)"""
    units: Floats
    """(S,): the relative change in abundance, about its mean, that moves the level by 1."""
    log_means: Floats
    """(S,): of the abundances, without extremes."""


def learn_scales(records: Floats, predictors: Floats, nearby: Integers, *, powered: bool) -> Scales:
    """From `records` (S, n), with NaN for gaps.

    `predictors` (any, n) are known at the sites, and `nearby` (n, any) numbers each site's
    neighbours. Unless `powered`, the records are on a fit scale already and may be negative.
    """
    ranks = rankdata(records, axis=1, nan_policy="omit")
    scores = np.nan_to_num(ndtri(ranks / (np.isfinite(records).sum(axis=1, keepdims=True) + 1)))
    scores -= scores.mean(axis=1, keepdims=True)
    scores /= scores.std(axis=1, keepdims=True).clip(min=1e-9)
    predictions = _predictions(scores, predictors, nearby)
    lower, upper, tamed_lower, tamed_upper, sizes, medians = map(
        np.array, zip(*(_bounds(row, powered) for row in records), strict=True)
    )
    some = np.linspace(0, records.shape[1] - 1, min(records.shape[1], FITTED_SITES)).astype(int)
    tried = POWERS if powered else np.ones(1)
    fits, sds = np.stack(
        [
            _interval_regression(
                _powered(tamed_lower[:, some], power, powered),
                _powered(tamed_upper[:, some], power, powered),
                predictions[:, some],
            )
            for power in tried
        ],
        axis=-1,
    )
    usual = tried[fits.sum(axis=0).argmax()]
    best = (fits - ((tried - usual) / POWER_SD) ** 2 / 2).argmax(axis=1)
    powers, sds = tried[best], sds[np.arange(len(best)), best]

    def scaled(values: Floats) -> Floats:
        shifted = _powered(values, powers[:, None], powered)
        return (shifted - _powered(medians[:, None], powers[:, None], powered)) / sds[:, None]

    lower, upper = scaled(lower).clip(-NO_BOUND, NO_BOUND), scaled(upper).clip(-NO_BOUND, NO_BOUND)
    widening = (NARROWEST - (upper - lower)).clip(min=0) / 2
    guesses = _middles(scaled(tamed_lower), scaled(tamed_upper), 0.7)
    means = np.nanmean(np.minimum(records / sizes[:, None], tamed_upper), axis=1)
    means = means.clip(1e-9, 1) if powered else np.ones_like(means)
    return Scales(
        lower - widening,
        upper + widening,
        guesses,
        powers,
        units=sds / means**powers,
        log_means=np.log(means * sizes) * powered,
    )


def _bounds(records: Floats, powered: bool) -> tuple[Floats, Floats, Floats, Floats, float, float]:
    """One species' bounds, those without extremes, and their median, in units of a usual size."""
    seen = np.isfinite(records)
    distinct, places, counts = np.unique(records[seen], return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        # As when a species differs between sites only through their effort.
        lower, upper = np.full((len(records), 2), [-np.inf, np.inf]).T
        return lower, upper, lower, upper, 1.0, 1.0
    borders = (distinct[:-1] + distinct[1:]) / 2
    below = counts.cumsum()[:-1] / counts.sum()
    first, middle, last = (
        np.abs(below - share).argmin() for share in (EXTREME_SHARE, 0.5, 1 - EXTREME_SHARE)
    )
    size = float(np.abs(borders[[first, last]]).max() or 1)
    ends = np.concatenate([[-np.inf], borders / size, [np.inf]])
    lower, upper = np.full(len(records), -np.inf), np.full(len(records), np.inf)
    lower[seen], upper[seen] = ends[places], ends[places + 1]
    least, most = ends[first + 1], ends[last + 1]
    tamed_lower = np.where(lower < least, -np.inf, lower.clip(max=most))
    tamed_upper = np.where(upper > most, np.inf, upper.clip(min=least))
    return lower, upper, tamed_lower, tamed_upper, size, ends[middle + 1]


def _powered(values: Floats, power: Floats | float, powered: bool) -> Floats:
    """Infinite bounds stay so."""
    return np.where(np.isfinite(values), boxcox(values, power), values) if powered else values


def _middles(lower: Floats, upper: Floats, beyond: Floats | float) -> Floats:
    """A value between each pair of bounds: this far `beyond` a single one, and 0 if it has none."""
    below, above = np.isfinite(lower), np.isfinite(upper)
    total = np.where(below, lower + beyond, 0) + np.where(above, upper - beyond, 0)
    return total / np.where(below & above, 2, 1)


def _predictions(scores: Floats, predictors: Floats, nearby: Integers) -> Floats:
    """(S, n): ridge regressions on the other species and the rest, leaving each site out.

    One inverse Θ of all columns' products gives every regression: column i of ZΘ / Θ_ii holds its
    residuals.
    """
    species = len(scores)
    around = [scores[:, nearby].mean(axis=2)] if nearby.size else []
    columns = np.vstack([scores, predictors, *around])
    inverse = np.linalg.inv(columns @ columns.T + RIDGE * len(columns) * np.eye(len(columns)))
    solved, own = inverse @ columns, np.diag(inverse)[:species, None]
    leverages = (solved * columns).sum(axis=0) - solved[:species] ** 2 / own
    return np.asarray(scores - solved[:species] / own / (1 - leverages))


def _interval_regression(lower: Floats, upper: Floats, predictions: Floats) -> Floats:
    """(2, S): the log likelihoods and residual s.d.s of quadratics in `predictions`, by EM.

    A species with a single threshold has no scale to find, and keeps a unit of 1.
    """
    bounds = np.ma.masked_invalid(np.hstack([lower, upper]))
    span = np.asarray(bounds.max(axis=1).filled(0) - bounds.min(axis=1).filled(0))[:, None]
    terms = predictions[..., None] ** np.arange(3)
    solver = np.linalg.pinv(terms)
    sds = np.where(span > 0, span / 3, 1.0)
    levels = _middles(lower, upper, sds)
    for _ in range(FITTING_STEPS):
        means = (terms @ (solver @ levels[..., None]))[..., 0]
        low, high = (((ends - means) / sds).clip(-NO_BOUND, NO_BOUND) for ends in (lower, upper))
        side = np.where(low + high > 0, -1, 1)
        far, near = (
            log_ndtr(np.minimum(side * low, side * high)),
            log_ndtr(np.maximum(side * low, side * high)),
        )
        log_mass = near + np.log(-np.expm1(np.minimum(far - near, -1e-9)))
        at_low, at_high = (np.exp(-(x**2) / 2 - log_mass) / np.sqrt(2 * np.pi) for x in (low, high))
        shift = (at_low - at_high).clip(low, high)
        square = (1 + low * at_low - high * at_high).clip(shift**2, shift**2 + 1)
        levels = means + sds * shift
        sds = np.where(span > 0, sds * np.sqrt(square.mean(axis=1, keepdims=True)), 1.0)
    return np.array([log_mass.sum(axis=1), sds[:, 0]])
