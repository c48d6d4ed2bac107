"""The Gibbs steps for the priors that all targets learn together."""

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.draws import draw_by_logs
from tanglebank.compiled.jit import inner
from tanglebank.compiled.lanes import LANES, lane_sum, packed
from tanglebank.compiled.vector_math import log
from tanglebank.models.kinetic.priors import CAUSE_COUNTS, MEAN_TRUST
from tanglebank.models.kinetic.state import EMPTY, OPEN, SOURCE, Model, Shared, State, Target
from tanglebank.models.kinetic.work import Work


@inner
def weigh_candidates(targets: Target, index: int, shared: Shared, chances: Floats) -> None:
    """Set each source's `chances` of being the one in a filled open slot of this target."""
    total = 1e-300
    for source in range(len(chances)):
        trust = shared.trust[0] if targets.believed[index, source] else 1.0
        chances[source] = targets.candidates[index, source] * shared.popularity[source] * trust
        total += chances[source]
    for source in range(len(chances)):
        chances[source] /= total


@inner
def draw_occupancy(
    model: Model, states: State, shared: Shared, work: Work, rng: np.random.Generator
) -> None:
    occupancies, filled, empty = packed(model.priors.occupancies)[0], 0, 0
    for index, slots in enumerate(states.slots):
        for place, source in enumerate(slots[:, SOURCE]):
            if model.targets.reserved[index, place] == OPEN:
                filled, empty = filled + (source != EMPTY), empty + (source == EMPTY)
    packed(work.weights)[0] = filled * log(occupancies) + empty * log(1 - occupancies)
    shared.occupancy[0] = occupancies[draw_by_logs(work.weights[:LANES], rng)]


@inner
def draw_sizes(states: State, shared: Shared, rng: np.random.Generator) -> None:
    """The probabilities of each group of causes' sizes, which are Dirichlet."""
    for group in range(len(shared.sizes)):
        for size, count in enumerate(CAUSE_COUNTS):
            for own in states.sizes[:, group]:
                count += own == size
            shared.sizes[group, size] = rng.standard_gamma(count) + 1e-100
        shares = packed(shared.sizes)[group, 0]
        packed(shared.sizes)[group, 0] = shares / lane_sum(shares)


@inner
def draw_popularity(
    model: Model, states: State, shared: Shared, work: Work, rng: np.random.Generator
) -> None:
    """A target with n filled slots divides by its candidates' total weight, n times over.

    An exponential variable with that rate takes the place of each such factor, and is conjugate to
    the trust and to the popularities. The trust is drawn first.
    """
    targets = model.targets
    shapes, rates, believed_rates = work.gammas[0], work.gammas[1], work.gammas[2]
    shapes[:], rates[:], believed_rates[:] = 0, 1, 0
    trust_shape, trust_rate = 1.0, 1 / MEAN_TRUST
    for index, believed in enumerate(targets.believed):
        waited = 0.0
        for place, source in enumerate(states.slots[index, :, SOURCE]):
            if targets.reserved[index, place] == OPEN and source != EMPTY:
                shapes[source] += 1
                trust_shape += believed[source]
                waited += rng.standard_exponential()
        if waited:
            weigh_candidates(targets, index, shared, work.chances)
            for source, chance in enumerate(work.chances):
                rate = waited * chance / shared.popularity[source]
                rates[source] += rate * (1 - believed[source])
                believed_rates[source] += rate * believed[source] / shared.trust[0]
    for source, popularity in enumerate(shared.popularity):
        trust_rate += believed_rates[source] * popularity
    shared.trust[0] = trust = rng.standard_gamma(trust_shape) / trust_rate
    for source, shape in enumerate(shapes):
        rate = rates[source] + trust * believed_rates[source]
        shared.popularity[source] = (
            rng.standard_gamma(model.priors.popularity[source] + shape) / rate
        )
