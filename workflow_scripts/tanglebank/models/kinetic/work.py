"""The kernels' working arrays. A chain's set serves each of its targets in turn.

An axis of LANES is mostly merged with the one before it, which is how `packed` takes it.
"""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.lanes import LANES, aligned_zeros
from tanglebank.models.kinetic.evidence import COLUMNS
from tanglebank.models.kinetic.gates import RESPONSES
from tanglebank.models.kinetic.model import ALL_TERMS, PARAMETER_MEANS, TERMS, Model

# The rows of a filter. An input u has the innovations p_i = gain_i u_i + carry_i p_(i-1), which
# have these precisions. For the levels, the rise takes the place of gain · u.
GAIN, CARRY, PRECISION, RISE = range(4)
# The proteins that an open slot is offered at a time.
OFFERS = 4


class Variants(NamedTuple):
    """Eight settings of a target's noise, along the last axis, and what the filter finds."""

    parameters: Floats
    perturbed: Floats
    wild: Floats
    release: Floats
    filters: Floats
    """(steps, 4, LANES)"""
    shift_variances: Floats
    """(series, LANES): of each series' shift, given the coefficients and the levels."""
    log_determinants: Floats
    """Of the noise's covariance."""


class Columns(NamedTuple):
    """The regression under one setting of the noise. An axis of LANES runs over its columns."""

    filter: Floats
    """(steps, 4)"""
    shift_variances: Floats
    log_determinant: Floats
    """(1,)"""
    gates: Floats
    """(slots, steps): the gate that each slot holds."""
    inputs: Floats
    """(steps, LANES): the product of each term's gates, which is 1 if it has none."""
    weighted: Floats
    """(steps, LANES): the innovations times their precisions."""
    overlaps: Floats
    """(series, LANES): products with the shift's column."""
    gram: Floats
    """(COLUMNS, LANES)"""
    coefficients: Floats
    """(TERMS,): their means, as of the last move of the noise."""


class Gated(NamedTuple):
    """Each term's column times a gate, for the eight activations along the last axis."""

    innovations: Floats
    """(TERMS, steps, LANES)"""
    overlaps: Floats
    """(TERMS, series, LANES): products with the shift's column."""
    cross: Floats
    """(COLUMNS², LANES): products with the columns that lack the gate."""
    gram: Floats
    """(COLUMNS², LANES): products with one another."""


class Work(NamedTuple):
    variants: Variants
    columns: Columns
    gated: Gated
    matrix: Floats
    """(COLUMNS², LANES), to be eliminated."""
    weights: Floats
    """Of options, to be drawn from."""
    offers: Integers
    releases: Floats
    gammas: Floats
    """(2, sources): the shapes and rates of the popularities."""


def make_work(model: Model) -> Work:
    count, series = len(model.steps.first), len(model.steps.bounds) - 1
    samples, slots = model.targets.observed.shape[1], model.targets.reserved.shape[1]
    options = max(OFFERS + 1, ALL_TERMS) * RESPONSES
    return Work(
        Variants(
            parameters=aligned_zeros(len(PARAMETER_MEANS) * LANES),
            perturbed=aligned_zeros(series * LANES),
            wild=aligned_zeros(samples * LANES),
            release=aligned_zeros(LANES),
            filters=aligned_zeros(count, 4 * LANES),
            shift_variances=aligned_zeros(series * LANES),
            log_determinants=aligned_zeros(LANES),
        ),
        Columns(
            filter=aligned_zeros(count, 4),
            shift_variances=aligned_zeros(series),
            log_determinant=aligned_zeros(1),
            gates=aligned_zeros(slots, count),
            inputs=aligned_zeros(count, LANES),
            weighted=aligned_zeros(count, LANES),
            overlaps=aligned_zeros(series, LANES),
            gram=aligned_zeros(COLUMNS * LANES),
            coefficients=np.zeros(TERMS),
        ),
        Gated(
            innovations=aligned_zeros(TERMS, count * LANES),
            overlaps=aligned_zeros(TERMS, series * LANES),
            cross=aligned_zeros(COLUMNS**2 * LANES),
            gram=aligned_zeros(COLUMNS**2 * LANES),
        ),
        matrix=aligned_zeros(COLUMNS**2 * LANES),
        weights=aligned_zeros(options),
        offers=np.zeros(OFFERS, np.int64),
        releases=aligned_zeros(LANES),
        gammas=np.zeros((2, len(model.sources.lags))),
    )
