"""What a study's figures are drawn from, and its claims are judged by."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import pandas as pd

from tanglebank.errors import listed
from tanglebank.evaluate.outcomes import Outcome
from tanglebank.simulate.simulator import Simulation
from tanglebank.studies.schema import Design, DetailName

Levels = Mapping[str, str]
"""A level for each of some factors."""


class LeftOut(Exception):
    """The results lack what a figure needs. The message completes 'Left out, since ...'."""


class Store(Protocol):
    """Loads what lies behind rows of the scores, by their index."""

    def outcomes(self, rows: Sequence[int]) -> list[Outcome]: ...

    def simulation(self, row: int) -> Simulation: ...

    def table(self, name: DetailName) -> pd.DataFrame:
        """Empty if the study has no such table."""


@dataclass(frozen=True, eq=False)
class Results:
    scores: pd.DataFrame
    """A row per fit, in the config's order. Levels are text. Rows with the same `run` come from
    one random run of the simulator, and so are not independent. A fit is `unconverged` if any
    of its targets is."""
    factors: tuple[str, ...]
    """The study's, and `method`."""
    design: Design
    store: Store
    some_targets: bool = False
    """Whether any method was limited to chosen targets."""

    def where(self, chosen: Mapping[str, Sequence[str]]) -> Self:
        scores = self.scores
        for factor, levels in chosen.items():
            scores = scores[scores[factor].isin(levels)]
            if scores.empty:
                raise LeftOut(f"this run has no {factor} among {listed(levels)}")
        return replace(self, scores=scores)

    def levels(self, factor: str) -> list[str]:
        return list(self.scores[factor].unique())

    def varying(self) -> list[str]:
        return [factor for factor in self.factors if len(self.levels(factor)) > 1]

    def all_but(self, factor: str) -> list[str]:
        """The columns on which fits agree if they differ only in this factor."""
        return [*(name for name in self.factors if name != factor), "replicate"]

    def ranges(self, over: str, scores: Sequence[str]) -> Self:
        """Each score's highest less its lowest value, over the levels of a factor."""
        if over not in self.varying():
            raise LeftOut(f"this run has only one level of {over}")
        ranges = self.scores.groupby(self.all_but(over), sort=False, as_index=False).agg(
            run=("run", "first"),
            unconverged=("unconverged", "any"),
            **{score: (score, np.ptp) for score in scores},
        )
        others = tuple(factor for factor in self.factors if factor != over)
        return replace(self, scores=ranges, factors=others)

    def split(self, *factors: str) -> Iterator[tuple[Levels, Self]]:
        return ((key, replace(self, scores=rows)) for key, rows in groups(self.scores, factors))

    def outcomes(self) -> list[Outcome]:
        return self.store.outcomes(list(self.scores.index))

    def edges(self) -> pd.DataFrame:
        """Every candidate edge of every fit."""
        tables = [
            pd.DataFrame({**fit.labels, "method": fit.method, **fit.network.edges})
            for fit in self.outcomes()
        ]
        return pd.concat(tables, ignore_index=True)

    def first_fits(self) -> dict[str, Outcome]:
        """The first replicate's fit at each combination of levels, by words that say which."""
        firsts = self.scores.drop_duplicates(list(self.factors))
        names = firsts[list(dict.fromkeys(["method", *self.varying()]))].to_dict("records")
        return dict(
            zip(map(described, names), self.store.outcomes(list(firsts.index)), strict=True)
        )

    def example(self) -> tuple[Simulation, str]:
        """The first data set, and words that say which it is."""
        first = self.scores.iloc[0]
        names = [*(name for name in self.factors if name != "method"), "replicate"]
        return self.store.simulation(self.scores.index[0]), described(first[names].to_dict())


def groups(table: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[Levels, pd.DataFrame]]:
    """In order of appearance. Without columns, the whole table is one group."""
    if not columns:
        yield {}, table
        return
    for key, rows in table.groupby(list(columns), sort=False):
        yield dict(zip(columns, key, strict=True)), rows


def described(levels: Levels) -> str:
    """A method's name speaks for itself; a level such as 0.5 does not."""
    return ", ".join(
        level if factor == "method" else f"{factor} {level}" for factor, level in levels.items()
    )


def named(*factors: str | None) -> list[str]:
    """Those of a figure's optional factors that are set."""
    return [factor for factor in factors if factor]


def matching(table: pd.DataFrame, levels: Levels) -> pd.DataFrame:
    return table[table[list(levels)].eq(list(levels.values())).all(axis=1)]
