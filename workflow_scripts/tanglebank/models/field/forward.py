"""The model run forwards, to the records at any sites.

In each posterior draw, a site's x and gradients are first predicted from the surveyed sites around
it. The species that are known there then inform the gradients and their own levels, through the
sampler's own moves, with a copy of the site in each lane. The other species' levels are normal
given those.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, softmax
from threadpoolctl import threadpool_limits

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.lanes import LANES
from tanglebank.data import Survey
from tanglebank.generative import INTERVAL, Prediction
from tanglebank.models.field.curves import CURVES, gradient_curves
from tanglebank.models.field.levels import Powers, draw_sites
from tanglebank.models.field.posterior import Draw, Posterior
from tanglebank.models.field.priors import NO_BOUND
from tanglebank.models.field.sites import make_sites

# Each copy of a site gives a record from each of so many equally likely parts of its normal.
STRATA = 4
SWEEPS, SWEEPS_WITH_GRADIENTS = 4, 8
STARTING_PLACES = 96
# Species are hidden in as many turns as this at most, with others each time.
MOST_TURNS = 10
# Large tables get fewer draws, down to the first of these, to keep within so many draws of a cell.
FEWEST_DRAWS, MOST_WORK = 8, 600_000
# Sites are taken a part at a time, so that no array has more entries than this.
MOST_ENTRIES = 4_000_000
# The precision of a species that is not known, which must not hold a gradient back.
LOOSE = 1e-8


class Asked(Enum):
    UNKNOWN = auto()
    """The records that are missing."""
    HIDDEN = auto()
    """Every record, as if it were missing."""
    FITTED = auto()
    """Every record of the fitted survey, given the other sites and the other levels at its own."""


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


def simulate(model: Posterior, table: Survey, asked: Asked, rng: np.random.Generator) -> Prediction:
    records = table.observed.reindex(columns=model.species).to_numpy(float).T
    species, sites = records.shape
    turns = min(species, MOST_TURNS) if asked is Asked.HIDDEN else 1
    count = min(max(MOST_WORK // (turns * records.size or 1), FEWEST_DRAWS), len(model.draws))
    draws = [model.draws[each] for each in np.linspace(0, len(model.draws) - 1, count, dtype=int)]
    # Every cell gets the same evenly spread deviates, which leaves little noise in its mean.
    spread = (rng.permutation(count * LANES) + 0.5) / (count * LANES)
    deviates = ndtri((spread[:, None] + np.arange(STRATA)) / STRATA).reshape(count, LANES, STRATA)
    size = MOST_ENTRIES // (species * max(turns * species, deviates.size)) or 1
    result, curves = np.empty((3, species, sites)), model.curves.at(table)
    with threadpool_limits(1):
        for rows in (np.arange(first, min(first + size, sites)) for first in range(0, sites, size)):
            effort, simulated = None if table.effort is None else table.effort[rows], []
            outlooks = _outlooks(model, draws, table, records, curves, rows, asked)
            for draw, outlook, own in zip(draws, outlooks, deviates, strict=True):
                means, sds = _levels(
                    draw, outlook, np.isfinite(records[:, rows]), asked, turns, rng
                )
                levels = means[:, None] + own[..., None, None] * sds
                simulated.append(model.scale.records(levels, draw.powers, effort))
            pooled = np.reshape(simulated, (-1, species, len(rows)))
            result[0][:, rows] = pooled.mean(axis=0)
            ranks = (np.array(INTERVAL) * len(pooled)).astype(int)
            result[1:, :, rows] = np.sort(pooled, axis=0)[ranks]
    if asked is Asked.UNKNOWN:
        result = np.where(np.isfinite(records), records, result)
    return Prediction(*result.mT)


def _outlooks(
    model: Posterior,
    draws: list[Draw],
    table: Survey,
    records: Floats,
    curves: Floats,
    rows: Integers,
    asked: Asked,
) -> Iterator[Outlook]:
    """At these rows of the table."""
    places, species = table.sites.reindex(columns=["x", "y"]).to_numpy(float)[rows], len(records)
    sizes = model.scale.bounds(
        records[:, rows], None if table.effort is None else table.effort[rows]
    )
    chances, cells = model.scale.outlier_chances(sizes), model.regions.cells(places)
    krige = model.kriging and model.kriging.towards(places, rows if asked is Asked.FITTED else None)
    for draw in draws:
        shape, regions = (len(draw.deviations), len(rows)), draw.labels[cells].astype(np.int64)
        means, sds = np.zeros(shape), np.ones(shape)
        if krige:
            means, sds = krige(draw.deviations.astype(float), draw.spectra)
        first = CURVES * (len(means) - species)
        _, on_known, on_regions = np.hsplit(draw.slopes, [first, first + len(curves)])
        means[:species] += on_known @ curves[:, rows] + on_regions[:, regions]
        yield Outlook(means, sds, regions, model.scale.levels(sizes, draw.powers), chances)


def _levels(
    draw: Draw, outlook: Outlook, known: Mask, asked: Asked, turns: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The means (LANES, S, n) and s.d.s (S, n) of the levels that are asked for."""
    if asked is not Asked.HIDDEN:
        return _given(draw, outlook, known, rng, each_left_out=asked is Asked.FITTED)
    (species, sites), each = known.shape, np.arange(len(known))
    turn_of = rng.permutation(species) % turns
    shown = known[:, None] & (turn_of[:, None] != np.arange(turns))[..., None]
    repeated = Outlook._make(np.tile(part, turns) for part in outlook)
    means, sds = _given(draw, repeated, shown.reshape(species, -1), rng)
    means, sds = means.reshape(LANES, species, turns, sites), sds.reshape(species, turns, sites)
    return means[:, each, turn_of], sds[each, turn_of]


def _given(
    draw: Draw,
    outlook: Outlook,
    known: Mask,
    rng: np.random.Generator,
    *,
    each_left_out: bool = False,
) -> tuple[Floats, Floats]:
    """As `_levels`, given the `known` (S, n) species. Their own levels are as drawn, unless each is
    left out, and so predicted from the others."""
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
