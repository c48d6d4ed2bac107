"""Runs chains in rounds until they agree, and turns their tallies into a Fit for each target."""

import math
from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.fit import Diagnostics, Fit
from tanglebank.mcmc.convergence import diagnose
from tanglebank.mcmc.progress import Progress
from tanglebank.models.kinetic.chain import Plan
from tanglebank.models.kinetic.chains import Chains
from tanglebank.models.kinetic.model import Model, make_model, source_names
from tanglebank.models.kinetic.slots import EFFECT, PRESENCE, SHARE
from tanglebank.problems import Problem

# In the first rounds every target gets the same number of sweeps.
ROUNDS, EQUAL_ROUNDS = 10, 2
# Inside the verdict's limit, since stopping as soon as that is met favours an underestimated error.
GOAL = 0.018
# A target that has reached the goal still moves what the others share, at this share of their pace.
IDLE_PACE = 0.25


def sample_network(
    problems: Sequence[Problem],
    rng: np.random.Generator,
    *,
    fan_in: int,
    light: bool,
    power: float | None,
    chains: int,
    max_iterations: int,
) -> list[Fit]:
    """An iteration is as many sweeps as there are targets, which go where they are needed."""

    def bridge(wild: Mask | None) -> Model:
        return make_model(problems, fan_in, light=light, wild=wild)

    names, count = source_names(problems), len(problems)
    columns = [np.searchsorted(names, problem.regulators) for problem in problems]
    progress = Progress("kinetic iterations", max_iterations)
    runs = Chains(bridge(None), chains, rng)
    warm_up = 10 * int(min(max_iterations / 4, 5 * math.sqrt(max_iterations)) / 10)
    powers = runs.warm_up(warm_up, power, bridge)
    progress.step(warm_up)

    estimates = np.zeros((ROUNDS, chains, count, 2, len(names) + 1))
    moments, lengths = np.zeros((ROUNDS, chains, count, 2)), np.zeros((ROUNDS, count))
    effects, wanted = np.zeros((count, len(names) + 1)), np.full(count, warm_up / 2)
    histories: list[list[Diagnostics]] = [[] for _ in problems]
    for index in range(ROUNDS):
        allowance = (max_iterations - warm_up - lengths.sum() / count) / (ROUNDS - index)
        lengths[index] = sweeps = _within(wanted, allowance)
        tallies, moments[index] = runs.advance(Plan(sweeps, powers, 0.0))
        estimates[index] = tallies[..., [PRESENCE, SHARE], :]
        effects += sweeps[:, None] * tallies[..., EFFECT, :].sum(axis=0)
        progress.step(int(sweeps.mean()))

        done, scores = slice(index + 1), []
        for target, history in enumerate(histories):
            own = lengths[done, target]
            edges = _edge_probabilities(estimates[done, :, target], own, runs.model, target)
            edges = edges[..., columns[target]]
            history.append(diagnose(edges, moments[done, :, target], own, warm_up + int(own.sum())))
            scores.append(np.average(edges.mean(axis=1), axis=0, weights=own).clip(0, 1))
        if index + 1 >= EQUAL_ROUNDS:
            wanted = lengths.sum(axis=0) * [_growth(history[-1]) for history in histories]
            if not wanted.any():
                break
    return [
        Fit(scores[target], effects[target, columns[target]], tuple(history))
        for target, history in enumerate(histories)
    ]


def _growth(check: Diagnostics) -> float:
    """The share by which a target's run should grow to pass the goal, within bounds."""
    if check.converged and check.error <= GOAL:
        return 0.0
    return float(np.clip((check.error / GOAL) ** 2 - 0.8, 0.2, 1.5))


def _within(wanted: Floats, allowance: float) -> Integers:
    """Each target's sweeps, cut off at the level that keeps their mean within the allowance."""
    wanted = np.maximum(wanted, IDLE_PACE * min(wanted.mean(), allowance))
    levels = np.r_[0, np.sort(wanted)]
    means = np.minimum(wanted, levels[:, None]).mean(axis=1)
    return 1 + np.minimum(wanted, np.interp(allowance - 1, means, levels)).astype(np.int64)


def _edge_probabilities(estimates: Floats, lengths: Floats, model: Model, target: int) -> Floats:
    """(rounds, chains, sources): the two estimates, each weighted where it is the steadier."""
    presence, share = np.moveaxis(estimates, 2, 0)
    weight = np.average(presence.mean(axis=1), axis=0, weights=lengths)
    edges = weight * presence + (1 - weight) * share
    edges[..., model.targets.reserved[target, np.isinf(model.targets.vacancy[target])]] = 1
    return edges
