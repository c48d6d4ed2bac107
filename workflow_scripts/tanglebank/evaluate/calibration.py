"""Whether edges of a given probability are true that often."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from tanglebank.evaluate.curves import Curves

BIN_EDGES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


def calibration_table(scored: Iterable[Curves]) -> pd.DataFrame:
    """For each bin of probability that holds any: its `edges`, their mean `probability` and their
    `true_share`. The index counts the bins from 0; the last bin is above 0.9."""
    edges = pd.concat(pd.DataFrame({"score": each.scores, "true": each.is_true}) for each in scored)
    return edges.groupby(np.searchsorted(BIN_EDGES, edges["score"])).agg(
        edges=("true", "size"), probability=("score", "mean"), true_share=("true", "mean")
    )
