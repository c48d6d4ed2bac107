"""The Gibbs step for the species' unseen pasts.

A population answers to its regulators' recent history, which a survey sees only in part. Two prey
of one predator share the unseen part, and without it in the model they would seem to be linked.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.fields.community import Community
from tanglebank.fields.priors import LOG_PAST_SD
from tanglebank.fields.state import State, noise_posterior, rebuild_residuals
from tanglebank.jit import inlined, inner
from tanglebank.vector_math import dot


@inlined
def _add_multiple(total: Floats, term: Floats, factor: float) -> None:
    for mode in range(len(total)):
        total[mode] += factor * term[mode]


@inner
def draw_pasts(community: Community, state: State, rng: np.random.Generator) -> None:
    """Draw each σ², then each z given them, and forget the σ² again."""
    precisions = state.scratch[0]
    for species in range(len(precisions)):
        shape, scale = noise_posterior(community, state, species)
        precision = rng.standard_gamma(shape) / scale
        for band in range(len(state.gains)):
            precisions[species, band] = precision * state.weights[species, band]
    for band in range(len(state.gains)):
        _draw_band(community, state, precisions, band, rng)
    rebuild_residuals(community, state)


@inner
def _draw_band(
    community: Community, state: State, precisions: Floats, band: int, rng: np.random.Generator
) -> None:
    """One regulator j at a time.

    With k_i = c h B_ij, p_i the precision of e_i, and f_i the residual without z_j, z_j is normal
    with precision q = 1 + Σ p_i k_i² and mean Σ p_i k_i f_i / q.
    """
    modes, count = slice(community.starts[band], community.starts[band + 1]), len(precisions)
    values, residuals, effects = community.coordinates, state.residuals, state.effects
    gain = state.gains[band]
    past_gain = gain * math.exp(state.shared[LOG_PAST_SD])
    for i in range(count):
        residuals[i][modes] = 0
        _add_multiple(residuals[i][modes], values[i][modes], 1.0)
        for j in range(count):
            if effects[i, j]:
                _add_multiple(residuals[i][modes], values[j][modes], -gain * effects[i, j])
                _add_multiple(
                    residuals[i][modes], state.pasts[j][modes], -past_gain * effects[i, j]
                )

    for j in range(count):
        past, precision = state.pasts[j][modes], 1.0
        for i in range(count):
            if effects[i, j]:
                _add_multiple(residuals[i][modes], past, past_gain * effects[i, j])
                precision += precisions[i, band] * (past_gain * effects[i, j]) ** 2
        sd = 1 / math.sqrt(precision)
        for mode in range(len(past)):
            past[mode] = sd * rng.standard_normal()
        for i in range(count):
            if effects[i, j]:
                weight = precisions[i, band] * past_gain * effects[i, j] / precision
                _add_multiple(past, residuals[i][modes], weight)
        for i in range(count):
            if effects[i, j]:
                _add_multiple(residuals[i][modes], past, -past_gain * effects[i, j])
            state.past_products[0, i, j, band] = dot(values[i][modes], past)
            if i <= j:
                product = dot(state.pasts[i][modes], past)
                state.past_products[1, i, j, band] = state.past_products[1, j, i, band] = product
