"""The moves of what links have in common, with the links and their effects held."""

import math

import numpy as np

from tanglebank.compiled.draws import accept
from tanglebank.compiled.jit import inlined, inner
from tanglebank.models.field.community import Community
from tanglebank.models.field.links import is_optional, log_effects_prior, log_growth_prior
from tanglebank.models.field.priors import GROWTH_MEAN, LINK_LOG_ODDS, MEAN_SPECTRUM
from tanglebank.models.field.state import State, log_normal, step_size

STEPS = 5


@inlined
def _count_links(community: Community, state: State, belief: int) -> tuple[int, int]:
    """The pairs with this belief that may be linked, and those that are."""
    pairs, links = 0, 0
    for i in range(len(state.linked)):
        for j in range(i):
            if community.beliefs[i, j] == belief and is_optional(community, i, j):
                pairs, links = pairs + 1, links + state.linked[i, j]
    return pairs, links


@inner
def _log_conditional(
    community: Community, state: State, position: int, pairs: int, links: int
) -> float:
    """The log posterior's terms that depend on one shared parameter."""
    prior, value = community.prior, state.shared[position]
    total = log_normal(value, prior[0, position], prior[1, position])
    if position < GROWTH_MEAN:
        return total + log_effects_prior(community, state)
    if position < LINK_LOG_ODDS:
        return total + log_growth_prior(community, state)
    return float(total + links * value - pairs * math.log1p(math.exp(value)))


@inner
def move_shared(community: Community, state: State, rng: np.random.Generator) -> None:
    """Random-walk steps in each parameter before the spectra's."""
    for position in range(MEAN_SPECTRUM):
        pairs, links = 0, 0
        if position >= LINK_LOG_ODDS:
            pairs, links = _count_links(community, state, position - LINK_LOG_ODDS)
        density = _log_conditional(community, state, position, pairs, links)
        for _ in range(STEPS):
            old, sd = state.shared[position], community.prior[1, position]
            state.shared[position] += sd * step_size(rng) * rng.standard_normal()
            new_density = _log_conditional(community, state, position, pairs, links)
            if accept(new_density - density, rng):
                density = new_density
            else:
                state.shared[position] = old
