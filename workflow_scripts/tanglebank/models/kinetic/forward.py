"""One drawn network, run forwards by the equations in likelihood.py.

The levels, on the fit's scale, and the mask of those that are `perturbed` are (points, variables).
So is `borrowed`: the fitted point that lends each its unmeasured causes and, where a series starts,
its regulators' proteins and any level that is not known.
"""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.jit import inlined, inner, kernel
from tanglebank.models.kinetic import priors
from tanglebank.models.kinetic.draws import Draw, Precedents, Wiring
from tanglebank.models.kinetic.gates import ACTIVATIONS, NODES, activation, protein
from tanglebank.models.kinetic.levels import OVEREXPRESSED
from tanglebank.models.kinetic.likelihood import (
    BASAL,
    after_measurement,
    after_step,
    drift_span,
    error_variance,
    relaxation,
)
from tanglebank.models.kinetic.state import EMPTY, LAG, MASK, RESPONSE, SOURCE
from tanglebank.models.kinetic.steps import FOLLOWING, OPENING, STEADY, Steps

# A target depends on where its regulators end the same step, so each step is solved so many times.
PASSES = 3
# An equilibrium is sought in ever smaller moves, until no level is further than this from its own.
STEADY_PASSES, SETTLED = 300, 2e-3
# Lower levels are mostly noise, so this is added to both sides of a ratio.
LOW_LEVEL = 0.1
# What a step holds for each target, apart from its regulators.
KEPT, GAIN, PERSISTS, SPAN, OFFSET, DRIFT_DRAW, ERROR_DRAW = range(7)


@kernel
def simulate(
    wiring: Wiring,
    precedents: Precedents,
    draw: Draw,
    steps: Steps,
    known: Floats,
    perturbed: Mask,
    borrowed: Integers,
    rng: np.random.Generator,
    expected: Floats,
    measured: Floats,
) -> None:
    """Fill `expected` and `measured` (points, targets), with NaN where there is no equilibrium.

    A level that is `known` stands, and the others are drawn. As in the fit, a regulator acts by its
    measured level, error and all.
    """
    targets, values = len(wiring.targets), np.exp(draw.parameters)
    levels, proteins = known.copy(), np.zeros(draw.slots.shape[:2])
    true, ends, unmeasured, shifts = np.zeros((4, targets))
    terms = np.zeros((targets, ERROR_DRAW + 1))
    for step, kind in enumerate(steps.kinds):
        after, before = levels[step], levels[step - 1 if kind == FOLLOWING else step]
        for variable, level in enumerate(after):
            if math.isnan(level):
                lent = precedents.levels[borrowed[step, variable], variable]
                after[variable] = before[variable] if kind == FOLLOWING else lent
        for target, variable in enumerate(wiring.targets):
            own, value = terms[target], values[target]
            own[KEPT], own[GAIN], own[PERSISTS], own[SPAN] = _step_factors(value, steps, step)
            own[OFFSET] = draw.offsets[target, borrowed[step, variable]]
            own[DRIFT_DRAW], own[ERROR_DRAW] = rng.standard_normal(), rng.standard_normal()
            fresh = value[priors.WANDERING] * math.sqrt(1 - own[PERSISTS] ** 2)
            unmeasured[target] = own[PERSISTS] * unmeasured[target] + fresh * rng.standard_normal()
            if kind == OPENING:
                size = value[priors.SHIFT] * (rng.random() < draw.shifted[target])
                shifts[target] = size * rng.standard_normal()

        distance = 0.0
        for turn in range(STEADY_PASSES if kind == STEADY else PASSES if kind == FOLLOWING else 1):
            distance, pace = 0.0, 1 / (1 + turn / 8) if kind == STEADY else 1.0
            for target, variable in enumerate(wiring.targets):
                own, value = terms[target], values[target]
                given = kind == OPENING or not math.isnan(known[step, variable])
                if given:
                    level = after[variable] - own[OFFSET]
                    spread = _error_variance(value, after[variable], 0.0) * (kind == OPENING)
                else:
                    made = _production(wiring, draw, target, proteins, before, after, steps, step)
                    made += unmeasured[target]
                    made += shifts[target] * (steps.elapsed[step] < draw.release[0])
                    level = own[KEPT] * true[target] + own[GAIN] * made
                    middle = (before[variable] + level + own[OFFSET]) / 2
                    spread = _drift_variance(value, middle) * own[SPAN]
                ends[target] = level + math.sqrt(spread) * own[DRIFT_DRAW]
                seen = ends[target] + own[OFFSET]
                seen += math.sqrt(_error_variance(value, seen, 0.0)) * own[ERROR_DRAW]
                expected[step, target], measured[step, target] = level + own[OFFSET], seen
                if not given:
                    move = min(max(seen, 0.0), OVEREXPRESSED) - after[variable]
                    after[variable] += pace * move
                    distance = max(distance, abs(move))
            if distance < SETTLED:
                break
        if kind == STEADY and distance >= SETTLED:
            for target in range(targets):
                expected[step, target] = np.nan
        true, ends = ends, true
        _carry_proteins(
            wiring, precedents, draw, proteins, levels, perturbed, borrowed, steps, step
        )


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
            made[step, target] = _production(wiring, draw, target, proteins, *ends, steps, step)
        _carry_proteins(
            wiring, precedents, draw, proteins, levels, perturbed, borrowed, steps, step
        )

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
                kept, gain, persists, span = _step_factors(value, steps, step)
                unmeasured, unmeasured_reach = persists * unmeasured, persists * unmeasured_reach
                shifted = steps.elapsed[step] < draw.release[0]
                reach = kept * reach + gain * (shifted + unmeasured_reach)
                level = kept * level + gain * (made[step, target] + unmeasured)
                if steps.kinds[step] == OPENING:
                    level = precedents.levels[borrowed[step, variable], variable] - offset
                mean = level + shift * reach + offset
                drift = _drift_variance(value, mean) * span
                covariance = after_step(covariance, kept, gain, persists, wandering, drift)
                noise = _error_variance(value, mean, counting[step, target])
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


