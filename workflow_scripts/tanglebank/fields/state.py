"""A chain's parameters, the sums that follow from them, and the likelihood.

In a mode of band g, the species' values x obey x = c_g B u + e. B holds the effects, and c_g is
the share of an effect that acts at that scale. Species act through u = x + h z, where z ~ N(0, I)
is their unseen past, and e_i ~ N(0, σ_i² / w_ig). Each σ_i² is IG(a, b) and is integrated out, so
that given z, with n_g modes in the band and n in all,

    log L = Σ_g n_g log|I - c_g B|
            + Σ_i [Σ_g n_g log w_ig / 2 - (a + n/2) log(b + Σ_g w_ig r_ig / 2)]

but for terms in a and b alone, where r_ig is the sum of e_i² over the band.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.fields.community import Community
from tanglebank.fields.priors import (
    FADING,
    FADING_SLOPE,
    GROWTH_MEAN,
    LOG_GROWTH_SD,
    LOG_NOISE_SCALE,
    LOG_NOISE_SHAPE,
    LOG_PAST_SD,
    SPECTRUM_MEANS,
    SPECTRUM_SDS,
)
from tanglebank.jit import inlined, inner


class State(NamedTuple):
    """For S species in G bands. The fields after `sociability` follow from the others."""

    effects: Floats
    """(S, S): B, with 0 where there is no edge."""
    shared: Floats
    """The parameters that priors.py names."""
    spectra: Floats
    """(S, 3)"""
    spectrum_means: Floats
    """(3,)"""
    spectrum_sds: Floats
    """(3,)"""
    pasts: Floats
    """(S, modes): z"""
    sociability: Floats
    """(S,): what each species adds to the log odds of its links."""
    growth: Floats
    """(S,): the part of each species' level that its regulators leave unexplained."""
    gains: Floats
    """(G,): c"""
    weights: Floats
    """(S, G): w"""
    squares: Floats
    """(S, G): r"""
    past_products: Floats
    """(2, S, S, G): the sums of x_i z_j, and of z_i z_j."""
    regressors: Floats
    """(S, S, G): the sums of u_i u_j."""
    products: Floats
    """(S, S, G): the sums of e_i u_j."""
    inverses: Floats
    """(S, S, G): (I / c_g - B)⁻¹"""
    determinants: Floats
    """(G,): |I - c_g B|"""
    scratch: Floats
    """(2, S, G)"""
    residuals: Floats
    """(S, modes): e, only while the pasts are drawn."""


def make_state(community: Community) -> State:
    """No edges, and the priors' means. The derived fields are not yet filled."""
    species, _, bands = community.scatter.shape
    return State(
        effects=np.zeros((species, species)),
        shared=community.prior[0].copy(),
        spectra=np.tile(SPECTRUM_MEANS, (species, 1)),
        spectrum_means=np.array(SPECTRUM_MEANS),
        spectrum_sds=np.array(SPECTRUM_SDS),
        pasts=np.zeros_like(community.coordinates),
        sociability=np.zeros(species),
        growth=np.empty(species),
        gains=np.empty(bands),
        weights=np.empty((species, bands)),
        squares=np.empty((species, bands)),
        past_products=np.zeros((2, species, species, bands)),
        regressors=np.empty_like(community.scatter),
        products=np.empty_like(community.scatter),
        inverses=np.empty_like(community.scatter),
        determinants=np.empty(bands),
        scratch=np.empty((2, species, bands)),
        residuals=np.empty_like(community.coordinates),
    )


@inlined
def log_normal(value: float, mean: float, log_sd: float) -> float:
    """The log density, less its constant."""
    return -0.5 * ((value - mean) * math.exp(-log_sd)) ** 2 - log_sd


@inlined
def accepts(log_ratio: float, rng: np.random.Generator) -> bool:
    """Metropolis's rule, which rejects a NaN."""
    return log_ratio > -rng.standard_exponential()


@inlined
def _update_residuals(state: State, target: int, regulator: int, change: float) -> None:
    regressors, products, gains = state.regressors, state.products, state.gains
    state.growth[target] -= change
    for band in range(len(gains)):
        step = change * gains[band]
        state.squares[target, band] += step * (
            step * regressors[regulator, regulator, band] - 2 * products[target, regulator, band]
        )
    for other in range(len(products)):
        for band in range(len(gains)):
            products[target, other, band] -= (
                change * gains[band] * regressors[regulator, other, band]
            )


