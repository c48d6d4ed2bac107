"""Simulated annealing over networks, which keeps the best that it meets.

A network is an array (targets, fan-in) of parents, with -1 in the free places. It is known by a
64-bit hash, the XOR of a random key for each edge; so is each target's family.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import hot, inlined
from tanglebank.models.comparison.dirichlet import DiscreteData, bde_score

FREE = -1
CACHE_SIZE = 1 << 18
# The first temperature is this share of the rows, as an edge's worth grows with them.
HOTTEST_PER_ROW = 0.05
COLDEST = 0.2
BLOCK_STEPS = 1 << 14


class Ranking(NamedTuple):
    """Distinct networks, in no order. Places not yet filled have a score of -inf."""

    scores: Floats
    hashes: Integers
    networks: Integers


class Search(NamedTuple):
    data: DiscreteData
    acyclic: bool
    pairs: Integers
    """(pairs, 2): each candidate edge's target and parent."""
    keys: Integers
    """(targets, variables): each edge's key."""
    network: Integers
    family_hashes: Integers
    family_scores: Floats
    cached_hashes: Integers
    cached_scores: Floats
    cells: Integers
    counts: Integers
    visited: Integers
    queue: Integers


def best_networks(
    data: DiscreteData,
    *,
    acyclic: bool,
    fan_in: int,
    keep: int,
    sweeps: int,
    restarts: int,
    rng: np.random.Generator,
) -> tuple[Floats, Integers]:
    """The scores and networks of the `keep` best that the search meets, the best first.

    Each restart heats the network again and cools it geometrically, over `sweeps` proposals for
    each candidate edge.
    """
    search = _start(data, acyclic, fan_in, rng)
    ranking = Ranking(
        np.full(keep, -np.inf), np.zeros(keep, np.int64), np.tile(search.network, (keep, 1, 1))
    )
    ranking.scores[0] = search.family_scores.sum()
    ranking.hashes[0] = np.bitwise_xor.reduce(search.family_hashes)
    steps, hottest = sweeps * len(search.pairs), max(HOTTEST_PER_ROW * data.rows.max(), 2)
    cooling = (COLDEST / hottest) ** (1 / steps)
    for _ in range(restarts):
        for done in range(0, steps, BLOCK_STEPS):
            draws = rng.random((min(BLOCK_STEPS, steps - done), 3))
            _anneal(search, ranking, hottest * cooling**done, cooling, draws)
    order = np.argsort(-ranking.scores, kind="stable")[: np.isfinite(ranking.scores).sum()]
    return ranking.scores[order], ranking.networks[order]


def _start(data: DiscreteData, acyclic: bool, fan_in: int, rng: np.random.Generator) -> Search:
    targets, variables = data.columns.shape
    network, cells = np.full((targets, fan_in), FREE), np.empty(data.rows.max(), np.int64)
    counts = np.zeros(data.levels.max() ** (data.families.shape[1] + fan_in), np.int64)
    scores = [bde_score(data, target, network[target], cells, counts) for target in range(targets)]
    return Search(
        data=data,
        acyclic=acyclic,
        pairs=np.ascontiguousarray(np.argwhere(data.columns >= 0)),
        keys=rng.integers(1 << 63, size=(targets, variables)),
        network=network,
        family_hashes=rng.integers(1 << 63, size=(targets,)),
        family_scores=np.array(scores),
        cached_hashes=np.full(CACHE_SIZE, -1),
        cached_scores=np.empty(CACHE_SIZE),
        cells=cells,
        counts=counts,
        visited=np.zeros(targets, np.int64),
        queue=np.empty(targets, np.int64),
    )


