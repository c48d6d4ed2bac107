"""The model written out with dense matrices, and draws from its prior. No kernel is used."""

import numpy as np
from scipy.special import betaln

from tanglebank.compiled.lanes import LANES
from tanglebank.models.kinetic import gates, priors, state
from tanglebank.models.kinetic.likelihood import LEAST_VARIANCE
from tanglebank.models.kinetic.steps import STEADY


def regression(model, target, states, release):
    """For states on axis 0: the residuals, and their loadings on coefficients and on noise.

    A level is tracked as its loadings on independent standard normals, after one for its mean.
    The coefficients are the terms', the basal one and the causes'. `states.offsets` are known.
    """
    steps, values = model.steps, np.exp(states.parameters).T[..., None]
    source, lag, response, mask = np.moveaxis(states.slots, -1, 0)
    activations = model.sources.gates.reshape(*model.sources.lags.shape, -1, LANES)
    factors = np.concatenate([activations, 1 - activations], axis=3)[source, lag, :, response]
    shapes = target.causes.reshape(len(target.causes), -1, LANES).swapaxes(0, 1)
    sizes = np.take(priors.CAUSE_SIZES, states.sizes)[..., None]
    basal, count = 1 + priors.TERMS, len(source)
    known = basal + 1 + shapes[0].size
    unit = np.eye(known + 3 * len(steps.kinds) + len(steps.bounds))
    fresh = iter(unit[known:])

    rates = np.zeros((len(steps.kinds), count, len(unit)))
    rates[..., basal] = priors.BASAL_SD
    for term in range(priors.TERMS):
        inside = (source != state.EMPTY) & (mask >> term & 1 == 1)
        product = np.where(inside[..., None], factors, 1).prod(axis=1) * inside.any(axis=1)[:, None]
        rates[..., 0] += (values[priors.AMPLITUDE] * product).T
        rates[..., 1 + term] = priors.COEFFICIENT_SPREAD * (values[priors.AMPLITUDE] * product).T

    def implied(step):
        """The true level, according to this measurement."""
        seen = target.observed[step]
        variance = values[priors.ERROR] ** 2 + (values[priors.LEVEL_ERROR] * seen) ** 2
        variance += states.wild[:, step, None] * priors.WILD_VARIANCE * (1 + seen**2)
        level = np.sqrt(variance + target.counting[step] + LEAST_VARIANCE) * next(fresh)
        level[:, 0] = seen - states.offsets[:, step]
        level[:, basal + 1 : known] = -(sizes * shapes[step]).reshape(count, -1)
        return level

    rows, wandering, decay = [], values[priors.WANDERING], values[priors.DECAY]
    for series, first in enumerate(steps.bounds[:-1]):
        shift = values[priors.SHIFT] * states.perturbed[:, series, None] * next(fresh)
        level, unmeasured = 0 if steps.kinds[first] == STEADY else None, 0
        for step in range(first, steps.bounds[series + 1]):
            length, elapsed = steps.lengths[step], steps.elapsed[step]
            persists = np.exp(-length / values[priors.MEMORY])
            unmeasured = persists * unmeasured + wandering * np.sqrt(1 - persists**2) * next(fresh)
            if level is None:
                level = None if np.isnan(target.observed[step]) else implied(step)
                continue
            speed = 1 + (values[priors.LIGHT_DECAY] - 1) * steps.light[step]
            kept = np.exp(-decay * speed * length)
            span = (1 - kept**2) / (1 - np.exp(-2 * decay))
            span *= 1 + values[priors.EARLY_DRIFT] / (1 + elapsed**2)
            span = values[priors.STEADY_DRIFT] if steps.kinds[step] == STEADY else span
            drift = (
                values[priors.DRIFT] ** 2 + values[priors.LEVEL_DRIFT] ** 2 * target.levels[step]
            )
            production = rates[step] + unmeasured + shift * (elapsed < np.reshape(release, (-1, 1)))
            level = kept * level + (1 - kept) / speed * production
            level += np.sqrt(drift * span) * next(fresh)
            if not np.isnan(target.observed[step]):
                rows.append(level - implied(step))
    return np.split(np.stack(rows, axis=1), [1, known], axis=2)


def evidence(model, target, states, release, power):
    """The log evidence, less its factors of 2π, and the means of the terms' coefficients."""
    residuals, *parts = regression(model, target, states, release)
    signal, noise = (part @ part.swapaxes(1, 2) for part in parts)
    covariance = signal + noise / power
    solved = np.linalg.solve(covariance, residuals)
    tempering = (power - 1) * np.linalg.slogdet(noise)[1] + noise.shape[1] * np.log(power)
    square = (residuals * solved).sum(axis=(1, 2))
    deviations = -(parts[0] * solved).sum(axis=1)[:, : priors.TERMS]
    amplitude = np.exp(states.parameters[:, priors.AMPLITUDE, None])
    return (
        -(square + np.linalg.slogdet(covariance)[1] + tempering) / 2,
        amplitude * (1 + priors.COEFFICIENT_SPREAD * deviations),
    )


def prior_shared(model, count, rng):
    groups = model.targets.causes.shape[1]
    return state.Shared(
        occupancy=rng.choice(model.priors.occupancies, (count, 1)),
        popularity=rng.gamma(model.priors.popularity, size=(count, len(model.sources.lags))),
        trust=rng.exponential(priors.MEAN_TRUST, (count, 1)),
        sizes=rng.dirichlet(priors.CAUSE_COUNTS, (count, groups)),
        release=np.resize(model.releases, (count, 1)),
    )


def prior_states(model, target, shared, rng, wild_rates):
    """One state for each row of `shared`, from the prior but for which samples are wild."""

    def choose(weights):
        return (weights / rng.exponential(size=weights.shape)).argmax(axis=-1)

    count, steps = len(shared.trust), len(target.observed)
    shape, is_open = (count, len(target.reserved)), target.reserved == state.OPEN
    weights = target.candidates * shared.popularity * shared.trust**target.believed
    source = np.where(is_open, choose(weights[:, None].repeat(shape[1], 1)), target.reserved)
    lag = choose(model.sources.lags[source])
    filled = np.where(is_open, shared.occupancy, 1 / (1 + np.exp(target.vacancy)))
    source[(rng.random(shape) > filled) | (target.reserved == state.UNUSED)] = state.EMPTY
    fields = [
        source,
        lag,
        rng.integers(gates.RESPONSES, size=shape),
        rng.choice(priors.MASKS, shape),
    ]
    share = rng.beta(*priors.PERTURBED_PRIOR, (count, 1))
    return state.State(
        slots=np.stack(fields, axis=2),
        parameters=rng.normal(*model.priors.parameters.T, (count, len(priors.PARAMETERS))),
        perturbed=1.0 * (rng.random((count, len(model.steps.bounds) - 1)) < share),
        wild=1.0 * (rng.random((count, steps)) < wild_rates),
        sizes=choose(shared.sizes),
        offsets=np.zeros((count, steps)),
        coefficients=np.zeros((count, LANES)),
    )


def prior_over_proposal(wild, rates):
    raised, (up, down) = wild.sum(axis=1), priors.WILD_PRIOR
    prior = np.exp(betaln(up + raised, down + wild.shape[1] - raised) - betaln(up, down))
    return prior / np.where(wild, rates, 1 - rates).prod(axis=1)
