"""What the species that are known at a site say of the others, in one posterior draw.

They inform the gradients and their own levels through the sampler's own moves, with a copy of the
site in each lane. The other species' levels are normal given those.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.lanes import LANES
from tanglebank.models.field.curves import CURVES, gradient_curves
from tanglebank.models.field.levels import Powers, draw_sites
from tanglebank.models.field.posterior import Draw
from tanglebank.models.field.priors import NO_BOUND
from tanglebank.models.field.sites import make_sites

SWEEPS, SWEEPS_WITH_GRADIENTS = 4, 8
STARTING_PLACES = 96
# The precision of a species that is not known, which must not hold a gradient back.
LOOSE = 1e-8


class Outlook(NamedTuple):
    """Of n sites in one draw, before anything that is known there."""

    means: Floats
    """(K, n): of the gradients, and of the levels less their responses to those."""
    sds: Floats
    """(K, n): the factors by which the site is less sure than a surveyed one."""
    regions: Integers
    bounds: Floats
    """(2, S, n): on the levels."""
    outlier_chances: Floats


def levels_given(
    draw: Draw,
    outlook: Outlook,
    known: Mask,
    rng: np.random.Generator,
    *,
    each_left_out: bool = False,
) -> tuple[Floats, Floats]:
    """The levels' means (LANES, S, n) and s.d.s (S, n), given the `known` (S, n) species.

    The levels of those are as drawn, unless each is left out, and so predicted from the others.
    """
    species, sds = len(known), outlook.sds[: len(known)]
    # Sites in one region with the same species known share their algebra.
    keys = np.vstack([outlook.regions.astype(np.uint8), np.packbits(known, axis=0)]).T.copy()
    _, firsts, kinds = np.unique(keys.view(f"V{keys.shape[1]}").ravel(), True, True)
    shown, identity = known.T[firsts], np.eye(species)
    covariances = np.linalg.inv(draw.precisions[:, :species, :species].astype(float))
    covariances, among = covariances[outlook.regions[firsts]], shown[:, None] & shown[..., None]
    precisions = np.linalg.inv(np.where(among, covariances, identity)) * among
    weights = covariances @ precisions
    variances = (identity * covariances - weights * covariances).sum(axis=2)
    if each_left_out:
        variances = np.where(shown, 1 / np.where(shown, precisions.diagonal(0, 1, 2), 1), variances)
        weights = np.where(shown[..., None], identity - precisions * variances[..., None], weights)
    x, responses = _settled(draw, outlook, known, (precisions + LOOSE * identity)[kinds], rng)
    expected = weights[kinds] @ (x / sds[..., None]).transpose(1, 0, 2)
    means = expected.transpose(2, 1, 0) * sds + np.moveaxis(responses, 2, 0)
    return means + outlook.means[:species], sds * np.sqrt(variances[kinds].T.clip(min=0))


def _settled(
    draw: Draw, outlook: Outlook, known: Mask, precisions: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Two arrays (S, n, LANES): the known species' x about its mean, and all responses to the
    gradients. Each site is a region of its own, with these `precisions` (n, S, S) of x."""
    (species, count), sds = known.shape, outlook.sds
    slopes = draw.slopes[:, : CURVES * (len(sds) - species)].astype(float)
    own = draw.precisions.diagonal(0, 1, 2)[outlook.regions, species:].T / sds[species:] ** 2
    open_ended = np.array([-NO_BOUND, NO_BOUND])[:, None, None]
    bounds = np.where(known, outlook.bounds - outlook.means[:species], open_ended)
    misfit_weights = precisions.diagonal(0, 1, 2).T / sds[:species] ** 2
    gradients = _first_gradients(slopes, bounds, misfit_weights, outlook.means[species:], own, rng)
    bounds, pulls = (each.repeat(LANES, -1) for each in (bounds, own * outlook.means[species:]))
    responses = slopes @ gradient_curves(gradients)
    sites = make_sites(
        responses.clip(*bounds),
        gradients,
        np.empty((0, count * LANES)),
        bounds,
        outlook.outlier_chances.repeat(LANES, axis=1),
        np.arange(count + 1),
    )
    sites.values[:species], sites.pulls[species:] = sites.levels - responses, pulls
    np.einsum("nii->in", sites.precisions)[species:] = own
    sites.precisions[:, :species, :species] = precisions / (
        sds.T[:, None, :species] * sds.T[:, :species, None]
    )
    fixed = Powers(draw.powers, bounds, draw.powers, draw.powers, 0.0)
    for _ in range(SWEEPS_WITH_GRADIENTS if len(gradients) else SWEEPS * known.any()):
        draw_sites(sites, slopes, draw.outlier_share, fixed, False, rng)
    x, responses = sites.values[:species], slopes @ sites.values[len(sds) :]
    return x.reshape(species, count, LANES), responses.reshape(species, count, LANES)


def _first_gradients(
    slopes: Floats,
    bounds: Floats,
    weights: Floats,
    means: Floats,
    precisions: Floats,
    rng: np.random.Generator,
) -> Floats:
    """(H, n · LANES): random places on the gradients, chosen by how near their responses come to
    the `bounds` (2, S, n), since a walk from just anywhere may end on the wrong side of a hump.

    The gradients have these `means` and `precisions` (H, n) beforehand.
    """
    if not len(means):
        return np.empty((0, LANES * bounds.shape[2]))
    places = rng.standard_normal((len(means), STARTING_PLACES))
    responses = (slopes @ gradient_curves(places))[..., None]
    misses = responses.clip(bounds[0, :, None], bounds[1, :, None]) - responses
    costs = np.einsum("ipn,ipn,in->np", misses, misses, weights) - (places**2).sum(axis=0)
    costs += np.einsum("hpn,hn->np", (places[..., None] - means[:, None]) ** 2, precisions)
    totals = softmax(-costs / 2, axis=1).cumsum(axis=1)[:, None, :-1]
    chosen = (totals < (np.arange(LANES)[:, None] + rng.random()) / LANES).sum(axis=2)
    return places[:, chosen.ravel()]
