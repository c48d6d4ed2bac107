"""The Gibbs step for the species' levels, within the bounds that the records set."""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import hot
from tanglebank.compiled.lanes import choose, lane_sum, packed
from tanglebank.models.field.community import Tile
from tanglebank.models.field.normal import LEAST_MASS, below, quantile


@hot
def draw_levels(
    tile: Tile,
    levels: Floats,
    residuals: Floats,
    pulls: Floats,
    precision: Floats,
    outlier_share: float,
    uniforms: Floats,
    rng: np.random.Generator,
) -> float:
    """Draw `levels` (S, N), moving the `residuals` x with them, and return the number of outliers.

    At each site the density is exp(x · pulls - x' precision x / 2), times the record's chance:
    1 - share if the level is within its bounds, plus the share times an outlier's chance. This
    uses up `pulls`.
    """
    outliers, odds = 0.0, outlier_share / (1 - outlier_share)
    for i in range(len(levels)):
        pull, own, level = packed(pulls)[i], packed(residuals)[i], packed(levels)[i]
        for j in range(len(levels)):
            if j != i and precision[i, j]:
                for block in range(len(pull)):
                    pull[block] -= precision[i, j] * packed(residuals)[j, block]
        for site in range(len(uniforms)):
            uniforms[site] = rng.random()
        root = math.sqrt(precision[i, i])
        for block in range(len(pull)):
            mean = level[block] - own[block] + pull[block] / precision[i, i]
            lower, upper = packed(tile.lower)[i, block] - mean, packed(tile.upper)[i, block] - mean
            # Mirrored into the lower tail, where small masses keep their digits.
            side = choose(lower + upper > 0, -root, root)
            low, high = min(side * lower, side * upper), max(side * lower, side * upper)
            start, stray = below(low), odds * packed(tile.outlier_chances)[i, block]
            inside = max(below(high) - start, LEAST_MASS)
            # One uniform decides whether the record is an outlier, and then where the level lies.
            mass = packed(uniforms)[block] * (inside + stray) - stray
            is_outlier = mass < 0
            deviate = quantile(choose(is_outlier, -mass / stray, start + mass))
            new = mean + choose(is_outlier, deviate, min(max(deviate, low), high)) / side
            own[block] += new - level[block]
            level[block] = new
            outliers += is_outlier
    return lane_sum(outliers)
