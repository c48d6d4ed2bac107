"""The stage that all targets share, and then each target's Fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from tanglebank.arrays import Floats, Integers
from tanglebank.data import Series
from tanglebank.fit import Fit, Regulons
from tanglebank.models.regulon.activities import (
    Edges,
    common_profile,
    fit_activities,
    likeness_to_others,
    own_mrnas,
)
from tanglebank.models.regulon.exemplars import EdgePosterior, Exemplars, make_exemplars
from tanglebank.models.regulon.profiles import Profiles, make_profiles, measurements, unit
from tanglebank.problems import Question

# Of a normal distribution, for a 90% interval.
QUANTILE = 1.645
# Regulators whose whitened activities correlate this well are one group.
ALIKE = 0.9


@dataclass(frozen=True, eq=False)
class Shared:
    genes: tuple[str, ...]
    profiles: Floats
    """(G, samples), whitened."""
    freedom: float
    own: Integers
    """(R,): each regulator's gene."""
    activities: Floats
    """(R, samples), whitened."""
    oriented: Floats
    """(R,): 1 if the regulator's mRNA says which way up its activity is, and else 0."""
    known: Edges
    """With their support."""
    exemplars: Exemplars
    regulons: Regulons


def shared_stage(series: Series, question: Question) -> Shared:
    profiles, genes = make_profiles(series), pd.Index(series.variables)
    whitened, own = profiles.whitened, genes.get_indexer(question.regulators)
    known = _known_edges(question, genes)
    activities, support, trust = fit_activities(whitened, own, known)
    priors, known = np.nan_to_num(known.weights, nan=trust), known._replace(weights=support)
    exemplars = make_exemplars(profiles, activities, own, known)

    mrnas = own_mrnas(own)
    loadings = common_profile(whitened, own, known.joined(mrnas))
    following = np.abs(likeness_to_others(whitened, loadings, mrnas)) * np.sqrt(profiles.freedom)
    by_mrna = np.vecdot(activities, whitened[own]) > ALIKE

    posterior = EdgePosterior(exemplars, activities, own, profiles.freedom)
    inferred = _inferred_edges(posterior, whitened, own, known, genes.get_indexer(question.targets))
    names = np.array(question.regulators, object)
    regulons = Regulons(
        samples=measurements(series)[0],
        activities=pd.DataFrame(_courses(profiles, own, known.joined(inferred)).T, columns=names),
        groups=_groups(activities, question.regulators),
        known=pd.DataFrame(
            {
                "regulator": names[known.regulators],
                "target": genes[known.genes],
                "prior": priors,
                "support": support,
            }
        ),
        trust=trust if question.believed_edges else None,
    )
    oriented = (by_mrna | (following > QUANTILE)).astype(float)
    return Shared(
        tuple(genes),
        whitened,
        profiles.freedom,
        own,
        activities,
        oriented,
        known,
        exemplars,
        regulons,
    )


def fit_targets(shared: Shared, question: Question) -> list[Fit]:
    """A known edge scores its support. An effect is a correlation with the activity."""
    genes, known = pd.Index(shared.genes), shared.known
    columns = genes[shared.own].get_indexer(question.regulators)
    posterior = EdgePosterior(shared.exemplars, shared.activities, shared.own, shared.freedom)
    margins = QUANTILE / np.sqrt(shared.freedom) * np.array([-1, 1])
    fits = []
    for gene, candidates in zip(
        genes.get_indexer(question.targets), question.candidates, strict=True
    ):
        scores, effects = posterior.of(gene, shared.profiles[gene])
        into = known.genes == gene
        scores[known.regulators[into]] = known.weights[into]
        intervals = np.tanh(np.arctanh(effects.clip(-0.999, 0.999))[:, None] + margins)
        either_way = np.abs(intervals).max(axis=1, keepdims=True) * [-1, 1]
        intervals = np.where(shared.oriented[:, None], intervals, either_way)
        scores, effects, intervals = (
            values[columns[candidates]].astype(np.float32)
            for values in (scores, effects * shared.oriented, intervals)
        )
        fits.append(Fit(scores, effects, effect_intervals=intervals))
    return fits


def _known_edges(question: Question, genes: pd.Index) -> Edges:
    stated = dict.fromkeys(question.believed_edges, np.nan) | dict(question.known)
    regulators, targets = pd.Index(question.regulators), set(question.targets)
    pairs = sorted(
        (regulator, target)
        for (regulator, target), probability in stated.items()
        if probability != 0
        and regulator != target
        and regulator in regulators
        and target in targets
    )
    return Edges(
        regulators.get_indexer([regulator for regulator, _ in pairs]),
        genes.get_indexer([target for _, target in pairs]),
        np.array([stated[pair] for pair in pairs], float),
    )


def _inferred_edges(
    posterior: EdgePosterior, profiles: Floats, own: Integers, known: Edges, targets: Integers
) -> Edges:
    """The new edges that are more probable than not."""
    found = []
    for gene in targets:
        scores = posterior.of(gene, profiles[gene])[0] * (own != gene)
        scores[known.regulators[known.genes == gene]] = 0
        likely = np.flatnonzero(scores > 0.5)
        found.append((likely, np.full(len(likely), gene), scores[likely]))
    return Edges(*map(np.concatenate, zip(*found, strict=True)))


def _courses(profiles: Profiles, own: Integers, targets: Edges) -> Floats:
    """(R, samples): the activities in the samples' own terms, with mean 0 and s.d. 1.

    Inferred targets inform these alone. Fed back into the scores, they let any set of genes that
    move together take a regulator over.
    """
    loadings = common_profile(profiles.whitened, own, targets.joined(own_mrnas(own)))
    return unit(loadings @ profiles.plain) * np.sqrt(profiles.plain.shape[1])


def _groups(activities: Floats, names: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    labels = connected_components(np.abs(activities @ activities.T) > ALIKE, directed=False)[1]
    groups = pd.Series(names).groupby(labels).agg(tuple)
    return tuple(group for group in groups if len(group) > 1)
