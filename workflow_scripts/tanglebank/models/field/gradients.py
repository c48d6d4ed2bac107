"""Unmeasured gradients, such as wetness or a site's overall richness, and their moves.

A gradient g has a standard normal value at each site. It is part local noise and part landscape,
with a spectrum of its own. Species respond to g itself and to Legendre's polynomials in
g / √(1 + g²), which is nearly uniform, so that these curves are nearly uncorrelated.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import hot, inlined, inner
from tanglebank.compiled.lanes import Number, Numbers, choose, lane_sum, packed
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.field.likelihood import log_fit
from tanglebank.models.field.priors import GRADIENT_SPECTRUM, LEAST_GRADIENT_NOISE
from tanglebank.models.field.state import log_normal, step_size

CURVES = 6  # Of each gradient.
NORMS = tuple(math.sqrt(2 * degree + 1) for degree in range(CURVES + 1))
SPECTRUM_STEPS = 6


@inlined
def fill_curves(value: Number, curves: Numbers) -> None:
    bent = value / math.sqrt(1 + value * value)
    before, last, curves[0] = 1 + 0 * bent, bent, value
    for degree in range(2, CURVES + 1):
        before, last = last, (2 - 1 / degree) * bent * last - (1 - 1 / degree) * before
        curves[degree - 1] = NORMS[degree] * last


@hot
def move_gradient(
    values: Floats,
    pulls: Floats,
    precision: float,
    curves: Floats,
    curve_pulls: Floats,
    curvature: Floats,
    room: Floats,
    rng: np.random.Generator,
) -> None:
    """A long and a short random step at each site, in `values` (N,) and their `curves` (CURVES, N).

    The log density is g · pulls - precision g² / 2, and a change d in the curves adds
    d · curve_pulls - d' curvature d / 2 to it. `room` is (3, N or 2 CURVES LANES).
    """
    information = precision
    for k in range(CURVES):
        information += curvature[k, k] * (1 + k) ** 2
    changes, held, slopes = packed(room)[0], packed(curves), packed(curve_pulls)
    for reach in (3 / math.sqrt(precision), 3 / math.sqrt(information)):
        for site in range(len(values)):
            room[1, site], room[2, site] = rng.random(), rng.random()
        for block in range(held.shape[1]):
            old = packed(values)[block]
            new = old + reach * (2 * packed(room)[1, block] - 1)
            fill_curves(new, changes)
            gain = (new - old) * (packed(pulls)[block] - precision * (new + old) / 2)
            for k in range(CURVES):
                changes[k] -= held[k, block]
            for k in range(CURVES):
                bend = 0.0
                for m in range(CURVES):
                    bend += curvature[k, m] * changes[m]
                changes[CURVES + k] = bend
                gain += changes[k] * (slopes[k, block] - bend / 2)
            moved = log(packed(room)[2, block] + 1e-300) < gain
            packed(values)[block] = choose(moved, new, old)
            for k in range(CURVES):
                held[k, block] += moved * changes[k]
                slopes[k, block] -= moved * changes[CURVES + k]


@inlined
def gradient_variances(counts: Floats, breadths: Floats, log_odds: float, slope: float) -> Number:
    """In each band, with a mean of 1 over the modes."""
    landscape, modes = exp(slope * packed(breadths)[0]), packed(counts)[0]
    share = (1 - LEAST_GRADIENT_NOISE) / (1 + math.exp(-log_odds))
    return 1 - share + share * landscape * (lane_sum(modes) / lane_sum(modes * landscape))


@inner
def move_gradient_spectrum(
    counts: Floats, breadths: Floats, squares: Number, spectrum: Floats, rng: np.random.Generator
) -> None:
    """Walk `spectrum` (2,), given the gradient's sum of squares in each band."""
    density = -math.inf
    for step in range(SPECTRUM_STEPS + 1):
        part = step % 2
        old = spectrum[part]
        if step:
            spectrum[part] += (
                GRADIENT_SPECTRUM[part][1] * step_size(rng) / 3 * rng.standard_normal()
            )
        new = log_fit(
            counts, gradient_variances(counts, breadths, spectrum[0], spectrum[1]), squares
        )
        for each in range(2):
            new += log_normal(spectrum[each], *GRADIENT_SPECTRUM[each])
        if accept(new - density, rng):
            density = new
        else:
            spectrum[part] = old
