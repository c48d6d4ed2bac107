"""Runs several chains until they agree, and turns their tallies into each target's Fit."""

from collections.abc import Sequence

import numpy as np

from tanglebank.fit import Diagnostics, Fit
from tanglebank.mcmc.convergence import diagnose
from tanglebank.models.field.chain import Chain
from tanglebank.models.field.community import make_community, species_in
from tanglebank.models.field.jumps import Tally
from tanglebank.models.field.priors import REQUIRED
from tanglebank.problems import Problem

ROUNDS = 50  # In a run that reaches its cap.
WARM_UP_ROUNDS = 5
LEAST_ROUNDS = 3


def fit_network(
    problems: Sequence[Problem],
    rng: np.random.Generator,
    *,
    spatial: bool,
    chains: int,
    most_sweeps: int,
) -> list[Fit]:
    community, observations = make_community(problems, spatial=spatial)
    names = species_in(problems)
    rows = [
        (names.index(problem.target), np.searchsorted(names, problem.regulators))
        for problem in problems
    ]
    length = most_sweeps // ROUNDS
    runs = [Chain(community, observations, rng) for _ in range(chains)]
    for chain in runs:
        for _ in range(WARM_UP_ROUNDS):
            chain.warm_up(length)

    rounds: list[list[Tally]] = []
    histories: list[list[Diagnostics]] = [[] for _ in problems]
    for done in range(WARM_UP_ROUNDS + 1, ROUNDS + 1):
        rounds.append([chain.run(length) for chain in runs])
        if len(rounds) < LEAST_ROUNDS:
            continue
        edges = np.array([[tally.edges for tally in tallies] for tallies in rounds])
        evidence = np.array([[tally.evidence for tally in tallies] for tallies in rounds])
        lengths = np.full(len(rounds), float(length))
        for history, row in zip(histories, rows, strict=True):
            history.append(diagnose(edges[:, :, *row], evidence, lengths, done * length))
        if all(history[-1].converged for history in histories):
            break

    scores = np.where(community.rules == REQUIRED, 1.0, edges.mean(axis=(0, 1)).clip(0, 1))
    effects = np.mean([tally.effects for tallies in rounds for tally in tallies], axis=0)
    return [
        Fit(scores[row], effects[row], tuple(history))
        for history, row in zip(histories, rows, strict=True)
    ]
