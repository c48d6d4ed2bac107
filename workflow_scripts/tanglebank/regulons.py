"""Tables of the regulators and the known edges, from a model of their activities."""

import numpy as np
import pandas as pd

from tanglebank.data.series import PERTURBATIONS
from tanglebank.fit import Regulons
from tanglebank.ranking import LIKELY

# The data have spoken on a known edge if they changed its odds by this factor.
TELLING = 3
NEW, CONFIRMED, UNDECIDED, CONTRADICTED = STATUSES = (
    "new",
    "confirmed",
    "undecided",
    "contradicted",
)


def known_table(regulons: Regulons) -> pd.DataFrame:
    """An edge that stays likely only because it was known is undecided, not confirmed."""
    known = regulons.known
    prior, support = known["prior"], known["support"]
    # The odds after the data and before them, times one factor that spares a division by 0.
    after, before = support * (1 - prior), prior * (1 - support)
    confirmed = (support >= LIKELY) & (after > TELLING * before)
    contradicted = (support < LIKELY) & (before > TELLING * after)
    status = np.select([confirmed, contradicted], [CONFIRMED, CONTRADICTED], UNDECIDED)
    return known[["regulator", "target", "prior", "support"]].assign(status=status)


def statuses(edges: pd.DataFrame, regulons: Regulons) -> pd.Series:
    """That of each known edge, `new` for any other that is likely, and else ''."""
    pair = ["regulator", "target"]
    known = edges[pair].merge(known_table(regulons), "left", on=pair)["status"]
    return known.where(known.notna(), np.where(edges["score"] >= LIKELY, NEW, ""))


def activity_table(regulons: Regulons) -> pd.DataFrame:
    samples = regulons.samples.copy()
    for kind in samples.columns.intersection(PERTURBATIONS):
        samples[kind] = samples[kind].str.join("+")
    return pd.concat([samples, regulons.activities], axis=1)


def regulator_table(found: pd.DataFrame, regulons: Regulons) -> pd.DataFrame:
    """By the sum of the probabilities of their edges among the `found`, highest first."""
    counted = {
        "targets": 1,
        "expected_true": found["score"].astype(float),
        "activated": found["sign"] > 0,
        "repressed": found["sign"] < 0,
    }
    table = pd.DataFrame(counted, found.index).groupby(found["regulator"]).sum()
    table = table.reindex(regulons.activities.columns, fill_value=0)
    if not regulons.known.empty:
        judged = pd.concat([found[found["status"] == NEW], known_table(regulons)])
        counts = judged.groupby(["regulator", "status"]).size().unstack(fill_value=0)
        table = table.join(counts.reindex(table.index, columns=STATUSES, fill_value=0))
    numbers = {name: number for number, group in enumerate(regulons.groups, 1) for name in group}
    table["group"] = pd.Series(numbers, dtype="Int64")
    table = table.sort_values("expected_true", ascending=False, kind="stable")
    return table.reset_index(names="regulator")
