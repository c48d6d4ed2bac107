"""Which of a network's pairs are scored against a truth, and which of those are true."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.edges import PAIR, Edges, read_edges
from tanglebank.errors import InputError, require_known

# With fewer variables, a name in the truth that the data lack is more likely a slip than a gene
# that was not measured.
GENOME_WIDE = 100


class ScoredPairs(NamedTuple):
    scores: Floats
    is_true: Mask
    true_in_priors: int
    """The true candidates that were left out, since the method was told of them."""
    true_unmeasured: int
    """The true edges with a name that the data lack."""

    @property
    def are_all_known(self) -> bool:
        return self.true_in_priors > 0 and not self.is_true.any()


def scored_pairs(edges: pd.DataFrame, truth: Edges, directed: bool) -> ScoredPairs:
    """A network's edges remember its `variables`, `identifiers` and `priors` in their `attrs`."""
    require_known([*PAIR, "score"], list(edges.columns), "The edges have no column")
    pairs, scores = edges[PAIR].astype(str).to_numpy(), edges["score"].to_numpy(float)
    if np.isnan(scores).any():
        raise InputError(f"The edge {tuple(pairs[np.isnan(scores)][0])} has no score.")
    if (repeats := edges.duplicated(PAIR).to_numpy()).any():
        raise InputError(
            f"The edge {tuple(pairs[repeats][0])} has two rows. Score one method at a time."
        )
    renamed, regulators = edges.attrs.get("identifiers", {}), set(pairs[:, 0])
    regulators.update(word for word, name in renamed.items() if name in regulators)
    true_edges = read_edges(truth, regulators, directed).map(lambda name: renamed.get(name, name))
    names = pd.Index(pd.unique(pairs.ravel()))
    # The truth may name variables that took no part.
    variables = {*names, *edges.attrs.get("variables", ())}
    measured = true_edges.isin(variables).all(axis="columns")
    if len(variables) < GENOME_WIDE or not measured.any():
        require_known(true_edges.to_numpy().ravel(), variables, "The truth names no variable")

    def codes(rows: object) -> Integers:
        ends = names.get_indexer(np.asarray(rows, object).ravel()).reshape(-1, 2)
        ends = ends if directed else np.sort(ends, axis=1)
        scored = (ends[:, 0] != ends[:, 1]) & (ends >= 0).all(axis=1)
        return np.where(scored, ends[:, 0] * len(names) + ends[:, 1], -1)

    best = pd.Series(scores).groupby(codes(pairs)).max().drop(-1, errors="ignore")
    is_true = best.index.isin(codes(true_edges))
    # The false ones go too, or a method would be marked down for believing what it was told.
    told = best.index.isin(codes(edges.attrs.get("priors", ())))
    return ScoredPairs(
        best.to_numpy()[~told], is_true[~told], int(is_true[told].sum()), int((~measured).sum())
    )
