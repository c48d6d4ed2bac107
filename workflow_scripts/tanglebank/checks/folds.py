"""Which rows are held out together. Neighbours in time or space share too much to be parted."""

from typing import NamedTuple

import numpy as np
lazy from scipy.spatial import KDTree

from tanglebank.arrays import Integers, Mask
from tanglebank.data import Data, Series, Survey
from tanglebank.data.parts import descriptions

FOLDS = 3
# The test takes the errors of about this many blocks of neighbouring rows as independent.
BLOCKS = 24
FEWEST_SCORED = 12
SHORTEST_STRETCH = 4


class Folds(NamedTuple):
    fold: Integers
    """(rows,)"""
    block: Integers
    """(rows,)"""
    scored: Mask
    """(rows,): all but the first of each series, which a model takes as given."""
    follows: Mask
    """(rows,): whether the row before is the last time point of the same series."""
    units: str
    """What is held out, in words."""

    def training(self, fold: int) -> Integers:
        return np.flatnonzero(self.fold != fold)

    def held_out(self, fold: int) -> Integers:
        """With the time point from which each stretch starts."""
        own = self.fold == fold
        return np.flatnonzero(own | np.roll(own & self.follows, -1))


def folds_of(data: Data, rng: np.random.Generator) -> Folds | None:
    """None if the data are too few."""
    folds = _of_series(data, rng) if isinstance(data, Series) else _of_survey(data, rng)
    enough = len(set(folds.fold[folds.scored])) == FOLDS and folds.scored.sum() >= FEWEST_SCORED
    return folds if enough else None


def _of_series(series: Series, rng: np.random.Generator) -> Folds:
    """A series that would overfill a fold is cut into stretches."""
    labels, count = series.samples["series"], len(descriptions(series))
    units, kinds = [], set()
    for span in labels.groupby(labels, sort=False).indices.values():
        pieces = min(2 * FOLDS, len(span) // SHORTEST_STRETCH) if FOLDS * len(span) > count else 1
        units += np.array_split(span, max(pieces, 1))
        kinds.add("stretches of time" if pieces > 1 else "series")
    if series.steady:
        units += list(rng.permutation(np.arange(len(labels), count))[:, None])
        kinds.add("steady states")
    fold = np.empty(count, np.int64)
    for number, rows in enumerate(units):
        fold[rows] = number % FOLDS

    follows = np.zeros(count, bool)
    follows[: len(labels)] = labels.duplicated()
    scored = follows | (np.arange(count) >= len(labels))
    block = (scored.cumsum() - 1).clip(0) * BLOCKS // max(scored.sum(), 1)
    return Folds(fold, block, scored, follows, " and ".join(sorted(kinds)))


def _of_survey(survey: Survey, rng: np.random.Generator) -> Folds:
    count, placed = len(survey.sites), survey.has_coordinates
    path = KDTree(survey.sites.to_numpy(), leafsize=1).indices if placed else rng.permutation(count)
    block = np.argsort(path) * min(BLOCKS, count) // count
    every = np.ones(count, bool)
    return Folds(block % FOLDS, block, every, ~every, "blocks of sites" if placed else "sites")
