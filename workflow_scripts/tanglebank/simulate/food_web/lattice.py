"""The Euler-Maruyama steps of the population model (thesis equation 5.16)."""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import hot, kernel
from tanglebank.simulate.food_web.dispersal import Dispersal

# Far above any population that density dependence holds in check, and far below overflow.
DIVERGED = 1e30


class Dynamics(NamedTuple):
    """The settings of the same names."""

    time_step: float
    density_dependence: float
    species_noise: float
    demographic_noise: float
    shared_noise: float
    extinction_level: float


@kernel
def evolve(
    abundance: Floats,
    growth: Floats,
    effects: Floats,
    dispersal: Dispersal,
    dynamics: Dynamics,
    steps: int,
    rng: np.random.Generator,
) -> bool:
    """Advance `abundance` N (species, x, y) in place. Return False as soon as it diverges.

    A step disperses, then adds to X = log N

        (r - γ X + Σ_m effects[n, m] N_m) dt + √((σ_e² + σ_d² / N) dt) ξ + σ_E √dt η,

    where r is `growth` (species, x, y), ξ is a standard normal of each population, which stands
    for two independent ones, and η one of each cell. Last, it empties each population that is
    below an exponential draw.
    """
    species, size, _ = abundance.shape
    populations, rates = abundance.reshape(species, -1), growth.reshape(species, -1)
    cells, dt = size * size, dynamics.time_step
    leaving = np.zeros(size * dispersal.stride + 2 * dispersal.offsets[-1])
    arriving = np.empty(size * dispersal.stride)
    changes, shared = np.empty((species, cells)), np.empty(cells)

    for _ in range(steps):
        for index in range(species):
            _disperse(abundance[index], dispersal, leaving, arriving)
        for cell in range(cells):
            shared[cell] = dynamics.shared_noise * math.sqrt(dt) * rng.standard_normal()
        for index in range(species):
            change = changes[index]
            for cell in range(cells):
                change[cell] = rng.standard_normal()
            _scale_noise(change, populations[index], dynamics)
            _add_scaled(change, shared, 1.0)
            _add_scaled(change, rates[index], dt)
            for other in range(species):
                if effects[index, other]:
                    _add_scaled(change, populations[other], effects[index, other] * dt)

        retention = 1 - dynamics.density_dependence * dt
        for index in range(species):
            for cell in range(cells):
                if populations[index, cell] > 0:
                    log_level = retention * math.log(populations[index, cell])
                    level = math.exp(log_level + changes[index, cell])
                    if not level < DIVERGED:
                        return False
                    survives = level >= dynamics.extinction_level * rng.standard_exponential()
                    populations[index, cell] = level if survives else 0.0
    return True


@hot
def _disperse(grid: Floats, dispersal: Dispersal, leaving: Floats, arriving: Floats) -> None:
    """N_i ← Σ_j w_ij N_j / Σ_k w_kj on `grid` (x, y). `leaving` keeps its margins of zeros."""
    size, stride, margin = len(grid), dispersal.stride, dispersal.offsets[-1]
    for x in range(size):
        row = leaving[margin + x * stride :]
        for y in range(size):
            row[y] = grid[x, y] * dispersal.shares[x, y]
    arriving[:] = 0
    for move in range(len(dispersal.offsets)):
        _add_scaled(arriving, leaving[margin + dispersal.offsets[move] :], dispersal.weights[move])
    for x in range(size):
        row = arriving[x * stride :]
        for y in range(size):
            grid[x, y] = row[y]


@hot
def _scale_noise(noise: Floats, levels: Floats, dynamics: Dynamics) -> None:
    for cell in range(len(noise)):
        variance = dynamics.species_noise**2 + dynamics.demographic_noise**2 / levels[cell]
        noise[cell] *= math.sqrt(variance * dynamics.time_step)


@hot
def _add_scaled(total: Floats, term: Floats, factor: float) -> None:
    for index in range(len(total)):
        total[index] += factor * term[index]
