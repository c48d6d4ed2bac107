"""Data in which each variable keeps its own character, and has no link to any other.

A variable's normal scores are split into a part that is kept, which a regression finds, and a rest
that is scrambled on its own. The sum then says which of the variable's own values goes where.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
lazy from scipy.fft import dct, idct
lazy from scipy.spatial import KDTree
lazy from scipy.spatial.distance import cdist
lazy from scipy.special import ndtri

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data import Data, Series, Survey
from tanglebank.data.groups import joined
from tanglebank.data.parts import descriptions, measurements, own_perturbations

# With fewer rows for each, a regression's curves would keep the links too.
ROWS_PER_CURVE = 4
# A curve is kept if its weight is this many standard errors.
LEAST_SDS = 3
MOST_PERIODS = 1000
# The s.d. by which the logarithm of a wave's length may change.
BLUR = 0.25
# An input acts at once, and through memories of this many steps.
MEMORIES = (1, 4)
# Presences and zeros say only that a score lies beyond some bound. It is guessed this many times,
# from the curves and from the nearest sites.
GUESSES, NEIGHBOURS = 8, 4
# A survey is scrambled in tiles, since the time grows with the cube of their sites.
MOST_IN_TILE, PATCHES_ACROSS = 700, 10


def surrogate_of(data: Data, rng: np.random.Generator) -> Data:
    return _series(data, rng) if isinstance(data, Series) else _survey(data, rng)


def _series(series: Series, rng: np.random.Generator) -> Series:
    """Inputs stay as they are, and so does a gene wherever it is itself perturbed."""
    names, count = series.targets, len(series.samples)
    rows, single = measurements(series)
    values = single[names].to_numpy()
    free = ~(np.isnan(values) | own_perturbations(series, names)[rows])
    scores = _normal_scores(values, free, rng.random(values.shape))
    by_row = joined(scores, rows)

    given = single[list(series.inputs)].groupby(rows).mean()
    given = given.assign(**descriptions(series).filter(["light"]))
    given = given.fillna(given.mean()).dropna(axis="columns")
    scrambled = np.zeros(by_row.shape)
    if count:
        scrambled[:count] = _courses(by_row[:count], series.samples, given[:count], rng)
    if series.steady:
        kept = _regressed(by_row[count:], given[count:].to_numpy())
        scrambled[count:] = kept + _dealt(by_row[count:] - kept, rng)
    # Replicates keep their scatter, in an order of their own for each variable.
    shuffled = np.argsort(rows[:, None] + rng.random(values.shape), axis=0)
    scatter = np.take_along_axis(np.nan_to_num(scores - by_row[rows]), shuffled, axis=0)
    donors = _donors(scores, scrambled[rows] + scatter, free)
    single = _moved(single, names, donors)

    timed = single[rows < count]
    return replace(
        series,
        levels=pd.DataFrame(joined(timed.to_numpy(), rows[rows < count]), columns=timed.columns),
        replicates=series.replicates and replace(series.replicates, levels=timed),
        steady=series.steady
        and replace(series.steady, levels=single[rows >= count].reset_index(drop=True)),
    )


def _courses(
    scores: Floats, samples: pd.DataFrame, inputs: pd.DataFrame, rng: np.random.Generator
) -> Floats:
    """(time points, variables). The series of one length swap what is not kept."""
    times, labels = samples["time"], samples["series"]
    spans = list(labels.groupby(labels, sort=False).indices.values())
    memories = [inputs.groupby(labels, sort=False).ewm(halflife=each) for each in MEMORIES]
    responses = [inputs, *(each.mean() for each in memories)] if inputs.size else []
    # The more series share a course, the more of its shape they show.
    orders = np.arange(1, min(2 * len(spans) + 1, times.nunique() // 2) + 1)
    trend = np.cos(np.pi * np.outer((times - times.min()) / (np.ptp(times) or 1), orders))
    curves = np.hstack([*responses[:1], trend, *responses[1:]])
    kept = _regressed(scores, curves)
    if len(times) >= ROWS_PER_CURVE * (curves.shape[1] + 4):
        kept += _rhythms(np.nan_to_num(scores - kept), times.to_numpy(), spans)

    rest = scores - kept
    for length in sorted(set(map(len, spans))):
        alike = np.array([span for span in spans if len(span) == length])
        kept[alike] += _flipped(_dealt(rest[alike], rng), rng)
    return kept


def _rhythms(rest: Floats, times: Floats, spans: list[Integers]) -> Floats:
    """Each variable's two harmonics of the period that suits it best, if they earn their place by
    the Bayesian information criterion."""
    longest, best = max(spans, key=len), np.zeros(rest.shape)
    if len(longest) < ROWS_PER_CURVE:
        return best
    count, duration = len(times), np.ptp(times[longest])
    # Four weights, and a period that counts double, since it is the best of many.
    gains = (rest**2).sum(axis=0) * (1 - count ** (-6 / count))
    for cycles in np.linspace(1, len(longest) / 3, min(3 * len(longest), MOST_PERIODS)):
        angles = np.outer(2 * np.pi * cycles * times / duration, [1, 2])
        basis = _basis(np.hstack([np.sin(angles), np.cos(angles)]))
        weights = basis.T @ rest
        better = (gain := (weights**2).sum(axis=0)) > gains
        gains[better], best[:, better] = gain[better], basis @ weights[:, better]
    return best


def _survey(survey: Survey, rng: np.random.Generator) -> Survey:
    names, values = list(survey.observed), survey.observed.to_numpy()
    effort = [] if survey.effort is None else [survey.effort]
    known = np.column_stack([survey.levels[list(survey.environment)], survey.sites, *effort])
    # Ranks, so that no far site has a curve to itself.
    ranks = pd.DataFrame(known).rank(pct=True).fillna(0.5).to_numpy(float) - 0.5
    groups = [pd.get_dummies(codes, dtype=float) for _, codes in survey.groups.items()]
    curves = np.hstack([ranks, ranks**2, *groups, ranks**3, ranks**4])

    places = survey.sites.to_numpy()
    near = KDTree(places).query(places, NEIGHBOURS + 1)[1][:, 1:] if places.size else None
    free, guess = ~np.isnan(values), np.zeros(values.shape)
    for _ in range(GUESSES):
        noise = np.sqrt(1 - guess.var(axis=0).clip(max=1)) * rng.standard_normal(values.shape)
        scores = _normal_scores(values, free, guess + noise)
        guess = kept = _regressed(scores, curves)
        rest = np.nan_to_num(scores - kept)
        if near is not None:
            around = rest[near].mean(axis=1)
            guess = kept + around * (around * rest).sum(0) / (around**2).sum(0).clip(1e-12)
    if survey.has_coordinates:
        kept += _patches(rest, places, rng)
    else:
        kept += _dealt(scores - kept, rng)
    donors = _donors(scores, kept, free)
    moved = (_moved(frame, names, donors) for frame in (survey.levels, survey.observed))
    return replace(survey, levels=next(moved), observed=next(moved))


def _patches(rest: Floats, places: Floats, rng: np.random.Generator) -> Floats:
    """(sites, species), as patchy as `rest`. The eigenvectors of a covariance between the sites are
    to a map what cosines are to a course."""
    path, flipped = KDTree(places, leafsize=1).indices, np.empty(rest.shape)
    for tile in np.array_split(path, -(-len(path) // MOST_IN_TILE)):
        distances = cdist(places[tile], places[tile])
        modes = np.linalg.eigh(-np.exp(-PATCHES_ACROSS * distances / (distances.max() or 1)))[1]
        flipped[tile] = modes @ _rewoven(modes.T @ rest[tile], rng)
    return flipped


def _normal_scores(values: Floats, free: Mask, tiebreak: Floats) -> Floats:
    """By column, among the `free` cells. The others are NaN."""
    ranks = np.lexsort([tiebreak, np.where(free, values, np.inf)], axis=0).argsort(axis=0)
    return ndtri(np.where(free, (ranks + 0.5) / free.sum(axis=0).clip(1), np.nan))


def _regressed(scores: Floats, curves: Floats) -> Floats:
    """The least-squares fit of each column to as many `curves` as the rows allow. Each curve must
    earn its place, as what it explains by chance would be shared by variables that are linked."""
    count = len(scores)
    basis = _basis(np.hstack([np.ones((count, 1)), curves[:, : count // ROWS_PER_CURVE]]))
    gaps, fit = np.isnan(scores), np.zeros(scores.shape)
    for _ in range(GUESSES if gaps.any() else 1):
        fit = basis @ (weights := basis.T @ np.where(gaps, fit, scores))
    variances = np.nansum((scores - fit) ** 2, axis=0) / (count - gaps.sum(axis=0)).clip(1)
    return basis @ (weights * (weights**2 > LEAST_SDS**2 * variances))


def _basis(curves: Floats) -> Floats:
    """Orthonormal columns, each with what a curve adds to those before it."""
    axes, sizes = np.linalg.qr(curves / np.abs(curves).max(axis=0).clip(1e-6))
    return axes[:, np.abs(sizes.diagonal()) > 1e-6]


def _dealt(rest: Floats, rng: np.random.Generator) -> Floats:
    """(items, ..., variables): each variable's items in a new order. NaN becomes 0, and an item
    that has nothing else stays out of the deal."""
    empty = np.isnan(rest).all(axis=tuple(range(1, rest.ndim - 1)), keepdims=True)
    donors = _donors(rng.random(empty.shape), rng.random(empty.shape), ~empty)
    return np.take_along_axis(np.nan_to_num(rest), donors, axis=0)


def _flipped(rest: Floats, rng: np.random.Generator) -> Floats:
    """(items, steps, variables), with about the same spectra."""
    return idct(_rewoven(dct(rest, axis=1, norm="ortho"), rng), axis=1, norm="ortho")


def _rewoven(weights: Floats, rng: np.random.Generator) -> Floats:
    """(..., waves, variables), broadest first. Each wave takes the weight of one of about its own
    length, with a sign at random. Signs alone would let linked variables share chance peaks."""
    lengths = np.log1p(np.arange(weights.shape[-2]))[:, None]
    order = np.argsort(lengths + rng.normal(0, BLUR, weights.shape), axis=-2)
    return rng.choice([-1.0, 1.0], weights.shape) * np.take_along_axis(weights, order, axis=-2)


def _donors(old: Floats, new: Floats, free: Mask) -> Integers:
    """For each free cell, the row that has the rank in `old` that the cell has in `new`."""
    orders = (np.argsort(np.where(free, each, np.inf), 0, kind="stable") for each in (old, new))
    return np.take_along_axis(next(orders), next(orders).argsort(axis=0), axis=0)


def _moved(frame: pd.DataFrame, names: list[str], donors: Integers) -> pd.DataFrame:
    values, columns = frame.to_numpy(copy=True), frame.columns.get_indexer(names)
    values[:, columns] = np.take_along_axis(values[:, columns], donors, axis=0)
    return pd.DataFrame(values, columns=frame.columns)
