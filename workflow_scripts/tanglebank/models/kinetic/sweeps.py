"""One chain over the whole network: each target in turn, then what they share."""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.draws import below, draw_by_logs
from tanglebank.compiled.jit import hot, inlined, inner
from tanglebank.compiled.lanes import LANES, packed
from tanglebank.compiled.vector_math import dot
from tanglebank.models.kinetic.effects import add_effects
from tanglebank.models.kinetic.gating import filter_columns, load_gate, multiply_gates, terms_of
from tanglebank.models.kinetic.hidden import draw_coefficients, move_causes
from tanglebank.models.kinetic.kalman import adopt_filter, copy_to_variants, filter_variants
from tanglebank.models.kinetic.noise import move_noise
from tanglebank.models.kinetic.sharing import (
    draw_occupancy,
    draw_popularity,
    draw_sizes,
    weigh_candidates,
)
from tanglebank.models.kinetic.slots import move_slot
from tanglebank.models.kinetic.state import EMPTY, SOURCE, UNUSED, Model, Shared, State, Target
from tanglebank.models.kinetic.steps import Steps
from tanglebank.models.kinetic.tallies import EVIDENCE, SQUARED_EVIDENCE, UNREGULATED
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
    totals: Floats,
    rng: np.random.Generator,
) -> None:
    """Make each target's sweeps, spread evenly between draws of what the targets share.

    They add to `tallies` (targets, TALLIES, sources) and `totals` (targets, TOTALS).
    """
    total = 0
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
            _load(model.sources.gates, state, shared.release[0], work)
            weigh_candidates(model.targets, index, shared, work.chances)
            for _ in range(due):
                multiply_gates(state.slots, work.columns, int(EMPTY))
                terms, learning = terms_of(state.slots), workload.learning
                evidence = move_noise(
                    model, target, state, tuning.strides, work, terms, power, learning, rng
                )
                _move_production(
                    model, target, state, shared, tuning, work, tallies[index], power, rng
                )
                totals[index, EVIDENCE] += evidence
                totals[index, SQUARED_EVIDENCE] += evidence**2
                totals[index, UNREGULATED] += _is_unregulated(state.slots, len(work.chances) - 1)
        draw_popularity(model, states, shared, work, rng)
        draw_occupancy(model, states, shared, work, rng)
        draw_sizes(states, shared, rng)
        if turn % TURNS_PER_RELEASE == 0:
            _draw_release(model, states, shared, work, workload.powers, rng)


@inlined
def _move_production(
    model: Model,
    target: Target,
    state: State,
    shared: Shared,
    tuning: Tuning,
    work: Work,
    tally: Floats,
    power: float,
    rng: np.random.Generator,
) -> None:
    """Under the noise in `work.columns`: a group of causes, every slot, and the coefficients."""
    columns, filtered = work.columns, len(state.sizes) > 0
    columns.acting[0] = 0
    if filtered:
        filter_columns(model.steps, shared.release[0], columns)
        move_causes(model.steps, target, state, shared.sizes, work, power, rng)
        filtered = columns.acting[0] == 0
    for slot, reserved in enumerate(target.reserved):
        if reserved != UNUSED:
            filtered = move_slot(
                model, target, state, shared, tuning, work, slot, tally, power, filtered, rng
            )
    if not filtered:
        multiply_gates(state.slots, columns, int(EMPTY))
        filter_columns(model.steps, shared.release[0], columns)
    draw_coefficients(target, state, work, power, rng)
    add_effects(state, work, tally)


@inlined
def _is_unregulated(slots: Integers, light: int) -> bool:
    regulators = 0
    for source in slots[:, SOURCE]:
        regulators += source != EMPTY and source != light
    return regulators == 0


@hot
def evaluate(
    model: Model, states: State, index: int, releases: Floats, power: float, work: Work
) -> None:
    """Add a target's log evidence under each of LANES `releases` to the first of `work.weights`."""
    target, state = _member(model.targets, states, index)
    _load(model.sources.gates, state, releases[0], work)
    packed(work.variants.release)[0] = packed(releases)[0]
    multiply_gates(state.slots, work.columns, int(EMPTY))
    given = (model.steps, target, state.offsets, work.variants, work.columns.inputs)
    packed(work.weights)[0] += filter_variants(
        *given, terms_of(state.slots), work.matrix, power, np.bool_(True)
    )


@hot
def refilter(steps: Steps, levels: Floats, release: float, work: Work) -> None:
    """After `evaluate`: put the innovations of the target's columns and `levels` in `work`."""
    adopt_filter(work.variants, 0, levels, work.columns)
    work.columns.acting[0] = 0
    filter_columns(steps, release, work.columns)


@inlined
def _member(targets: Target, states: State, index: int) -> tuple[Target, State]:
    target = Target(
        targets.levels[index],
        targets.observed[index],
        targets.counting[index],
        targets.suspicion[index],
        targets.causes[index],
        targets.candidates[index],
        targets.believed[index],
        targets.reserved[index],
        targets.vacancy[index],
    )
    state = State(
        states.slots[index],
        states.parameters[index],
        states.perturbed[index],
        states.wild[index],
        states.sizes[index],
        states.offsets[index],
        states.coefficients[index],
    )
    return target, state


@inlined
def _load(gates: Floats, state: State, release: float, work: Work) -> None:
    for index, slot in enumerate(state.slots):
        if slot[SOURCE] != EMPTY:
            load_gate(gates, slot, work.columns.gates[index])
    copy_to_variants(state, release, work.variants)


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
