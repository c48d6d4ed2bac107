"""All that the sampler needs to know of a survey and of the edges in question."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.fields.modes import spatial_bands
from tanglebank.fields.priors import FORBIDDEN, FREE, REQUIRED, shared_prior
from tanglebank.problems import Problem
from tanglebank.problems.problem import standardised

# Added before taking logs, as a share of the species' mean abundance where it is present.
OFFSET = 0.1
# An absence stands for any level too low to be seen. A species that is nearly always absent gets
# this much more variance, or two rare ones would be linked by meeting once.
ABSENCE_VARIANCE = 0.25


class Community(NamedTuple):
    """For S species in G bands of spatial modes. Matrices are indexed (target, regulator)."""

    coordinates: Floats
    """(S, modes): log abundances, scaled to a typical variance of 1."""
    starts: Integers
    """(G + 1,): the first mode of each band."""
    scatter: Floats
    """(S, S, G): the coordinates' sums of products, with the variance of absences."""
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


def species_in(problems: Sequence[Problem]) -> list[str]:
    return sorted({name for problem in problems for name in (problem.target, *problem.regulators)})


def make_community(problems: Sequence[Problem], *, spatial: bool) -> Community:
    """Species are in the order of `species_in`. Unless `spatial`, all sites count as one place."""
    census, names = problems[0].census, species_in(problems)
    assert census is not None
    values = np.column_stack([census.levels[name] for name in names])
    are_abundances = bool(values.min() >= 0)
    absent = np.zeros(len(names))
    if are_abundances:
        absent = (values == 0).mean(axis=0)
        values = np.log(values + OFFSET * values.mean(axis=0) / (1 - absent))
    levels = values.mean(axis=0)

    coordinates, starts, breadths = spatial_bands(
        census.places * spatial, values - levels, standardised(census.environment)
    )
    counts = np.diff(starts).astype(float)
    scatter = np.stack([band @ band.T for band in np.hsplit(coordinates, starts[1:-1])], axis=-1)
    scatter += np.diag(ABSENCE_VARIANCE * absent**2)[..., None] * counts
    # The floor is for a species that the environment explains entirely.
    variances = np.maximum(scatter.diagonal().T / counts, 1e-12 * values.var(axis=0)[:, None])
    log_sds = np.average(np.log(variances), axis=1, weights=counts) / 2
    # Log abundances share a scale. Other values need not.
    sds = np.exp(np.full_like(log_sds, log_sds.mean()) if are_abundances else log_sds)
    return Community(
        coordinates=coordinates / sds[:, None],
        starts=starts,
        scatter=scatter / np.outer(sds, sds)[..., None],
        counts=counts,
        breadths=breadths,
        levels=(levels - levels.mean()) * are_abundances,
        are_abundances=are_abundances,
        rules=_rules(problems, names),
        prior=shared_prior(float(np.mean([len(problem.regulators) for problem in problems]))),
    )


def _rules(problems: Sequence[Problem], names: list[str]) -> Integers:
    rules = np.full((len(names), len(names)), FORBIDDEN)
    for problem in problems:
        required = False if problem.priors is None else problem.priors == 1
        regulators = np.searchsorted(names, problem.regulators)
        rules[names.index(problem.target), regulators] = np.where(required, REQUIRED, FREE)
    return rules
