"""The moves that change a target's filter. Each lays out eight variants, and draws one of them."""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import below, draw_by_logs, draw_cumulative
from tanglebank.compiled.jit import inlined, inner
from tanglebank.compiled.lanes import LANES, Number, choose, packed
from tanglebank.compiled.vector_math import dot, log
from tanglebank.models.kinetic.kalman import adopt_filter, filter_variants
from tanglebank.models.kinetic.priors import PERTURBED_PRIOR, WILD_PRIOR
from tanglebank.models.kinetic.state import Model, State, Target
from tanglebank.models.kinetic.work import Work

PARAMETERS_PER_SWEEP = 2
LANE_NUMBERS = np.arange(float(LANES))
# Lanes for each of three flags, which between them hold every way of flipping some.
assert LANES == 2**3
FLIPS = (np.arange(LANES) >> np.arange(3)[:, None] & 1).astype(float).ravel()


@inner
def move_noise(
    model: Model,
    target: Target,
    state: State,
    strides: Floats,
    work: Work,
    terms: int,
    power: float,
    learning: float,
    rng: np.random.Generator,
) -> float:
    """Update some parameters and flags, put the filter in `work.columns`, and return the evidence.

    A parameter is drawn from a row of evenly spaced values, in which its own has a random place.
    With `learning`, the spacing tends to that at which it moves by about one place.
    """
    variants, relevant = work.variants, model.priors.relevant
    given = (model, target, state.offsets, work, terms, power)
    for _ in range(PARAMETERS_PER_SWEEP):
        index, origin = relevant[below(len(relevant), rng)], below(LANES, rng)
        offsets = strides[index] * (0.5 + rng.random()) * (packed(LANE_NUMBERS)[0] - origin)
        packed(variants.parameters)[index] = values = state.parameters[index] + offsets
        normal = model.priors.parameters[index]
        deviations = (values - normal[0]) / normal[1]
        lane = _draw_variant(*given, -0.5 * deviations * deviations, False, rng)[0]
        packed(variants.parameters)[index] = state.parameters[index] = values[lane]
        strides[index] *= 1 + learning * (min(abs(lane - origin), 2) - 1)

    if rng.random() < 0.5 or not target.suspicion[-1]:
        flags, lanes, prior = state.perturbed, packed(variants.perturbed), PERTURBED_PRIOR
        picks = (below(len(flags), rng), below(len(flags), rng), below(len(flags), rng))
    else:
        flags, lanes, prior = state.wild, packed(variants.wild), WILD_PRIOR
        odds = target.suspicion
        picks = (draw_cumulative(odds, rng), draw_cumulative(odds, rng), draw_cumulative(odds, rng))
    log_prior = _flip(lanes, dot(flags, flags), picks, prior)
    lane, evidence = _draw_variant(*given, log_prior, True, rng)
    for pick in picks:
        lanes[pick] = flags[pick] = lanes[pick][lane]
    adopt_filter(variants, lane, target.observed, work.columns)
    return evidence


@inlined
def _flip(
    flags: Number, raised: float, picks: tuple[int, int, int], prior: tuple[float, float]
) -> Number:
    """Flip the `picks` in every way. Returns log prior ratios, for a beta share of flags."""
    ratio = 1.0
    for bit, pick in enumerate(picks):
        old = flags[pick]
        flags[pick] = new = choose(packed(FLIPS)[bit], 1 - old, old)
        others = raised - old
        up, down = prior[0] + others, prior[1] + len(flags) - 1 - others
        ratio *= choose(new, up, down) / choose(old, up, down)
        raised = others + new
    return log(ratio)


@inlined
def _draw_variant(
    model: Model,
    target: Target,
    offsets: Floats,
    work: Work,
    terms: int,
    power: float,
    log_prior: Number,
    record: bool,
    rng: np.random.Generator,
) -> tuple[int, float]:
    """A lane, and its log evidence."""
    variants, inputs = work.variants, work.columns.inputs
    evidence = filter_variants(
        model.steps, target, offsets, variants, inputs, terms, work.matrix, power, np.bool_(record)
    )
    packed(work.weights)[0] = evidence + log_prior
    lane = draw_by_logs(work.weights[:LANES], rng)
    return lane, evidence[lane]
