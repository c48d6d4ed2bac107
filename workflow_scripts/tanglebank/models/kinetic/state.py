"""The arrays that describe the model to the kernels, and a chain's state."""

from typing import NamedTuple

from tanglebank.arrays import Floats, Integers
from tanglebank.models.kinetic.priors import TERMS, Priors
from tanglebank.models.kinetic.steps import Steps

ALL_TERMS = (1 << TERMS) - 1
# The fields of a slot, and the source of one that is empty.
SOURCE, LAG, RESPONSE, MASK = range(4)
EMPTY = -1
# In place of the source for which a slot is reserved: any candidate, or none.
OPEN, UNUSED = -1, -2


class Sources(NamedTuple):
    """A source is a regulator of any target, or the light, which is the last."""

    gates: Floats
    """(sources, lags, steps · LANES): the activations."""
    lags: Floats
    """(sources, lags): prior probabilities."""


class Target(NamedTuple):
    """One target, or with a further first axis, all of them."""

    levels: Floats
    """(steps,): the mean of each step's ends."""
    observed: Floats
    """(steps,): NaN where the level is not an observation."""
    counting: Floats
    """(steps,): the variance that comes from counting reads."""
    suspicion: Floats
    """(steps,): running totals of how often each measurement is considered for being wild."""
    causes: Floats
    """(groups, steps · LANES): the courses of unmeasured causes, eight to a group."""
    candidates: Floats
    """(sources,): 1 for those that compete for the open slots, and otherwise 0."""
    believed: Floats
    """(sources,): 1 for a candidate that the user believes in, or else 0."""
    reserved: Integers
    """(slots,): the one source that a slot can hold, or OPEN, or UNUSED."""
    vacancy: Floats
    """(slots,): the prior log odds that a reserved slot is empty."""


class State(NamedTuple):
    """One target's, or with a further first axis, those of all."""

    slots: Integers
    """(slots, 4)"""
    parameters: Floats
    perturbed: Floats
    """(series,): 1 or 0."""
    wild: Floats
    """(steps,): 1 or 0."""
    sizes: Integers
    """(groups,): of the unmeasured causes, as places in CAUSE_SIZES."""
    offsets: Floats
    """(steps,): what those causes add to each measurement."""
    coefficients: Floats
    """(LANES,): drawn for each column, and -1 for the levels."""


class Shared(NamedTuple):
    """What the targets of a chain learn from one another. Given this, they are independent."""

    occupancy: Floats
    """(1,): the probability that an open slot is filled."""
    popularity: Floats
    """(sources,)"""
    trust: Floats
    """(1,)"""
    sizes: Floats
    """(groups, LANES): the probabilities of each group's sizes."""
    release: Floats
    """(1,): the time since the start of a series at which shifts end."""


class Model(NamedTuple):
    steps: Steps
    sources: Sources
    targets: Target
    priors: Priors
    releases: Floats
    """Shifts end at the start of any step but the first, or never."""
