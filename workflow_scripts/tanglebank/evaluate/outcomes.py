"""Networks beside their truth, and the tidy table of their scores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tanglebank.data.edges import Edges
from tanglebank.evaluate.curves import Curves, auc
from tanglebank.network import Network

AREAS = ("auroc", "auprec", "auprec_unextrapolated")
"""The scores that need a true network."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """One method's network for one data set, which `labels` identify by factor and replicate."""

    labels: Mapping[str, object]
    method: str
    network: Network
    truth: Edges | None
    directed: bool

    @cached_property
    def curves(self) -> Curves:
        assert self.truth is not None
        return auc(self.network.edges, self.truth, self.directed)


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
        **{area: getattr(outcome.curves, area) for area in AREAS if outcome.truth is not None},
        "mean_segments": np.mean(segments),
        "unconverged_targets": sum(not result.converged for result in results),
        "max_psrf": max((check.psrf for check in checks), default=np.nan),
        "cpu_seconds": sum(result.cpu_seconds for result in results),
    }
