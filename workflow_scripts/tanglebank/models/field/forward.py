"""The model run forwards, to the records at any sites.

In each posterior draw, a site's x and gradients are first predicted from the surveyed sites around
it (kriging.py). The species that are known there then inform the rest (conditioning.py), and the
levels that follow are turned into records (scales.py).
"""

from collections.abc import Iterator
from enum import Enum, auto

import numpy as np
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.compiled.lanes import LANES
from tanglebank.data import Survey
from tanglebank.generative import INTERVAL, Prediction
from tanglebank.models.field.conditioning import Outlook, levels_given
from tanglebank.models.field.curves import CURVES
from tanglebank.models.field.posterior import Draw, Posterior

# Each copy of a site gives a record from each of so many equally likely parts of its normal.
STRATA = 4
# A record with a chance of over 0.8 is nearer to a 90% interval on its own than with the other one.
PRESENCE_INTERVAL = (0.2, 0.8)
# Species are hidden in as many turns as this at most, with others each time.
MOST_TURNS = 10
# Large tables get fewer draws, down to the first of these, to keep within so many draws of a cell.
FEWEST_DRAWS, MOST_WORK = 8, 600_000
# Sites are taken a part at a time, so that no array has more entries than this.
MOST_ENTRIES = 4_000_000


class Asked(Enum):
    UNKNOWN = auto()
    """The records that are missing."""
    HIDDEN = auto()
    """Every record, as if it were missing."""
    FITTED = auto()
    """Every record of the fitted survey, given the other sites and the other levels at its own."""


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
    places, seen = table.sites.reindex(columns=["x", "y"]).to_numpy(float), np.isfinite(records)
    shares = PRESENCE_INTERVAL if model.scale.is_two_valued else INTERVAL
    with threadpool_limits(1):
        for rows in (np.arange(first, min(first + size, sites)) for first in range(0, sites, size)):
            effort, simulated = None if table.effort is None else table.effort[rows], []
            sizes, known = model.scale.bounds(records[:, rows], effort), seen[:, rows]
            own_rows = rows if asked is Asked.FITTED else None
            outlooks = _outlooks(model, draws, places[rows], curves[:, rows], sizes, own_rows)
            for draw, outlook, own in zip(draws, outlooks, deviates, strict=True):
                means, sds = _levels(draw, outlook, known, asked, turns, rng)
                levels = means[:, None] + own[..., None, None] * sds
                simulated.append(model.scale.records(levels, draw.powers, effort))
            pooled = np.reshape(simulated, (-1, species, len(rows)))
            result[0][:, rows] = pooled.mean(axis=0)
            ranks = (np.array(shares) * len(pooled)).astype(int)
            result[1:, :, rows] = np.sort(pooled, axis=0)[ranks]
    if asked is Asked.UNKNOWN:
        result = np.where(seen, records, result)
    return Prediction(*result.mT)


def _outlooks(
    model: Posterior,
    draws: list[Draw],
    places: Floats,
    curves: Floats,
    sizes: Floats,
    own_rows: Integers | None,
) -> Iterator[Outlook]:
    """At sites with these known curves and bounds on the sizes, and any rows in the survey."""
    species, cells = len(model.species), model.regions.cells(places)
    krige = model.kriging and model.kriging.towards(places, own_rows)
    chances = model.scale.outlier_chances(sizes)
    for draw in draws:
        shape, regions = (len(draw.deviations), len(places)), draw.labels[cells].astype(np.int64)
        means, sds = np.zeros(shape), np.ones(shape)
        if krige:
            means, sds = krige(draw.deviations.astype(float), draw.spectra)
        first = CURVES * (len(means) - species)
        _, on_known, on_regions = np.hsplit(draw.slopes.astype(float), [first, first + len(curves)])
        means[:species] += on_known @ curves + on_regions[:, regions]
        usual = np.linalg.inv(draw.precisions).diagonal(0, 1, 2)[regions, :species].T
        sds[:species] = np.sqrt(sds[:species] ** 2 + model.curves.doubts(on_known, curves) / usual)
        yield Outlook(means, sds, regions, model.scale.levels(sizes, draw.powers), chances)


def _levels(
    draw: Draw, outlook: Outlook, known: Mask, asked: Asked, turns: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The means (LANES, S, n) and s.d.s (S, n) of the levels that are asked for."""
    if asked is not Asked.HIDDEN:
        return levels_given(draw, outlook, known, rng, each_left_out=asked is Asked.FITTED)
    (species, sites), each = known.shape, np.arange(len(known))
    turn_of = rng.permutation(species) % turns
    shown = known[:, None] & (turn_of[:, None] != np.arange(turns))[..., None]
    repeated = Outlook._make(np.tile(part, turns) for part in outlook)
    means, sds = levels_given(draw, repeated, shown.reshape(species, -1), rng)
    means, sds = means.reshape(LANES, species, turns, sites), sds.reshape(species, turns, sites)
    return means[:, each, turn_of], sds[each, turn_of]
