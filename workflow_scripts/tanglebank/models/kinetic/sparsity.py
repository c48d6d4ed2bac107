"""The prior on which regulators a target has. It imports nothing heavy."""

import math

# The prior probability that a slot is filled.
OCCUPANCY = 0.4
# Each regulator's popularity is gamma with this shape, so that some have more targets than others.
POPULARITY_SHAPE = 3.0


def edge_probability(candidates: int, slots: int) -> float:
    """That one of the open slots holds a given candidate: 1 - E (1 - OCCUPANCY s)^slots.

    The candidate's share s of the popularity is beta, and the power expands into its moments.
    """
    absent, moment = 0.0, 1.0
    for order in range(slots + 1):
        absent += math.comb(slots, order) * (-OCCUPANCY) ** order * moment
        moment *= (POPULARITY_SHAPE + order) / (candidates * POPULARITY_SHAPE + order)
    return 1 - absent