@inner
def _update_inverses(state: State, target: int, regulator: int, change: float) -> None:
    """Sherman and Morrison's formula, in every band."""
    inverses, column, row = state.inverses, state.scratch[0], state.scratch[1]
    species, _, bands = inverses.shape
    for band in range(bands):
        pivot = 1 - change * inverses[regulator, target, band]
        state.determinants[band] *= pivot
        factor = change / pivot
        for other in range(species):
            column[other, band] = factor * inverses[other, target, band]
            row[other, band] = inverses[regulator, other, band]
    for i in range(species):
        # Species that no path of edges joins to the target have zeros in every band.
        if column[i, 0]:
            for j in range(species):
                for band in range(bands):
                    inverses[i, j, band] += column[i, band] * row[j, band]


@inner
def set_effect(state: State, target: int, regulator: int, effect: float) -> None:
    old = state.effects[target, regulator]
    if effect != old:
        _update_residuals(state, target, regulator, effect - old)
        _update_inverses(state, target, regulator, effect - old)
        state.effects[target, regulator] = effect


@inner
def rebuild_inverses(community: Community, state: State) -> None:
    """Work out the gains, inverses and determinants afresh."""
    species, _, bands = state.inverses.shape
    state.inverses[:] = 0
    for band in range(bands):
        fading = state.shared[FADING] - state.shared[FADING_SLOPE] * community.breadths[band]
        state.gains[band] = 1 / (1 + math.exp(fading))
        state.determinants[band] = 1
        for i in range(species):
            state.inverses[i, i, band] = state.gains[band]
    for i in range(species):
        for j in range(species):
            if state.effects[i, j]:
                _update_inverses(state, i, j, state.effects[i, j])


@inner
def rebuild_residuals(community: Community, state: State) -> None:
    """Work out the growth and the sums over u and e afresh, given the gains."""
    species, _, bands = community.scatter.shape
    past_sd, sums = math.exp(state.shared[LOG_PAST_SD]), state.past_products
    for i in range(species):
        state.growth[i] = community.levels[i]
        for band in range(bands):
            state.squares[i, band] = community.scatter[i, i, band]
        for j in range(species):
            for band in range(bands):
                product = community.scatter[i, j, band] + past_sd * sums[0, i, j, band]
                state.products[i, j, band] = product
                state.regressors[i, j, band] = product + past_sd * (
                    sums[0, j, i, band] + past_sd * sums[1, i, j, band]
                )
    for i in range(species):
        for j in range(species):
            if state.effects[i, j]:
                _update_residuals(state, i, j, state.effects[i, j])


@inner
def noise_posterior(community: Community, state: State, species: int) -> tuple[float, float]:
    """The shape and scale of σ²'s inverse gamma distribution, given all else."""
    shape = math.exp(state.shared[LOG_NOISE_SHAPE])
    scale = shape * math.exp(state.shared[LOG_NOISE_SCALE])
    for band in range(len(community.counts)):
        shape += community.counts[band] / 2
        scale += state.weights[species, band] * state.squares[species, band] / 2
    return shape, scale


@inner
def log_noise_evidence(community: Community, state: State) -> float:
    """The terms of log L that depend on a, b or r."""
    log_shape = state.shared[LOG_NOISE_SHAPE]
    prior_shape, log_prior_scale = math.exp(log_shape), log_shape + state.shared[LOG_NOISE_SCALE]
    total = len(state.growth) * (prior_shape * log_prior_scale - math.lgamma(prior_shape))
    for species in range(len(state.growth)):
        shape, scale = noise_posterior(community, state, species)
        total += math.lgamma(shape) - shape * math.log(scale)
    return total


@inner
def log_effects_evidence(community: Community, state: State) -> float:
    """All the terms that depend on c or h. A negative determinant, which is unstable, gives NaN."""
    total = log_noise_evidence(community, state)
    for band in range(len(community.counts)):
        total += community.counts[band] * math.log(state.determinants[band])
    return total


@inlined
def log_growth_density(community: Community, state: State, growth: float) -> float:
    if not community.are_abundances:
        return 0.0
    return log_normal(growth, state.shared[GROWTH_MEAN], state.shared[LOG_GROWTH_SD])
