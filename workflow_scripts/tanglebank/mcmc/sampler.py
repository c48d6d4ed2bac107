"""What a model gives the driver, and what it gets back. Nothing here needs a compiler to import."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from tanglebank.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Budget:
    """Iterations of each chain, counted from its start."""

    warm_up: int
    least: int
    """The first check comes after this many."""
    most: int
    cheap: int = 1
    """So many cost next to nothing, and are worth spending on more precision than is needed."""


def divide_effort(chains: int, effort: float) -> tuple[int, float]:
    """Less effort goes half into fewer chains, and half into shorter ones. Return their number, and
    the share of their usual length."""
    fewer = max(round(chains * math.sqrt(effort)), 2)
    return fewer, effort * chains / fewer


class Means(NamedTuple):
    """Over some iterations. Every array has a first axis of targets."""

    edges: Floats
    """(targets, columns): probabilities."""
    effects: Floats
    """(targets, columns): on scaled data, and counting 0 where the edge is absent."""
    evidence: Floats
    """(targets, 2): the log likelihood and its square."""
    others: tuple[Floats, ...] = ()
    """Whatever else the model wants averaged."""


class Sampler(ABC):
    """Several chains over one model.

    Chains advance on separate threads, so each has its own state, working arrays and random
    stream. They may learn from one another in `warm_up` and `end_round` alone.
    """

    paces_targets: ClassVar[bool] = False
    """Whether `advance` can give each target its own number of iterations."""

    chain_count: int
    candidates: Mask
    """(targets, columns): the edges by which each target is judged."""

    @abstractmethod
    def warm_up(self, iterations: int) -> None:
        """Settle and tune the chains, using `threads.for_each_chain`."""

    @abstractmethod
    def advance(self, chain: int, iterations: Integers) -> Means:
        """Run one chain on by `iterations` (targets,), keeping its posterior."""

    def end_round(self, means: Sequence[Means]) -> None:  # noqa: B027
        """All chains have stopped, with these means."""
