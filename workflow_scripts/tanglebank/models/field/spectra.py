"""Each species' spatial spectrum in a region, and the moves that learn it.

At breadth b, a spectrum (log σ², height, slope, excess) gives the variance

    1 / p = σ² [1 + exp(height + slope · b)]:

local noise, and a landscape with a power law. In the broadest band, the excess adds to the height.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, ONLY, Number, packed
from tanglebank.compiled.vector_math import exp
from tanglebank.models.field.community import Community
from tanglebank.models.field.likelihood import log_fit, measure, moments_of_residuals
from tanglebank.models.field.priors import (
    LEAST_LOG_NOISE,
    MEAN_SPECTRUM,
    SPECTRUM_PARTS,
    SPECTRUM_SDS,
    SPECTRUM_SHAPE,
)
from tanglebank.models.field.state import State, log_normal, tables_of

STEPS = 4  # In each visit to a species.
GREATEST_HEIGHT = 300.0  # Well short of overflow.


@inlined
def own_variances(community: Community, spectrum: Floats) -> Number:
    height = spectrum[1] + spectrum[2] * packed(community.breadths)[0]
    height += spectrum[3] * packed(ONLY)[LANES - 1]
    return math.exp(spectrum[0]) * (1 + exp(min(height, GREATEST_HEIGHT)))


def tune_steps(community: Community, state: State) -> None:
    """Shape the steps by Fisher's information at the mean spectrum. Only for the warm-up."""
    _, height, slope, excess = state.shared[MEAN_SPECTRUM:][:SPECTRUM_PARTS]
    breadths, broadest = community.breadths, np.eye(LANES)[-1]
    landscape = (1 + np.tanh((height + slope * breadths + excess * broadest) / 2)) / 2
    gradients = np.array([np.ones(LANES), landscape, landscape * breadths, landscape * broadest])
    information = gradients * community.counts[:, None] / 2 @ gradients.T
    precision = information + np.diag(state.spectrum_sds**-2)
    state.spectrum_steps[:] = np.linalg.inv(np.linalg.cholesky(precision)).mT
    if not breadths.any():
        # Without space there are no landscapes to move.
        state.spectrum_steps[:, 1:] = 0


@inlined
def log_noise_prior(state: State, log_noise: float) -> float:
    if not log_noise > LEAST_LOG_NOISE:
        return -math.inf
    return log_normal(log_noise, state.shared[MEAN_SPECTRUM], state.spectrum_sds[0])


@inlined
def _log_prior(state: State, spectrum: Floats) -> float:
    total = log_noise_prior(state, spectrum[0])
    for part in range(1, SPECTRUM_PARTS):
        total += log_normal(
            spectrum[part], state.shared[MEAN_SPECTRUM + part], state.spectrum_sds[part]
        )
    return total


@inner
def move_spectra(community: Community, state: State, rng: np.random.Generator) -> None:
    """Walk each spectrum, against its residuals given the other species' equations."""
    trial = state.spare
    for region in range(len(community.counts)):
        tables, counts = tables_of(state, region), community.counts[region]
        precisions, steps = packed(tables.precisions), state.spectrum_steps[region]
        for i in range(len(tables.spectra)):
            spectrum, own = tables.spectra[i], 1 / precisions[i]
            variance, square = moments_of_residuals(tables, i, i)
            inflation = 1 / (1 - precisions[i] * variance)
            variance, square = variance * inflation, square * inflation * inflation
            density = log_fit(counts, own + variance, square) + _log_prior(state, spectrum)
            for _ in range(STEPS):
                size = 1.8 * math.exp(-1.5 * rng.random())
                for column in range(SPECTRUM_PARTS):
                    trial[column], deviate = spectrum[column], size * rng.standard_normal()
                    for part in range(column + 1):
                        trial[part] += steps[part, column] * deviate
                new_own = own_variances(community, trial)
                new_density = log_fit(counts, new_own + variance, square)
                new_density += _log_prior(state, trial)
                if accept(new_density - density, rng):
                    own, density = new_own, new_density
                    for part in range(SPECTRUM_PARTS):
                        spectrum[part] = trial[part]
            measure(tables, i, 1 / own - precisions[i])
            precisions[i] = 1 / own
    for part in range(SPECTRUM_PARTS):
        _draw_likeness(community, state, part, rng)


@inlined
def _draw_likeness(community: Community, state: State, part: int, rng: np.random.Generator) -> None:
    """Gibbs steps for the normal distribution of one part of the spectra."""
    position, spectra = MEAN_SPECTRUM + part, state.regions.spectra
    count, total, squares = len(spectra) * len(state.roles), 0.0, 0.0
    for region in range(len(spectra)):
        for value in spectra[region, :, part]:
            total, squares = total + value, squares + value**2
    before, own = community.prior[1, position] ** -2, state.spectrum_sds[part] ** -2
    precision = before + count * own
    mean = (before * community.prior[0, position] + own * total) / precision
    state.shared[position] = mean = mean + rng.standard_normal() / math.sqrt(precision)
    scale = (
        SPECTRUM_SHAPE * SPECTRUM_SDS[part] ** 2 + (squares - mean * (2 * total - count * mean)) / 2
    )
    state.spectrum_sds[part] = math.sqrt(scale / rng.standard_gamma(SPECTRUM_SHAPE + count / 2))
