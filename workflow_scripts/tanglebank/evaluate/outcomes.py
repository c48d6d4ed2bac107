"""Networks beside their truth, and the tidy table of their scores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tanglebank.data.edges import Edges
from tanglebank.evaluate.curves import Curves, ranking_curves
from tanglebank.evaluate.pairs import ScoredPairs, scored_pairs
from tanglebank.network import Network

AREAS = ("auroc", "auprec", "auprec_unextrapolated")
SHARES = ("true_found", "false_found")
"""These and the areas are the scores that need a true network."""
FOUND = 0.5


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method's network for one data set, which `labels` identify by factor and replicate."""

    labels: Mapping[str, object]
    method: str
    network: Network
    truth: Edges | None
    directed: bool

    @cached_property
    def pairs(self) -> ScoredPairs:
        assert self.truth is not None
        return scored_pairs(self.network.edges, self.truth, self.directed)

    @cached_property
    def curves(self) -> Curves:
        return ranking_curves(self.pairs.scores, self.pairs.is_true)

    @property
    def has_curves(self) -> bool:
        """Not if the data were made with no edge at all, or the priors hold every true edge."""
        is_control = isinstance(self.truth, pd.DataFrame) and self.truth.empty
        return not (is_control or self.pairs.are_all_known)


def score_table(outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """A row per outcome; docs/outputs.md describes the columns."""
    return pd.DataFrame(map(_row, outcomes))


def _row(outcome: Outcome) -> dict[str, object]:
    results = outcome.network.results.values()
    checks = [result.fit.history[-1] for result in results if result.fit.history]
    segments = [result.fit.segments for result in results]
    return {
        **outcome.labels,
        "method": outcome.method,
        **_areas(outcome),
        "mean_segments": np.mean(segments),
        "unconverged_targets": sum(not result.converged for result in results),
        "max_psrf": max((check.psrf for check in checks), default=np.nan),
        "cpu_seconds": sum(result.cpu_seconds for result in results),
        **_counts(outcome),
    }


def _areas(outcome: Outcome) -> dict[str, float]:
    if outcome.truth is None:
        return {}
    return {area: getattr(outcome.curves, area) if outcome.has_curves else np.nan for area in AREAS}


def _counts(outcome: Outcome) -> dict[str, float]:
    """What was found, and what went unscored. Scores that only rank have no threshold."""
    if outcome.truth is None:
        return {}
    scores, is_true, in_priors, unmeasured = outcome.pairs
    shares = dict.fromkeys(SHARES, np.nan)
    for share, kind in zip(SHARES, (is_true, ~is_true), strict=True):
        if outcome.network.probabilities and kind.any():
            shares[share] = (scores[kind] >= FOUND).mean()
    return shares | {"true_in_priors": in_priors, "true_unmeasured": unmeasured}
