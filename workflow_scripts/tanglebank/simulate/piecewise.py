"""Synth-BRAM and Synth-BRAMP: linear networks whose weights change across a grid (thesis 5.3.1)."""

from abc import abstractmethod
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data import read_survey
from tanglebank.simulate.grid import edge_table, site_table, species_names
from tanglebank.simulate.simulator import Simulation, Simulator, WholeNumbers

WEIGHT_SIZES = (0.5, 1.0)


class _Piecewise(Simulator):
    """Species share the segments. In each, a species is its parents' weighted sum plus noise."""

    species: Annotated[int, Field(ge=2, le=200)] = 10
    size: Annotated[int, Field(ge=3, le=200)] = 15
    mean_parents: Annotated[float, Field(gt=0, le=10)] = 2.0
    noise_sd: Annotated[float, Field(gt=0, le=1e6)] = 1.0

    @abstractmethod
    def segments(self, rng: np.random.Generator) -> Integers:
        """Labels from 0, of shape (x, y)."""

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        rng = np.random.default_rng(seed)
        segments = self.segments(rng)
        adjacency: Mask = np.zeros((self.species, self.species), bool)
        levels = rng.standard_normal((self.species, self.size, self.size))
        # Parents come earlier in a random order, so there is no cycle and names give nothing away.
        order = rng.permutation(self.species)
        for rank, child in enumerate(order):
            count = min(rng.poisson(self.mean_parents), rank)
            if count:
                parents = rng.choice(order[:rank], count, replace=False)
                adjacency[parents, child] = True
                weights = _weights(rng, (1 + count, int(segments.max()) + 1))[:, segments]
                signal = weights[0] + (weights[1:] * levels[parents]).sum(axis=0)
                levels[child] = signal + self.noise_sd * levels[child]

        names = species_names(self.species)
        return Simulation(
            data=read_survey(site_table(levels, names), keep=names),
            truth=edge_table(adjacency, names),
            hidden={"segments": site_table(segments[None], ["segment"])},
        )


def _weights(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    return rng.choice([-1, 1], shape) * rng.uniform(*WEIGHT_SIZES, shape)


class SynthBram(_Piecewise):
    """Cuts run across the whole grid. A new segment starts at each of `cuts`, on both axes."""

    cuts: WholeNumbers = (5, 10)

    @model_validator(mode="after")
    def _cuts_lie_inside(self) -> Self:
        if not all(2 <= cut <= self.size for cut in self.cuts):
            raise ValueError(f"cuts={self.cuts} must lie between 2 and size={self.size}.")
        return self

    def segments(self, rng: np.random.Generator) -> Integers:
        bands = np.isin(np.arange(1, self.size + 1), self.cuts).cumsum()
        return bands[:, None] * (bands[-1] + 1) + bands


class SynthBramp(_Piecewise):
    """The segments come from a Mondrian process on the unit square, given that it cuts at all."""

    budget: Annotated[float, Field(gt=0, le=100)] = 1.0

    def segments(self, rng: np.random.Generator) -> Integers:
        labels = np.zeros((self.size, self.size), np.int64)
        gap_length = 1 / (self.size - 1)
        # The first cost is exponential at the half-perimeter 2, truncated at the budget.
        first_cost = -np.log1p(rng.random() * np.expm1(-2 * self.budget)) / 2
        # Each box is a view of `labels`, with the budget that is left once its cut is paid for.
        to_cut, count = [(labels, self.budget - first_cost)], 1
        while to_cut:
            box, budget = to_cut.pop()
            gap = rng.integers(_gaps(box))
            axis, gap = (0, gap) if gap < len(box) - 1 else (1, gap - (len(box) - 1))
            halves = np.split(box, [gap + 1], axis)
            halves[1][:] = count
            count += 1
            for half in filter(_gaps, halves):
                cost = rng.exponential(1 / (_gaps(half) * gap_length))
                if cost < budget:
                    to_cut.append((half, budget - cost))
        return labels


def _gaps(box: Integers) -> int:
    return sum(box.shape) - 2
