"""A network's edges in order, and which of them count as found."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from tanglebank.arrays import Mask
from tanglebank.data.edges import PAIR

LIKELY = 0.5
# A large network's tables and report may leave out edges that are less probable than this.
CONCEIVABLE = 0.1


@dataclass(frozen=True, eq=False)
class Ranking:
    candidates: pd.DataFrame
    """As `Network.edges`, or its best rows for each target."""
    probabilities: bool
    """Whether the scores are probabilities."""
    paired: bool = field(default=False, kw_only=True)
    """Whether the two edges of a pair count as one, as in a survey."""

    @cached_property
    def directed(self) -> pd.DataFrame:
        """Every candidate, best first."""
        return self.candidates.sort_values(
            "score", ascending=False, kind="stable", ignore_index=True
        )

    @cached_property
    def edges(self) -> pd.DataFrame:
        """Best first. A pair stands by its better direction or, in a tie, by its larger effect."""
        if not self.paired:
            return self.directed
        edges = self.candidates.reset_index(drop=True)
        sizes = edges["effect"].abs() if "effect" in edges else np.zeros(len(edges))
        edges = edges.iloc[np.lexsort([-sizes, -edges["score"]])]
        pairs = edges.groupby(pair_names(edges), sort=False)
        firsts = edges.assign(converged=pairs["converged"].transform("all"))[pairs.cumcount() == 0]
        return firsts.reset_index(drop=True)

    @property
    def noun(self) -> str:
        return "link" if self.paired else "edge"

    @cached_property
    def found(self) -> pd.DataFrame:
        """The edges that are more likely than not. Other scores have no natural threshold: they
        give as many edges as there are targets, less those that tie with one left out."""
        if self.probabilities:
            return self.at_least(LIKELY)
        scores, targets = self.edges["score"], self.candidates["target"].nunique()
        return self.edges[scores > scores.iloc[min(targets, len(scores) - 1)]]

    def at_least(self, threshold: float) -> pd.DataFrame:
        return self.edges[self.edges["score"] >= threshold]

    @property
    def score_name(self) -> str:
        return "Probability" if self.probabilities else "Score"

    @property
    def signed(self) -> bool:
        return bool(self.edges["sign"].any())

    @cached_property
    def unconverged(self) -> list[str]:
        return variables_in(self.candidates[~self.candidates["converged"]], "target")

    @cached_property
    def participants(self) -> list[str]:
        return variables_in(self.edges, *PAIR)


def pair_names(edges: pd.DataFrame) -> list[pd.Series]:
    """The first name of each edge in the order of the alphabet, and the second."""
    regulator, target = (edges[role] for role in PAIR)
    forward = regulator < target
    return [regulator.where(forward, target), target.where(forward, regulator)]


def among(edges: pd.DataFrame, pairs: Collection[tuple[str, str]]) -> Mask:
    return pd.MultiIndex.from_frame(edges[PAIR]).isin(pairs)


def variables_in(edges: pd.DataFrame, *roles: str) -> list[str]:
    """Those that take one of the roles in an edge, by name."""
    return sorted(set().union(*(edges[role].unique() for role in roles)))


def leading(edges: pd.DataFrame, most: int, *roles: str) -> list[str]:
    """The `most` variables that are first to take one of the roles in an edge, by name."""
    return sorted(pd.unique(edges[list(roles)].to_numpy().ravel())[:most])


def expected_false(edges: pd.DataFrame) -> float:
    """The posterior mean number of false edges among these, whose scores are probabilities."""
    return float(np.sum(1 - edges["score"]))
