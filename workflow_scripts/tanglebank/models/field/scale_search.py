"""A first guess at each species' scale, from which the chains start.

Its power and unit are those that make it most nearly normal, with a constant variance, about a
rough prediction of it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import boxcox, log_ndtr, ndtri
from scipy.stats import rankdata

from tanglebank.arrays import Floats, Integers
from tanglebank.models.field.priors import NO_BOUND, OUTLIER_SCALE, POWER_RANGE, POWER_SD
from tanglebank.models.field.scales import Scale, borders_between

POWERS = np.linspace(0, 1.25, 6).clip(*POWER_RANGE)
# So that outliers do not set the scale, this share at each end counts only as being extreme.
EXTREME_SHARE = 0.025
FITTED_SITES = 600
FITTING_STEPS = 20
RIDGE = 0.5  # For each predictor, in sites.


class Start(NamedTuple):
    """For S species at n sites."""

    scale: Scale
    usual_power: float
    """That which suits the whole survey."""
    levels: Floats
    """(S, n): rough ones, without extremes."""
    units: Floats
    """(S,): the relative change in abundance, about its mean, that moves the level by 1."""
    log_means: Floats
    """(S,): of the abundances, without extremes."""


def search_scales(
    records: Floats, effort: Floats | None, observation: str, predictors: Floats, nearby: Integers
) -> Start:
    """From `records` (S, n), with NaN for gaps.

    `predictors` (any, n) are known at the sites, and `nearby` (n, any) numbers each site's
    neighbours.
    """
    powered = observation != "scores"
    values = [np.unique(row[np.isfinite(row)]) for row in records]
    tamed = map(_tamed, records, values, strict=True)
    lower, upper, sizes, medians = map(np.array, zip(*tamed, strict=True))
    some = np.linspace(0, records.shape[1] - 1, min(records.shape[1], FITTED_SITES)).astype(int)
    predictions = _predictions(_normal_scores(records), predictors, nearby)[:, some]
    tried = POWERS if powered else np.ones(1)
    fits, sds = np.stack(
        [
            _interval_regression(
                _powered(lower[:, some], power, powered),
                _powered(upper[:, some], power, powered),
                predictions,
            )
            for power in tried
        ],
        axis=-1,
    )
    usual = tried[fits.sum(axis=0).argmax()]
    best = (fits - ((tried - usual) / POWER_SD) ** 2 / 2).argmax(axis=1)
    powers, sds = tried[best], sds[np.arange(len(best)), best]

    means, centres, factors = np.ones_like(sds), np.zeros_like(sds), 1 / (sds * sizes)
    if powered:
        means = np.nan_to_num(np.minimum(records / sizes[:, None], upper)).sum(axis=1)
        means = (means / np.isfinite(records).sum(axis=1).clip(min=1)).clip(1e-9, 1)
        centres = np.ma.log(lower.clip(min=0) / medians[:, None]).mean(axis=1).filled(0)
        factors = medians**powers / sds * np.exp(powers * centres)
    scale = Scale(observation, values, medians * sizes, centres, factors, powers, np.ones_like(sds))
    if effort is not None and observation in ("presence", "counts", "amounts"):
        scale = scale._replace(usual_effort=float(np.exp(np.log(effort).mean())))
    ends = scale.levels(scale.sizes(np.array([lower, upper]) * sizes[:, None], effort), powers)
    ends[np.abs(ends) == NO_BOUND] = np.inf
    levels = _middles(ends[0], ends[1], 0.7)
    scale = scale._replace(outlier_widths=OUTLIER_SCALE * levels.std(axis=1).clip(min=1))
    return Start(scale, usual, levels, sds / means**powers, np.log(means * sizes) * powered)


def _tamed(records: Floats, values: Floats) -> tuple[Floats, Floats, float, float]:
    """One species' bounds without extremes, a usual size that is their unit, and their median."""
    lower, upper = borders_between(values, records)
    if len(values) < 2:
        # As when a species differs between sites only through their effort.
        return lower, upper, 1.0, 1.0
    borders, counts = np.unique(upper[np.isfinite(upper)], return_counts=True)
    below = counts.cumsum() / np.isfinite(records).sum()
    least, median, most = (
        borders[np.abs(below - share).argmin()] for share in (EXTREME_SHARE, 0.5, 1 - EXTREME_SHARE)
    )
    size = float(max(abs(least), abs(most)) or 1)
    lower = np.where(lower < least, -np.inf, lower.clip(max=most))
    upper = np.where(upper > most, np.inf, upper.clip(min=least))
    return lower / size, upper / size, size, median / size


def _normal_scores(records: Floats) -> Floats:
    ranks = rankdata(records, axis=1, nan_policy="omit")
    scores = np.nan_to_num(ndtri(ranks / (np.isfinite(records).sum(axis=1, keepdims=True) + 1)))
    scores -= scores.mean(axis=1, keepdims=True)
    return np.asarray(scores / scores.std(axis=1, keepdims=True).clip(min=1e-9))


def _powered(values: Floats, power: float, powered: bool) -> Floats:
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
