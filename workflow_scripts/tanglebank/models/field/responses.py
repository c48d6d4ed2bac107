"""What species share without interacting, and the Gibbs steps that learn it.

A species' level is x plus its responses to P curves: first those of the H unmeasured gradients,
and then the known ones. In modes, the D columns are the species' x, the gradients and the curves.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, aligned_zeros, lane_sum, packed
from tanglebank.models.field.community import INTERCEPT, Community
from tanglebank.models.field.curves import CURVES
from tanglebank.models.field.gradients import gradient_variances, move_gradient_spectrum
from tanglebank.models.field.likelihood import fill_precision
from tanglebank.models.field.priors import (
    COMMON_RESPONSE_SD,
    INTERCEPT_SD,
    RESPONSE_SCALE,
    RESPONSE_SHAPE,
)
from tanglebank.models.field.state import State, tables_of


class Responses(NamedTuple):
    slopes: Floats
    """(S, P)"""
    means: Floats
    """(P,): between species."""
    variances: Floats
    """(P,)"""
    families: Integers
    """(P,): neighbouring curves of one family share a variance."""
    gradient_spectra: Floats
    """(H, 2)"""
    moments: Floats
    """(R, D, D · G): the columns' sums of products in each band."""
    precisions: Floats
    """(R, S + H, (S + H) · G): of x and the gradients, in a mode of each band."""
    counts: Floats
    """(G,): the modes in each band, over all regions."""
    room: Floats
    """(2, P)"""


def make_responses(community: Community, hidden: int) -> Responses:
    """With this many gradients."""
    species, regions = len(community.rules), len(community.counts)
    families = np.append(INTERCEPT - 1 - np.arange(hidden * CURVES), community.families)
    random, curves = species + hidden, len(families)
    return Responses(
        slopes=np.zeros((species, curves)),
        means=np.zeros(curves),
        variances=np.where(families == INTERCEPT, INTERCEPT_SD**2, 1.0),
        families=families,
        gradient_spectra=np.tile([0.0, 1.0], (hidden, 1)),
        moments=aligned_zeros(regions, random + curves, (random + curves) * LANES),
        precisions=aligned_zeros(regions, random, random * LANES),
        counts=community.counts.sum(axis=0),
        room=np.zeros((2, curves)),
    )


@inner
def move_responses(
    community: Community, state: State, responses: Responses, rng: np.random.Generator
) -> None:
    """Draw the slopes and the gradients' spectra, and leave the precisions ready for the sites."""
    moments, precisions = packed(responses.moments), packed(responses.precisions)
    gains, counts, breadths = packed(state.gains)[0], responses.counts, community.breadths
    for region in range(len(moments)):
        fill_precision(tables_of(state, region), gains, community.has_pasts, precisions[region])
    _draw_slopes(responses, rng)
    _draw_likeness(responses, rng)
    for h, spectrum in enumerate(responses.gradient_spectra):
        own, squares = len(state.roles) + h, 0.0
        for region in range(len(moments)):
            squares += moments[region, own, own]
        move_gradient_spectrum(counts, breadths, squares, spectrum, rng)
        variances = gradient_variances(counts, breadths, spectrum[0], spectrum[1])
        for region in range(len(moments)):
            precisions[region, own, own] = 1 / variances


@inlined
def _draw_slopes(responses: Responses, rng: np.random.Generator) -> None:
    """Draw each slope in turn, with the landscapes integrated out. The moments follow."""
    moments, precisions = packed(responses.moments), packed(responses.precisions)
    (species, curves), first = responses.slopes.shape, precisions.shape[1]
    from_others, changes = responses.room[0], responses.room[1]
    for i in range(species):
        for p in range(curves):
            from_others[p] = 0.0
        for region in range(len(moments)):
            for j in range(species):
                weight = precisions[region, i, j]
                for p in range(curves if j != i and weight[0] else 0):
                    from_others[p] += lane_sum(weight * moments[region, j, first + p])
        for p in range(curves):
            pull, weight = 0.0, 0.0
            for region in range(len(moments)):
                pull += precisions[region, i, i] * moments[region, i, first + p]
                weight += precisions[region, i, i] * moments[region, first + p, first + p]
            precision = lane_sum(weight) + 1 / responses.variances[p]
            slope = lane_sum(pull) + from_others[p]
            slope += (responses.means[p] - responses.slopes[i, p]) / responses.variances[p]
            changes[p] = change = slope / precision + rng.standard_normal() / math.sqrt(precision)
            responses.slopes[i, p] += change
            for region in range(len(moments)):
                own = moments[region]
                own[i, i] += change * (change * own[first + p, first + p] - 2 * own[i, first + p])
                for q in range(first, first + curves):
                    own[i, q] -= change * own[first + p, q]
        for region in range(len(moments)):
            own = moments[region]
            for j in range(species):
                if j != i:
                    product = own[i, j]
                    for p in range(curves):
                        product -= changes[p] * own[j, first + p]
                    own[i, j] = own[j, i] = product


@inlined
def _draw_likeness(responses: Responses, rng: np.random.Generator) -> None:
    """The mean and the variance between species of the slopes on each curve."""
    (species, curves), families = responses.slopes.shape, responses.families
    start, squares = 0, 0.0
    for p in range(curves):
        if families[p] == INTERCEPT:
            break
        total = 0.0
        for slope in responses.slopes[:, p]:
            total += slope
        precision = species / responses.variances[p] + COMMON_RESPONSE_SD**-2
        mean = total / responses.variances[p] / precision
        responses.means[p] = mean = mean + rng.standard_normal() / math.sqrt(precision)
        for slope in responses.slopes[:, p]:
            squares += (slope - mean) ** 2
        if families[p + 1] != families[p]:
            shape = RESPONSE_SHAPE + species * (p + 1 - start) / 2
            variance = (RESPONSE_SCALE + squares / 2) / rng.standard_gamma(shape)
            for q in range(start, p + 1):
                responses.variances[q] = variance
            start, squares = p + 1, 0.0
