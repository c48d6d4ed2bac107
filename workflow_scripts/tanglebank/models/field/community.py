"""All that the sampler needs to know of a survey and of the edges in question."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data import Survey
from tanglebank.models.field.modes import Modes, spatial_modes
from tanglebank.models.field.priors import FORBIDDEN, FREE, OUTLIER_SHARE, REQUIRED, shared_prior
from tanglebank.problems import Question
from tanglebank.problems.neighbours import Neighbourhood
from tanglebank.problems.problem import standardised

# Added before taking logs, as a share of the species' mean abundance where it is present.
OFFSET = 0.1
# An absence stands for any level too low to be seen. A species that is nearly always absent gets
# this much more variance, or two rare ones would be linked by meeting once.
ABSENCE_VARIANCE = 0.25
# So that outliers do not set a species' level and scale, this share at each end is drawn in.
EXTREME_SHARE = 0.025
# A species that is absent from more sites than this is patchy: to be absent or present is ordinary,
PATCHY_SHARE = 0.2
# and only a swarm, of this many times its mean abundance where present, may be an outlier.
SWARM = 10.0
# Below this leverage, the environment explains a site whatever its values.
LEAST_LEVERAGE = 0.01


class Community(NamedTuple):
    """For S species in G bands of spatial modes. Matrices are indexed (target, regulator)."""

    counts: Floats
    """(G,): the modes in each band."""
    breadths: Floats
    """(G,)"""
    levels: Floats
    """(S,): mean log abundances about their mean, or zeros if the values are not abundances."""
    are_abundances: bool
    rules: Integers
    """(S, S): FORBIDDEN, FREE or REQUIRED."""
    prior: Floats
    """(2, shared parameters): means and s.d.s."""


class Observations(NamedTuple):
    """What was seen at the sites: log abundances, scaled to a typical variance of 1.

    Sites are in the order of `modes.sites`.
    """

    modes: Modes
    coordinates: Floats
    """(tiles, S, modes): of the values less `gross_errors`."""
    gross_errors: Floats
    """(sites, S): where chains start. A wild value would otherwise put its neighbours in doubt."""
    absence_variances: Floats
    """(S,)"""
    doubtful: Mask
    """(sites, S): the values that may be outliers."""
    outlier_share: tuple[float, float]
    """The parameters of its beta prior."""


def make_community(
    survey: Survey, question: Question, *, spatial: bool
) -> tuple[Community, Observations]:
    """Species are the question's variables. Unless `spatial`, all sites count as one place."""
    names, places = question.variables, survey.sites.to_numpy()
    places = places if survey.has_coordinates else np.zeros((len(places), 2))
    neighbourhood = Neighbourhood(places, survey.radius)
    environment = neighbourhood.filled(survey.levels[list(survey.environment)].to_numpy())
    values = neighbourhood.filled(survey.levels[names].to_numpy())
    values = np.expm1(values) if survey.transform == "log1p" else values
    are_abundances = bool(values.min() >= 0)
    absent, doubtful = np.zeros(len(names)), np.ones(values.shape, dtype=bool)
    if are_abundances:
        absent = (values == 0).mean(axis=0)
        usual = np.array([_tamed(column[column > 0]).mean() for column in values.T])
        doubtful = (absent <= PATCHY_SHARE) | (values > SWARM * usual)
        values = np.log(values + OFFSET * usual)
    tamed = _tamed(values)
    far_out = np.abs(values - tamed) > np.ptp(tamed, axis=0)
    # Were the rest outliers, a species that often has one same value would be left no variance.
    tied = [np.unique(column, return_counts=True)[1].max() / len(column) for column in values.T]
    doubtful &= (absent > PATCHY_SHARE) | np.less_equal(tied, PATCHY_SHARE) | far_out
    levels, absence_variances = tamed.mean(axis=0), ABSENCE_VARIANCE * absent**2

    modes = spatial_modes(places * spatial, standardised(environment))
    log_sds = _log_sds(modes, tamed - levels, absence_variances)
    # Log abundances share a scale. Other values need not.
    sds = np.exp(np.full_like(log_sds, log_sds.mean()) if are_abundances else log_sds)
    community = Community(
        counts=modes.counts,
        breadths=modes.breadths,
        levels=(levels - levels.mean()) * are_abundances,
        are_abundances=are_abundances,
        rules=_rules(question),
        prior=shared_prior(question.candidates.sum(axis=1).mean()),
    )
    doubtful[modes.sites[modes.leverages.sum(axis=1) < LEAST_LEVERAGE]] = False
    gross = (values - tamed) * (doubtful & far_out)
    return community, Observations(
        modes=modes,
        coordinates=modes.coordinates((values - gross - levels) / sds),
        gross_errors=gross[modes.sites] / sds,
        absence_variances=absence_variances / sds**2,
        doubtful=doubtful[modes.sites],
        outlier_share=OUTLIER_SHARE,
    )


def _tamed(values: Floats) -> Floats:
    """Each column with its extremes drawn in, unless that would leave it constant."""
    low, high = np.quantile(values, [EXTREME_SHARE, 1 - EXTREME_SHARE], axis=0, method="nearest")
    return np.where(low < high, values.clip(low, high), values)


def _log_sds(modes: Modes, values: Floats, absence_variances: Floats) -> Floats:
    """(S,): the mean, over the modes, of the log s.d. in their band."""
    squares = sum(
        np.array([band.sum(axis=1) for band in np.hsplit(tile**2, starts)[1:-1]])
        for tile, starts in zip(modes.coordinates(values), modes.band_starts, strict=True)
    )
    variances = squares / modes.counts.clip(min=1)[:, None] + absence_variances
    # The floor is for a species that the environment explains entirely.
    variances = variances.clip(min=1e-12 * values.var(axis=0))
    return np.average(np.log(variances), axis=0, weights=modes.counts) / 2


def _rules(question: Question) -> Integers:
    names = question.variables
    rules = np.full((len(names), len(names)), FORBIDDEN)
    rows, columns = (np.searchsorted(names, own) for own in (question.targets, question.regulators))
    rules[rows[:, None], columns] = np.select(
        [question.required, question.candidates], [REQUIRED, FREE], FORBIDDEN
    )
    return rules
