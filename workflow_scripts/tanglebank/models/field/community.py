"""All that the sampler needs to know of a survey and of the edges in question."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logit

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.lanes import whole_lanes
from tanglebank.data import Survey
from tanglebank.models.field import priors
from tanglebank.models.field.curves import environment_curves, indicators
from tanglebank.models.field.modes import Modes, spatial_modes
from tanglebank.models.field.scales import NO_BOUND, Scales, learn_scales
from tanglebank.problems import Question

# In a larger community, the regulators' pasts would take most of the time.
MOST_SPECIES_WITH_PASTS = 50
NEIGHBOURS = 4
INTERCEPT = -1


class Records(NamedTuple):
    """A survey of S species at n sites, before it is divided into regions."""

    scales: Scales
    places: Floats
    """(n, 2), or (n, 0) to leave space out."""
    curves: Floats
    """(curves, n): of the environment and the effort, and an indicator of each group."""
    families: Integers
    """(curves,): the curves of one family, such as the years, are alike in importance."""
    observation: str
    """As in `Survey`, but any coding of two values is `presence`."""


class Tile(NamedTuple):
    """A part of one region. Its n sites are padded to N, a whole number of lanes."""

    region: int
    loadings: Floats
    """(n, n), as in `Modes`."""
    band_starts: Integers
    lower: Floats
    """(S, N): bounds on the levels."""
    upper: Floats
    outlier_chances: Floats
    """(S, N): that an outlier falls within the bounds."""
    curves: Floats
    """(known curves, N)"""
    curves_in_modes: Floats
    """(n, known curves)"""


class Community(NamedTuple):
    """For S species in R regions and G bands of modes. Matrices are indexed (target, regulator)."""

    counts: Floats
    """(R, G): the modes in each band."""
    breadths: Floats
    """(G,)"""
    abundances: Floats
    """(S,): log mean abundances about their mean, or zeros if they say nothing of growth."""
    units: Floats
    """(S,), as in `Scales`."""
    has_growth: bool
    has_pasts: bool
    rules: Integers
    """(S, S): FORBIDDEN, FREE or REQUIRED."""
    beliefs: Integers
    """(S, S), symmetric: USUAL, BELIEVED or STATED."""
    stated_log_odds: Floats
    """(S, S), symmetric."""
    prior: Floats
    """(2, shared parameters): means and s.d.s."""
    gradients: int
    families: Integers
    """(known curves,): as in `Records`, and then INTERCEPT for each region."""


class Layout(NamedTuple):
    """A survey as its chains share it."""

    community: Community
    tiles: list[Tile]
    modes: list[Modes]
    """Of each tile."""
    levels: Floats
    """(S, n): where chains start."""


def read_records(survey: Survey, species: list[str], *, spatial: bool) -> Records:
    environment = survey.levels[list(survey.environment)]
    known = environment.fillna(environment.mean()).to_numpy()
    if survey.effort is not None:
        known = np.column_stack([np.log(survey.effort), known])
    smooth = environment_curves(known)
    groups = [indicators(codes.to_numpy()) for _, codes in survey.groups.items()]
    curves = np.vstack([smooth, *groups])
    sizes = [1] * len(smooth) + [len(rows) for rows in groups]

    places = survey.sites.to_numpy(float)[:, : 2 * spatial]
    nearby = np.empty((len(places), 0), np.int64)
    if places.size and (extent := np.ptp(places, axis=0).max()):
        unitless = ((places - places.min(axis=0)) / extent).round(9)
        found = KDTree(unitless).query(unitless, NEIGHBOURS + 1)[1]
        # At a repeated place, a site need not be the first that is found.
        is_self = found == np.arange(len(found))[:, None]
        nearby = np.take_along_axis(found, is_self.argsort(axis=1, kind="stable"), 1)[:, :-1]
    values = survey.observed[species].to_numpy(float).T
    scales = learn_scales(values, curves, nearby, powered=survey.observation != "scores")
    families = np.repeat(np.arange(len(sizes)), sizes)
    two_valued = survey.observed[species].nunique().max() <= 2
    observation = "presence" if two_valued else survey.observation
    return Records(scales, places, curves, families, observation)


def make_layout(records: Records, question: Question, regions: Integers) -> Layout:
    """Species are in the order of `question.variables`, and `regions` (n,) count from 0."""
    modes, breadths = spatial_modes(records.places, regions)
    scales, region_count = records.scales, int(regions.max()) + 1
    counts = np.zeros((region_count, len(breadths)))
    for tile in modes:
        counts[tile.region] += np.diff(tile.band_starts)
    species, has_growth = (
        len(scales.units),
        bool(records.observation in ("counts", "amounts") and region_count == 1),
    )
    rules, beliefs, stated_log_odds = _knowledge(question)
    prior = priors.shared_prior(
        question.candidates.sum(axis=1).mean(), records.observation, regional=region_count > 1
    )
    community = Community(
        counts=counts,
        breadths=breadths,
        abundances=(scales.log_means - scales.log_means.mean()) * has_growth,
        units=scales.units,
        has_growth=has_growth,
        has_pasts=species <= MOST_SPECIES_WITH_PASTS,
        rules=rules,
        beliefs=beliefs,
        stated_log_odds=stated_log_odds,
        prior=prior,
        gradients=0,
        families=np.append(records.families, [INTERCEPT] * region_count).astype(np.int64),
    )
    curves = np.vstack([records.curves, indicators(regions)])
    widths = priors.OUTLIER_SCALE * scales.guesses.std(axis=1, keepdims=True).clip(min=1)
    chances = (np.arctan(scales.upper / widths) - np.arctan(scales.lower / widths)) / np.pi
    tiles = [make_tile(tile, scales.lower, scales.upper, chances, curves) for tile in modes]
    return Layout(community, tiles, modes, scales.guesses)


def make_tile(modes: Modes, lower: Floats, upper: Floats, chances: Floats, curves: Floats) -> Tile:
    own = curves[:, modes.sites].T
    return Tile(
        modes.region,
        np.ascontiguousarray(modes.loadings, np.float32),
        modes.band_starts,
        padded(lower[:, modes.sites], -NO_BOUND),
        padded(upper[:, modes.sites], NO_BOUND),
        padded(chances[:, modes.sites]),
        padded(own.T),
        np.ascontiguousarray(modes.loadings.T @ own if modes.loadings.size else own),
    )


def padded(values: Floats, filling: float = 0.0) -> Floats:
    """With rows of whole lanes."""
    result = np.full((len(values), whole_lanes(values.shape[1])), filling)
    result[:, : values.shape[1]] = values
    return result


def _knowledge(question: Question) -> tuple[Integers, Integers, Floats]:
    """`rules`, `beliefs` and `stated_log_odds`. Of two stated probabilities, the larger counts."""
    names = question.variables
    at = np.ix_(
        np.searchsorted(names, question.targets), np.searchsorted(names, question.regulators)
    )
    given, believed = np.zeros((len(names),) * 2), np.zeros((len(names),) * 2, bool)
    given[at], believed[at] = question.priors, question.believed
    rules = np.select([given == 0, given == 1], [priors.FORBIDDEN, priors.REQUIRED], priors.FREE)
    stated = np.where(rules == priors.FREE, given, np.nan)
    stated = np.fmax(stated, stated.T)
    beliefs = np.select(
        [np.isfinite(stated), believed | believed.T], [priors.STATED, priors.BELIEVED], priors.USUAL
    )
    return rules, beliefs, np.nan_to_num(logit(stated))
