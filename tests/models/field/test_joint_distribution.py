"""The whole sampler keeps the joint distribution of parameters and records (Geweke 2004).

Each replicate draws everything from the model, and runs the chain on the records from there. What
it then holds is still a draw from the model, so no summary may have changed on average.
"""

import numba
import numpy as np
import pytest
from numpy.polynomial.legendre import legvander
from scipy.integrate import cumulative_trapezoid
from scipy.special import boxcox, expit, ndtr, ndtri
from scipy.stats import kstest

from models.field.prior_draws import (
    BREADTHS,
    USED_BANDS,
    Draws,
    are_stable,
    draw_prior,
    equations,
    tiny_community,
)
from models.field.tiny_surveys import CENTRE, FIRST_POWER, USUAL_POWER, random_modes, tiny_chain
from tanglebank.models.field import chain as chains
from tanglebank.models.field import normal, priors
from tanglebank.models.field.levels import Powers, draw_sites
from tanglebank.models.field.schedule import RESPONSES
from tanglebank.models.field.sites import make_sites

REPLICATES = 600
SITES = 9  # In each region.
OUTLIER_SHARE = (2.0, 14.0)
# A kind of record, the borders between the sizes that it tells apart, and the sites in each region
# and band.
KINDS = {
    "nothing but gaps": ("counts", [], [[5, 3, 1]]),
    "presence": ("presence", [0.0], [[5, 3, 1]]),
    "presence without coordinates": ("presence", [0.0], [[9, 0, 0]]),
    "counts": ("counts", np.log(np.arange(200) + 0.5) - 0.4, [[5, 3, 1]]),
    "cover and classes": ("cover", [-0.7, 0.2, 0.9, 1.6], [[5, 3, 1], [6, 2, 1]]),
    "amounts": ("amounts", np.arange(-2, 8, 0.01), [[5, 3, 1]]),
    "scores": ("scores", np.arange(-30, 30, 0.01), [[5, 3, 1]]),
}


def gradient_curves(gradient):
    legendre = legvander(gradient / np.hypot(1, gradient), 6) * np.sqrt(2 * np.arange(7) + 1)
    return np.ascontiguousarray([gradient, *legendre.T[2:]])


class Model:
    """Three species that respond to a gradient, to two curves of one family, and to the regions."""

    def __init__(self, observation, borders, counts, rng):
        self.observation, self.borders, self.rng = observation, np.array(borders), rng
        self.has_powers, regions = observation not in ("presence", "scores"), len(counts)
        self.community = tiny_community(counts, families=np.array([0, 0]))
        self.bands = [np.repeat(USED_BANDS, row) for row in counts]
        self.modes = random_modes(self.community, rng)
        self.rotations = np.array(
            [tile.loadings if tile.loadings.size else np.eye(SITES) for tile in self.modes]
        )
        self.known = np.vstack(
            [rng.standard_normal((2, regions * SITES)), np.eye(regions).repeat(SITES, axis=1)]
        )

    def level_borders(self, power):
        bent = self.borders if self.observation == "scores" else boxcox(np.exp(self.borders), power)
        return np.exp(-power * CENTRE) * bent

    def curves(self, gradient):
        return np.vstack([gradient_curves(gradient), self.known])

    def gradient_sds(self, spectrum):
        """(regions, modes)"""
        landscape = np.exp(spectrum[1] * BREADTHS[np.array(self.bands)])
        share = (1 - priors.LEAST_GRADIENT_NOISE) * expit(spectrum[0])
        return np.sqrt(1 - share + share * landscape / landscape.mean())

    def whiteners(self, draws):
        """(regions, modes, 3, 3): what turns each mode's x into standard normals."""
        by_band = np.zeros((8, len(self.bands), 3, 3))
        for band in USED_BANDS:
            system, covariance = equations(self.community, draws, band)
            by_band[band] = np.linalg.solve(np.linalg.cholesky(covariance), system)[0]
        return np.array([by_band[bands, region] for region, bands in enumerate(self.bands)])

    def new_chain(self, draws):
        """A chain that holds these parameters and a draw of the rest, on records from them."""
        rng, regions = self.rng, len(self.bands)
        spectrum = rng.normal(*np.transpose(priors.GRADIENT_SPECTRUM))
        in_modes = rng.normal(0, self.gradient_sds(spectrum))
        gradient = np.einsum("rsm,rm->rs", self.rotations, in_modes).ravel()
        variances = priors.RESPONSE_SCALE / rng.gamma(priors.RESPONSE_SHAPE, size=7)
        variances = np.concatenate([variances, variances[-1:], np.ones(regions)])
        means = np.append(rng.normal(0, priors.COMMON_RESPONSE_SD, 8), np.zeros(regions))
        slopes = rng.normal(means, np.sqrt(variances), (3, len(means)))
        x = np.linalg.solve(self.whiteners(draws), rng.standard_normal((regions, SITES, 3, 1)))
        levels = np.einsum("rsm,rmi->irs", self.rotations, x[..., 0]).reshape(3, -1)
        levels += slopes @ self.curves(gradient)

        share, powers = rng.beta(*OUTLIER_SHARE), np.full(3, FIRST_POWER)
        if self.has_powers:
            limits = (np.array(priors.POWER_RANGE) - USUAL_POWER) / priors.POWER_SD
            powers = USUAL_POWER + priors.POWER_SD * ndtri(rng.uniform(*ndtr(limits), 3))
        places = np.where(
            rng.random(levels.shape) < share,
            np.searchsorted(self.level_borders(FIRST_POWER), rng.standard_cauchy(levels.shape)),
            [np.searchsorted(self.level_borders(powers[i]), levels[i]) for i in range(3)],
        )
        sizes = np.hstack([-np.inf, self.borders, np.inf])[[places, places + 1]]
        sizes[:, 0, 0] = -np.inf, np.inf  # A gap.

        chain = tiny_chain(
            self.community,
            self.modes,
            self.known[:2],
            sizes,
            levels,
            gradient[None],
            self.observation,
            rng,
        )
        state, responses = chain.state, chain.responses
        chain.outliers.share[:], chain.powers.powers[:] = share, powers
        chain.sites.bounds[:] = chain.records.start.scale.levels(chain.powers.sizes, powers)
        held = state.shared, state.linked, state.roles, state.regions.effects
        for array, value in zip(
            (*held, state.regions.spectra, state.spectrum_sds), draws, strict=True
        ):
            array[:] = value[0]
        responses.slopes[:], responses.means[:], responses.variances[:] = slopes, means, variances
        responses.gradient_spectra[:] = spectrum
        return chain

    def summaries(self, chain):
        state, responses, regions = chain.state, chain.responses, len(self.bands)
        held = state.shared, state.linked, state.roles, state.regions.effects
        draws = Draws(
            *(array[None] for array in (*held, state.regions.spectra, state.spectrum_sds))
        )
        levels, [gradient] = chain.levels, chain.gradients
        x = (levels - responses.slopes @ self.curves(gradient)).reshape(3, regions, SITES)
        white = np.einsum("rmji,rsm,irs->jrm", self.whiteners(draws), self.rotations, x)
        in_modes = np.einsum("rsm,rs->rm", self.rotations, gradient.reshape(regions, SITES))
        deviations = (responses.slopes - responses.means) / np.sqrt(responses.variances)
        signed = [
            (state.shared - self.community.prior[0]) / self.community.prior[1],
            state.regions.effects[0][[0, 1], [1, 2]],
            state.regions.spectra.mean(axis=(0, 1)),
            responses.means[[0, 1, 6]],
            responses.gradient_spectra[0],
            deviations.mean(axis=0)[[0, 1, 6, 8]],
            white.mean(axis=(1, 2)),
            [(chain.powers.powers - USUAL_POWER).mean()] * self.has_powers,
        ]
        others = [
            (white**2).mean(axis=(0, 1)),
            [(white**2).mean(), (white[0] * white[1]).mean(), (deviations**2).mean()],
            ((in_modes / self.gradient_sds(responses.gradient_spectra[0])) ** 2).mean(axis=0),
            np.log(responses.variances[[0, 1, 6]]),
            [
                (white[..., 5:] ** 2).mean(),
                np.tanh(self.curves(gradient)[1:6] @ gradient / 9).mean(),
            ],
            [state.linked.mean(), *chain.outliers.share, np.tanh(levels).mean()],
        ]
        return np.concatenate([*signed, *map(np.abs, signed), *others])


