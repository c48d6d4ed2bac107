"""ROC and precision-recall curves, and the areas under them (thesis 3.4.1, Appendix B)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Mask
from tanglebank.data.edges import PAIR, Edges, read_edges
from tanglebank.errors import InputError, require_known


@dataclass(frozen=True, eq=False)
class Curves:
    """The scored pairs, and their curves, which have a row (x, y) per point."""

    scores: Floats
    is_true: Mask
    roc: Floats
    """False against true positive rate, at every distinct score."""
    precision_recall: Floats
    """Recall against precision, from recall 0, at every true edge and every distinct score."""

    @property
    def auroc(self) -> float:
        return _area(self.roc)

    @property
    def auprec(self) -> float:
        return _area(self.precision_recall)

    @property
    def auprec_unextrapolated(self) -> float:
        """Without the stretch of recall before the highest score (Appendix B)."""
        recall = self.precision_recall[:, 0]
        return _area(self.precision_recall[recall >= self.roc[1, 1] - 1e-9])

    def __repr__(self) -> str:
        return f"Curves(auroc={self.auroc:.4f}, auprec={self.auprec:.4f})"


def auc(edges: pd.DataFrame, truth: Edges, directed: bool = True) -> Curves:
    """Score `edges` (regulator, target, score) against the true (regulator, target) pairs.

    Only pairs with a row in `edges` are scored, and never self-loops. Undirected, a pair has the
    larger of its two scores, and is true if either direction is.

    `truth` is a file, a data frame or pairs of names. The result has the areas `auroc` and
    `auprec`, and the curves `roc` and `precision_recall`.
    """
    return ranking_curves(*scored_pairs(edges, truth, directed))


def scored_pairs(edges: pd.DataFrame, truth: Edges, directed: bool) -> tuple[Floats, Mask]:
    """The score of each pair that `auc` scores, and whether it is true."""
    require_known([*PAIR, "score"], list(edges.columns), "The edges have no column")
    pairs, scores = edges[PAIR].astype(str).to_numpy(), edges["score"].to_numpy(float)
    if np.isnan(scores).any():
        raise InputError(f"The edge {tuple(pairs[np.isnan(scores)][0])} has no score.")
    if (repeats := edges.duplicated(PAIR).to_numpy()).any():
        raise InputError(
            f"The edge {tuple(pairs[repeats][0])} has two rows. Score one method at a time."
        )
    renamed = edges.attrs.get("identifiers", {})
    true_pairs = read_edges(truth).map(lambda name: renamed.get(name, name)).to_numpy()
    names = pd.Index(pd.unique(pairs.ravel()))
    # A network's edges remember the data's variables: the truth may name some that took no part.
    known = {*names, *edges.attrs.get("variables", ())}
    require_known(true_pairs.ravel(), known, "The truth names no variable")

    def codes(rows: np.ndarray) -> np.ndarray:
        ends = names.get_indexer(rows.ravel()).reshape(-1, 2)
        ends = ends if directed else np.sort(ends, axis=1)
        scored = (ends[:, 0] != ends[:, 1]) & (ends >= 0).all(axis=1)
        return np.where(scored, ends[:, 0] * len(names) + ends[:, 1], -1)

    best = pd.Series(scores).groupby(codes(pairs)).max().drop(-1, errors="ignore")
    return best.to_numpy(), best.index.isin(codes(true_pairs))


def ranking_curves(scores: Floats, is_true: Mask) -> Curves:
    """Tied scores enter together. Between two scores, false positives grow in proportion to true
    ones (Davis and Goadrich 2006), which also carries the first precision back to recall 0."""
    if is_true.all() or not is_true.any():
        raise InputError(
            f"{is_true.sum()} of the {len(scores)} scored pairs are true; an area needs both kinds."
        )
    tie = np.unique(-scores, return_inverse=True)[1]
    hits, misses = (np.bincount(tie, kind).astype(int) for kind in (is_true, ~is_true))
    roc = np.column_stack([np.r_[0, kind.cumsum()] / kind.sum() for kind in (misses, hits)])

    steps = np.maximum(hits, 1)
    true_positives = np.repeat(hits / steps, steps).cumsum()
    false_positives = np.repeat(misses / steps, steps).cumsum()
    precision = true_positives / (true_positives + false_positives)
    recall = true_positives / hits.sum()
    return Curves(
        scores, is_true, roc, np.column_stack([np.r_[0, recall], np.r_[precision[0], precision]])
    )


def _area(curve: Floats) -> float:
    return float(np.trapezoid(curve[:, 1], curve[:, 0]))
