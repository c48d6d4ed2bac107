"""The tables of a network that only a survey has."""

import pandas as pd

from tanglebank.data.edges import PAIR
from tanglebank.network import EFFECT_COLUMNS, Network
from tanglebank.ranking import Ranking, pair_names

SPECIES = ["species_a", "species_b"]
# Coefficients are mapped for edges that are at least this probable.
MAPPED_SCORE = 0.5


def undirected_pairs(network: Network) -> pd.DataFrame:
    """A row per pair of species, with the score and effect of its better direction."""
    edges = network.edges
    pairs = Ranking(edges, network.probabilities, paired=True).edges
    names = pd.MultiIndex.from_arrays(pair_names(pairs), names=SPECIES)
    scores = edges.set_index(PAIR)["score"]
    table = pairs.set_index(names).assign(
        score_a_on_b=scores.reindex(names).to_numpy(),
        score_b_on_a=scores.reindex(names.swaplevel()).to_numpy(),
    )
    columns = ["score", "sign", "score_a_on_b", "score_b_on_a", "converged", *EFFECT_COLUMNS]
    table = table.filter(columns).sort_index().reset_index()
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
