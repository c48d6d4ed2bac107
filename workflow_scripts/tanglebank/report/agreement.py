"""How far the methods of an analysis tell the same story."""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from tanglebank.data.edges import PAIR
from tanglebank.ranking import pair_names
from tanglebank.report.page import Section, Table
from tanglebank.report.result import Result

MOST_SHARED_EDGES = 300


def agreement_section(results: Sequence[Result]) -> Section:
    title = "Agreement between methods"
    if len(results) < 2:
        return Section(title, [])
    noun = results[0].noun
    whole = all(len(result.edges) == result.candidate_count for result in results)
    compared = "all the candidates" if whole else "the edges in edges.tsv"
    by_pair = Table(
        method_pairs(results),
        f"The {noun}s in each method's network and in both, and Spearman's correlation of the "
        f"scores of {compared} that they share (1: the same order; 0: unrelated).",
        {"Rank correlation": ".2f"},
    )
    shared = shared_edges(results)
    if shared.empty:
        return Section(title, [by_pair, f"No {noun} is in the networks of two methods."])
    caption = f"The {noun}s in more than one network. They depend least on one model's assumptions."
    if len(shared) > MOST_SHARED_EDGES:
        caption += f" These are the first {MOST_SHARED_EDGES} of {len(shared):,}."
    return Section(title, [by_pair, Table(shared.head(MOST_SHARED_EDGES), caption)])


def _aligned(result: Result, edges: pd.DataFrame) -> pd.DataFrame:
    """Methods that find a pair agree, whichever direction each of them prefers."""
    return (
        edges.assign(**dict(zip(PAIR, pair_names(edges), strict=True))) if result.paired else edges
    )


def method_pairs(results: Sequence[Result]) -> pd.DataFrame:
    scores = {
        result.name: _aligned(result, result.edges).set_index(PAIR)["score"] for result in results
    }
    correlations = pd.concat(scores, axis=1).corr("spearman")
    return pd.DataFrame(
        {
            "Method A": first.name,
            "Method B": second.name,
            "In A": len(first.found),
            "In B": len(second.found),
            "In both": len(
                _aligned(first, first.found).merge(_aligned(second, second.found), on=PAIR)
            ),
            "Rank correlation": correlations.at[first.name, second.name],
        }
        for first, second in combinations(results, 2)
    )


def shared_edges(results: Sequence[Result]) -> pd.DataFrame:
    """Those that most methods found come first, and then those that they ranked highest."""
    found = pd.concat(_aligned(each, each.found).assign(method=each.name) for each in results)
    found = found[found.duplicated(PAIR, keep=False)].reset_index(names="rank")
    edges = found.groupby(PAIR, as_index=False).agg(
        count=("method", "size"),
        methods=("method", ", ".join),
        rank=("rank", "mean"),
        lowest=("sign", "min"),
        highest=("sign", "max"),
    )
    edges = edges.sort_values(["count", "rank"], ascending=[False, True], kind="stable")
    effects = {(True, False): "negative", (False, True): "positive", (True, True): "disputed"}
    signs = zip(edges["lowest"] < 0, edges["highest"] > 0, strict=True)
    first, second = results[0].roles
    return pd.DataFrame(
        {
            first: edges["regulator"],
            second: edges["target"],
            "Effect": [effects.get(seen, "") for seen in signs],
            "Methods": edges["count"],
            "Found by": edges["methods"],
        }
    )
