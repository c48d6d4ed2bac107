"""A chain's parameters, and the tables that follow from them.

A table with a value for each of the G bands holds them side by side, for `packed` to read as Lanes.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import LANES, aligned_zeros
from tanglebank.models.field.community import Community
from tanglebank.models.field.modes import BANDS
from tanglebank.models.field.priors import LOG_NOISE_SCALE, SPECTRUM_PARTS

assert BANDS == LANES, "kernels work on all the bands side by side"

# The role of an effect: none, that of a one-way link, or either of a two-way link's.
ABSENT, ALONE, FIRST, SECOND = range(4)


class Tables(NamedTuple):
    """What the likelihood needs, in the terms of likelihood.py. A hat is a mean given x."""

    effects: Floats
    """(S, S): B, with 0 where there is no edge."""
    regulators: Integers
    """(S, S): in each row, the columns of B that are not 0 come first."""
    degrees: Integers
    """(S,): how many those are."""
    gains: Floats
    """(G,): c"""
    precisions: Floats
    """(S · G,): p"""
    scatter: Floats
    """(S, S · G): the sums of x_i x_j, with the variance of absences."""
    crossed: Floats
    """(S, S · G): the sums of x_i û_j."""
    products: Floats
    """(S, S · G): the sums of û_i û_j, for j up to i."""
    covariances: Floats
    """(S, S · G): of u given x, likewise."""
    inverses: Floats
    """(S, S · G): (I / c - B)⁻¹"""
    scratch: Floats
    """(2, max(S, 4) · G)"""


class State(NamedTuple):
    """For S species in G bands."""

    tables: Tables
    roles: Integers
    """(S, S)"""
    shared: Floats
    """The parameters that priors.py names."""
    spectra: Floats
    """(S, 4)"""
    spectrum_sds: Floats
    """(4,): between species. The first is unused, since that part's prior is not normal."""
    sociability: Floats
    """(S,): what each species adds to the log odds of its links."""
    spectrum_steps: Floats
    """(2, 4, 4): roots of the covariance of a step in one spectrum, and in all."""
    reaches: Floats
    """(S,): the factor by which a regulator's abundance scales its effects."""
    pair: Floats
    """(2, 4, 4 · G): the covariances and products of the pair in hand, as lower triangles."""
    spare: Floats
    """(shared parameters,): room for a proposal."""


def make_state(community: Community) -> State:
    """No edges, and the priors' means. The tables are not yet filled."""
    species, (means, sds) = len(community.levels), community.prior
    spectrum = slice(LOG_NOISE_SCALE, LOG_NOISE_SCALE + SPECTRUM_PARTS)
    square = (species, species * LANES)
    tables = Tables(
        effects=np.zeros((species, species)),
        regulators=np.zeros((species, species), dtype=int),
        degrees=np.zeros(species, dtype=int),
        gains=aligned_zeros(LANES),
        precisions=aligned_zeros(species * LANES),
        scatter=aligned_zeros(*square),
        crossed=aligned_zeros(*square),
        products=aligned_zeros(*square),
        covariances=aligned_zeros(*square),
        inverses=aligned_zeros(*square),
        scratch=aligned_zeros(2, max(species, 4) * LANES),
    )
    return State(
        tables=tables,
        roles=np.full((species, species), ABSENT),
        shared=means.copy(),
        spectra=np.tile(means[spectrum], (species, 1)),
        spectrum_sds=sds[spectrum].copy(),
        sociability=np.zeros(species),
        spectrum_steps=np.zeros((2, SPECTRUM_PARTS, SPECTRUM_PARTS)),
        reaches=np.ones(species),
        pair=aligned_zeros(2, 4, 4 * LANES),
        spare=np.empty_like(means),
    )


@inlined
def log_normal(value: float, mean: float, sd: float) -> float:
    """The log density, less the terms without `value` or `mean`."""
    return -0.5 * ((value - mean) / sd) ** 2


@inlined
def step_size(rng: np.random.Generator) -> float:
    """A random share of a prior's s.d., since the posterior's width varies so much."""
    return math.exp(0.5 - 3 * rng.random())
