"""What is kept of the chains, for the model to predict with."""

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.lanes import LANES
from tanglebank.data import Survey
from tanglebank.models.field.cells import Regions
from tanglebank.models.field.chain import Chain
from tanglebank.models.field.community import Records
from tanglebank.models.field.curves import CURVES
from tanglebank.models.field.kriging import make_kriging
from tanglebank.models.field.posterior import Draw, Posterior

FEWEST_DRAWS, MOST_DRAWS = 4, 48
MOST_BYTES = 8e6
# Of a larger survey, only so many values of x are kept in a draw, at sites spread over it.
MOST_KEPT = 1_000_000
MOST_DISTINCT_RECORDS = 1000
LARGEST_HALF = float(np.finfo(np.float16).max)


def draws_wanted(chain: Chain) -> int:
    kept = min(chain.sites.levels.size, MOST_KEPT)
    size = 2 * kept + 4 * (chain.responses.slopes.size + chain.sites.precisions.size)
    return int(np.clip(MOST_BYTES / size, FEWEST_DRAWS, MOST_DRAWS))


def take_draw(chain: Chain, labels: Integers) -> Draw:
    counts, slopes = chain.layout.community.counts, chain.responses.slopes
    regions, random, _ = chain.responses.precisions.shape
    bands = chain.responses.precisions.reshape(regions, random, random, LANES).transpose(0, 3, 1, 2)
    variances = np.linalg.inv(bands).diagonal(axis1=2, axis2=3)
    x = chain.levels - slopes @ chain.curves
    deviations = np.vstack([x, chain.gradients])[:, _kept_sites(chain.records)]
    precisions = np.einsum("rg,rgij->rij", counts / counts.sum(axis=1, keepdims=True), bands)
    return Draw(
        powers=chain.powers.powers.copy(),
        slopes=slopes.astype(np.float32),
        labels=labels.astype(np.int8),
        deviations=deviations.clip(-LARGEST_HALF, LARGEST_HALF).astype(np.float16),
        spectra=np.einsum("rg,rgi->ig", counts / counts.sum(axis=0).clip(min=1), variances),
        precisions=precisions.astype(np.float32),
        outlier_share=float(chain.outliers.share[0]),
        shares=_shares(chain, x, variances, 1 / bands.diagonal(axis1=2, axis2=3)),
    )


def _shares(chain: Chain, x: Floats, variances: Floats, given_others: Floats) -> Floats:
    """(5, S): of the variance of the levels, in the order of SOURCES.

    `variances` (R, G, K) are those in a mode, and `given_others` what the other species leave of
    them. That part is divided as the species' own spectrum is, between its landscape and noise.
    """
    species, state, counts = len(x), chain.state, chain.layout.community.counts
    own_precisions = state.regions.precisions.reshape(len(counts), species, LANES).mT
    noise_shares = own_precisions * np.exp(state.regions.spectra[:, None, :, 0])
    whole, own, noise = (
        np.einsum("rg,rgi->i", counts, each)
        for each in (
            variances[..., :species],
            given_others[..., :species],
            given_others[..., :species] * noise_shares,
        )
    )
    curves, ends = chain.curves, [CURVES * len(chain.gradients), -len(counts)]
    gradients, environment, regions = (
        slopes @ rows
        for slopes, rows in zip(
            np.hsplit(chain.responses.slopes, ends), np.vsplit(curves, ends), strict=True
        )
    )
    unit = x.var(axis=1) / whole
    space = unit * (own - noise) + regions.var(axis=1)
    parts = np.array(
        [environment.var(axis=1), space, gradients.var(axis=1), unit * (whole - own), unit * noise]
    ).clip(min=0)
    return np.asarray(parts / parts.sum(axis=0))


def make_posterior(
    survey: Survey, species: list[str], records: Records, regions: Regions, draws: list[Draw]
) -> Posterior:
    scale, kept, places = records.start.scale, _kept_sites(records), survey.sites.to_numpy(float)
    values = [each[_spread(len(each), MOST_DISTINCT_RECORDS)] for each in scale.values]
    return Posterior(
        species=species,
        scale=scale._replace(values=values),
        curves=records.curves,
        regions=regions._replace(labels=regions.labels[:0]),
        places=places[kept],
        kriging=None if records.space.is_flat else make_kriging(records.space, places, kept),
        draws=draws,
    )


def _kept_sites(records: Records) -> Integers:
    species, sites = records.start.levels.shape
    return _spread(sites, MOST_KEPT // species)


def _spread(count: int, most: int) -> Integers:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
