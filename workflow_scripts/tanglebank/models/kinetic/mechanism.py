"""One step of one drawn network, by the equations in likelihood.py.

The levels, on the fit's scale, and the mask of those that are `perturbed` are (points, variables).
So is `borrowed`: the fitted point that lends each its unmeasured causes and, where a series starts,
its regulators' proteins and any level that is not known. `value` holds a target's parameters.
"""

import math

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.jit import inlined, inner
from tanglebank.models.kinetic import priors
from tanglebank.models.kinetic.draws import Draw, Precedents, Wiring
from tanglebank.models.kinetic.gates import ACTIVATIONS, NODES, activation, protein
from tanglebank.models.kinetic.likelihood import (
    BASAL,
    drift_span,
    error_variance,
    relaxation,
)
from tanglebank.models.kinetic.state import EMPTY, LAG, MASK, RESPONSE, SOURCE
from tanglebank.models.kinetic.steps import FOLLOWING, STEADY, Steps

# Lower levels are mostly noise, so this is added to both sides of a ratio.
LOW_LEVEL = 0.1


@inner
def step_factors(value: Floats, steps: Steps, step: int) -> tuple[float, float, float, float]:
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
def drift_variance(value: Floats, level: float) -> float:
    return value[priors.DRIFT] ** 2 + value[priors.LEVEL_DRIFT] ** 2 * min(max(level, 0.0), 1.0)


@inlined
def measurement_variance(value: Floats, level: float, counting: float) -> float:
    constant, relative = value[priors.ERROR] ** 2, value[priors.LEVEL_ERROR] ** 2
    return error_variance(level, counting, constant, relative, 0.0)


@inner
def production(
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
def carry_proteins(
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
