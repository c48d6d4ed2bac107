"""Gibbs steps for the prior scales that targets share, and the noise priors that follow from them.

All nine schemes are one mechanism: an array that has length 1 along the targets or the segments
holds one value for all of them. A segment is known by its first cell. The variances themselves
stay integrated out, except for a moment to draw their scales.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inner
from tanglebank.models.regression.fitter import Fitter
from tanglebank.models.regression.model import Model
from tanglebank.models.regression.regression import Regression, shared
from tanglebank.models.regression.specification import Family, Sharing

# On scaled data. A target that fits exactly would otherwise draw its noise down to 0.
LEAST_NOISE_SCALE = 1e-12


class Hierarchy(NamedTuple):
    """One chain's."""

    active: bool
    targets_share_noise: bool
    noise_scale_sampled: bool
    noise_shape: float
    delta_shape: float
    noise_scale_prior: tuple[float, float]
    delta_scale_prior: tuple[float, float]
    delta_scale: Floats
    """(1,)"""
    noise_scales: Floats
    """(targets or 1, X or 1)"""
    rows: Floats
    """(targets, X or 1): how many of a target's rows each variance governs."""
    misfits: Floats
    """Likewise."""


def make_hierarchy(model: Model, family: Family) -> Hierarchy:
    sharing = family.sharing or Sharing("hard", "none", (1.0, 1.0), (1.0, 1.0))
    cells = 1 if sharing.segments == "hard" else model.cells[0]
    scales = (
        model.targets if sharing.targets == "none" else 1,
        cells if sharing.segments == "none" and sharing.needs_common_segments else 1,
    )
    return Hierarchy(
        active=family.sharing is not None,
        targets_share_noise=sharing.targets == "hard",
        noise_scale_sampled="weak" in (sharing.segments, sharing.targets),
        noise_shape=family.noise_prior[0],
        delta_shape=family.delta_prior[0],
        noise_scale_prior=sharing.noise_scale_prior,
        delta_scale_prior=sharing.delta_scale_prior,
        delta_scale=np.full(1, family.delta_prior[1]),
        noise_scales=np.full(scales, family.noise_prior[1]),
        rows=np.zeros((model.targets, cells)),
        misfits=np.zeros((model.targets, cells)),
    )


@inner
def _noise_given_others(hierarchy: Hierarchy, target: int, cell: int) -> tuple[float, float]:
    """The shape and scale of a variance, given the other targets that share it."""
    scales = hierarchy.noise_scales
    shape = hierarchy.noise_shape
    scale = scales[shared(target, scales.shape[0]), shared(cell, scales.shape[1])]
    for other in range(hierarchy.rows.shape[0] if hierarchy.targets_share_noise else 0):
        if other != target:
            shape += hierarchy.rows[other, cell] / 2
            scale += hierarchy.misfits[other, cell] / 2
    return shape, scale


@inner
def condition_on_others(hierarchy: Hierarchy, regression: Regression) -> None:
    """Set the regression's noise priors for this target's turn."""
    for cell, prior in enumerate(regression.noise_priors):
        shape, scale = _noise_given_others(hierarchy, regression.target, cell)
        prior[0], prior[1], prior[2] = shape, scale, shape * math.log(scale)


@inner
def remember_fit(hierarchy: Hierarchy, target: int, fitter: Fitter, boxes: Integers) -> None:
    rows, misfits = hierarchy.rows[target], hierarchy.misfits[target]
    for cell in range(len(rows)):
        rows[cell] = misfits[cell] = 0.0
    for segment in range(len(boxes)):
        cell = shared(boxes[segment, 0], len(rows))
        rows[cell] += fitter.rows[segment]
        misfits[cell] += fitter.fits.misfits[segment]


@inner
def draw_noise_scales(hierarchy: Hierarchy, rng: np.random.Generator) -> None:
    """Draw each variance under a scale, then the scale. One that governs no row is left out."""
    scales, rows = hierarchy.noise_scales, hierarchy.rows
    for owner, place in np.ndindex(scales.shape):
        shape, rate = hierarchy.noise_scale_prior
        for cell in range(place, place + 1) if scales.shape[1] > 1 else range(rows.shape[1]):
            for target in range(owner, owner + 1) if scales.shape[0] > 1 else range(len(rows)):
                if rows[target, cell] > 0:
                    noise_shape, noise_scale = _noise_given_others(hierarchy, target, cell)
                    noise_scale += hierarchy.misfits[target, cell] / 2
                    rate += rng.standard_gamma(noise_shape + rows[target, cell] / 2) / noise_scale
                    shape += hierarchy.noise_shape
                    if hierarchy.targets_share_noise:
                        break
        scales[owner, place] = max(rng.standard_gamma(shape) / rate, LEAST_NOISE_SCALE)


@inner
def draw_delta_scale(hierarchy: Hierarchy, inverse_deltas: float, rng: np.random.Generator) -> None:
    """`inverse_deltas` is Σ 1/δ over the targets."""
    shape, rate = hierarchy.delta_scale_prior
    shape += hierarchy.delta_shape * len(hierarchy.rows)
    hierarchy.delta_scale[0] = rng.standard_gamma(shape) / (rate + inverse_deltas)
