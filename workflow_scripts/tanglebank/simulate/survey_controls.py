"""Surveys whose species are independent but look related, and twins that have true links too."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from tanglebank.arrays import Floats, Integers
from tanglebank.data import read_survey
from tanglebank.simulate.food_web.fields import power_law_fields
from tanglebank.simulate.grid import edge_table, site_table, species_names
from tanglebank.simulate.simulator import Simulation, Simulator, sign_table

Control = Literal[
    "hump_counts",
    "hump_presence",
    "rough_gradient",
    "smooth_gradient",
    "unrecorded_effort",
    "sparse_counts",
]
WEIGHT_SIZES = (0.5, 1.0)
# A species' log abundance at its best, and the place and width of its hump along the gradient.
PEAKS, OPTIMA, WIDTHS = (1.0, 3.5), (-1.5, 1.5), (0.7, 1.5)
LOG_EFFORT_SD = 0.7
SMOOTH_SPECTRUM = -4


class SurveyControl(Simulator):
    """All species respond to one gradient, which is the only thing that they share.

    Each also has a deviation of its own at each site, and a link adds one species' deviation to
    another's. With `links=0`, every edge that a method finds is false.
    """

    control: Control = "hump_counts"
    species: Annotated[int, Field(ge=2, le=200)] = 12
    size: Annotated[int, Field(ge=3, le=200)] = 20
    links: Annotated[int, Field(ge=0)] = 8

    @model_validator(mode="after")
    def _has_enough_pairs(self) -> Self:
        if self.links > (pairs := self.species * (self.species - 1) // 2):
            raise ValueError(f"links={self.links} is more than the {pairs} pairs of species.")
        return self

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        rng, names = np.random.default_rng(seed), species_names(self.species)
        weights = self._weights(rng)
        own = rng.standard_normal((self.species, self.size**2))
        # Each deviation is its own part plus its regulators' weighted sum.
        deviations = _standardised(np.linalg.inv(np.eye(self.species) - weights.T) @ own)
        gradient = self._gradient(rng)
        table = site_table(self._observed(gradient, deviations, rng), names)

        settings: dict[str, object] = {}
        if self.control.startswith("hump"):
            table["gradient"], settings["environment"] = gradient, "gradient"
        elif self.control == "sparse_counts":
            table["effort"], settings["effort"] = np.exp(LOG_EFFORT_SD * gradient), "effort"
        signs = {(names[i], names[j]): int(np.sign(weights[i, j])) for i, j in np.argwhere(weights)}
        return Simulation(
            data=read_survey(table, keep=names, **settings),
            truth=edge_table(weights != 0, names),
            directed=False,
            hidden={"signs": sign_table(signs)},
        )

    def _weights(self, rng: np.random.Generator) -> Floats:
        """(regulators, targets), without a cycle, in an order that the names do not give away."""
        pairs = rng.choice(np.transpose(np.triu_indices(self.species, 1)), self.links, False)
        regulators, targets = rng.permutation(self.species)[pairs].T
        weights = np.zeros((self.species, self.species))
        sizes = rng.uniform(*WEIGHT_SIZES, self.links)
        weights[regulators, targets] = rng.choice([-1, 1], self.links) * sizes
        return weights

    def _gradient(self, rng: np.random.Generator) -> Floats:
        """(sites,)"""
        if self.control != "smooth_gradient":
            return _standardised(rng.standard_normal(self.size**2))
        # A corner of a larger field, so that opposite sides of the grid are not alike.
        field = power_law_fields(1, 2 * self.size, SMOOTH_SPECTRUM, rng)[0]
        return _standardised(field[: self.size, : self.size].ravel())

    def _observed(self, gradient: Floats, deviations: Floats, rng: np.random.Generator) -> Integers:
        """(species, x, y)"""
        peak, optimum, width = (
            rng.uniform(*limits, (self.species, 1)) for limits in (PEAKS, OPTIMA, WIDTHS)
        )
        hump, log_effort = -(((gradient - optimum) / width) ** 2) / 2, LOG_EFFORT_SD * gradient
        match self.control:
            case "hump_presence":
                log_odds = peak - 1 + 2 * hump + 1.5 * deviations
                observed = (rng.logistic(size=log_odds.shape) < log_odds).astype(np.int64)
            case "unrecorded_effort":
                observed = rng.poisson(np.exp(peak - 0.5 + log_effort + 0.5 * deviations))
            case "sparse_counts":
                observed = rng.poisson(np.exp(peak - 3 + log_effort + 0.8 * deviations))
            case _:
                observed = rng.poisson(np.exp(peak + hump + 0.5 * deviations))
        return observed.reshape(self.species, self.size, self.size)


def _standardised(values: Floats) -> Floats:
    """Along the last axis."""
    return (values - values.mean(axis=-1, keepdims=True)) / values.std(axis=-1, keepdims=True)
