"""K-means, with the number of clusters from the gap statistic (Tibshirani et al. 2001)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from tanglebank.arrays import Floats, Integers

RESTARTS = 25


@dataclass(frozen=True, eq=False)
class Clusters:
    gaps: pd.DataFrame
    """By `k`: the `log_dispersion` of the points, the `gap` and its standard `error`."""
    labels: Integers
    """Each point's cluster at the chosen k, from 1 for the largest."""


def gap_clusters(
    points: Floats, most: int, rng: np.random.Generator, references: int = 50
) -> Clusters:
    """Cluster the rows, of which more than `most` must differ. Each reference is uniform over
    the columns' ranges; pass principal components for Tibshirani's rotated box."""
    counts = pd.RangeIndex(1, most + 1, name="k")

    def fits(sample: Floats) -> list[KMeans]:
        seed = rng.integers(2**32)
        return [KMeans(k, n_init=RESTARTS, random_state=seed).fit(sample) for k in counts]

    def log_dispersions(models: list[KMeans]) -> Floats:
        return np.log([model.inertia_ for model in models])

    models = fits(points)
    observed = log_dispersions(models)
    box = points.min(axis=0), points.max(axis=0)
    expected = np.array(
        [log_dispersions(fits(rng.uniform(*box, points.shape))) for _ in range(references)]
    )
    gaps = pd.DataFrame(
        {
            "log_dispersion": observed,
            "gap": expected.mean(axis=0) - observed,
            "error": expected.std(axis=0, ddof=1) * np.sqrt(1 + 1 / references),
        },
        counts,
    )
    labels = models[chosen_count(gaps) - 1].labels_
    ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))
    return Clusters(gaps, ranks[labels] + 1)


def chosen_count(gaps: pd.DataFrame) -> int:
    """The first k whose gap is within a standard error of the next one's; else the last."""
    bettered = gaps["gap"] < (gaps["gap"] - gaps["error"]).shift(-1)
    return int(bettered.idxmin())