@pytest.mark.parametrize("kind", KINDS)
def test_the_chain_keeps_the_joint_distribution(kind, monkeypatch):
    monkeypatch.setattr(chains, "OUTLIER_SHARE", OUTLIER_SHARE)
    monkeypatch.setattr(chains, "SWEEPS_PER_RESCALING", 1)
    model = Model(*KINDS[kind], np.random.default_rng(1))
    draws = draw_prior(model.community, REPLICATES, model.rng)
    changes = []
    for replicate in np.flatnonzero(are_stable(model.community, draws)):
        chain = model.new_chain(Draws(*(array[[replicate]] for array in draws)))
        before = model.summaries(chain)
        chain.advance(RESPONSES, 0)
        chain.run(6)
        changes.append(model.summaries(chain) - before)
    errors = np.std(changes, axis=0) / np.sqrt(len(changes))
    assert (errors > 0).all()
    assert np.abs(np.mean(changes, axis=0) / errors).max() < 4


def test_a_gradient_s_steps_reach_its_exact_distribution():
    """At many sites with one density."""
    rng, sites, grid = np.random.default_rng(1), 8000, np.linspace(-6, 6, 2001)
    slopes, seen = rng.normal(0, [0.3, 0.8, 0.3, 0.2, 0.2, 0.1], (4, 6)), rng.standard_normal(4)
    values, levels = rng.standard_normal((1, sites)), seen[:, None].repeat(sites, axis=1)
    bounds = np.array([levels, levels])
    held = make_sites(levels, values, values[:0], bounds, 0 * levels, np.array([0, sites // 8]))
    held.values[:4], held.pulls[4] = levels - slopes @ gradient_curves(values[0]), 0.2
    held.precisions[0] = np.diag([1, 1, 1, 1, 1.5])
    for _ in range(60):
        draw_sites(held, slopes, 0.0, Powers(seen, bounds, seen, seen, 0.0), False, rng)
    values = held.values[4]
    misfits = ((seen[:, None] - slopes @ gradient_curves(grid)) ** 2).sum(axis=0)
    exact = cumulative_trapezoid(np.exp(0.2 * grid - 0.75 * grid**2 - misfits / 2), initial=0)
    assert kstest(values, lambda value: np.interp(value, grid, exact / exact[-1])).pvalue > 0.01


def test_the_normal_distribution_and_its_inverse():
    @numba.njit
    def both(values, masses):
        return [normal.below(value) for value in values], [normal.quantile(p) for p in masses]

    values = np.linspace(-37, 5, 400)
    masses = np.concatenate([np.geomspace(1e-300, 0.5, 200), np.linspace(0.5, 0.999, 50)])
    below, quantiles = both(values, masses)
    assert below == pytest.approx(ndtr(values), rel=1e-7, abs=0)
    assert quantiles == pytest.approx(ndtri(masses), abs=1e-6)
