"""The sizes and directions of moves, which all chains learn together between their rounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.models.kinetic.priors import MEAN_TRUST
from tanglebank.models.kinetic.state import Model

# This share of offers follows the prior, to find what the chains have missed.
EXPLORING = 0.4
# The others follow the proteins' usage to this power.
FOCUS = 0.8


class Tuning(NamedTuple):
    """One target's, or with a further first axis, those of all."""

    proposal: Floats
    """(sources · lags,): running totals of the probability that a protein is offered to a slot."""
    usage: Floats
    """(sources · lags,): how often each has lately been chosen."""
    strides: Floats
    """(parameters,): the usual distance between the values that a move compares."""


def make_tuning(model: Model) -> Tuning:
    prior = _prior(model)
    strides = np.tile(0.3 * model.priors.parameters[:, 1], (len(prior), 1))
    return Tuning(prior.cumsum(axis=1), np.zeros_like(prior), strides)


def retune(tunings: Sequence[Tuning], model: Model) -> None:
    """Give every chain what all of them have learnt."""
    prior, usage = _prior(model), np.mean([tuning.usage for tuning in tunings], axis=0)
    favourites = _shares(usage**FOCUS * prior ** (1 - FOCUS))
    proposal = _shares(EXPLORING * prior + (1 - EXPLORING) * favourites).cumsum(axis=1)
    strides = np.exp(np.mean([np.log(tuning.strides) for tuning in tunings], axis=0))
    for tuning in tunings:
        tuning.proposal[:], tuning.usage[:], tuning.strides[:] = proposal, usage / 2, strides


def _prior(model: Model) -> Floats:
    candidates = model.targets.candidates * (1 + (MEAN_TRUST - 1) * model.targets.believed)
    return _shares((candidates[..., None] * model.sources.lags).reshape(len(candidates), -1))


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
