"""One chain: where it starts, and the order of its moves."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import hot
from tanglebank.compiled.lanes import packed
from tanglebank.models.field.community import Community, Layout, padded
from tanglebank.models.field.gradients import gradient_variances, move_gradient_spectrum
from tanglebank.models.field.joint_moves import move_together, refresh
from tanglebank.models.field.jumps import Tally, move_pairs
from tanglebank.models.field.likelihood import fill_precision
from tanglebank.models.field.priors import OUTLIER_SHARE
from tanglebank.models.field.responses import Responses, draw_responses, make_responses
from tanglebank.models.field.sharing import move_shared
from tanglebank.models.field.sites import Sites, bound_on
from tanglebank.models.field.spectra import move_spectra, tune_steps
from tanglebank.models.field.state import State, make_state, tables_of

SETTLING_STEPS = 20
# The shares of the likelihood under which links first form. Born of all of it, they would keep
# whichever directions they had by chance, and need further links to make up for them.
HEATS = np.geomspace(0.05, 1, 8)
TUNING_ROUNDS = 3
# A pair that is linked for this share of the warm-up is visited in every sweep.
BUSY_SHARE = 0.05
SWEEPS_PER_THOROUGH = 4
# A joint move's time grows with the species' cube. Below twice this many, every sweep has some.
FEW_SPECIES = 15


class Averages(NamedTuple):
    """Over some sweeps, in the terms of `Tally`."""

    links: Floats
    """(S, S), symmetric."""
    moments: Floats
    regional: Floats
    evidence: Floats
    """(2,): the log likelihood and its square."""


class Chain:
    def __init__(self, layout: Layout, gradients: Floats, rng: np.random.Generator) -> None:
        """Without links, and with these `gradients` (H, n)."""
        self.community = community = layout.community._replace(gradients=len(gradients))
        self.state, self.responses, self.rng = make_state(community), make_responses(community), rng
        self.sites = [
            Sites(tile, padded(layout.levels[:, modes.sites]), padded(gradients[:, modes.sites]))
            for tile, modes in zip(layout.tiles, layout.modes, strict=True)
        ]
        self.outlier_share = OUTLIER_SHARE[0] / sum(OUTLIER_SHARE)
        self._counts, self._sweeps = community.counts.sum(axis=0), 0
        tune_steps(community, self.state)

    def start(self) -> None:
        """Work out all that follows from the levels, and make the moves that need nothing else."""
        self._measure()
        self._advance(make_tally(self.state), 0)

    def warm_up(self, sweeps: int, stretch: int) -> None:
        """Fit all but the links, so that links do not stand in for the rest. Then let them form."""
        tally = make_tally(self.state)
        self.start()
        for step in range(2 * SETTLING_STEPS):
            if step >= SETTLING_STEPS:
                self.visit_sites()
            tune_steps(self.community, self.state)
            self._advance(tally, 0)
            self._advance(tally, 0)
        for heat in HEATS:
            self._move_links(tally, sweeps // (2 * len(HEATS)), heat)
        self._advance(tally, 0)
        for _ in range(TUNING_ROUNDS):
            self.state.busy[:] = (
                self.run(sweeps // (2 * TUNING_ROUNDS) or 1, stretch).links > BUSY_SHARE
            )
            tune_steps(self.community, self.state)

    def run(self, sweeps: int, stretch: int) -> Averages:
        """Advance, visiting the sites once in each `stretch` of sweeps."""
        tally = make_tally(self.state)
        self._sweeps += -self._sweeps % SWEEPS_PER_THOROUGH
        for done in range(0, sweeps, stretch):
            self.visit_sites()
            self._advance(tally, min(stretch, sweeps - done))
        visits = (tally.visits + tally.visits.T).clip(min=1)
        return Averages(
            (tally.links + tally.links.T) / visits,
            tally.moments / visits[..., None],
            tally.regional / visits,
            tally.evidence / sweeps,
        )

    def _advance(self, tally: Tally, sweeps: int) -> None:
        """Make every move that needs only the moments."""
        self._move_links(tally, sweeps)
        _move_responses(self.community, self.state, self.responses, self._counts, self.rng)

    def _move_links(self, tally: Tally, sweeps: int, heat: float = 1.0) -> None:
        scatter = self.state.regions.scatter
        np.multiply(
            heat, self.responses.moments[:, : scatter.shape[1], : scatter.shape[2]], scatter
        )
        community = self.community._replace(counts=heat * self.community.counts)
        sweep(community, self.state, tally, self._sweeps, sweeps, self.rng)
        self._sweeps += sweeps

    def _measure(self) -> None:
        self.responses.moments[:] = 0
        for sites in self.sites:
            sites.measure(self.responses)

    def visit_sites(self) -> None:
        """Draw the gradients, the levels and the share of outliers."""
        regions = zip(self.responses.precisions, self.community.counts, strict=True)
        bounds = [bound_on(precisions, counts) for precisions, counts in regions]
        outliers = sum(
            sites.draw(self.responses, bounds[sites.tile.region], self.outlier_share, self.rng)
            for sites in self.sites
        )
        records = self._counts.sum() * len(self.state.roles)
        self.outlier_share = self.rng.beta(
            OUTLIER_SHARE[0] + outliers, OUTLIER_SHARE[1] + records - outliers
        )
        self._measure()


def make_tally(state: State) -> Tally:
    regional = np.zeros(state.regions.effects.shape)
    square = regional.shape[1:]
    return Tally(np.zeros(square), np.zeros(square), np.zeros((*square, 3)), regional, np.zeros(2))


@hot
def sweep(
    community: Community,
    state: State,
    tally: Tally,
    done: int,
    sweeps: int,
    rng: np.random.Generator,
) -> None:
    """Move the spectra, and then sweep over the pairs so many times."""
    refresh(community, state, done == 0)
    move_spectra(community, state, rng)
    period = max(1, len(state.roles) // FEW_SPECIES) ** 2
    for number in range(done, done + sweeps):
        if number % period == 0:
            state.evidence[0] = move_together(community, state, rng)
        thorough = number % SWEEPS_PER_THOROUGH == 0
        if thorough and number > done:
            move_spectra(community, state, rng)
        move_shared(community, state, rng)
        move_pairs(community, state, tally, thorough, rng)
        tally.evidence[0] += state.evidence[0]
        tally.evidence[1] += state.evidence[0] ** 2


@hot
def _move_responses(
    community: Community,
    state: State,
    responses: Responses,
    counts: Floats,
    rng: np.random.Generator,
) -> None:
    """Draw the slopes and the gradients' spectra, and leave the precisions ready for the sites."""
    moments, precisions = packed(responses.moments), packed(responses.precisions)
    for region in range(len(moments)):
        gains = packed(state.gains)[0]
        fill_precision(tables_of(state, region), gains, community.has_pasts, precisions[region])
    draw_responses(responses, rng)
    for h in range(community.gradients):
        own, spectrum, squares = len(state.roles) + h, responses.gradient_spectra[h], 0.0
        for region in range(len(moments)):
            squares += moments[region, own, own]
        move_gradient_spectrum(counts, community.breadths, squares, spectrum, rng)
        variances = gradient_variances(counts, community.breadths, spectrum[0], spectrum[1])
        for region in range(len(moments)):
            precisions[region, own, own] = 1 / variances