@inner
def _step_factors(value: Floats, steps: Steps, step: int) -> tuple[float, float, float, float]:
    """φ, the gain, ρ, and how many times a median step's drift accrues."""
    decay, light_decay = value[priors.DECAY], value[priors.LIGHT_DECAY] - 1
    kept, gain, persists, accrued = relaxation(
        decay, light_decay, 1 / value[priors.MEMORY], steps.light[step], steps.lengths[step]
    )
    span = drift_span(
        accrued / (1 - math.exp(-2 * decay)), value[priors.EARLY_DRIFT], steps.elapsed[step]
    )
    return kept, gain, persists, value[priors.STEADY_DRIFT] if steps.kinds[step] == STEADY else span


@inlined
def _drift_variance(value: Floats, level: float) -> float:
    return value[priors.DRIFT] ** 2 + value[priors.LEVEL_DRIFT] ** 2 * min(max(level, 0.0), 1.0)


@inlined
def _error_variance(value: Floats, level: float, counting: float) -> float:
    constant, relative = value[priors.ERROR] ** 2, value[priors.LEVEL_ERROR] ** 2
    return error_variance(level, counting, constant, relative, 0.0)


@inner
def _production(
    wiring: Wiring,
    draw: Draw,
    target: int,
    proteins: Floats,
    before: Floats,
    after: Floats,
    steps: Steps,
    step: int,
) -> float:
    """basal + Σ coefficient · Π gates, from the `proteins` (targets, slots) at the start."""
    coefficients, length = draw.coefficients[target], steps.lengths[step]
    first, second, third = coefficients[0], coefficients[1], coefficients[2]
    nodes = len(NODES) if steps.kinds[step] == FOLLOWING else 1
    for index, slot in enumerate(draw.slots[target]):
        if slot[SOURCE] == EMPTY:
            continue
        variable, peak = wiring.sources[slot[SOURCE]], wiring.peaks[slot[SOURCE], slot[LAG]]
        course, gate = (proteins[target, index], before[variable], after[variable], length), 0.0
        for node in range(nodes):
            acting = protein(slot[LAG], *course, NODES[node]) if nodes > 1 else after[variable]
            gate += activation(slot[RESPONSE] % ACTIVATIONS, acting / peak) / nodes
        gate = 1 - gate if slot[RESPONSE] >= ACTIVATIONS else gate
        first *= gate if slot[MASK] & 1 else 1.0
        second *= gate if slot[MASK] & 2 else 1.0
        third *= gate if slot[MASK] & 4 else 1.0
    return coefficients[BASAL] + first + second + third


@inner
def _carry_proteins(
    wiring: Wiring,
    precedents: Precedents,
    draw: Draw,
    proteins: Floats,
    levels: Floats,
    perturbed: Mask,
    borrowed: Integers,
    steps: Steps,
    step: int,
) -> None:
    """To the end of the step. A series opens with its lender's, in proportion to the levels,
    but a perturbed gene's are in balance."""
    for target, slots in enumerate(draw.slots):
        for index, slot in enumerate(slots):
            if slot[SOURCE] == EMPTY:
                continue
            variable = wiring.sources[slot[SOURCE]]
            level = levels[step, variable]
            if steps.kinds[step] == FOLLOWING:
                course = (levels[step - 1, variable], level, steps.lengths[step])
                level = protein(slot[LAG], proteins[target, index], *course, 1.0)
            elif not perturbed[step, variable]:
                point = borrowed[step, wiring.targets[target]]
                ratio = (level + LOW_LEVEL) / (precedents.levels[point, variable] + LOW_LEVEL)
                level = ratio * precedents.proteins[slot[SOURCE], slot[LAG], point]
            proteins[target, index] = level
