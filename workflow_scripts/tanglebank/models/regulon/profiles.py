"""Each gene's profile over the samples, with what all genes share played down."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data import Series
from tanglebank.data.series import perturbed

# Genes also resemble one another for reasons that no model of regulation holds, such as a shared
# pathway, so a profile counts as this share of its independent samples.
POWER = 0.5
# The level of a gene that was perturbed but not measured, where it is otherwise 1.
UNMEASURED_FACTORS = {"knockout": 0.25, "knockdown": 0.5, "overexpression": 2.0}


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row for each of the G variables. Both kinds of profile have mean 0 and length 1."""

    plain: Floats
    """(G, samples): of the log levels."""
    whitened: Floats
    abundances: Floats
    """(G,): mean log levels, in standard deviations between genes."""
    freedom: float
    """The number of independent samples that a whitened profile counts as."""


def measurements(series: Series) -> tuple[pd.DataFrame, Floats]:
    """What each measurement was of, and the levels (measurements, G), steady states included."""
    samples, levels = series.samples, series.levels
    if series.replicates:
        samples, levels = samples.iloc[series.replicates.row], series.replicates.levels
    if series.steady:
        samples = pd.concat([samples, series.steady.samples])
        levels = pd.concat([levels, series.steady.levels])
    return samples.reset_index(drop=True), levels.to_numpy(float, copy=True)


def make_profiles(series: Series) -> Profiles:
    """Profiles vary between genes with the covariance Σ, which the genes themselves estimate.

    Whitening by Σ + mean(eigenvalues) · I evens out the directions that many genes share, such as
    growth rate or batch, without magnifying those that hold only noise.
    """
    logs = _logs(series)
    means = np.nanmean(logs, axis=1)
    plain = unit(np.nan_to_num(logs - means[:, None]))
    variances, axes = np.linalg.eigh(plain.T @ plain)
    whitened = unit(plain @ (axes / np.sqrt(variances + variances.mean())) @ axes.T)
    # Unrelated profiles of n independent samples have a mean squared correlation of 1 / n.
    genes = len(whitened)
    mean_square = (np.sum((whitened.T @ whitened) ** 2) - genes) / (genes * (genes - 1))
    freedom = POWER * min(1 / mean_square, logs.shape[1] - 1)
    return Profiles(plain, whitened, (means - means.mean()) / max(means.std(), 1e-6), freedom)


def unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def _logs(series: Series) -> Floats:
    """(G, measurements). A gene that is knocked out counts as at its lowest."""
    samples, levels = measurements(series)
    column, unmeasured = pd.Index(series.variables), np.isnan(levels).sum(axis=0) == len(levels)
    levels[:, unmeasured] = 1
    lowest = np.nanmin(levels, axis=0)
    for kind, factor in UNMEASURED_FACTORS.items():
        for row, genes in enumerate(perturbed(samples, kind)):
            for gene in column.get_indexer([gene for gene in genes if gene in column]):
                if unmeasured[gene]:
                    levels[row, gene] = factor
                elif kind == "knockout":
                    levels[row, gene] = lowest[gene]
    # A table in which most genes go below 0 holds logs or ratios already.
    if (lowest < 0).mean() > 0.5:
        return levels.T
    levels -= lowest.clip(max=0)
    # The least level that a gene shows stands in for its limit of detection.
    least = np.min(levels, axis=0, where=levels > 0, initial=np.inf)
    return np.log(levels + np.where((lowest <= 0) & (least < np.inf), least, 0) + 1e-300).T
