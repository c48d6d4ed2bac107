"""All that the sampler needs to know of a survey and of the edges in question."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.models.field.modes import Modes, spatial_modes
from tanglebank.models.field.priors import FORBIDDEN, FREE, OUTLIER_SHARE, REQUIRED, shared_prior
from tanglebank.problems import Problem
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


def species_in(problems: Sequence[Problem]) -> list[str]:
    return sorted({name for problem in problems for name in (problem.target, *problem.regulators)})


def make_community(problems: Sequence[Problem], *, spatial: bool) -> tuple[Community, Observations]:
    """Species are in the order of `species_in`. Unless `spatial`, all sites count as one place."""
    census, names = problems[0].census, species_in(problems)
    assert census is not None
    values = np.column_stack([census.levels[name] for name in names])
    are_abundances = bool(values.min() >= 0)
    absent, doubtful = np.zeros(len(names)), np.ones(values.shape, dtype=bool)
    if are_abundances:
        absent = (values == 0).mean(axis=0)
        usual = np.array([_tamed(column[column > 0]).mean() for column in values.T])
        doubtful = (absent <= PATCHY_SHARE) | (values > SWARM * usual)
        values = np.log(values + OFFSET * usual)
    tamed = _tamed(values)
    levels, absence_variances = tamed.mean(axis=0), ABSENCE_VARIANCE * absent**2

    modes = spatial_modes(census.places * spatial, standardised(census.environment))
    log_sds = _log_sds(modes, tamed - levels, absence_variances)
    # Log abundances share a scale. Other values need not.
    sds = np.exp(np.full_like(log_sds, log_sds.mean()) if are_abundances else log_sds)
    community = Community(
        counts=modes.counts,
        breadths=modes.breadths,
        levels=(levels - levels.mean()) * are_abundances,
        are_abundances=are_abundances,
        rules=_rules(problems, names),
        prior=shared_prior(float(np.mean([len(problem.regulators) for problem in problems]))),
    )
    doubtful[modes.sites[modes.leverages.sum(axis=1) < LEAST_LEVERAGE]] = False
    gross = (values - tamed) * (doubtful & (np.abs(values - tamed) > np.ptp(tamed, axis=0)))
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


def _rules(problems: Sequence[Problem], names: list[str]) -> Integers:
    rules = np.full((len(names), len(names)), FORBIDDEN)
    for problem in problems:
        required = False if problem.priors is None else problem.priors == 1
        regulators = np.searchsorted(names, problem.regulators)
        rules[names.index(problem.target), regulators] = np.where(required, REQUIRED, FREE)
    return rules
