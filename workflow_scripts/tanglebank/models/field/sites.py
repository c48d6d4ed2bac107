"""What is held of the sites while their levels and gradients are drawn.

For S species and H gradients, w = (x, gradients) has K = S + H parts. Given its `pulls` v, each
site is independent, and has the density exp(w · v - w' Λ w / 2) times its records' chances. The N
columns are the sites, region by region, and each region is padded to whole blocks of LANES.
"""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import LANES, Number, aligned_zeros, packed
from tanglebank.models.field.curves import CURVES, gradient_curves


class Room(NamedTuple):
    """To work in. The first four hold Lanes for each of a gradient's curves."""

    held: Floats
    tried: Floats
    moves: Floats
    pulls: Floats
    weighted: Floats
    """(CURVES, S)"""
    curvature: Floats
    """(CURVES, CURVES)"""
    uniforms: Floats
    """(LANES,)"""
    columns: Floats
    """(4, N)"""


class Sites(NamedTuple):
    levels: Floats
    """(S, N)"""
    values: Floats
    """(K + P, N): w, and then the curves, of which the gradients' come first."""
    bounds: Floats
    """(2, S, N): on the levels."""
    outlier_chances: Floats
    """(S, N): that an outlier falls within the bounds."""
    pulls: Floats
    """(K, N)"""
    precisions: Floats
    """(R, K, K): Λ"""
    starts: Integers
    """(R + 1,): each region's first block, and the end of the last."""
    room: Room


def make_sites(
    levels: Floats,
    gradients: Floats,
    known_curves: Floats,
    bounds: Floats,
    outlier_chances: Floats,
    starts: Integers,
) -> Sites:
    """x, the pulls and the precisions are left at 0."""
    (species, columns), random = levels.shape, len(levels) + len(gradients)
    values = np.vstack([0 * levels, gradients, gradient_curves(gradients), known_curves])
    room = Room(
        held=aligned_zeros(CURVES * LANES),
        tried=aligned_zeros(CURVES * LANES),
        moves=aligned_zeros(CURVES * LANES),
        pulls=aligned_zeros(CURVES * LANES),
        weighted=np.zeros((CURVES, species)),
        curvature=np.zeros((CURVES, CURVES)),
        uniforms=aligned_zeros(LANES),
        columns=aligned_zeros(4, columns),
    )
    return Sites(
        levels=_aligned(levels),
        values=_aligned(values),
        bounds=_aligned(bounds),
        outlier_chances=_aligned(outlier_chances),
        pulls=aligned_zeros(random, columns),
        precisions=np.zeros((len(starts) - 1, random, random)),
        starts=starts,
        room=room,
    )


def _aligned(array: Floats) -> Floats:
    copy = aligned_zeros(*array.shape)
    copy[:] = array
    return copy


@inlined
def uniforms(room: Floats, rng: np.random.Generator) -> Number:
    for lane in range(LANES):
        room[lane] = rng.random()
    return packed(room)[0]
