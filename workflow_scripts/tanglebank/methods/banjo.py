"""Banjo (thesis 2.14): the share of the best discrete Bayesian networks that hold an edge.

On a series the network is dynamic, so it may have cycles. On a survey it is static and acyclic.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods import timings
from tanglebank.methods.method import JointRegression
from tanglebank.models.comparison.discretise import sharing_rows
from tanglebank.problems import Problem
lazy from tanglebank.models.comparison.annealing import best_networks
lazy from tanglebank.models.comparison.dirichlet import discrete_data


class Banjo(JointRegression):
    name = "banjo"

    # The bounds keep a table of counts within a few megabytes for each forced state.
    fan_in: Annotated[int, Field(ge=1, le=6)] = 5
    levels: Annotated[int, Field(ge=2, le=5)] = 3
    prior_size: PositiveFloat = 1
    networks: Annotated[int, Field(ge=1, le=10_000)] = 100
    sweeps: PositiveInt = 1000
    restarts: PositiveInt = 50

    def check(self, problem: Problem) -> None:
        rows, forced = problem.forced.shape
        if forced > 1 and self.levels**forced > rows:
            raise InputError(
                f"banjo cannot condition on {forced} forced columns: they have more joint states "
                f"than there are samples ({rows:,}). Name fewer in `environment` or `required`."
            )

    def check_together(self, problems: Sequence[Problem]) -> None:
        cells = sum(problem.candidates.size for problem in problems)
        seconds = self.restarts * self.sweeps * timings.annealing_sweep(cells)
        timings.require_affordable(self.name, problems[0], seconds, "sweeps", "restarts")
        seconds += sum(
            _discretising_seconds([problems[position] for position in group])
            for group in sharing_rows(problems)
        )
        if seconds > timings.MAX_SECONDS:
            raise InputError(
                f"banjo would take about {seconds / 60:,.0f} minutes to discretise and search "
                f"{len(problems):,} targets; its limit is {timings.MAX_SECONDS // 60}. Name fewer "
                "`targets`, or use another method."
            )

    def fit(self, problems: Sequence[Problem], rng: np.random.Generator) -> list[Fit]:
        targets = [problem.target for problem in problems]
        others = {name for problem in problems for name in problem.regulators}.difference(targets)
        number = {name: index for index, name in enumerate([*targets, *sorted(others)])}
        _, networks = best_networks(
            discrete_data(problems, number, self.levels, self.prior_size),
            acyclic=problems[0].places is not None,
            fan_in=self.fan_in,
            keep=self.networks,
            sweeps=self.sweeps,
            restarts=self.restarts,
            rng=rng,
        )
        fits = []
        for problem, parents in zip(problems, networks.swapaxes(0, 1), strict=True):
            counts = np.bincount(parents[parents >= 0], minlength=len(number))
            shares = counts[[number[name] for name in problem.regulators]] / len(networks)
            fits.append(Fit(shares, np.zeros(len(shares))))
        return fits


def _discretising_seconds(problems: Sequence[Problem]) -> float:
    """Each target adds two columns to the candidates: its response and a forced one."""
    columns = len(set().union(*(problem.regulators for problem in problems))) + 2 * len(problems)
    return timings.discretising(len(problems[0].response), columns)
