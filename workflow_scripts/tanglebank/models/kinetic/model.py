"""The arrays that describe one target's model and a chain's state, and the model's priors."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.models.kinetic.gates import LAGS, gate_table
from tanglebank.models.kinetic.levels import scaled_levels
from tanglebank.models.kinetic.sparsity import OCCUPANCY
from tanglebank.models.kinetic.steps import Steps, make_steps
from tanglebank.problems import Question
from tanglebank.problems.courses import Courses

# Production is a sum of TERMS products. A slot's gate is a factor of the terms in its mask, which
# is drawn from this list: a single term three times as often as any other subset.
TERMS = 3
ALL_TERMS = (1 << TERMS) - 1
MASKS = (1, 1, 1, 2, 2, 2, 4, 4, 4, 3, 5, 6, 7)
# The fields of a slot, and the source of one that is empty.
SOURCE, LAG, RESPONSE, MASK = range(4)
EMPTY = -1
# In place of the source for which a slot is reserved: any candidate, or none.
OPEN, UNUSED = -1, -2
LIGHT_SLOTS = 2
# The weights of the lags: a gene mostly acts through its protein, and an input at once.
GENE_LAGS = np.array([0.25] * 2 + [1.0] * (LAGS - 2))
INPUT_LAGS = np.array([1.0] * 2 + [0.05] * (LAGS - 2))

# The logarithms of a target's parameters are normal, with these means and standard deviations.
(DECAY, LIGHT_DECAY, AMPLITUDE, SHIFT, DRIFT, LEVEL_DRIFT, EARLY_DRIFT, ERROR, LEVEL_ERROR) = range(
    9
)
PARAMETER_MEANS = np.array([-0.7, 0.0, 0.0, -0.7, -3.5, -2.5, 0.0, -3.5, -3.0])
PARAMETER_SDS = np.array([1.0, 0.3, 0.7, 0.5, 1.5, 1.5, 1.0, 1.5, 1.5])
# A term's coefficient has the target's amplitude as its mean, and this share of it as its s.d.
COEFFICIENT_SPREAD = 0.7
BASAL_SD = 0.3
# The share of a target's series that are perturbed has this beta prior.
PERTURBED_PRIOR = (0.5, 2.0)
# So has the share of its measurements that are wild, whose errors' variances are larger by this
# much, times 1 + the squared level.
WILD_PRIOR = (0.5, 100.0)
WILD_VARIANCE = 0.25
# Keeps a course without any noise from driving the variances to 0.
LEAST_VARIANCE = 1e-6


class Sources(NamedTuple):
    """A source is a regulator of any target, or the light, which is the last."""

    gates: Floats
    """(sources, lags, steps · LANES): the activations."""
    lags: Floats
    """(sources, lags): prior probabilities. All responses are equally likely."""


class Target(NamedTuple):
    """One target, or with a further first axis, all of them."""

    levels: Floats
    """(steps,): the mean of each step's ends."""
    observed: Floats
    """(samples,): NaN where the level is not an observation."""
    suspicion: Floats
    """(samples,): running totals of how often each is considered for being wild."""
    candidates: Floats
    """(sources,): 1 for those that compete for the open slots, or else 0."""
    reserved: Integers
    """(slots,): the one source that a slot can hold, or OPEN, or UNUSED."""
    vacancy: Floats
    """(slots,): the prior log odds that a slot is empty."""


class State(NamedTuple):
    """One target's, or with a further first axis, those of all."""

    slots: Integers
    """(slots, 4)"""
    parameters: Floats
    perturbed: Floats
    """(series,): 1 or 0."""
    wild: Floats
    """(samples,): 1 or 0."""


class Shared(NamedTuple):
    """What the targets of a chain learn from one another. Given this, they are independent."""

    popularity: Floats
    """(sources,): a candidate fills an open slot in proportion to this."""
    release: Floats
    """(1,): the time since the start of a series at which perturbations end."""


class Model(NamedTuple):
    steps: Steps
    sources: Sources
    targets: Target
    releases: Floats
    """Perturbations end at the start of any step but the first, or never."""


def make_model(
    courses: Courses, question: Question, wild: Mask | None = None, *, fan_in: int, light: bool
) -> Model:
    """`wild` (targets, samples) marks values to leave out of gates and scales, as spikes are."""
    names, fitted = question.regulators, question.targets
    marks = {} if wild is None else dict(zip(fitted, wild, strict=True))
    levels = {name: scaled_levels(courses, name, marks.get(name)) for name in {*names, *fitted}}
    # Where the light is a regulator, slots of its own would take the credit for its edges.
    steps = make_steps(courses, light=light and "light" not in names)
    lit = np.zeros(len(courses.times))
    lit[steps.first + 1] = steps.light
    lit[steps.first] = steps.light
    gates = gate_table(np.array([*(levels[name].course for name in names), lit]), steps)
    lags = np.array(
        [*(INPUT_LAGS if name in courses.inputs else GENE_LAGS for name in names), INPUT_LAGS]
    )
    sources = Sources(gates, lags / lags.sum(axis=1, keepdims=True))

    light_slots = [len(names)] * (LIGHT_SLOTS if steps.light.any() else 0)
    most_required, targets = question.required.sum(axis=1).max(), []
    for name, candidates, needed in zip(
        fitted, question.candidates, question.required, strict=True
    ):
        course, observed, oddness = levels[name]
        free = candidates & ~needed
        optional = [OPEN if free.any() else UNUSED] * fan_in + light_slots
        spare = [UNUSED] * (most_required - needed.sum())
        reserved = np.array([*optional, *spare, *np.flatnonzero(needed)])
        vacancy = np.full(len(reserved), np.log(1 / OCCUPANCY - 1))
        vacancy[len(optional) + len(spare) :] = -np.inf
        targets.append(
            Target(
                levels=(course[steps.first] + course[steps.first + 1]) / 2,
                observed=observed,
                suspicion=np.cumsum(oddness + oddness.mean() / 2 + 1e-9),
                candidates=np.append(free, 0.0),
                reserved=reserved,
                vacancy=vacancy,
            )
        )
    stacked = Target(*map(np.array, zip(*targets, strict=True)))
    return Model(steps, sources, stacked, np.r_[np.unique(steps.elapsed)[1:], np.inf])


def initial_states(model: Model) -> State:
    """Only the required slots are filled, and only what lies far off the scale is wild."""
    targets = model.targets
    slots = np.zeros((*targets.reserved.shape, 4), np.int64)
    slots[..., SOURCE] = np.where(np.isinf(targets.vacancy), targets.reserved, EMPTY)
    slots[..., MASK] = MASKS[0]
    return State(
        slots,
        np.tile(PARAMETER_MEANS, (len(slots), 1)),
        np.zeros((len(slots), len(model.steps.bounds) - 1)),
        (np.abs(targets.observed - 0.5) > 1).astype(float),
    )
