"""One chain: the order of its moves."""

import numpy as np

from tanglebank.fields.community import Community
from tanglebank.fields.links import Tally, move_pair
from tanglebank.fields.pasts import draw_pasts
from tanglebank.fields.priors import FADING, FORBIDDEN
from tanglebank.fields.sharing import move_shared, move_sociability
from tanglebank.fields.spectra import move_spectra, weigh_bands
from tanglebank.fields.state import State, log_effects_evidence, rebuild_inverses, rebuild_residuals
from tanglebank.jit import hot

# The other moves cost more than a visit to every pair, so they are made less often.
SWEEPS_PER_CYCLE = 3


@hot
def advance(
    community: Community,
    state: State,
    tally: Tally,
    sweeps: int,
    settling: int,
    rng: np.random.Generator,
) -> None:
    """Visit every pair `sweeps` times, adding to the tally.

    First the spectra alone get `settling` moves, so that links do not stand in for them.
    """
    species = len(state.effects)
    rebuild_inverses(community, state)
    rebuild_residuals(community, state)
    for i in range(species):
        weigh_bands(community, state, i)
    for _ in range(settling):
        move_spectra(community, state, rng)
    for sweep in range(sweeps):
        cycle, phase = divmod(sweep, SWEEPS_PER_CYCLE)
        if phase == 0:
            draw_pasts(community, state, rng)
            move_spectra(community, state, rng)
            move_sociability(community, state, rng)
            move_shared(community, state, FADING + cycle % (len(state.shared) - FADING), rng)
        for i in range(species):
            for j in range(i):
                if max(community.rules[i, j], community.rules[j, i]) != FORBIDDEN:
                    move_pair(community, state, tally, i, j, rng)
        for position in range(FADING):
            move_shared(community, state, position, rng)
        evidence = log_effects_evidence(community, state)
        tally.evidence[0] += evidence
        tally.evidence[1] += evidence**2
