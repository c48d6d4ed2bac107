"""Each species' spatial spectrum, and the moves that learn it.

At breadth h, a spectrum (log σ², tilt, height, slope) gives the variance

    1 / p = σ² [exp(tilt · min(h, LOCAL)) + exp(height + slope · h)]:

local noise, which dispersal smooths a little, and a landscape with a power law. Between species,
σ² is inverse gamma and the other parts are normal.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import Number, packed
from tanglebank.compiled.vector_math import exp
from tanglebank.models.field.community import Community
from tanglebank.models.field.likelihood import log_fit, measure, moments_of_residuals
from tanglebank.models.field.priors import (
    LOG_NOISE_SCALE,
    LOG_NOISE_SHAPE,
    SPECTRUM_LIKENESS,
    SPECTRUM_PARTS,
)
from tanglebank.models.field.state import State, log_normal

LOCAL = 2.0
# Added to each variance, since rounding would spoil taking out an equation that is nearly exact.
LEAST_VARIANCE = 1e-6
STEPS = 3  # In each visit to a species.
ONE, ALL = range(2)


@inlined
def own_variances(community: Community, spectrum: Floats) -> Number:
    breadths = packed(community.breadths)[0]
    noise = exp(spectrum[0] + spectrum[1] * min(breadths, LOCAL))
    return noise + exp(spectrum[0] + spectrum[2] + spectrum[3] * breadths) + LEAST_VARIANCE


def tune_steps(community: Community, state: State) -> None:
    """Shape the steps by Fisher's information at the mean spectrum. Only for the warm-up."""
    centres = slice(LOG_NOISE_SCALE, LOG_NOISE_SCALE + SPECTRUM_PARTS)
    _, tilt, height, slope = state.shared[centres]
    breadths, local = community.breadths, community.breadths.clip(max=LOCAL)
    landscape = (1 + np.tanh((height + slope * breadths - tilt * local) / 2)) / 2
    gradients = np.array(
        [np.ones_like(local), (1 - landscape) * local, landscape, landscape * breadths]
    )
    information = gradients * community.counts / 2 @ gradients.T
    between = np.array([math.exp(-state.shared[LOG_NOISE_SHAPE] / 2), *state.spectrum_sds[1:]])
    for who, species, sds in (
        (ONE, 1, between),
        (ALL, len(state.spectra), community.prior[1, centres]),
    ):
        precision = species * information + np.diag(sds**-2)
        state.spectrum_steps[who] = np.linalg.inv(np.linalg.cholesky(precision)).T


@inlined
def add_step(spectrum: Floats, steps: Floats, rng: np.random.Generator) -> None:
    size = 1.8 * math.exp(-1.5 * rng.random())
    for column in range(SPECTRUM_PARTS):
        deviate = size * rng.standard_normal()
        for part in range(column + 1):
            spectrum[part] += steps[part, column] * deviate


@inlined
def log_noise_prior(shared: Floats, log_noise: float) -> float:
    """Of log σ², less the terms in the shape alone."""
    excess = log_noise - shared[LOG_NOISE_SCALE]
    return float(-math.exp(shared[LOG_NOISE_SHAPE]) * (excess + math.exp(-excess)))


@inlined
def _log_prior(state: State, spectrum: Floats) -> float:
    total = log_noise_prior(state.shared, spectrum[0])
    for part in range(1, SPECTRUM_PARTS):
        mean = state.shared[LOG_NOISE_SCALE + part]
        total += log_normal(spectrum[part], mean, state.spectrum_sds[part])
    return total


@inner
def move_spectra(community: Community, state: State, rng: np.random.Generator) -> None:
    """Walk each spectrum, against its residuals given the other species' equations."""
    precisions, trial = packed(state.tables.precisions), state.spare
    for i in range(len(state.spectra)):
        spectrum, own = state.spectra[i], 1 / precisions[i]
        variance, square = moments_of_residuals(state.tables, i, i)
        inflation = 1 / (1 - precisions[i] * variance)
        variance, square = variance * inflation, square * inflation * inflation
        density = log_fit(community.counts, own + variance, square) + _log_prior(state, spectrum)
        moved = False
        for _ in range(STEPS):
            for part in range(SPECTRUM_PARTS):
                trial[part] = spectrum[part]
            add_step(trial, state.spectrum_steps[ONE], rng)
            new_own = own_variances(community, trial)
            new_density = log_fit(community.counts, new_own + variance, square)
            new_density += _log_prior(state, trial)
            if accept(new_density - density, rng):
                own, density, moved = new_own, new_density, True
                for part in range(SPECTRUM_PARTS):
                    spectrum[part] = trial[part]
        if moved:
            measure(state.tables, i, 1 / own - precisions[i])
            precisions[i] = 1 / own
    for part in range(1, SPECTRUM_PARTS):
        _draw_mean_and_sd(community, state, part, rng)


@inlined
def _draw_mean_and_sd(
    community: Community, state: State, part: int, rng: np.random.Generator
) -> None:
    """Gibbs steps for the normal distribution of one part of the spectra."""
    values, position = state.spectra[:, part], LOG_NOISE_SCALE + part
    prior_variance = community.prior[1, position] ** 2
    precision, weighted = 1 / prior_variance, community.prior[0, position] / prior_variance
    for value in values:
        precision += 1 / state.spectrum_sds[part] ** 2
        weighted += value / state.spectrum_sds[part] ** 2
    mean = weighted / precision + rng.standard_normal() / math.sqrt(precision)
    scale = SPECTRUM_LIKENESS * prior_variance
    for value in values:
        scale += (value - mean) ** 2 / 2
    state.shared[position] = mean
    state.spectrum_sds[part] = math.sqrt(scale / rng.standard_gamma(1 + len(values) / 2))
