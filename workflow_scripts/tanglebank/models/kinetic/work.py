"""The kernels' working arrays. A chain's set serves each of its targets in turn.

An axis of LANES is mostly merged with the one before it, which is how `packed` takes it.
"""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.lanes import LANES, aligned_zeros
from tanglebank.models.kinetic.gates import RESPONSES
from tanglebank.models.kinetic.likelihood import COLUMNS, SHIFTED
from tanglebank.models.kinetic.priors import PARAMETERS, TERMS
from tanglebank.models.kinetic.state import ALL_TERMS, Model

# The rows of a filter. An input v has the innovations p, which have these precisions, and leads the
# filter to expect m of the unmeasured regulators:
#     p' = gain v' + carry p + drag m,    m' = persists m + learns p.
# For a measured course y, y' - kept y takes the place of gain v'. That of the levels is RISE.
GAIN, CARRY, DRAG, PERSISTS, LEARNS, PRECISION, KEPT, RISE = range(8)
# The proteins that an open slot is offered at a time.
OFFERS = 4
assert SHIFTED < LANES, "a step's columns share one set of Lanes"


class Variants(NamedTuple):
    """Eight settings of a target's noise, along the last axis, and what the filter finds."""

    parameters: Floats
    perturbed: Floats
    wild: Floats
    release: Floats
    filters: Floats
    """(steps, rows before RISE, LANES)"""
    shift_variances: Floats
    """(series, LANES): of each series' shift, given the coefficients and the levels."""


class Columns(NamedTuple):
    """The regression under one setting of the noise. An axis of LANES runs over its columns.

    A nuisance is a series' shift or an unmeasured cause. Integrating each out in turn takes
    variance · overlap · overlap from the product of any two columns.
    """

    filter: Floats
    """(steps, rows)"""
    gates: Floats
    """(slots, steps): the gate that each slot holds."""
    inputs: Floats
    """(steps, LANES): the product of each term's gates, which is 1 if it has none."""
    innovations: Floats
    """(steps, LANES)"""
    weighted: Floats
    """(steps, LANES): the innovations times their precisions."""
    variances: Floats
    """(nuisances,)"""
    overlaps: Floats
    """(nuisances, LANES)"""
    gram: Floats
    """(COLUMNS, LANES)"""
    causes: Floats
    """(causes, steps): the weights that give a cause's product with any innovations."""
    factor: Floats
    """(causes, causes): L of their Gram matrix, with their prior, as L D Lᵀ."""
    acting: Integers
    """(1,): how many causes act on this target. They come first."""


class Gated(NamedTuple):
    """Each term's column times a gate, for the eight activations along the last axis."""

    innovations: Floats
    """(TERMS, steps, LANES)"""
    overlaps: Floats
    """(TERMS, nuisances, LANES)"""
    cross: Floats
    """(COLUMNS², LANES): products with the columns that lack the gate."""
    gram: Floats
    """(COLUMNS², LANES): products with one another."""


class Hidden(NamedTuple):
    """For weighing the sizes of a group of causes, which lie along the last axis of `lower`."""

    groups: Integers
    """(groups,): those that act, then the one that is weighed."""
    innovations: Floats
    """(steps, LANES): of one group."""
    products: Floats
    """(groups + 1, causes, LANES): of each group, then the columns, with each cause."""
    lower: Floats
    """(causes + COLUMNS + 2, causes, LANES): the rows of L, then 1 / D, then a row of L D."""
    coefficients: Floats
    """(causes,)"""


class Work(NamedTuple):
    variants: Variants
    columns: Columns
    gated: Gated
    hidden: Hidden
    matrix: Floats
    """(COLUMNS², LANES), to be eliminated."""
    weights: Floats
    """Of options, to be drawn from."""
    offers: Integers
    chances: Floats
    """(sources,): the prior probability that each is the one in a filled open slot."""
    releases: Floats
    gammas: Floats
    """(3, sources): the shapes of the popularities, and their rates without and with trust."""


def make_work(model: Model) -> Work:
    steps, series = len(model.steps.kinds), len(model.steps.bounds) - 1
    groups, slots = model.targets.causes.shape[1], model.targets.reserved.shape[1]
    sources, causes = len(model.sources.lags), groups * LANES
    return Work(
        Variants(
            parameters=aligned_zeros(len(PARAMETERS) * LANES),
            perturbed=aligned_zeros(series * LANES),
            wild=aligned_zeros(steps * LANES),
            release=aligned_zeros(LANES),
            filters=aligned_zeros(steps, RISE * LANES),
            shift_variances=aligned_zeros(series * LANES),
        ),
        Columns(
            filter=aligned_zeros(steps, RISE + 1),
            gates=aligned_zeros(slots, steps),
            inputs=aligned_zeros(steps, LANES),
            innovations=aligned_zeros(steps * LANES),
            weighted=aligned_zeros(steps, LANES),
            variances=aligned_zeros(series + causes),
            overlaps=aligned_zeros((series + causes) * LANES),
            gram=aligned_zeros(COLUMNS * LANES),
            causes=aligned_zeros(causes, steps),
            factor=aligned_zeros(causes, causes),
            acting=np.zeros(1, np.int64),
        ),
        Gated(
            innovations=aligned_zeros(TERMS, steps * LANES),
            overlaps=aligned_zeros(TERMS, (series + causes) * LANES),
            cross=aligned_zeros(COLUMNS**2 * LANES),
            gram=aligned_zeros(COLUMNS**2 * LANES),
        ),
        Hidden(
            groups=np.zeros(groups, np.int64),
            innovations=aligned_zeros(steps * LANES),
            products=aligned_zeros(groups + 1, causes * LANES),
            lower=aligned_zeros(causes + COLUMNS + 2, causes * LANES),
            coefficients=aligned_zeros(causes),
        ),
        matrix=aligned_zeros(COLUMNS**2 * LANES),
        weights=aligned_zeros(max(OFFERS + 1, ALL_TERMS) * RESPONSES),
        offers=np.zeros(OFFERS, np.int64),
        chances=np.zeros(sources),
        releases=aligned_zeros(LANES),
        gammas=np.zeros((3, sources)),
    )
