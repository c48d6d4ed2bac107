"""Each species' spatial spectrum, and the moves that learn it.

At breadth h, a spectrum (tilt, height, slope) gives the variance

    1 / w = exp(tilt · min(h, LOCAL)) + exp(height + slope · h):

local noise, which dispersal smooths a little, and a landscape with a power law.
"""

import math

import numpy as np

from tanglebank.fields.community import Community
from tanglebank.fields.priors import SPECTRUM_LIKENESS, SPECTRUM_MEANS, SPECTRUM_SDS
from tanglebank.fields.state import State, accepts, log_normal, noise_posterior
from tanglebank.jit import inner

LOCAL = 2.0
STEPS = (0.1, 1.0, 0.2)
# A step in the slope turns the landscape's line about a breadth up to this.
FARTHEST_PIVOT = 6.0

Step = tuple[float, float, float]


@inner
def weigh_bands(community: Community, state: State, species: int) -> float:
    """Set a species' weights from its spectrum. Return the terms of log L that depend on them."""
    spectrum, total = state.spectra[species], 0.0
    for band in range(len(community.counts)):
        breadth = community.breadths[band]
        variance = math.exp(spectrum[0] * min(breadth, LOCAL))
        variance += math.exp(spectrum[1] + spectrum[2] * breadth)
        state.weights[species, band] = 1 / variance
        total -= community.counts[band] * math.log(variance) / 2
    shape, scale = noise_posterior(community, state, species)
    return total - shape * math.log(scale)


@inner
def _draw_step(rng: np.random.Generator) -> Step:
    size = math.exp(-2 * rng.random())
    turn = size * STEPS[2] * rng.standard_normal()
    lift = size * STEPS[1] * rng.standard_normal() - turn * FARTHEST_PIVOT * rng.random()
    return size * STEPS[0] * rng.standard_normal(), lift, turn


@inner
def _shift(
    community: Community, state: State, first: int, last: int, step: Step, times: float
) -> float:
    """Add a multiple of the step to the spectra from `first` up to `last`, and if that is all of
    them, to their mean. Return the log posterior's terms that this can change."""
    total, means = 0.0, state.spectrum_means
    for part in range(len(step)):
        if last - first == len(state.spectra):
            means[part] += times * step[part]
        total += log_normal(means[part], SPECTRUM_MEANS[part], math.log(SPECTRUM_SDS[part]))
        for species in range(first, last):
            state.spectra[species, part] += times * step[part]
            total -= (
                (state.spectra[species, part] - means[part]) / state.spectrum_sds[part]
            ) ** 2 / 2
    for species in range(first, last):
        total += weigh_bands(community, state, species)
    return total


@inner
def move_spectra(community: Community, state: State, rng: np.random.Generator) -> None:
    """Move each spectrum, then all at once, since alike ones hold each other back."""
    count = len(state.spectra)
    for species in range(count + 1):
        first, last = (species, species + 1) if species < count else (0, count)
        step = _draw_step(rng)
        before = _shift(community, state, first, last, step, 0.0)
        if not accepts(_shift(community, state, first, last, step, 1.0) - before, rng):
            _shift(community, state, first, last, step, -1.0)
    for part in range(len(STEPS)):
        _draw_mean_and_sd(state, part, rng)


@inner
def _draw_mean_and_sd(state: State, part: int, rng: np.random.Generator) -> None:
    """Gibbs steps for the normal distribution of one part of the spectra."""
    values, prior_variance = state.spectra[:, part], SPECTRUM_SDS[part] ** 2
    precision, weighted = 1 / prior_variance, SPECTRUM_MEANS[part] / prior_variance
    for value in values:
        precision += 1 / state.spectrum_sds[part] ** 2
        weighted += value / state.spectrum_sds[part] ** 2
    mean = weighted / precision + rng.standard_normal() / math.sqrt(precision)
    scale = SPECTRUM_LIKENESS * prior_variance
    for value in values:
        scale += (value - mean) ** 2 / 2
    state.spectrum_means[part] = mean
    state.spectrum_sds[part] = math.sqrt(scale / rng.standard_gamma(1 + len(values) / 2))
