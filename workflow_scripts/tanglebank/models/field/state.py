"""A chain's parameters, and the tables that follow from them.

A table with a value for each of the G bands holds them side by side, for `packed` to read as Lanes.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import LANES, aligned_zeros
from tanglebank.models.field.community import Community
from tanglebank.models.field.priors import MEAN_SPECTRUM, REQUIRED, SPECTRUM_PARTS, SPECTRUM_SDS

# The role of an effect within its link.
FIRST, SECOND = range(2)


class Tables(NamedTuple):
    """What a region's likelihood needs, in the terms of likelihood.py. A hat is a mean given x."""

    effects: Floats
    """(S, S): B, with 0 where there is no edge."""
    regulators: Integers
    """(S, S): in each row, the columns of B that are not 0 come first."""
    degrees: Integers
    """(S,): how many those are."""
    spectra: Floats
    """(S, 4)"""
    precisions: Floats
    """(S · G,): p"""
    scatter: Floats
    """(S, S · G): the sums of x_i x_j."""
    crossed: Floats
    """(S, S · G): the sums of x_i û_j."""
    products: Floats
    """(S, S · G): the sums of û_i û_j, for j up to i."""
    covariances: Floats
    """(S, S · G): of u given x, likewise."""
    inverses: Floats
    """(S, S · G): (I - c B)⁻¹ c"""
    scratch: Floats
    """(2, max(S, 4) · G)"""


class State(NamedTuple):
    """For S species in R regions."""

    regions: Tables
    """Each with a further first axis of regions."""
    linked: Mask
    """(S, S), symmetric: whether the pair's free edges exist."""
    busy: Mask
    """(S, S): the pairs that every sweep visits. The rest are too seldom linked to need it."""
    roles: Integers
    """(S, S)"""
    shared: Floats
    """The parameters that priors.py names."""
    gains: Floats
    """(G,): c"""
    spectrum_sds: Floats
    """(4,): between species."""
    spectrum_steps: Floats
    """(R, 4, 4): roots of the covariance of a step in a spectrum."""
    reaches: Floats
    """(S,): the factor by which a regulator's abundance scales its effects."""
    pairs: Floats
    """(R, 3, 4, 4 · G): what pairs.py holds of the pair in hand."""
    proposals: Floats
    """(R, 8 · G): what jumps.py holds of it."""
    evidence: Floats
    """(1,): the log likelihood when it was last worked out."""
    spare: Floats
    """(shared parameters,): room for a proposal."""
    ancestors: Integers
    """(2, S): room for a search through the links."""


@inlined
def tables_of(state: State, region: int) -> Tables:
    each = state.regions
    return Tables(
        each.effects[region],
        each.regulators[region],
        each.degrees[region],
        each.spectra[region],
        each.precisions[region],
        each.scatter[region],
        each.crossed[region],
        each.products[region],
        each.covariances[region],
        each.inverses[region],
        each.scratch[region],
    )


def make_state(community: Community) -> State:
    """The priors' means, and no edges but faint required ones. The tables are not yet filled."""
    regions, species, means = len(community.counts), len(community.rules), community.prior[0]
    square = (regions, species, species * LANES)
    tables = Tables(
        effects=np.tile(1e-3 * (community.rules == REQUIRED), (regions, 1, 1)),
        regulators=np.zeros((regions, species, species), dtype=int),
        degrees=np.zeros((regions, species), dtype=int),
        spectra=np.tile(means[MEAN_SPECTRUM:][:SPECTRUM_PARTS], (regions, species, 1)),
        precisions=aligned_zeros(regions, species * LANES),
        scatter=aligned_zeros(*square),
        crossed=aligned_zeros(*square),
        products=aligned_zeros(*square),
        covariances=aligned_zeros(*square),
        inverses=aligned_zeros(*square),
        scratch=aligned_zeros(regions, 2, max(species, 4) * LANES),
    )
    return State(
        regions=tables,
        linked=np.zeros((species, species), dtype=bool),
        busy=np.ones((species, species), dtype=bool),
        roles=np.where(np.tri(species), FIRST, SECOND),
        shared=means.copy(),
        gains=aligned_zeros(LANES),
        spectrum_sds=2 * np.array(SPECTRUM_SDS),
        spectrum_steps=np.zeros((regions, SPECTRUM_PARTS, SPECTRUM_PARTS)),
        reaches=np.ones(species),
        pairs=aligned_zeros(regions, 3, 4, 4 * LANES),
        proposals=aligned_zeros(regions, 8 * LANES),
        evidence=np.zeros(1),
        spare=np.empty_like(means),
        ancestors=np.zeros((2, species), dtype=int),
    )


@inlined
def log_normal(value: float, mean: float, sd: float) -> float:
    """The log density, less the terms without `value` or `mean`."""
    return -0.5 * ((value - mean) / sd) ** 2


@inlined
def step_size(rng: np.random.Generator) -> float:
    """A random share of a prior's s.d., since the posterior's width varies so much."""
    return math.exp(0.5 - 3 * rng.random())
