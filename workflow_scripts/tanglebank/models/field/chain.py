"""One chain: the order of its moves."""

import numpy as np

from tanglebank.compiled.jit import hot
from tanglebank.models.field.community import Community, Observations
from tanglebank.models.field.joint_moves import move_together, refresh
from tanglebank.models.field.jumps import Tally, move_pairs
from tanglebank.models.field.outliers import make_outliers, move_outliers
from tanglebank.models.field.priors import MEAN_TILT, TWO_WAY_LOG_ODDS
from tanglebank.models.field.sharing import move_shared, move_sociability
from tanglebank.models.field.spectra import move_spectra, tune_steps
from tanglebank.models.field.state import State, make_state

SETTLING_ROUNDS = 10
SETTLING_MOVES = 20
SWEEPS_PER_CYCLE = 2
# The spectra and the priors on links sway the edges less, and a wary sweep is seldom needed.
SWEEPS_PER_SLOW_CYCLE = 4
LEAST_STRETCH = 20


class Chain:
    def __init__(
        self, community: Community, observations: Observations, rng: np.random.Generator
    ) -> None:
        """Settle the spectra and outliers without links, so that links do not stand in for them."""
        self.community, self.observations, self.rng = community, observations, rng
        self.state = make_state(community)
        self.outliers = make_outliers(observations, self.state)
        for _ in range(SETTLING_ROUNDS):
            tune_steps(community, self.state)
            _settle(community, self.state, rng)
            move_outliers(observations, self.state, self.outliers, rng)

    def warm_up(self, sweeps: int) -> None:
        self.run(sweeps)
        tune_steps(self.community, self.state)

    def run(self, sweeps: int) -> Tally:
        """Advance, and return the means over those sweeps."""
        roles = self.state.roles
        sums = Tally(np.zeros(roles.shape), np.zeros(roles.shape), np.zeros(2))
        sites, species = self.outliers.errors.shape
        # A visit to the sites costs as much as many sweeps, and the more so the fewer the species.
        stretch = max(2 * sites // species, LEAST_STRETCH)
        for done in range(0, sweeps, stretch):
            _advance(self.community, self.state, sums, min(stretch, sweeps - done), self.rng)
            move_outliers(self.observations, self.state, self.outliers, self.rng)
        return Tally(*(total / sweeps for total in sums))


@hot
def _settle(community: Community, state: State, rng: np.random.Generator) -> None:
    refresh(community, state)
    for _ in range(SETTLING_MOVES):
        move_spectra(community, state, rng)


@hot
def _advance(
    community: Community, state: State, tally: Tally, sweeps: int, rng: np.random.Generator
) -> None:
    """Visit every pair `sweeps` times, adding to the tally."""
    evidence = 0.0
    for sweep in range(sweeps):
        if sweep % SWEEPS_PER_CYCLE == 0:
            evidence = move_together(community, state, rng)
        slow = sweep % SWEEPS_PER_SLOW_CYCLE == 0
        if slow:
            move_spectra(community, state, rng)
            move_sociability(community, state, rng)
        for position in range(MEAN_TILT if slow else TWO_WAY_LOG_ODDS):
            move_shared(community, state, position, rng)
        move_pairs(community, state, tally, slow, rng)
        tally.evidence[0] += evidence
        tally.evidence[1] += evidence**2
