"""The section that opens the report: the sources' findings, and which this run reproduces."""

import pandas as pd

from tanglebank.errors import counted
from tanglebank.evaluate.paired import CONFIDENCE
from tanglebank.report.page import Block, Section, Table


def claims_section(claims: pd.DataFrame) -> Section:
    """`claims` is claims.tsv, in which a claim that was not measured has an empty `interval`."""
    verdicts, unmeasured = claims["verdict"].value_counts(), claims["interval"] == ""
    table = claims[["claim", "verdict", "source", "published", "measured", "interval"]]
    blocks: list[Block] = [
        f"Of {counted(len(claims), 'finding')} in Aderhold's thesis (2015) and Grzegorczyk and "
        f"Husmeier's poster, this run has {verdicts.get('reproduced', 0)} reproduced, "
        f"{verdicts.get('not reproduced', 0)} not reproduced and "
        f"{verdicts.get('undecided', 0)} undecided. It lacks the studies, levels or methods for "
        f"{unmeasured.sum()}."
    ]
    if not unmeasured.all():
        caption = (
            f"From claims.tsv. A finding is reproduced if its {CONFIDENCE:.0%} interval over "
            "simulated runs lies inside the tested range, and not reproduced if it lies outside. "
            "Values are differences in AUROC, unless the finding names another quantity. Only "
            "configs/paper.yaml has the sources' sizes and full-length fits."
        )
        blocks.append(Table(table[~unmeasured], caption, prose=True))
    if unmeasured.any():
        lacking = Table(table[unmeasured].drop(columns="interval"), prose=True)
        blocks.append(Section("Not measured in this run", [lacking], folded=True))
    return Section("Claims", blocks)
