"""How much an experiment is expected to tell about the edges."""

import numpy as np
from numpy.typing import NDArray

from tanglebank.arrays import Floats
from tanglebank.models.kinetic.state import SOURCE


def information(
    expected: Floats, measured: Floats, slots: NDArray[np.int32], regulators: int
) -> Floats:
    """(experiments, targets): how far each outcome should cut the doubt about its target's edges.

    The outcomes (draws, experiments, targets) are simulated under the networks that `slots` hold,
    without their own noise and with it. An edge of probability p has the doubt p (1 - p), and an
    outcome removes the share r² of it, where r is their correlation over the draws. What chance
    alone would give is taken off.
    """
    draws, gains = len(expected), np.zeros(expected.shape[1:])
    for target in range(expected.shape[2]):
        sources = slots[:, target, :, SOURCE]
        held = np.unique(sources[(sources >= 0) & (sources < regulators)])
        edges = (sources[..., None] == held).any(axis=1)
        own = np.ma.masked_invalid(expected[..., target])
        scores = ((own - own.mean(axis=0)) / measured[..., target].std(axis=0)).filled(0)
        chance = scores.var(axis=0) * edges.var(axis=0).sum() / max(draws - 1, 1)
        gains[:, target] = ((scores.T @ edges / draws) ** 2).sum(axis=1) - chance
    return gains.clip(0)
