"""One chain: where it starts, how it settles, and how it passes to other regions."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.lanes import aligned_zeros
from tanglebank.models.field.community import Layout, Records
from tanglebank.models.field.jumps import Tally
from tanglebank.models.field.levels import Powers
from tanglebank.models.field.priors import OUTLIER_SHARE
from tanglebank.models.field.responses import make_responses
from tanglebank.models.field.rotation import Rotated
from tanglebank.models.field.schedule import (
    LINKS,
    RESPONSES,
    SITES,
    SWEEPS_PER_THOROUGH,
    Outliers,
    Plan,
    advance,
)
from tanglebank.models.field.sites import make_sites
from tanglebank.models.field.spectra import tune_steps
from tanglebank.models.field.state import make_state

SETTLING_STEPS = 20
# The shares of the likelihood under which links first form. Born of all of it, they would keep
# whichever directions they had by chance, and need further links to make up for them.
HEATS = np.geomspace(0.05, 1, 8)
# In regions, a link needs more evidence, and none forms under the least of those.
REGIONAL_HEATS = np.geomspace(0.25, 0.8, len(HEATS))
TUNING_ROUNDS = 3
# A pair that is linked for this share of the warm-up is visited in every sweep.
BUSY_SHARE = 0.05
# A joint move's time grows with the species' cube. Below twice this many, every sweep has some.
FEW_SPECIES = 15
SWEEPS_PER_RESCALING = 6
NO_BOUNDS = np.array([-np.inf, np.inf])[:, None, None]


class Averages(NamedTuple):
    """Over some sweeps, in the terms of `Tally`."""

    links: Floats
    """(S, S), symmetric."""
    moments: Floats
    regional: Floats
    evidence: Floats
    """(2,): the log likelihood and its square."""


class Chain:
    def __init__(
        self,
        records: Records,
        layout: Layout,
        gradients: Floats,
        stretch: int,
        rng: np.random.Generator,
    ) -> None:
        """Without links, and with these `gradients` (H, n). The sites are visited once in each
        `stretch` of sweeps."""
        self.records, self.stretch, self.rng, self._sweeps = records, stretch, rng, 0
        self.outliers = Outliers(np.array([OUTLIER_SHARE[0] / sum(OUTLIER_SHARE)]), OUTLIER_SHARE)
        self._take_up(layout, records.start.levels, gradients, records.start.scale.powers.copy())

    @property
    def levels(self) -> Floats:
        """(S, n)"""
        return self.sites.levels[:, self.layout.columns]

    @property
    def gradients(self) -> Floats:
        """(H, n)"""
        return self.sites.values[
            len(self.sites.levels) : len(self.sites.pulls), self.layout.columns
        ]

    @property
    def curves(self) -> Floats:
        """(P, n)"""
        return self.sites.values[len(self.sites.pulls) :, self.layout.columns]

    def warm_up(self, sweeps: int) -> None:
        """Fit all but the links, so that links do not stand in for the rest. Then let them form."""
        self._start_spectra()
        for reach in [RESPONSES] * SETTLING_STEPS + [SITES, RESPONSES] * SETTLING_STEPS:
            self.advance(reach, 0)
            tune_steps(self.layout.community, self.state)
        scatter = self.state.regions.scatter
        for heat in REGIONAL_HEATS if self.layout.community.is_acyclic else HEATS:
            scatter[:] = heat * self.responses.moments[:, : scatter.shape[1], : scatter.shape[2]]
            self.advance(LINKS, sweeps // (2 * len(HEATS)), heat)
        self.advance(RESPONSES, 0)
        for _ in range(TUNING_ROUNDS):
            self.state.busy[:] = self.run(sweeps // (2 * TUNING_ROUNDS) or 1).links > BUSY_SHARE
            tune_steps(self.layout.community, self.state)

    def run(self, sweeps: int) -> Averages:
        self._sweeps += -self._sweeps % SWEEPS_PER_THOROUGH
        tally = self.advance(SITES, sweeps)
        visits = (tally.visits + tally.visits.T).clip(min=1)
        return Averages(
            (tally.links + tally.links.T) / visits,
            tally.moments / visits[..., None],
            tally.regional / visits,
            tally.evidence / sweeps,
        )

    def advance(self, reach: int, sweeps: int, heat: float = 1.0) -> Tally:
        community, shape = self.layout.community, self.state.regions.effects.shape
        square = shape[1:]
        tally = Tally._make(map(np.zeros, (square, square, (*square, 3), shape, 2)))
        has_powers = self.records.observation not in ("presence", "scores")
        plan = Plan(
            reach,
            self._sweeps,
            sweeps,
            self.stretch,
            joint_period=max(1, shape[1] // FEW_SPECIES) ** 2,
            rescaling=has_powers * self.stretch / SWEEPS_PER_RESCALING,
        )
        advance(
            community._replace(counts=heat * community.counts),
            self.layout.tiles,
            self.state,
            self.responses,
            self.sites,
            self._rotated,
            self.powers,
            self.outliers,
            tally,
            plan,
            self.rng,
        )
        self._sweeps += sweeps
        return tally

    def move_to(self, layout: Layout, settling: int) -> None:
        """Each region takes over from the old one that held most of its sites, and then settles
        for so many sweeps."""
        state, responses, regions = self.state, self.responses, self.layout.regions
        origins = [
            np.bincount(regions[layout.regions == region]).argmax()
            for region in range(len(layout.community.counts))
        ]
        common = responses.slopes.shape[1] - len(state.regions.effects)
        self._take_up(layout, self.levels, self.gradients, self.powers.powers)
        for name in ("linked", "busy", "roles", "shared", "spectrum_sds"):
            getattr(self.state, name)[:] = getattr(state, name)
        self.state.regions.effects[:] = state.regions.effects[origins]
        self.state.regions.spectra[:] = state.regions.spectra[origins]
        curves = np.append(np.arange(common), common + np.array(origins))
        for name in ("slopes", "means", "variances"):
            getattr(self.responses, name)[:] = getattr(responses, name)[..., curves]
        self.responses.gradient_spectra[:] = responses.gradient_spectra
        tune_steps(layout.community, self.state)
        self.advance(RESPONSES, settling)

    def _start_spectra(self) -> None:
        """Give the noise the variance of the fullest band. From far below that, landscapes would
        rise in its place."""
        spectra, counts = self.state.regions.spectra, self.layout.community.counts
        first = spectra.copy()
        for _ in range(2):
            self.advance(RESPONSES, 0)
        regions, species, _ = spectra.shape
        scatter = self.state.regions.scatter.reshape(regions, species, species, -1)
        fullest = counts.sum(axis=0).argmax()
        variances = np.einsum("rii->i", scatter[..., fullest]) / counts[:, fullest].sum()
        spectra[:] = first
        spectra[..., 0] = np.log(variances.clip(min=1))

    def _take_up(self, layout: Layout, levels: Floats, gradients: Floats, powers: Floats) -> None:
        start, sizes = self.records.start, layout.arranged(self.records.sizes, NO_BOUNDS)
        self.layout, self.state = layout, make_state(layout.community)
        self.responses = make_responses(layout.community, len(gradients))
        self.powers = Powers(
            powers, sizes, start.scale.centres, start.scale.factors, start.usual_power
        )
        self.sites = make_sites(
            layout.arranged(levels),
            layout.arranged(gradients),
            layout.arranged(layout.curves),
            start.scale.levels(sizes, powers),
            layout.arranged(start.scale.outlier_chances(self.records.sizes)),
            layout.starts,
        )
        rotated = aligned_zeros(*self.sites.values.T.shape)
        rotated[layout.columns, -len(layout.curves) :] = layout.curves_in_modes.T
        self._rotated = Rotated(rotated, self.responses.slopes.copy())
        tune_steps(layout.community, self.state)
