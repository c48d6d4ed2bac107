"""The food-web benchmark: draw webs and landscapes until one community survives."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from tanglebank.arrays import Floats, Mask
from tanglebank.data import read_survey
from tanglebank.errors import InputError
from tanglebank.simulate.food_web.dispersal import dispersal_on
from tanglebank.simulate.food_web.fields import power_law_fields
from tanglebank.simulate.food_web.niche import niche_web
from tanglebank.simulate.grid import edge_table, site_table, species_names
from tanglebank.simulate.simulator import Simulation, Simulator, sign_table
lazy from tanglebank.simulate.food_web.lattice import Dynamics, evolve

MAX_WEB_DRAWS = 10_000
# Moves of populations in one attempt: some minutes, and 1,000 times those of the defaults.
MAX_MOVES = 7e11


class FoodWeb(Simulator):
    """docs/simulators.md describes the settings."""

    species: Annotated[int, Field(ge=2, le=100)] = 10
    size: Annotated[int, Field(ge=3, le=200)] = 25
    connectance: Annotated[float, Field(gt=0, lt=0.5)] = 0.1
    link_tolerance: Annotated[float, Field(ge=0)] = 0.2
    beta: Annotated[float, Field(ge=-20, le=0)] = -2.0
    max_growth: Annotated[float, Field(ge=0)] = 10.0
    predation: Literal["strong", "weak"] = "strong"
    gain: Annotated[float, Field(ge=1e-6, le=1e6)] = 4.0
    strong_loss: Annotated[float, Field(ge=1e-6, le=1e6)] = 8.0
    weak_loss: Annotated[float, Field(ge=1e-6, le=1e6)] = 1.0
    strength_variance: Annotated[float, Field(ge=0, le=1e6)] = 0.5
    density_dependence: Annotated[float, Field(ge=0)] = 13.0
    species_noise: Annotated[float, Field(ge=0)] = 0.5
    demographic_noise: Annotated[float, Field(ge=0)] = 0.125
    shared_noise: Annotated[float, Field(ge=0)] = 0.01
    dispersal_decay: Annotated[float, Field(ge=0, le=1e6)] = 3.9
    extinction_level: Annotated[float, Field(ge=0)] = 0.05
    initial_abundance: Annotated[float, Field(gt=0)] = 1.0
    steps: Annotated[int, Field(ge=1, le=1_000_000)] = 3000
    time_step: Annotated[float, Field(gt=0)] = 0.01
    max_extinctions: Annotated[int, Field(ge=0)] = 50
    max_attempts: Annotated[int, Field(ge=1, le=10_000)] = 200

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if self.time_step * self.density_dependence >= 2:
            raise ValueError(
                f"time_step={self.time_step} times density_dependence={self.density_dependence} "
                "must be below 2, or every run diverges."
            )
        moves = len(dispersal_on(self.size, self.dispersal_decay).offsets)
        if self.steps * self.species * self.size**2 * moves > MAX_MOVES:
            raise ValueError(
                f"steps={self.steps} with species={self.species}, size={self.size} and "
                f"dispersal_decay={self.dispersal_decay} would take too long. Lower one of the "
                "first three, or raise the last."
            )
        return self

    def run(self, seed: np.random.SeedSequence) -> Simulation:
        rng, diverged = np.random.default_rng(seed), 0
        for _ in range(self.max_attempts):
            eats = self.draw_web(rng)
            growth = self.max_growth * power_law_fields(self.species, self.size, self.beta, rng)
            abundance = self.final_abundance(growth, self.draw_effects(eats, rng), rng)
            if abundance is None:
                diverged += 1
            elif np.count_nonzero(abundance == 0) <= self.max_extinctions:
                names = species_names(self.species)
                effects = eats.T.astype(int) - eats
                signs = {(names[i], names[j]): int(effects[i, j]) for i, j in np.argwhere(effects)}
                return Simulation(
                    data=read_survey(site_table(abundance, names), keep=names),
                    truth=edge_table(eats, names),
                    directed=False,
                    hidden={"growth": site_table(growth, names), "signs": sign_table(signs)},
                )
        raise InputError(
            f"food_web: all max_attempts={self.max_attempts} runs were rejected: {diverged} "
            f"diverged, and {self.max_attempts - diverged} ended with more than "
            f"max_extinctions={self.max_extinctions} empty populations. Raise either setting, or "
            f"lower gain, {self.predation}_loss or extinction_level."
        )

    def draw_web(self, rng: np.random.Generator) -> Mask:
        """Links (predators, prey), about as many as the connectance asks for."""
        expected = self.connectance * self.species**2
        for _ in range(MAX_WEB_DRAWS):
            eats = niche_web(self.species, self.connectance, rng)
            # Rounded, so that 8 links are within 0.2 of 0.1 × 10².
            if eats.any() and round(abs(eats.sum() / expected - 1), 9) <= self.link_tolerance:
                return eats
        raise InputError(
            f"food_web: no web of species={self.species} came within link_tolerance="
            f"{self.link_tolerance} of the {expected:g} links of connectance={self.connectance}."
        )

    def draw_effects(self, eats: Mask, rng: np.random.Generator) -> Floats:
        """What one individual of each species (columns) adds to the growth rate of each (rows)."""

        def strengths(mean: float) -> Floats:
            log_variance = np.log1p(self.strength_variance / mean**2)
            return rng.lognormal(np.log(mean) - log_variance / 2, np.sqrt(log_variance), eats.shape)

        loss = self.strong_loss if self.predation == "strong" else self.weak_loss
        return strengths(self.gain) * eats - strengths(loss) * eats.T

    def final_abundance(
        self, growth: Floats, effects: Floats, rng: np.random.Generator
    ) -> Floats | None:
        """One attempt: the populations (species, x, y) after the last step, unless they diverge."""
        abundance = np.full(growth.shape, self.initial_abundance)
        dispersal = dispersal_on(self.size, self.dispersal_decay)
        dynamics = Dynamics(*(getattr(self, name) for name in Dynamics._fields))
        bounded = evolve(abundance, growth, effects, dispersal, dynamics, self.steps, rng)
        return abundance if bounded else None
