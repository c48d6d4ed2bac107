"""One drawn network run forwards, with all its noise. See mechanism.py for the arrays."""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.jit import kernel
from tanglebank.models.kinetic import priors
from tanglebank.models.kinetic.draws import Draw, Precedents, Wiring
from tanglebank.models.kinetic.levels import OVEREXPRESSED
from tanglebank.models.kinetic.mechanism import (
    carry_proteins,
    drift_variance,
    measurement_variance,
    production,
    step_factors,
)
from tanglebank.models.kinetic.steps import FOLLOWING, OPENING, STEADY, Steps

# A target depends on where its regulators end the same step, so each step is solved so many times.
PASSES = 3
# An equilibrium is sought in ever smaller moves, until no level is further than this from its own.
STEADY_PASSES, SETTLED = 300, 2e-3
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
            own[KEPT], own[GAIN], own[PERSISTS], own[SPAN] = step_factors(value, steps, step)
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
                    spread = measurement_variance(value, after[variable], 0.0) * (kind == OPENING)
                else:
                    made = production(wiring, draw, target, proteins, before, after, steps, step)
                    made += unmeasured[target]
                    made += shifts[target] * (steps.elapsed[step] < draw.release[0])
                    level = own[KEPT] * true[target] + own[GAIN] * made
                    middle = (before[variable] + level + own[OFFSET]) / 2
                    spread = drift_variance(value, middle) * own[SPAN]
                ends[target] = level + math.sqrt(spread) * own[DRIFT_DRAW]
                seen = ends[target] + own[OFFSET]
                seen += math.sqrt(measurement_variance(value, seen, 0.0)) * own[ERROR_DRAW]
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
        carry_proteins(wiring, precedents, draw, proteins, levels, perturbed, borrowed, steps, step)
