"""What a study's figures give back, and the words that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from tanglebank.drawing.style import label
from tanglebank.report.page import Block
from tanglebank.studies.results import Levels, Results, described
from tanglebank.studies.schema import DetailName, TableName

SCORE_NAMES = {
    "auroc": "AUROC",
    "auprec": "AUPREC",
    "auprec_unextrapolated": "AUPREC without extrapolation",
    "true_found": "share of true edges found",
    "false_found": "share of false edges found",
    "mean_change_points": "change-points per target",
    "cpu_seconds": "CPU seconds",
}


@dataclass(frozen=True, eq=False)
class Findings:
    blocks: Sequence[Block]
    """Pictures are named within the figure: '' for the main one."""
    tables: Mapping[TableName | DetailName, pd.DataFrame] = field(default_factory=dict)


def level_label(results: Results, factor: str, level: str) -> str:
    """A method that did not always converge gets a star."""
    unconverged = results.scores.loc[results.scores["unconverged"], "method"]
    return label(level, 30) + " *" * (factor == "method" and level in set(unconverged))


def heading(results: Results, levels: Levels) -> str:
    return described({name: level_label(results, name, level) for name, level in levels.items()})


def extremes(values: Mapping[str, float]) -> str:
    """Name the highest and the lowest, with all that print the same."""
    high, low = (f"{pick(values.values()):.3f}" for pick in (max, min))
    if high == low:
        return f"{high} throughout"
    highest, lowest = (
        "; ".join(name for name, value in values.items() if f"{value:.3f}" == end)
        for end in (high, low)
    )
    return f"highest {high} ({highest}), lowest {low} ({lowest})"
