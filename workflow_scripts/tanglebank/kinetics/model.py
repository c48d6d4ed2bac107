"""The arrays that describe one target's model and a chain's state, and the model's priors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.kinetics.gates import LAGS, gate_table
from tanglebank.kinetics.sparsity import OCCUPANCY
from tanglebank.kinetics.steps import Steps, make_steps, scaled_levels
from tanglebank.problems import Problem

# Production is a sum of TERMS products. A slot's gate is a factor of the terms in its mask, which
# is drawn from this list: a single term three times as often as any other subset.
TERMS = 3
MASKS = (1, 1, 1, 2, 2, 2, 4, 4, 4, 3, 5, 6, 7)
# The fields of a slot, and the source of one that is empty.
SOURCE, LAG, RESPONSE, MASK = range(4)
EMPTY = -1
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


class Target(NamedTuple):
    """A source is a regulator of any target, or the light, which is the last."""

    steps: Steps
    gates: NDArray[np.float32]
    """(sources, lags, responses, steps)"""
    lags: Floats
    """(sources, lags): prior probabilities. All responses are equally likely."""
    levels: Floats
    """(samples,)"""
    observed: Floats
    """(samples,): NaN where the level is not an observation."""
    candidates: Integers
    """The sources that compete for the open slots, in order."""
    reserved: Integers
    """(slots,): the one source that a slot can hold, or EMPTY for an open slot."""
    vacancy: Floats
    """(slots,): the prior log odds that a slot is empty."""


class State(NamedTuple):
    slots: Integers
    """(slots, 4)"""
    parameters: Floats
    perturbed: Mask
    """(series,)"""


class Shared(NamedTuple):
    """What the targets of a chain learn from one another. Given this, they are independent."""

    popularity: Floats
    """(sources,): a candidate fills an open slot in proportion to this."""
    release: Floats
    """(1,): the time since the start of a series at which perturbations end."""


def make_targets(
    problems: Sequence[Problem], fan_in: int, *, light: bool
) -> tuple[list[str], list[Target]]:
    """The names of the sources, but for the light, and each problem's Target."""
    courses = problems[0].courses
    assert courses is not None
    names = sorted({name for problem in problems for name in problem.regulators})
    # Where the light is a regulator, slots of its own would take the credit for its edges.
    steps = make_steps(courses, light=light and "light" not in names)
    source = {name: index for index, name in enumerate(names)}
    lit = np.zeros(len(courses.times))
    lit[steps.first + 1] = steps.light
    lit[steps.first] = steps.light
    gates = gate_table(np.array([*(scaled_levels(courses, name)[0] for name in names), lit]), steps)

    lags = np.array(
        [*(INPUT_LAGS if name in courses.inputs else GENE_LAGS for name in names), INPUT_LAGS]
    )
    lags /= lags.sum(axis=1, keepdims=True)

    targets = []
    for problem in problems:
        course = scaled_levels(courses, problem.target)
        regulators = np.array([source[name] for name in problem.regulators])
        required = (
            np.zeros(len(regulators), bool) if problem.priors is None else problem.priors == 1
        )
        candidates = np.sort(regulators[~required])
        optional = [EMPTY] * (fan_in if len(candidates) else 0)
        optional += [len(names)] * (LIGHT_SLOTS if steps.light.any() else 0)
        reserved = np.array([*optional, *regulators[required]])
        vacancy = np.full(len(reserved), -np.inf)
        vacancy[: len(optional)] = np.log(1 / OCCUPANCY - 1)
        targets.append(Target(steps, gates, lags, *course, candidates, reserved, vacancy))
    return names, targets


def initial_state(target: Target) -> State:
    """Only the required slots are filled."""
    slots = np.zeros((len(target.reserved), 4), np.int64)
    slots[:, SOURCE] = np.where(np.isinf(target.vacancy), target.reserved, EMPTY)
    slots[:, MASK] = MASKS[0]
    return State(slots, PARAMETER_MEANS.copy(), np.zeros(len(target.steps.bounds) - 1, bool))
