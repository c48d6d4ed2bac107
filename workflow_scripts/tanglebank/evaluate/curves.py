"""ROC and precision-recall curves, and the areas under them (thesis 3.4.1, Appendix B)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Mask
from tanglebank.data.edges import Edges
from tanglebank.errors import InputError
from tanglebank.evaluate.pairs import scored_pairs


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

    Only pairs with a row in `edges` are scored, and never self-loops, nor the edges that the priors
    of their network believe. Undirected, a pair has the larger of its two scores, and is true if
    either direction is.

    `truth` is a file, a data frame or pairs of names. The result has the areas `auroc` and
    `auprec`, and the curves `roc` and `precision_recall`.
    """
    pairs = scored_pairs(edges, truth, directed)
    if pairs.are_all_known:
        raise InputError("Every true edge is among the priors, so none is left to score.")
    return ranking_curves(pairs.scores, pairs.is_true)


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
