"""One chain over the whole network: each target in turn, then what they share."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.draws import below, draw_by_logs
from tanglebank.compiled.jit import hot, inlined, inner
from tanglebank.compiled.lanes import LANES, packed
from tanglebank.compiled.vector_math import dot
from tanglebank.models.kinetic.effects import add_effects
from tanglebank.models.kinetic.gating import load_gate, multiply_gates
from tanglebank.models.kinetic.kalman import copy_to_variants, filter_variants
from tanglebank.models.kinetic.model import (
    EMPTY,
    OPEN,
    SOURCE,
    UNUSED,
    Model,
    Shared,
    State,
    Target,
)
from tanglebank.models.kinetic.noise import move_noise
from tanglebank.models.kinetic.slots import EFFECT, move_slot
from tanglebank.models.kinetic.sparsity import POPULARITY_SHAPE
from tanglebank.models.kinetic.tuning import Tuning
from tanglebank.models.kinetic.work import Work

# What the targets share is drawn again after this many sweeps of an average target.
SWEEPS_PER_TURN = 1.5
TURNS_PER_RELEASE = 3


class Workload(NamedTuple):
    sweeps: Integers
    """(targets,)"""
    powers: Floats
    """(targets,): the exponents of the likelihoods."""
    learning: float
    """How fast the strides adapt. Only at 0 is the posterior kept."""


@hot
def advance(
    model: Model,
    states: State,
    shared: Shared,
    tunings: Tuning,
    work: Work,
    workload: Workload,
    tallies: Floats,
    moments: Floats,
    rng: np.random.Generator,
) -> None:
    """Make each target's sweeps, spread evenly between draws of what the targets share.

    A sweep updates the noise and every slot. It adds to `tallies` (targets, 3, sources), and its
    log evidence and the square of that to `moments` (targets, 2).
    """
    steps, sources, total = model.steps, model.sources, 0
    for sweeps in workload.sweeps:
        total += sweeps
    turns = 1 + int(total / len(workload.sweeps) / SWEEPS_PER_TURN)
    for turn in range(turns):
        for index, sweeps in enumerate(workload.sweeps):
            due = (turn + 1) * sweeps // turns - turn * sweeps // turns
            if not due:
                continue
            (target, state), power = _member(model.targets, states, index), workload.powers[index]
            tuning = Tuning(tunings.proposal[index], tunings.usage[index], tunings.strides[index])
            _load(sources.gates, state, shared.release[0], work)
            for _ in range(due):
                terms = multiply_gates(state.slots, work.columns.gates, work.columns.inputs, EMPTY)
                evidence = move_noise(
                    steps, target, state, tuning.strides, work, terms, power, workload.learning, rng
                )
                add_effects(state.slots, work.columns, tallies[index, EFFECT])
                moments[index, 0] += evidence
                moments[index, 1] += evidence**2
                for slot, reserved in enumerate(target.reserved):
                    if reserved != UNUSED:
                        move_slot(
                            steps,
                            sources,
                            target,
                            state,
                            shared,
                            tuning,
                            work,
                            slot,
                            tallies[index],
                            power,
                            rng,
                        )
        _draw_popularity(model.targets, states, shared.popularity, work.gammas, rng)
        if turn % TURNS_PER_RELEASE == 0:
            _draw_release(model, states, shared, work, workload.powers, rng)


@hot
def evaluate(
    model: Model, states: State, index: int, releases: Floats, power: float, work: Work
) -> None:
    """Add a target's log evidence under each of LANES `releases` to the first of `work.weights`."""
    target, state = _member(model.targets, states, index)
    _load(model.sources.gates, state, releases[0], work)
    packed(work.variants.release)[0] = packed(releases)[0]
    terms = multiply_gates(state.slots, work.columns.gates, work.columns.inputs, EMPTY)
    packed(work.weights)[0] += filter_variants(
        model.steps, target, work.variants, work.columns.inputs, terms, work.matrix, power
    )


@inlined
def _member(targets: Target, states: State, index: int) -> tuple[Target, State]:
    target = Target(
        targets.levels[index],
        targets.observed[index],
        targets.suspicion[index],
        targets.candidates[index],
        targets.reserved[index],
        targets.vacancy[index],
    )
    return target, State(
        states.slots[index], states.parameters[index], states.perturbed[index], states.wild[index]
    )


@inlined
def _load(gates: Floats, state: State, release: float, work: Work) -> None:
    for index, slot in enumerate(state.slots):
        if slot[SOURCE] != EMPTY:
            load_gate(gates, slot, work.columns.gates[index])
    copy_to_variants(state, release, work.variants)


@inner
def _draw_popularity(
    targets: Target, states: State, popularity: Floats, gammas: Floats, rng: np.random.Generator
) -> None:
    """A target with n filled slots divides by its candidates' total popularity, n times over.

    An exponential variable with that rate takes the place of each such factor, and is conjugate.
    """
    shapes, rates = gammas[0], gammas[1]
    shapes[:], rates[:] = POPULARITY_SHAPE, 1
    for index, candidates in enumerate(targets.candidates):
        waited = 0.0
        for slot, reserved in enumerate(targets.reserved[index]):
            source = states.slots[index, slot, SOURCE]
            if reserved == OPEN and source != EMPTY:
                shapes[source] += 1
                waited += rng.standard_exponential()
        if waited:
            waited /= dot(candidates, popularity)
            for source in range(len(rates)):
                rates[source] += candidates[source] * waited
    for source in range(len(popularity)):
        popularity[source] = rng.standard_gamma(shapes[source]) / rates[source]


@inner
def _draw_release(
    model: Model,
    states: State,
    shared: Shared,
    work: Work,
    powers: Floats,
    rng: np.random.Generator,
) -> None:
    """A Gibbs step among the present release and others from the prior."""
    releases, weights = work.releases, work.weights[:LANES]
    releases[0], weights[:] = shared.release[0], 0
    for lane in range(1, LANES):
        releases[lane] = model.releases[below(len(model.releases), rng)]
    for index, perturbed in enumerate(states.perturbed):
        if dot(perturbed, perturbed):
            evaluate(model, states, index, releases, powers[index], work)
    shared.release[0] = releases[draw_by_logs(weights, rng)]
