"""Networks in the forms that other programs read."""

from collections.abc import Iterable, Mapping
from io import BytesIO

import networkx as nx
import pandas as pd

from tanglebank.data.edges import PAIR
from tanglebank.drawing.svg import valid_xml
from tanglebank.network import EFFECT_COLUMNS, Network
from tanglebank.report.result import Result

SPECIES = ["species_a", "species_b"]


def graphml(results: Iterable[Result]) -> str:
    """The edges that each method found. All candidates would be a hairball in any viewer."""
    graph = nx.MultiDiGraph()
    for result in results:
        graph.add_nodes_from((name, {"name": name}) for name in result.participants)
        edges = result.found.assign(method=result.name).to_dict("records")
        for number, edge in enumerate(edges, graph.number_of_edges()):
            # The key becomes the edge's id, which GraphML wants unique in the whole file.
            graph.add_edge(edge.pop("regulator"), edge.pop("target"), f"e{number}", **edge)
    file = BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return valid_xml(file.getvalue().decode())


def undirected_table(networks: Mapping[str, Network]) -> pd.DataFrame:
    """A row per method and pair of species, with the score and effect of its better direction."""
    tables = {name: _undirected(network.edges) for name, network in networks.items()}
    return pd.concat(tables, names=["method"]).reset_index("method")


def _undirected(edges: pd.DataFrame) -> pd.DataFrame:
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