@hot
def _anneal(
    search: Search, ranking: Ranking, temperature: float, cooling: float, draws: Floats
) -> None:
    """A Metropolis step for each row of uniform `draws` (steps, 3).

    A step picks an edge. If it is there, it is deleted. If not, it is added, or half the time
    written over a random place; in an acyclic network it displaces its opposite, as a reversal.
    """
    network, hashes, scores = search.network, search.family_hashes, search.family_scores
    targets, fan_in = network.shape
    total, whole_hash = 0.0, 0
    for target in range(targets):
        total, whole_hash = total + scores[target], whole_hash ^ hashes[target]
    worst = _worst(ranking)
    for step in range(len(draws)):
        temperature *= cooling
        pair = int(draws[step, 0] * len(search.pairs))
        target, parent = search.pairs[pair, 0], search.pairs[pair, 1]
        place, entering, opposite = _place_of(network, target, parent), FREE, -1
        if place < 0:
            place, entering = int(draws[step, 1] * 2 * fan_in), parent
            if place >= fan_in:
                place = _place_of(network, target, FREE)
            if place < 0:
                continue
            if search.acyclic and parent < targets:
                opposite = _place_of(network, parent, target)

        leaving = network[target, place]
        network[target, place] = entering
        own_hash = hashes[target]
        for edge in (leaving, entering):
            own_hash ^= 0 if edge == FREE else search.keys[target, edge]
        own_score = _family_score(search, target, own_hash)
        gain, new_hash = own_score - scores[target], whole_hash ^ hashes[target] ^ own_hash
        other_score = 0.0
        if opposite >= 0:
            network[parent, opposite] = FREE
            other_score = _family_score(
                search, parent, hashes[parent] ^ search.keys[parent, target]
            )
            gain += other_score - scores[parent]
            new_hash ^= search.keys[parent, target]

        accepted = gain >= 0 or (
            gain > -40 * temperature and draws[step, 2] < math.exp(gain / temperature)
        )
        ranks = total + gain > ranking.scores[worst] and _is_new(ranking, new_hash)
        # The search for a cycle is left until the move matters.
        if (accepted or ranks) and search.acyclic and _closes_cycle(search, target, entering):
            accepted = ranks = False
        if ranks:
            _record(ranking, worst, network, total + gain, new_hash)
            worst = _worst(ranking)
        if accepted:
            total, whole_hash = total + gain, new_hash
            hashes[target], scores[target] = own_hash, own_score
            if opposite >= 0:
                hashes[parent] ^= search.keys[parent, target]
                scores[parent] = other_score
        else:
            network[target, place] = leaving
            if opposite >= 0:
                network[parent, opposite] = target


@inlined
def _family_score(search: Search, target: int, family_hash: int) -> float:
    slot = family_hash & (CACHE_SIZE - 1)
    if search.cached_hashes[slot] != family_hash:
        search.cached_hashes[slot] = family_hash
        search.cached_scores[slot] = bde_score(
            search.data, target, search.network[target], search.cells, search.counts
        )
    return search.cached_scores[slot]


@hot
def _closes_cycle(search: Search, target: int, parent: int) -> bool:
    """Whether `target` is among the ancestors of its new `parent`."""
    visited, queue = search.visited, search.queue
    if not 0 <= parent < len(visited):
        return False
    queue[0], visited[parent], done, found = parent, 1, 0, 1
    while done < found and not visited[target]:
        for ancestor in search.network[queue[done]]:
            if 0 <= ancestor < len(visited) and not visited[ancestor]:
                queue[found], visited[ancestor] = ancestor, 1
                found += 1
        done += 1
    cyclic = visited[target] == 1
    for place in range(found):
        visited[queue[place]] = 0
    return cyclic


@inlined
def _place_of(network: Integers, target: int, parent: int) -> int:
    found = -1
    for place in range(network.shape[1]):
        found = place if network[target, place] == parent else found
    return found


@hot
def _is_new(ranking: Ranking, network_hash: int) -> bool:
    matches = 0
    for place in range(len(ranking.hashes)):
        matches += ranking.hashes[place] == network_hash
    return matches == 0


@hot
def _worst(ranking: Ranking) -> int:
    worst = 0
    for place in range(len(ranking.scores)):
        worst = place if ranking.scores[place] < ranking.scores[worst] else worst
    return worst


@hot
def _record(
    ranking: Ranking, place: int, network: Integers, score: float, network_hash: int
) -> None:
    ranking.scores[place], ranking.hashes[place] = score, network_hash
    for target in range(len(network)):
        for slot in range(network.shape[1]):
            ranking.networks[place, target, slot] = network[target, slot]
