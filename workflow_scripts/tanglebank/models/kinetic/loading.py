"""A factor that multiplies every level of a sample, as uneven loading does, and its removal.

Each variable's log level, less the log factor, follows a linear autoregression on the last two
samples of all variables, with Student's t errors. The log factors are independent and normal.
Rounds of least squares fit the regressions and the factors in turn.
"""

from collections.abc import Sequence

import numpy as np
lazy from scipy.linalg import solveh_banded

from tanglebank.arrays import Floats, Integers
from tanglebank.models.kinetic.steps import FOLLOWING, Layout

# Fewer cannot tell a factor from regulation. More add little.
FEWEST_VARIABLES, MOST_VARIABLES = 5, 30
# This share of a variable's mean is added before taking logs, as low levels are mostly noise.
FLOOR = 0.1
# There is a factor if all but this share of the pairs of variables tend to jump together, if they
# do so by this many standard errors on average, and if its log has at least this s.d.
DISSENT, STANDARD_ERRORS, LEAST_SD = 0.15, 5.0, 0.05
ORDER, DEGREES_OF_FREEDOM, ROUNDS = 2, 3.0, 12
# The prior precision of a variable's coefficients on its own past and, per variable, on another's.
OWN_RIDGE, OTHERS_RIDGE = 0.1, 0.5


def without_loading(layout: Layout, log_factors: Floats, inputs: Sequence[str]) -> Layout:
    factors = np.exp(log_factors)
    divisors = np.where(layout.levels.columns.isin(inputs), 1, factors[:, None])
    return layout._replace(
        levels=layout.levels / divisors,
        single=layout.single / divisors[layout.point],
        depth=None if layout.depth is None else layout.depth * factors[layout.point],
    )


def log_loading(layout: Layout, inputs: Sequence[str]) -> Floats | None:
    """(points,): the log factors, or None if the data show none or are not amounts."""
    table = layout.levels.drop(columns=list(inputs))
    names = table.mean()[table.median() > 0].sort_values(kind="stable").index
    if len(names) < FEWEST_VARIABLES or (table < 0).any(axis=None):
        return None
    names = names[:: 1 + (len(names) - 1) // MOST_VARIABLES]
    intact = table[names].mask(np.transpose([layout.perturbs(name) for name in names]))
    levels, places = (intact / intact.mean()).to_numpy(), np.arange(len(table))
    # How many earlier samples predict each, or -1 for a steady state.
    starts = np.maximum.accumulate(np.where(layout.points.kinds == FOLLOWING, 0, places))
    orders = np.where(places < len(layout.times), (places - starts).clip(max=ORDER), -1)
    variance = _shared_variance(np.log(levels + FLOOR), orders)
    if variance < LEAST_SD**2:
        return None

    known, levels = ~np.isnan(levels), np.nan_to_num(levels)
    usable = _pasts(~known, orders).sum(axis=0) == 0
    logs, weights = np.zeros(len(levels)), usable.astype(float)
    for _ in range(ROUNDS):
        true = levels / np.exp(logs)[:, None]
        values, slopes = np.log(true + FLOOR), true / (true + FLOOR)
        residuals, gradients, spreads = _regress(values, slopes, weights, orders, variance)
        weights = usable * (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM * spreads + residuals**2)
        logs += _newton_step(logs, variance, residuals, gradients, weights)
    return logs


def _pasts(values: Floats, orders: Integers) -> Floats:
    """(1 + ORDER, points, variables): the values, and those of each earlier sample or else 0."""
    earlier = (np.roll(values, lag, 0) * (orders >= lag)[:, None] for lag in range(1, ORDER + 1))
    return np.array([values, *earlier])


def _shared_variance(values: Floats, orders: Integers) -> float:
    """That of the log factor, from how far each sample lies off the line between its neighbours."""
    jumps = np.diff(values, 2, axis=0)[orders[2:] >= 2] / np.sqrt(6)
    if (steady := np.ma.masked_invalid(values[orders < 0])).size:
        jumps = np.vstack([jumps, (steady - steady.mean(axis=0)).filled(0)])
    jumps, pairs = np.nan_to_num(jumps), np.triu_indices(values.shape[1], 1)
    agreement = (np.sign(jumps).T @ np.sign(jumps))[pairs]
    chance = np.sqrt(len(jumps) * len(agreement))
    if np.quantile(agreement, DISSENT) <= 0 or agreement.sum() < STANDARD_ERRORS * chance:
        return 0.0
    return float(np.median((jumps.T @ jumps)[pairs]) / len(jumps))


def _regress(
    values: Floats, slopes: Floats, weights: Floats, orders: Integers, variance: float
) -> tuple[Floats, Floats, Floats]:
    """The residuals, how they fall with the log factor of each of the `_pasts`, and their spread.

    `slopes` say how the `values` fall with their own log factor.
    """
    count, values = values.shape[1], values - values.mean(axis=0)
    design = np.hstack([*_pasts(values, orders)[1:], np.ones((len(values), 1))])
    ridges = np.where(np.eye(count), OWN_RIDGE, OTHERS_RIDGE * count)
    ridges = np.c_[np.tile(ridges, ORDER), np.full(count, OWN_RIDGE)]
    residuals, spreads, gradients = values.copy(), np.ones_like(values), _pasts(slopes, orders)
    for order in np.unique(orders):
        rows = orders == order
        own = (weights * (slopes**2 + 0.01))[rows]
        own = own / own.mean(axis=0).clip(1e-9)
        weighted = own.T[:, None] * design[rows].T
        grams = weighted @ design[rows] + ridges[..., None] * np.eye(design.shape[1])
        fits = np.linalg.solve(grams, weighted @ values[rows].T[..., None])[..., 0].T
        residuals[rows] -= design[rows] @ fits
        gradients[1:, rows] = -gradients[1:, rows] @ fits[:-1].reshape(ORDER, count, count)
        spreads[rows] = ((own * residuals[rows] ** 2).sum(axis=0) + variance) / rows.sum()
    return residuals, gradients, spreads


def _newton_step(
    logs: Floats, variance: float, residuals: Floats, gradients: Floats, weights: Floats
) -> Floats:
    bands, pull = np.zeros((1 + ORDER, len(logs))), -logs / variance
    bands[0] = 1 / variance
    for lag, weighted in enumerate(weights * gradients):
        pull += np.roll((weighted * residuals).sum(axis=1), -lag)
        for nearer in range(lag + 1):
            bands[lag - nearer] += np.roll((weighted * gradients[nearer]).sum(axis=1), -lag)
    return solveh_banded(bands, pull, lower=True)
