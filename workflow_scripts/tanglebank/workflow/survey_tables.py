"""The tables of a network that only a survey has."""

import pandas as pd

from tanglebank.data.edges import PAIR
from tanglebank.network import EFFECT_COLUMNS, Network

SPECIES = ["species_a", "species_b"]
# Coefficients are mapped for edges that are at least this probable.
MAPPED_SCORE = 0.5


def undirected_pairs(network: Network) -> pd.DataFrame:
    """A row per pair of species, with the score and effect of its better direction."""
    edges = network.edges
    regulator, target = (edges[role] for role in PAIR)
    forward = regulator < target
    pairs = edges.assign(
        species_a=regulator.where(forward, target),
        species_b=target.where(forward, regulator),
        score_a_on_b=edges["score"].where(forward),
        score_b_on_a=edges["score"].mask(forward),
    )
    best_first = pairs.sort_values("score", ascending=False, kind="stable")
    firsts = dict.fromkeys(["score", "sign", "score_a_on_b", "score_b_on_a"], "first")
    effects = dict.fromkeys(edges.filter(EFFECT_COLUMNS), "first")
    table = best_first.groupby(SPECIES, as_index=False).agg(firsts | {"converged": "all"} | effects)
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def likely_coefficients(network: Network) -> pd.DataFrame:
    edges = network.edges
    likely = edges[(edges["score"] >= MAPPED_SCORE) & edges["target"].isin(list(network.maps))]
    maps = {
        pair: network.coefficients(*pair)
        for pair in zip(likely["regulator"], likely["target"], strict=True)
    }
    if not maps:
        return pd.DataFrame(columns=["regulator", "target", "x", "y", "coefficient"])
    return pd.concat(maps, names=["regulator", "target"]).reset_index(["regulator", "target"])
