"""The Gibbs step for the species' levels, within their bounds, and the moves of their powers."""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import hot, inlined
from tanglebank.compiled.lanes import Number, choose, lane_sum, packed
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.field.gradients import move_gradients
from tanglebank.models.field.normal import LEAST_MASS, below, quantile
from tanglebank.models.field.priors import NO_BOUND, POWER_RANGE, POWER_SD
from tanglebank.models.field.sites import Sites
from tanglebank.models.field.state import log_normal, step_size

# The rows of `Room.columns`: a level's mean and root precision given all else, and spare ones.
MEAN, ROOT, SPARE = range(3)


class Powers(NamedTuple):
    """In the terms of `Scale`."""

    powers: Floats
    """(S,)"""
    sizes: Floats
    """(2, S, N): the bounds on them."""
    centres: Floats
    factors: Floats
    usual: float


@hot
def draw_sites(
    sites: Sites,
    slopes: Floats,
    outlier_share: float,
    powers: Powers,
    rescaling: bool,
    rng: np.random.Generator,
) -> float:
    """Move the gradients, the powers if `rescaling`, and the levels. Return the outliers' number.

    A record's chance is 1 - share if the level is within its bounds, plus the share times an
    outlier's chance.
    """
    outliers, odds = 0.0, outlier_share / (1 - outlier_share)
    move_gradients(sites, slopes, rng)
    for i in range(len(slopes)):
        _condition(sites, i)
        if rescaling:
            _move_power(sites, i, odds, powers, rng)
        outliers += _draw_level(sites, i, odds, rng)
    return outliers


@inlined
def _condition(sites: Sites, i: int) -> None:
    values, columns = packed(sites.values), packed(sites.room.columns)
    for region, precisions in enumerate(sites.precisions):
        blocks, row = range(sites.starts[region], sites.starts[region + 1]), precisions[i]
        root, variance = math.sqrt(row[i]), 1 / row[i]
        for block in blocks:
            pull = packed(sites.pulls)[i, block]
            for j in range(len(sites.levels)):
                pull -= row[j] * values[j, block]
            columns[MEAN, block] = packed(sites.levels)[i, block] + pull * variance
            columns[ROOT, block] = root


@inlined
def _standardised(sites: Sites, block: int, lower: Number, upper: Number) -> tuple[Number, ...]:
    """The bounds, mirrored into the lower tail, where small masses keep their digits, and the
    factor that took them there."""
    mean, root = packed(sites.room.columns)[MEAN, block], packed(sites.room.columns)[ROOT, block]
    side = choose(lower + upper > 2 * mean, -root, root)
    lower, upper = side * (lower - mean), side * (upper - mean)
    return min(lower, upper), max(lower, upper), side


@inlined
def _draw_level(sites: Sites, i: int, odds: float, rng: np.random.Generator) -> float:
    bounds, columns, level = packed(sites.bounds), packed(sites.room.columns), packed(sites.levels)
    for site in range(sites.levels.shape[1]):
        sites.room.columns[SPARE, site] = rng.random()
    outliers = 0.0
    for block in range(level.shape[1]):
        low, high, side = _standardised(sites, block, bounds[0, i, block], bounds[1, i, block])
        start, stray = below(low), odds * packed(sites.outlier_chances)[i, block]
        inside = max(below(high) - start, LEAST_MASS)
        # One uniform decides whether the record is an outlier, and then where the level lies.
        mass = columns[SPARE, block] * (inside + stray) - stray
        is_outlier = mass < 0
        deviate = quantile(choose(is_outlier, -mass / stray, start + mass))
        deviate = choose(is_outlier, deviate, min(max(deviate, low), high))
        new = columns[MEAN, block] + deviate / side
        packed(sites.values)[i, block] += new - level[i, block]
        level[i, block] = new
        outliers += is_outlier
    return lane_sum(outliers)


@inlined
def _move_power(
    sites: Sites, i: int, odds: float, powers: Powers, rng: np.random.Generator
) -> None:
    """A random step, with the species' levels integrated out."""
    old = powers.powers[i]
    new = old + POWER_SD * step_size(rng) * rng.standard_normal()
    if not POWER_RANGE[0] <= new <= POWER_RANGE[1]:
        return
    bounds, columns = packed(sites.bounds), packed(sites.room.columns)
    factor, gain = powers.factors[i] * math.exp(-new * powers.centres[i]) / new, 0.0
    for block in range(bounds.shape[2]):
        for end in range(2):
            size = packed(powers.sizes)[end, i, block]
            level = min(factor * (exp(min(new * size, 50.0)) - 1), NO_BOUND)
            level = choose(size < math.inf, level, NO_BOUND)
            columns[SPARE + end, block] = choose(size > -math.inf, level, -NO_BOUND)
        stray = odds * packed(sites.outlier_chances)[i, block] + LEAST_MASS
        low, high, _ = _standardised(sites, block, columns[SPARE, block], columns[SPARE + 1, block])
        chance = max(below(high) - below(low), 0.0) + stray
        low, high, _ = _standardised(sites, block, bounds[0, i, block], bounds[1, i, block])
        gain += log(chance / (max(below(high) - below(low), 0.0) + stray))
    prior = log_normal(new, powers.usual, POWER_SD) - log_normal(old, powers.usual, POWER_SD)
    if accept(lane_sum(gain) + prior, rng):
        powers.powers[i] = new
        for end in range(2):
            for block in range(bounds.shape[2]):
                bounds[end, i, block] = columns[SPARE + end, block]
