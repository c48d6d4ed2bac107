"""Pairs of fits that differ in one factor alone, their tests, and the verdicts in words."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from tanglebank.errors import counted
from tanglebank.evaluate.paired import CONFIDENCE, holm, paired_test
from tanglebank.report.page import Block, Section, Table
from tanglebank.studies.results import LeftOut, Results, described, groups
from tanglebank.studies.schema import Comparison

P_VALUES = ("p_t", "p_holm", "p_wilcoxon", "p_wilcoxon_higher")
VERDICTS = {
    "higher": "higher",
    "lower": "lower",
    "equal": "the same in every run",
    "undecided": "no clear difference",
}


def paired_fits(comparison: Comparison, results: Results) -> pd.DataFrame:
    """A row per fit of another level. Its columns, and its `row`, are repeated with the suffix
    `_focus` for the fit of the focus that has all other levels and the replicate in common."""
    factor, focus = comparison.compare, comparison.focus
    of_focus = results.where({factor: [focus]}).scores
    others = results.scores[results.scores[factor] != focus]
    if others.empty:
        raise LeftOut(f"this run has no other {factor} to compare with {focus!r}")
    return others.reset_index(names="row").merge(
        of_focus.reset_index(names="row"),
        on=results.all_but(factor),
        suffixes=("", "_focus"),
    )


def with_differences(pairs: pd.DataFrame, score: str) -> pd.DataFrame:
    return pairs.assign(difference=pairs[f"{score}_focus"] - pairs[score])


def tests_table(
    comparison: Comparison, pairs: pd.DataFrame, within: Sequence[str], scores: Sequence[str]
) -> pd.DataFrame:
    """The pairs of one simulated run are averaged first, since only runs are independent."""
    rows = []
    for score, (levels, part) in product(scores, groups(pairs, [comparison.compare, *within])):
        differences = with_differences(part, score).groupby("run_focus")["difference"].mean()
        if len(differences) < 2:
            raise LeftOut("a paired test needs two simulated runs, and there is only one")
        unconverged = part[["unconverged", "unconverged_focus"]].any(axis=1)
        rows.append(
            {
                "focus": comparison.focus,
                **levels,
                "score": score,
                **paired_test(differences.to_numpy())._asdict(),
                "runs": len(differences),
                "pairs": len(part),
                "unconverged": int(unconverged.sum()),
            }
        )
    table = pd.DataFrame(rows)
    table.insert(table.columns.get_loc("p_t") + 1, "p_holm", holm(table["p_t"].to_numpy()))
    return table


def verdicts(
    comparison: Comparison, tests: pd.DataFrame, within: Sequence[str], names: Mapping[str, str]
) -> list[str]:
    """A sentence for each score and each level that the focus is compared with."""
    sentences, focus = [], described({comparison.compare: comparison.focus})
    for levels, part in groups(tests, ["score", comparison.compare]):
        start = f"{names[levels['score']]}, {focus} against {levels[comparison.compare]}: "
        if len(part) == 1:
            sentences.append(start + _one_verdict(part.iloc[0]))
            continue
        found = []
        for verdict, words in VERDICTS.items():
            places = [
                f"{described(row[list(within)].to_dict())} ({row['difference']:+.3f})"
                for _, row in part[part["verdict"] == verdict].iterrows()
            ]
            found += [f"{words} at {'; '.join(places)}."] if places else []
        sentences.append(start + " ".join([found[0], *(s[0].upper() + s[1:] for s in found[1:])]))
    return sentences


def _one_verdict(test: pd.Series) -> str:
    words = f"{VERDICTS[test['verdict']]}. The mean difference is {test['difference']:+.3f}"
    words += f" over {counted(test['runs'], 'run')}"
    if np.isnan(test["p_t"]):
        return f"{words}."
    return (
        f"{words} ({CONFIDENCE:.0%} interval {test['low']:+.3f} to {test['high']:+.3f}; "
        f"t test p = {test['p_t']:.2g}, Wilcoxon p = {test['p_wilcoxon']:.2g})."
    )


def tests_section(tests: pd.DataFrame) -> Block:
    caption = (
        f"From paired.tsv. A verdict follows the {CONFIDENCE:.0%} interval alone. p_holm adjusts "
        "the t test for all the rows of this table, and p_wilcoxon_higher is one-sided."
    )
    table = Table(tests, caption, dict.fromkeys(P_VALUES, ".2g"))
    return Section("The tests", [table], folded=True)
