"""What one drawn network expects of each target, given its regulators. See mechanism.py."""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.jit import inlined, kernel
from tanglebank.models.kinetic import priors
from tanglebank.models.kinetic.draws import Draw, Precedents, Wiring
from tanglebank.models.kinetic.likelihood import (
    after_measurement,
    after_step,
)
from tanglebank.models.kinetic.mechanism import (
    carry_proteins,
    drift_variance,
    measurement_variance,
    production,
    step_factors,
)
from tanglebank.models.kinetic.steps import FOLLOWING, OPENING, Steps


@kernel
def forecast(
    wiring: Wiring,
    precedents: Precedents,
    draw: Draw,
    steps: Steps,
    levels: Floats,
    perturbed: Mask,
    borrowed: Integers,
    observed: Floats,
    counting: Floats,
    shifts: Floats,
    means: Floats,
    variances: Floats,
) -> None:
    """Fill the `means` and `variances` of each measurement, given all the regulators' `levels` and
    the target's earlier `observed` values. These four and `counting` are (points, targets).

    This is the Kalman filter, with the coefficients known. A series' shift is learnt as it goes,
    unless `shifts` (series, targets) gives it. A NaN there is replaced by the last estimate.
    """
    proteins, made = np.zeros(draw.slots.shape[:2]), np.zeros(means.shape)
    for step, kind in enumerate(steps.kinds):
        ends = levels[step - 1 if kind == FOLLOWING else step], levels[step]
        for target in range(len(wiring.targets)):
            made[step, target] = production(wiring, draw, target, proteins, *ends, steps, step)
        carry_proteins(wiring, precedents, draw, proteins, levels, perturbed, borrowed, steps, step)

    for target, variable in enumerate(wiring.targets):
        value = np.exp(draw.parameters[target])
        wandering = value[priors.WANDERING] ** 2
        for series in range(len(steps.bounds) - 1):
            # The means of x and u, and how much each would gain from a shift of 1.
            level = unmeasured = reach = unmeasured_reach = overlap = square = 0.0
            covariance, started = (0.0, 0.0, wandering), False
            shift, doubt, learns = shifts[series, target], 0.0, math.isnan(shifts[series, target])
            for step in range(steps.bounds[series], steps.bounds[series + 1]):
                if learns:
                    shift, doubt = _shift(
                        value[priors.SHIFT], draw.shifted[target], overlap, square
                    )
                offset, seen = (
                    draw.offsets[target, borrowed[step, variable]],
                    observed[step, target],
                )
                kept, gain, persists, span = step_factors(value, steps, step)
                unmeasured, unmeasured_reach = persists * unmeasured, persists * unmeasured_reach
                shifted = steps.elapsed[step] < draw.release[0]
                reach = kept * reach + gain * (shifted + unmeasured_reach)
                level = kept * level + gain * (made[step, target] + unmeasured)
                if steps.kinds[step] == OPENING:
                    level = precedents.levels[borrowed[step, variable], variable] - offset
                mean = level + shift * reach + offset
                drift = drift_variance(value, mean) * span
                covariance = after_step(covariance, kept, gain, persists, wandering, drift)
                noise = measurement_variance(value, mean, counting[step, target])
                means[step, target] = mean
                variances[step, target] = covariance[0] + noise + doubt * reach * reach
                if math.isnan(seen):
                    continue
                if not started:
                    level, reach, started = seen - offset, 0.0, True
                    covariance = (noise, 0.0, wandering)
                    continue
                precision, surprise = 1 / (covariance[0] + noise), seen - offset - level
                overlap += precision * reach * surprise
                square += precision * reach * reach
                level += precision * covariance[0] * surprise
                unmeasured += precision * covariance[1] * surprise
                unmeasured_reach -= precision * covariance[1] * reach
                reach -= precision * covariance[0] * reach
                covariance = after_measurement(covariance, noise, precision)
            shifts[series, target] = shift


@inlined
def _shift(size: float, chance: float, overlap: float, square: float) -> tuple[float, float]:
    """The mean and variance of a shift that is 0 or, by this `chance`, normal with s.d. `size`.

    Its log likelihood is overlap · shift - square · shift² / 2.
    """
    variance = 1 / (square + 1 / size**2)
    mean = variance * overlap
    odds_against = (1 / chance - 1) * size / math.sqrt(variance) * math.exp(-mean * overlap / 2)
    chance = 1 / (1 + odds_against)
    return chance * mean, chance * (variance + (1 - chance) * mean * mean)
