"""A regulator's net effect on a target's production, through all the slots that it fills.

The regulator is held at levels spread evenly over its range, for long enough that its proteins
follow, while the other regulators keep their courses. The effect is the slope of the mean
production against that level: the share of its own range by which the target would settle higher.
"""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inner
from tanglebank.compiled.lanes import LANES, lane_sum, packed
from tanglebank.models.kinetic.gates import activation_curves
from tanglebank.models.kinetic.gating import multiply_gates
from tanglebank.models.kinetic.priors import CURRENT, TERMS
from tanglebank.models.kinetic.state import EMPTY, LAG, MASK, RESPONSE, SOURCE, State
from tanglebank.models.kinetic.tallies import EFFECT, SIMULTANEOUS, SQUARED_EFFECT, VISITS
from tanglebank.models.kinetic.work import Work

HELD_LEVELS = (np.arange(LANES) + 0.5) / LANES
SLOPE_WEIGHTS = (HELD_LEVELS - HELD_LEVELS.mean()) / (LANES * HELD_LEVELS.var())
_ACTIVATIONS = np.array(activation_curves(HELD_LEVELS))
# (responses · LANES,): each response's gate at those levels.
HELD_GATES = np.vstack([_ACTIVATIONS, 1 - _ACTIVATIONS]).ravel()


@inner
def add_effects(state: State, work: Work, tally: Floats) -> None:
    """Add to the `tally` of each source in a slot, given the coefficients. Spoils the inputs."""
    slots, inputs = state.slots, packed(work.columns.inputs)
    for index, source in enumerate(slots[:, SOURCE]):
        if source == EMPTY or source in slots[:index, SOURCE]:
            continue
        multiply_gates(slots, work.columns, source)
        others, effect, simultaneous = inputs[0, 0], 0.0, 1.0
        for step in range(1, len(inputs)):
            others += inputs[step, 0]
        for term in range(TERMS):
            weighted = packed(SLOPE_WEIGHTS)[0]
            for slot in slots:
                if slot[SOURCE] == source and slot[MASK] >> term & 1:
                    weighted *= packed(HELD_GATES)[slot[RESPONSE]]
                    simultaneous *= slot[LAG] == CURRENT
            effect += state.coefficients[term] * others[term] / len(inputs) * lane_sum(weighted)
        tally[VISITS, source] += 1
        tally[EFFECT, source] += effect
        tally[SQUARED_EFFECT, source] += effect * effect
        tally[SIMULTANEOUS, source] += simultaneous
