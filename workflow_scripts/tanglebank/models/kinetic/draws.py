"""What a fit keeps in order to predict: draws from the posterior, and the data's own courses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.models.kinetic.priors import TERMS
from tanglebank.models.kinetic.state import Shared, State
from tanglebank.models.kinetic.steps import Steps

# A fit keeps as many draws as fit into so many bytes, and at least one of each chain.
MOST_DRAWS, DRAWS_BYTES = 240, 12_000_000
# A further series is shifted as often as the fitted ones are, but is never sure not to be.
LEAST_SHIFTED = 0.01


class Draw(NamedTuple):
    """One network with its parameters or, with a further first axis, many. See `State`."""

    slots: NDArray[np.int32]
    """(targets, slots, 4)"""
    coefficients: Floats
    """(targets, TERMS + 1): of the terms, which is 0 if one has no gate, and then the basal one."""
    parameters: Floats
    shifted: Floats
    """(targets,): the probability that a further series is shifted."""
    release: Floats
    offsets: NDArray[np.floating]
    """(targets, points), in half precision where they are stored."""


class Wiring(NamedTuple):
    """The variables are the targets and regulators, and then the light."""

    sources: Integers
    """(sources,): the variable that each is."""
    targets: Integers
    peaks: Floats
    """(sources, LAGS)"""


class Precedents(NamedTuple):
    """The points that were fitted. A new one borrows from them what its table does not say."""

    bounds: Integers
    """Where each series in time starts, and the last one's end. The steady states follow."""
    times: Floats
    levels: Floats
    """(points, variables)"""
    perturbed: Mask
    """(points, variables)"""
    proteins: NDArray[np.float32]
    """(sources, LAGS, points)"""
    periods: Floats
    """(variables,): of the rhythm among each one's unmeasured causes, or infinite."""


class Reservoir:
    """A chain's draws, spread evenly over a run whose length is not known beforehand."""

    def __init__(self, steps: Steps, chains: int) -> None:
        self.draws: list[Draw] = []
        self._measurements = np.flatnonzero(steps.lengths)
        self._chains, self._sweeps = chains, 0.0

    def offer(self, states: State, shared: Shared, sweeps: float, rng: np.random.Generator) -> None:
        """The present states, which stand for so many sweeps."""
        draw = Draw(
            states.slots.astype(np.int32),
            states.coefficients[:, : TERMS + 1].copy(),
            states.parameters.copy(),
            states.perturbed.mean(axis=1).clip(LEAST_SHIFTED),
            shared.release.copy(),
            states.offsets[:, self._measurements].astype(np.float16),
        )
        fitting = min(DRAWS_BYTES // sum(part.nbytes for part in draw), MOST_DRAWS)
        room, self._sweeps = max(fitting // self._chains, 1), self._sweeps + sweeps
        if len(self.draws) < room:
            self.draws.append(draw)
        elif rng.random() * self._sweeps < room * sweeps:
            self.draws[rng.integers(room)] = draw
