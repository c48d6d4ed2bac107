"""Runs several chains until they agree, and turns their tallies into a Fit for each target."""

from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.bayes.convergence import diagnose
from tanglebank.fit import Diagnostics, Fit
from tanglebank.kinetics.chain import Chain
from tanglebank.kinetics.model import Target, make_targets
from tanglebank.kinetics.moves import EFFECT, PRESENCE, SHARE
from tanglebank.problems import Problem
from tanglebank.progress import Progress

# A run is at most this many batches, of which the first few are burn-in.
BATCHES, BURN_IN = 12, 3
LEAST_BATCHES = 3
# Burn-in raises the likelihood's power from a low start, so that chains do not settle too early.
FIRST_SHARE, ANNEALED_SHARE = 0.1, 0.75


def sample_network(
    problems: Sequence[Problem],
    rng: np.random.Generator,
    *,
    fan_in: int,
    light: bool,
    power: float,
    chains: int,
    max_iterations: int,
) -> list[Fit]:
    names, targets = make_targets(problems, fan_in, light=light)
    columns = [np.searchsorted(names, problem.regulators) for problem in problems]
    runs = [Chain(targets, stream) for stream in rng.spawn(chains)]
    length = max_iterations // BATCHES
    tallies = np.zeros((BATCHES - BURN_IN, chains, len(targets), 3, len(names) + 1))
    evidence = np.zeros((BATCHES - BURN_IN, chains, len(targets), 2))
    progress = Progress("kinetic iterations", chains * BATCHES * length)
    for chain in runs:
        discarded = np.zeros(tallies.shape[2:])
        for done in np.linspace(0, 1, BURN_IN * length):
            chain.advance(discarded, power * np.interp(done, (0, ANNEALED_SHARE), (FIRST_SHARE, 1)))
            progress.step()

    histories: list[list[Diagnostics]] = [[] for _ in targets]
    for batch in range(len(tallies)):
        for index, chain in enumerate(runs):
            trace = np.array([chain.advance(tallies[batch, index], power) for _ in range(length)])
            evidence[batch, index] = np.column_stack([trace.mean(axis=0), (trace**2).mean(axis=0)])
            progress.step(length)
        done = batch + 1
        edges = [
            _edge_probabilities(tallies[:done, :, index] / length, target)[..., columns[index]]
            for index, target in enumerate(targets)
        ]
        for index, history in enumerate(histories):
            lengths, iterations = np.full(done, float(length)), (BURN_IN + done) * length
            history.append(diagnose(edges[index], evidence[:done, :, index], lengths, iterations))
        if done >= LEAST_BATCHES and all(history[-1].converged for history in histories):
            break
    effects = tallies[..., EFFECT, :].sum(axis=(0, 1))
    return [
        Fit(
            edges[index].mean(axis=(0, 1)).clip(0, 1),
            effects[index, columns[index]],
            tuple(history),
        )
        for index, history in enumerate(histories)
    ]


def _edge_probabilities(tallies: Floats, target: Target) -> Floats:
    """(batches, chains, sources): the two estimates, each weighted where it is the steadier."""
    presence, share = tallies[..., PRESENCE, :], tallies[..., SHARE, :]
    weight = presence.mean(axis=(0, 1))
    edges = weight * presence + (1 - weight) * share
    edges[..., target.reserved[np.isinf(target.vacancy)]] = 1
    return edges
