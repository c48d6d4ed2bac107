"""Runs several chains until they agree, and turns their tallies into each target's Fit."""

from collections.abc import Sequence

import numpy as np

from tanglebank.bayes.convergence import diagnose
from tanglebank.fields.chain import advance
from tanglebank.fields.community import Community, make_community, species_in
from tanglebank.fields.links import Tally
from tanglebank.fields.priors import REQUIRED
from tanglebank.fields.state import State, make_state
from tanglebank.fit import Diagnostics, Fit
from tanglebank.problems import Problem

ROUNDS = 20  # In a run that reaches its cap.
WARM_UP_ROUNDS = 2
LEAST_ROUNDS = 3
SETTLING_MOVES = 300


def fit_network(
    problems: Sequence[Problem],
    rng: np.random.Generator,
    *,
    spatial: bool,
    chains: int,
    most_sweeps: int,
) -> list[Fit]:
    community, names = make_community(problems, spatial=spatial), species_in(problems)
    rows = [
        (names.index(problem.target), np.searchsorted(names, problem.regulators))
        for problem in problems
    ]
    length, states = most_sweeps // ROUNDS, [make_state(community) for _ in range(chains)]
    for state in states:
        run_chain(community, state, WARM_UP_ROUNDS * length, rng, SETTLING_MOVES)

    rounds: list[list[Tally]] = []
    histories: list[list[Diagnostics]] = [[] for _ in problems]
    for done in range(WARM_UP_ROUNDS + 1, ROUNDS + 1):
        rounds.append([run_chain(community, state, length, rng) for state in states])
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


def run_chain(
    community: Community, state: State, sweeps: int, rng: np.random.Generator, settling: int = 0
) -> Tally:
    """Advance the state, and return the means over those sweeps."""
    sums = Tally(np.zeros_like(state.effects), np.zeros_like(state.effects), np.zeros(2))
    advance(community, state, sums, sweeps, settling, rng)
    return Tally(*(total / sweeps for total in sums))
