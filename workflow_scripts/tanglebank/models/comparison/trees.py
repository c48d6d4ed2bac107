"""The importances of a random forest of fully grown regression trees (Breiman 2001).

Importances need only each split's gain, so no tree is kept. Each feature is sorted once, and a node
orders its rows by their ranks.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.draws import below
from tanglebank.compiled.jit import inlined, inner, kernel
from tanglebank.compiled.lanes import binary_exponent

WORD = 64


class Ranked(NamedTuple):
    """Each is (features, rows)."""

    rank_of: Integers
    row_at: Integers
    """By rank."""
    value_at: Floats


def forest_importances(
    features: Floats, response: Floats, trees: int, rng: np.random.Generator
) -> Floats:
    """Each feature's share of the variance that the splits remove, over all trees."""
    row_at = np.ascontiguousarray(features.argsort(axis=0, kind="stable").T)
    ranked = Ranked(row_at.argsort(axis=1), row_at, np.take_along_axis(features.T, row_at, axis=1))
    removed = _grow_forest(ranked, np.ascontiguousarray(response), trees, rng)
    return removed / (removed.sum() or 1)


@kernel
def _grow_forest(ranked: Ranked, response: Floats, trees: int, rng: np.random.Generator) -> Floats:
    """Each tree has a bootstrap sample. A node tries √features, and more only if none can split."""
    count, rows = ranked.rank_of.shape
    removed, untried, tries = np.zeros(count), np.arange(count), int(math.sqrt(count))
    members, ranks, best_ranks = np.empty((3, rows), np.int64)
    pending, marks = np.empty((rows, 2), np.int64), np.zeros(rows // WORD + 1, np.uint64)
    for _ in range(trees):
        weights = np.zeros(rows)
        for _ in range(rows):
            weights[below(rows, rng)] += 1
        drawn, weighted = np.flatnonzero(weights), weights * response
        members[: len(drawn)], pending[0], waiting = drawn, (0, len(drawn)), 1
        while waiting:
            waiting -= 1
            start, stop = pending[waiting]
            node, best_gain, best_feature, best_size = members[start:stop], 0.0, 0, 0
            for attempt in range(count if _varies(response, node) else 0):
                if attempt >= tries and best_size:
                    break
                pick = attempt + below(count - attempt, rng)
                feature, untried[pick] = untried[pick], untried[attempt]
                untried[attempt] = feature
                _sort_ranks(ranked.rank_of[feature], node, marks, ranks)
                gain, size = _best_split(ranked, feature, ranks[: len(node)], weights, weighted)
                # The margin leaves a tie with the first feature, whatever the rounding.
                if gain > best_gain * (1 + 1e-12):
                    best_gain, best_feature, best_size = gain, feature, size
                    ranks, best_ranks = best_ranks, ranks
            if best_size:
                removed[best_feature] += best_gain
                for index in range(len(node)):
                    node[index] = ranked.row_at[best_feature, best_ranks[index]]
                middle = start + best_size
                pending[waiting], pending[waiting + 1] = (start, middle), (middle, stop)
                waiting += 2
    return removed


@inlined
def _varies(response: Floats, node: Integers) -> bool:
    for row in node:  # noqa: SIM110 (numba compiles no generator expression)
        if response[row] != response[node[0]]:
            return True
    return False


@inner
def _sort_ranks(rank_of: Integers, node: Integers, marks: Integers, ranks: Integers) -> None:
    """Write the node's ranks in order: by insertion if they are few, or else as bits in `marks`."""
    if len(node) ** 2 <= 4 * len(marks):
        for count in range(len(node)):
            rank, place = rank_of[node[count]], count
            while place and ranks[place - 1] > rank:
                ranks[place], place = ranks[place - 1], place - 1
            ranks[place] = rank
        return
    for row in node:
        word, bit = divmod(np.uint64(rank_of[row]), np.uint64(WORD))
        marks[word] |= np.uint64(1) << bit
    count = 0
    for position in range(len(marks)):
        bits, marks[position] = marks[position], 0
        while bits:
            higher = bits & (bits - np.uint64(1))
            ranks[count] = position * WORD + int(binary_exponent(float(bits - higher)))
            bits, count = higher, count + 1


@inner
def _best_split(
    ranked: Ranked, feature: int, ranks: Integers, weights: Floats, weighted: Floats
) -> tuple[float, int]:
    """The most that a threshold takes off the sum of squares, and the rows below it.

    With weights w and sums s to the left and in all, that is (s_l w - s w_l)² / w w_l (w - w_l).
    """
    row_at, value_at = ranked.row_at[feature], ranked.value_at[feature]
    weight, total = 0.0, 0.0
    for rank in ranks:
        weight, total = weight + weights[row_at[rank]], total + weighted[row_at[rank]]
    left_weight, left_total, best_gain, best_size = 0.0, 0.0, 0.0, 0
    for size in range(1, len(ranks)):
        rank = ranks[size - 1]
        left_weight += weights[row_at[rank]]
        left_total += weighted[row_at[rank]]
        excess = left_total * weight - total * left_weight
        gain = excess * excess / (weight * left_weight * (weight - left_weight))
        if (gain > best_gain) & (value_at[rank] < value_at[ranks[size]]):
            best_gain, best_size = gain, size
    return best_gain, best_size
