"""All that the sampler needs to know of a survey and of the edges in question."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import logit

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.lanes import LANES, whole_lanes
from tanglebank.data import Survey
from tanglebank.models.field import priors
from tanglebank.models.field.curves import Curves, learn_curves
from tanglebank.models.field.modes import Modes, Space
from tanglebank.models.field.scale_search import Start, search_scales
from tanglebank.problems import Question

# In a larger community, the regulators' pasts would take most of the time.
MOST_SPECIES_WITH_PASTS = 50
# With fewer sites for each species, a survey cannot show how effects fade at fine scales.
SITES_FOR_FADING = 10
NEIGHBOURS = 4
INTERCEPT = -1


class Records(NamedTuple):
    """A survey of S species at n sites, before it is divided into regions."""

    space: Space
    curves: Curves
    known: Floats
    """(known curves, n): those curves at the sites."""
    start: Start
    sizes: Floats
    """(2, S, n): the bounds on them."""
    observation: str
    """As in `Survey`, but any coding of two values is `presence`."""


class Community(NamedTuple):
    """For S species in R regions and G bands of modes. Matrices are indexed (target, regulator)."""

    counts: Floats
    """(R, G): the modes in each band."""
    breadths: Floats
    """(G,)"""
    abundances: Floats
    """(S,): log mean abundances about their mean, or zeros if they say nothing of growth."""
    units: Floats
    """(S,), as in `Start`."""
    has_growth: bool
    has_pasts: bool
    is_acyclic: bool
    """Whether the first effects of open pairs may form no cycle."""
    rules: Integers
    """(S, S): FORBIDDEN, FREE or REQUIRED."""
    beliefs: Integers
    """(S, S), symmetric: USUAL, BELIEVED or STATED."""
    stated_log_odds: Floats
    """(S, S), symmetric."""
    prior: Floats
    """(2, shared parameters): means and s.d.s."""
    families: Integers
    """(known curves,): as in `Curves`, and then INTERCEPT for each region."""


class Tiles(NamedTuple):
    """The T parts of the regions, each with its own modes."""

    regions: Integers
    """(T,)"""
    band_starts: Integers
    """(T, G + 1): among the columns, which number a tile's modes as well as its sites."""
    loadings: NDArray[np.float32]
    """Those of `Modes`, end to end."""
    offsets: Integers
    """(T + 1,): where each tile's loadings begin, and the last end."""


class Layout(NamedTuple):
    """A survey in regions, with its n sites among the N columns of sites.py."""

    community: Community
    tiles: Tiles
    starts: Integers
    """As in `Sites`."""
    columns: Integers
    """(n,): each site's."""
    regions: Integers
    """(n,)"""
    curves: Floats
    """(known curves, n), with an indicator of each region last."""
    curves_in_modes: Floats

    def arranged(self, values: Floats, filling: float | Floats = 0.0) -> Floats:
        """(..., N), from (..., n)."""
        result = np.full((*values.shape[:-1], LANES * self.starts[-1]), filling)
        result[..., self.columns] = values
        return result


def read_records(survey: Survey, species: list[str], *, spatial: bool) -> Records:
    space, curves = Space(survey.sites.to_numpy(float)[:, : 2 * spatial]), learn_curves(survey)
    nearby = np.empty((len(space.places), 0), np.int64)
    if not space.is_flat:
        found = KDTree(space.places).query(space.places, NEIGHBOURS + 1)[1]
        # At a repeated place, a site need not be the first that is found.
        is_self = found == np.arange(len(found))[:, None]
        nearby = np.take_along_axis(found, is_self.argsort(axis=1, kind="stable"), 1)[:, :-1]
    values, known = survey.observed[species].to_numpy(float).T, curves.at(survey)
    start = search_scales(values, survey.effort, survey.observation, known, nearby)
    observation = "presence" if start.scale.is_two_valued else survey.observation
    sizes = start.scale.bounds(values, survey.effort)
    return Records(space, curves, known, start, sizes, observation)


def make_community(records: Records, question: Question, *, regional: bool) -> Community:
    """Before it is laid out. Species are in the order of `question.variables`."""
    (species, sites), observation = records.start.levels.shape, records.observation
    spatial, log_means = not records.space.is_flat, records.start.log_means
    has_growth = observation in ("counts", "amounts") and not regional
    fading = spatial and observation != "presence" and sites >= SITES_FOR_FADING * species
    fading &= not regional
    rules, beliefs, stated_log_odds = _knowledge(question)
    candidates = question.candidates.sum(axis=1).mean()
    return Community(
        counts=np.empty((0, LANES)),
        breadths=records.space.breadths,
        abundances=(log_means - log_means.mean()) * has_growth,
        units=records.start.units,
        has_growth=has_growth,
        has_pasts=fading and species <= MOST_SPECIES_WITH_PASTS,
        is_acyclic=regional,
        rules=rules,
        beliefs=beliefs,
        stated_log_odds=stated_log_odds,
        prior=priors.shared_prior(
            candidates, observation, spatial=spatial, fading=fading, regional=regional
        ),
        families=records.curves.families,
    )


def lay_out(community: Community, modes: list[Modes], known: Floats) -> Layout:
    """With the tiles in the order of their regions, and the `known` curves at the sites."""
    columns, regions = np.empty((2, known.shape[1]), np.int64)
    counts, ends = np.zeros((modes[-1].region + 1, LANES)), [0]
    for tile in modes:
        counts[tile.region] += np.diff(tile.band_starts)
        regions[tile.sites] = tile.region
    starts = np.cumsum([0, *(whole_lanes(int(row.sum())) for row in counts)])
    curves = np.vstack([known, np.eye(len(counts))[:, regions]])
    in_modes, band_starts = curves.copy(), []
    for tile in modes:
        band_starts.append(max(ends[-1], starts[tile.region]) + tile.band_starts)
        ends.append(band_starts[-1][-1])
        columns[tile.sites] = np.arange(band_starts[-1][0], ends[-1])
        if tile.loadings.size:
            in_modes[:, tile.sites] = curves[:, tile.sites] @ tile.loadings
    tiles = Tiles(
        np.array([tile.region for tile in modes]),
        np.array(band_starts),
        np.concatenate([tile.loadings.ravel() for tile in modes], dtype=np.float32),
        np.cumsum([0, *(tile.loadings.size for tile in modes)]),
    )
    community = community._replace(
        counts=counts,
        has_growth=community.has_growth and len(counts) == 1,
        families=np.append(community.families, [INTERCEPT] * len(counts)).astype(np.int64),
    )
    return Layout(community, tiles, starts // LANES, columns, regions, curves, in_modes)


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
