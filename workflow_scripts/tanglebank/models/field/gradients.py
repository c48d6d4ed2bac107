"""Unmeasured gradients, such as wetness or a site's overall richness, and their moves.

A gradient g has a standard normal value at each site. It is part local noise and part landscape,
with a spectrum of its own. Species respond to the curves that curves.py makes of it.
"""

import math

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import Number, Numbers, choose, lane_sum, packed
from tanglebank.compiled.vector_math import exp, log
from tanglebank.models.field.curves import CURVES
from tanglebank.models.field.likelihood import log_fit
from tanglebank.models.field.priors import GRADIENT_SPECTRUM, LEAST_GRADIENT_NOISE
from tanglebank.models.field.sites import Room, Sites, uniforms
from tanglebank.models.field.state import log_normal, step_size

NORMS = tuple(math.sqrt(2 * degree + 1) for degree in range(CURVES + 1))
STEPS = 4  # At each site.
SPECTRUM_STEPS = 6


@inlined
def fill_curves(value: Number, curves: Numbers) -> None:
    """`gradient_curves`, for Lanes."""
    bent = value / math.sqrt(1 + value * value)
    before, last, curves[0] = 1 + 0 * bent, bent, value
    for degree in range(2, CURVES + 1):
        before, last = last, (2 - 1 / degree) * bent * last - (1 - 1 / degree) * before
        curves[degree - 1] = NORMS[degree] * last


@inlined
def _walk(
    value: Number, pull: Number, precision: float, room: Room, rng: np.random.Generator
) -> Number:
    """Long and short steps in turn. This leaves the curves' whole change in `room.moves`.

    The log density is g · pull - precision g² / 2, and a change d in the curves adds
    d · room.pulls - d' room.curvature d / 2 to it.
    """
    held, tried, moves, pulls = (
        packed(room.held),
        packed(room.tried),
        packed(room.moves),
        packed(room.pulls),
    )
    information = precision
    for k in range(CURVES):
        information += room.curvature[k, k] * (1 + k) ** 2
        moves[k] = 0.0
    fill_curves(value, held)
    for step in range(STEPS):
        reach = 3 / math.sqrt(information if step % 2 else precision)
        new = value + reach * (2 * uniforms(room.uniforms, rng) - 1)
        fill_curves(new, tried)
        gain = (new - value) * (pull - precision * (new + value) / 2)
        for k in range(CURVES):
            tried[k] -= held[k]
        for k in range(CURVES):
            bend = 0.0
            for m in range(CURVES):
                bend += room.curvature[k, m] * (tried[m] + moves[m])
            gain += (tried[k] - moves[k]) * (pulls[k] - bend / 2)
        moved = log(uniforms(room.uniforms, rng) + 1e-300) < gain
        value = choose(moved, new, value)
        for k in range(CURVES):
            moves[k] = choose(moved, tried[k], moves[k])
    return value


@inner
def move_gradients(sites: Sites, slopes: Floats, rng: np.random.Generator) -> None:
    """Walk each gradient at each site. The curves and x follow, and the levels stay."""
    values, pulls, room = packed(sites.values), packed(sites.pulls), sites.room
    species, random = len(slopes), len(pulls)
    for own in range(species, random):
        first = (own - species) * CURVES
        for region, precision in enumerate(sites.precisions):
            _weigh_slopes(slopes, first, precision, room)
            for block in range(sites.starts[region], sites.starts[region + 1]):
                for k in range(CURVES):
                    pull = 0.0
                    for i in range(species):
                        pull += room.weighted[k, i] * values[i, block]
                        pull -= slopes[i, first + k] * pulls[i, block]
                    packed(room.pulls)[k] = pull
                values[own, block] = _walk(
                    values[own, block], pulls[own, block], precision[own, own], room, rng
                )
                for k in range(CURVES):
                    move = packed(room.moves)[k]
                    values[random + first + k, block] = packed(room.held)[k] + move
                    for i in range(species):
                        values[i, block] -= slopes[i, first + k] * move


@inlined
def _weigh_slopes(slopes: Floats, first: int, precision: Floats, room: Room) -> None:
    """For one gradient's slopes A (S, CURVES): A'Λ and A'ΛA."""
    species = len(slopes)
    for k in range(CURVES):
        weighted = room.weighted[k]
        for j in range(species):
            weighted[j] = 0.0
        for i in range(species):
            slope, row = slopes[i, first + k], precision[i]
            for j in range(species):
                weighted[j] += slope * row[j]
        for m in range(CURVES):
            total = 0.0
            for j in range(species):
                total += weighted[j] * slopes[j, first + m]
            room.curvature[k, m] = total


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
