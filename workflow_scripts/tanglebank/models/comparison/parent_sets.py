"""Every set of parents up to a fan-in, and the edges' probabilities that their scores imply."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from tanglebank.arrays import Floats, Integers

ParentSet = tuple[int, ...]


def parent_sets(candidates: int, fan_in: int) -> list[ParentSet]:
    """The smallest first."""
    return [
        parents for size in range(fan_in + 1) for parents in combinations(range(candidates), size)
    ]


def parent_set_blocks(candidates: int, size: int, block: int) -> Iterator[Integers]:
    """The sets of one size, as arrays (at most `block`, size), where a list would be too long."""
    remaining = combinations(range(candidates), size)
    while sets := list(islice(remaining, block)):
        yield np.array(sets, np.int64).reshape(len(sets), size)


def edge_shares(candidates: int, sets: Sequence[ParentSet], weights: Floats) -> Floats:
    """For each candidate, the share of the weight that is on the sets that hold it."""
    shares = np.zeros(candidates)
    for parents, weight in zip(sets, weights, strict=True):
        shares[list(parents)] += weight
    return (shares / weights.sum()).clip(max=1)
