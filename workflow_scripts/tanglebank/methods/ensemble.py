"""The mean rank of each edge in other methods' finished networks."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import InstanceOf

from tanglebank.data.edges import PAIR
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.method import JointRegression
from tanglebank.network import Network
from tanglebank.problems import Problem
from tanglebank.settings import Names


class Ensemble(JointRegression):
    """Ranks, since the methods' scores have unrelated scales. They run from 0 up to 1."""

    name = "ensemble"

    members: Names | tuple[InstanceOf[Network], ...] = ()

    def needs(self) -> tuple[str, ...]:
        return tuple(member for member in self.members if isinstance(member, str))

    def prepared(self, finished: Sequence[Network]) -> Self:
        return self.model_copy(update={"members": tuple(finished)}) if finished else self

    def check_together(self, problems: Sequence[Problem]) -> None:
        if len(self.members) < 2:
            raise InputError("An ensemble needs two or more `members`, such as members='hbr,ggm'.")

    def fit(self, problems: Sequence[Problem], rng: np.random.Generator) -> list[Fit]:
        networks = [member for member in self.members if isinstance(member, Network)]
        pairs = pd.MultiIndex.from_tuples(
            [(name, p.target) for p in problems for name in p.regulators], names=PAIR
        )
        tables = [network.edges.set_index(PAIR).reindex(pairs) for network in networks]
        scores = pd.concat([table["score"] for table in tables], axis="columns", ignore_index=True)
        if scores.isna().all(axis="columns").any():
            regulator, target = scores.index[scores.isna().all(axis="columns")][0]
            raise InputError(
                f"No member of the ensemble scored the edge {regulator!r} -> {target!r}."
            )
        ranks = (scores.rank() - 0.5) / scores.count()
        votes = np.nansum(ranks.to_numpy().T * [table["sign"] for table in tables], axis=0)

        ends = np.cumsum([len(problem.regulators) for problem in problems])[:-1]
        fits = []
        for problem, mean, vote in zip(
            problems,
            np.split(ranks.mean(axis="columns").to_numpy(), ends),
            np.split(votes, ends),
            strict=True,
        ):
            results = [
                network.results[problem.target]
                for network in networks
                if problem.target in network.results
            ]
            # A member's failure to converge is the ensemble's too.
            history = next((result.fit.history for result in results if not result.converged), ())
            fits.append(Fit(mean, vote, history))
        return fits
