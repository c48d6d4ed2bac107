"""Heavy tails at the sites: a mistyped value, a local extinction or a swarm.

A value is the field's, plus an error that is 0 but for a small, learnt share of them, and Cauchy
for those. Given all else, the field at one site is normal, since a change there moves its tile's
coordinates along that site's loadings.
"""

import math
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, kernel
from tanglebank.compiled.vector_math import dot
from tanglebank.models.field.community import Observations
from tanglebank.models.field.modes import BANDS
from tanglebank.models.field.priors import LOG_PAST_SD, OUTLIER_SCALE
from tanglebank.models.field.state import State


class Outliers(NamedTuple):
    errors: Floats
    """(sites, S), in the order of `Modes.sites`."""
    coordinates: Floats
    """(tiles, S, modes): x, which is free of them."""


def make_outliers(observations: Observations, state: State) -> Outliers:
    """Only the gross ones yet. This also fills the state's scatter."""
    outliers = Outliers(observations.gross_errors.copy(), observations.coordinates.copy())
    _fill_scatter(observations, outliers.coordinates, state.tables.scatter)
    return outliers


def move_outliers(
    observations: Observations,
    state: State,
    outliers: Outliers,
    rng: np.random.Generator,
) -> None:
    """Draw their share, visit every doubtful value, and fill the state's scatter again."""
    count, (some, others) = np.count_nonzero(outliers.errors), observations.outlier_share
    share = rng.beta(some + count, others + np.count_nonzero(observations.doubtful) - count)
    _visit_sites(observations, outliers, _precisions(state), share / (1 - share), rng)
    _fill_scatter(observations, outliers.coordinates, state.tables.scatter)


def _precisions(state: State) -> Floats:
    """(G, S, S): of x in a mode of each band."""
    shared, identity = state.shared, np.eye(len(state.spectra))
    acting = state.tables.gains[:, None, None] * state.tables.effects
    own = identity / state.tables.precisions.reshape(-1, BANDS).T[:, None]
    covariances = own + math.exp(2 * shared[LOG_PAST_SD]) * acting @ acting.mT
    return (identity - acting).mT @ np.linalg.solve(covariances, identity - acting)


@inlined
def _add_multiple(total: Floats, term: Floats, factor: float) -> None:
    for mode in range(len(total)):
        total[mode] += factor * term[mode]


@inlined
def _add_pulls(
    pulls: Floats, precisions: Floats, starts: Integers, i: int, shift: Floats, size: float
) -> None:
    """Keep `pulls` (S, modes) equal to precisions · x, as x_i moves by size · shift."""
    for band in range(BANDS):
        modes = slice(starts[band], starts[band + 1])
        for j in range(len(pulls)):
            if precisions[band, i, j]:
                _add_multiple(pulls[j][modes], shift[modes], size * precisions[band, i, j])


@inlined
def _cauchy(error: float) -> float:
    return OUTLIER_SCALE / (math.pi * (OUTLIER_SCALE**2 + error**2))


@inlined
def _draw_error(
    error: float, mean: float, precision: float, odds: float, rng: np.random.Generator
) -> float:
    """A step for an error whose likelihood is normal, with this mean and precision.

    It proposes as if the Cauchy density were everywhere what it is at the mean.
    """
    odds *= _cauchy(mean) * math.sqrt(2 * math.pi / precision)
    new = 0.0
    if rng.random() * (odds + math.exp(-precision * mean**2 / 2)) < odds:
        new = mean + rng.standard_normal() / math.sqrt(precision)
    if new == error or accept(math.log(_cauchy(new or mean) / _cauchy(error or mean)), rng):
        return new
    return error


@kernel
def _visit_sites(
    observations: Observations,
    outliers: Outliers,
    precisions: Floats,
    odds: float,
    rng: np.random.Generator,
) -> None:
    modes, errors = observations.modes, outliers.errors
    for tile in range(len(outliers.coordinates)):
        coordinates, starts = outliers.coordinates[tile], modes.band_starts[tile]
        pulls = np.zeros_like(coordinates)
        for i in range(len(pulls)):
            _add_pulls(pulls, precisions, starts, i, coordinates[i], 1.0)
        for site in range(modes.tile_starts[tile], modes.tile_starts[tile + 1]):
            loadings = modes.loadings[site]
            for i in range(len(pulls)):
                if observations.doubtful[site, i]:
                    precision = dot(modes.leverages[site], precisions[:, i, i])
                    mean = errors[site, i] + dot(loadings, pulls[i]) / precision
                    error = _draw_error(errors[site, i], mean, precision, odds, rng)
                    shift = errors[site, i] - error
                    if shift:
                        errors[site, i] = error
                        _add_multiple(coordinates[i], loadings, shift)
                        _add_pulls(pulls, precisions, starts, i, loadings, shift)


@kernel
def _fill_scatter(observations: Observations, coordinates: Floats, scatter: Floats) -> None:
    scatter[:] = 0
    for tile in range(len(coordinates)):
        starts = observations.modes.band_starts[tile]
        for band in range(BANDS):
            modes = slice(starts[band], starts[band + 1])
            for i in range(len(scatter)):
                count = starts[band + 1] - starts[band]
                scatter[i, i * BANDS + band] += count * observations.absence_variances[i]
                for j in range(len(scatter)):
                    product = dot(coordinates[tile, i][modes], coordinates[tile, j][modes])
                    scatter[i, j * BANDS + band] += product
