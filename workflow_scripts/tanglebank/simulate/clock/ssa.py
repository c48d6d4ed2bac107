"""Gillespie's direct method for the clock, kept exact under changing light by thinning."""

from collections.abc import Mapping

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined, kernel
from tanglebank.simulate.clock.compiler import Wiring, compile_propensities, wiring_of
from tanglebank.simulate.clock.light import light_at, light_bounds
from tanglebank.simulate.clock.parameters import SPECIES
from tanglebank.simulate.clock.reactions import model_values

_VARIABLES = list(model_values(omega=1))
_WIRING = wiring_of(_VARIABLES)
# A global, since a kernel that takes a function as an argument is never found in numba's cache.
_propensities = compile_propensities(_VARIABLES)


def trajectory(
    values: Mapping[str, float], day_length: int, times: Floats, rng: np.random.Generator
) -> Integers:
    """The counts (times, species), from `values` as `model_values` gives them at `times[0]`."""
    return trajectory_and_events(values, day_length, times, rng)[0]


def trajectory_and_events(
    values: Mapping[str, float], day_length: int, times: Floats, rng: np.random.Generator
) -> tuple[Integers, int]:
    """Like `trajectory`, with the number of reactions that fired."""
    state = np.array([values[name] for name in _VARIABLES], float)
    counts = np.empty((len(times), len(SPECIES)), np.int64)
    return counts, _direct_method(state, _WIRING, float(day_length), times, rng, counts)


@kernel
def _direct_method(
    state: Floats,
    wiring: Wiring,
    day_length: float,
    times: Floats,
    rng: np.random.Generator,
    counts: Integers,
) -> int:
    """Advance `state` (species, then parameters), fill `counts` (times, species), count events.

    A propensity is a_j(t) = dark_j + slope_j L(t). Between two of `times` the light L has known
    bounds, so a_j has a ceiling c_j. Candidates arrive at the rate Σ c_j, are of kind j in
    proportion to c_j, and fire with probability a_j(t) / c_j (Lewis and Shedler's thinning).
    """
    reactions, species = len(wiring.dependents), counts.shape[1]
    dark, slope, ceiling = np.zeros(reactions), np.zeros(reactions), np.zeros(reactions)
    events = 0
    for step in range(len(times)):
        for index in range(species):
            counts[step, index] = state[index]
        if step + 1 == len(times):
            break
        time, end = times[step], times[step + 1]
        dim, bright = light_bounds(time, end, day_length)
        for reaction in range(reactions):
            _refresh(reaction, state, dim, bright, dark, slope, ceiling)
        # Summed afresh at each step, so that rounding errors cannot build up.
        total = ceiling.sum()

        while True:
            time += rng.standard_exponential() / total
            if time >= end:
                break
            fired, height = _choose(ceiling, rng.random() * total)
            # What is left of the draw is uniform below the ceiling. Most often it is also below
            # the floor, which settles the matter without the light.
            height -= dark[fired]
            if height >= min(slope[fired] * dim, slope[fired] * bright) and (
                height >= slope[fired] * light_at(time, day_length)
            ):
                continue
            events += 1
            _add(state, wiring.consumed, fired, -1.0)
            _add(state, wiring.made, fired, 1.0)
            for reaction in wiring.dependents[fired]:
                if reaction < 0:
                    break
                total += _refresh(reaction, state, dim, bright, dark, slope, ceiling)
    return events


@inlined
def _refresh(
    reaction: int,
    state: Floats,
    dim: float,
    bright: float,
    dark: Floats,
    slope: Floats,
    ceiling: Floats,
) -> float:
    """Bring one reaction up to date, and return the rise of its ceiling."""
    in_dark, in_light = _propensities(reaction, state)
    rise = in_light - in_dark
    before = ceiling[reaction]
    dark[reaction], slope[reaction] = in_dark, rise
    ceiling[reaction] = max(in_dark + max(rise * dim, rise * bright), 0.0)
    return ceiling[reaction] - before


@inlined
def _choose(weights: Floats, draw: float) -> tuple[int, float]:
    """The index into whose weight `draw` falls when they are laid end to end, and how far."""
    index = 0
    while index < len(weights) - 1 and draw >= weights[index]:
        draw -= weights[index]
        index += 1
    return index, draw


@inlined
def _add(state: Floats, molecules: Integers, reaction: int, change: float) -> None:
    for species in molecules[reaction]:
        if species < 0:
            break
        state[species] += change
