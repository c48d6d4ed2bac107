"""The memory and time that jobs ask for, estimated from the size of their problem.

The estimates err on the high side: benchmarks/workflow.py sets them beside measurements.
"""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tanglebank.data.limits import BYTES_PER_VALUE
from tanglebank.fitting import BeyondMethod
from tanglebank.methods import Method, NetworkMethod, StagedMethod
from tanglebank.methods.bayesian import MAX_TABLE_BYTES
from tanglebank.network import MOST_EDGES

# Python with its libraries and kernels, and on a cluster the two Snakemakes that wrap each job.
BASE_MB = 1000
# For slow file systems, and for compiling on a kind of CPU that the cache has not seen.
BASE_MINUTES = 10
# A day is within most partitions' limits. A job that asks for more may wait for ever.
MOST_MINUTES = 24 * 60
# Of an edge in a table, and of one that stays in a network's arrays.
BYTES_PER_ROW, BYTES_PER_EDGE = 360, 40
ROWS_PER_SECOND = 10_000
# For a method with a shared stage, which keeps its results in single precision.
STAGED_BYTES_PER_EDGE, STAGED_EDGES_PER_SECOND = 16, 100_000
# Seconds for one target, up to this many samples × candidates, and in proportion beyond.
CHEAP_SECONDS, COSTLY_SECONDS, ORDINARY_CELLS = 1, 60, 10_000
SECONDS_PER_SIMULATION = 20


@dataclass(frozen=True)
class Size:
    """Of one data set, as one method sees it."""

    samples: int
    variables: int
    targets: int
    regulators: int

    @property
    def edges(self) -> int:
        return self.targets * self.regulators


@dataclass(frozen=True)
class Needs:
    """What a job takes beyond starting."""

    memory_bytes: float
    seconds: float

    @property
    def mem_mb(self) -> int:
        return BASE_MB + math.ceil(self.memory_bytes / 1e6)

    @property
    def minutes(self) -> int:
        return BASE_MINUTES + math.ceil(self.seconds / 60)

    @property
    def quick(self) -> bool:
        """Whether the work is small beside the cost of an allocation."""
        return self.seconds < BASE_MINUTES * 60 / 2


def fit_needs(method: Method, size: Size, blocks: int, data_sets: int = 1) -> Needs:
    targets = math.ceil(size.targets / blocks)
    held = data_sets * _held_bytes(method, size, targets)
    if isinstance(method, StagedMethod):
        stage = shared_needs(replace(size, targets=targets))
        return Needs(stage.memory_bytes + held, data_sets * stage.seconds)
    cells = size.samples * size.regulators
    posed = targets if isinstance(method, NetworkMethod) else 1
    # Cross-products for each cell of a partition, or a few matrices over pairs of candidates.
    tables = min(8 * cells * size.regulators, MAX_TABLE_BYTES) + 32 * size.regulators**2
    working = posed * (cells * BYTES_PER_VALUE + (2 * tables if method.costly else 0)) + tables
    seconds = (COSTLY_SECONDS if method.costly else CHEAP_SECONDS) * max(1, cells / ORDINARY_CELLS)
    return Needs(working + held, data_sets * targets * seconds)


def check_needs(method: Method, size: Size) -> Needs:
    """A check is one job, of about one fit's time. It keeps few of a staged method's edges."""
    return shared_needs(size) if isinstance(method, StagedMethod) else fit_needs(method, size, 1)


def shared_needs(size: Size) -> Needs:
    memory = _data_bytes(size) + size.edges * STAGED_BYTES_PER_EDGE
    return Needs(memory, size.edges / STAGED_EDGES_PER_SECOND)


def gathering_needs(fits: Sequence[tuple[Method, Size]], scored: bool, data_sets: int = 1) -> Needs:
    """Of a job that holds every method's network, to tabulate, score or draw them."""
    held = sum(_held_bytes(method, size, size.targets, scored) for method, size in fits)
    rows = sum(size.edges if scored else min(size.edges, MOST_EDGES) for _, size in fits)
    return Needs(data_sets * held, data_sets * rows / ROWS_PER_SECOND)


def simulation_needs(size: Size, data_sets: int) -> Needs:
    return Needs(data_sets * _data_bytes(size), data_sets * SECONDS_PER_SIMULATION)


def require_memory(name: str, needs: Needs, memory_gb: float | None) -> None:
    if needs.mem_mb > (limit := _most_mb(memory_gb)):
        raise BeyondMethod(
            f"{name}: a job would take about {needs.mem_mb / 1000:,.1f} GB of memory, past the "
            f"limit of {limit / 1000:,.1f} GB. Narrow the run with `regulators` and `targets`, or "
            "set `memory_gb` if the machines that run the jobs have more."
        )


def requests(
    needs: Callable[[Any], Needs], memory_gb: float | None, in_turn: int = 1
) -> dict[str, Callable[[Any, int], int]]:
    """A rule's `resources`, from a function of its wildcards. Each retry doubles them, up to the
    limits. `in_turn` jobs share one allocation, and so its time."""
    most_mb, most_minutes = _most_mb(memory_gb), MOST_MINUTES // in_turn

    def mem_mb(wildcards: Any, attempt: int) -> int:
        return min(needs(wildcards).mem_mb * 2 ** (attempt - 1), most_mb)

    def runtime(wildcards: Any, attempt: int) -> int:
        return min(needs(wildcards).minutes * 2 ** (attempt - 1), most_minutes)

    return {"mem_mb": mem_mb, "runtime": runtime}


def _most_mb(memory_gb: float | None) -> int:
    """`memory_gb` is the most that a job may take, by default all of this machine's."""
    machine_gb = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return round(1000 * (memory_gb or machine_gb))


def _data_bytes(size: Size) -> int:
    return size.samples * size.variables * BYTES_PER_VALUE


def _held_bytes(method: Method, size: Size, targets: int, scored: bool = False) -> int:
    """The data and the results. A method with segments keeps a coefficient for each sample, and
    only scoring makes a table of all the edges."""
    edges = targets * size.regulators
    per_edge = STAGED_BYTES_PER_EDGE if isinstance(method, StagedMethod) else BYTES_PER_EDGE
    per_edge += 8 * size.samples if method.costly else 0
    rows = edges if scored else min(edges, MOST_EDGES)
    return _data_bytes(size) + edges * per_edge + rows * BYTES_PER_ROW
