import networkx as nx

from report.examples import (
    AWKWARD_NAMES,
    EDGES,
    c_is_unconverged,
    hbr,
    network_of,
    result_of,
    ring,
    series_of,
)
from tanglebank.report.exports import graphml
from tanglebank.report.result import results_of
from tanglebank.workflow.gathering import stacked
from tanglebank.workflow.survey_tables import undirected_pairs


def test_graphml_returns_names_and_attributes_as_they_were():
    edges = ring(AWKWARD_NAMES, -0.75)
    result = result_of(series_of(AWKWARD_NAMES), network_of(AWKWARD_NAMES, edges))
    graph = nx.parse_graphml(graphml([result]))
    assert graph.is_directed()
    assert set(graph.edges) == set(edges)
    attributes = graph.edges["拟南芥", "Müller"]
    assert attributes.items() >= {"score": 0.75, "sign": -1, "method": "main"}.items()


def test_graphml_holds_each_methods_edges_under_ids_of_their_own():
    networks = {"one": network_of("abc", EDGES), "two": network_of("abc", {("a", "b"): 0.6})}
    results = results_of(series_of("abc"), networks, dict.fromkeys(networks, hbr()))
    graph = nx.parse_graphml(graphml(results))
    assert {edge["method"]: edge["score"] for edge in graph["a"]["b"].values()} == {
        "one": 0.9,
        "two": 0.6,
    }
    assert len({key for *_, key in graph.edges(keys=True)}) == 3


def test_an_undirected_pair_takes_its_better_direction():
    table = stacked({"main": network_of("abc", EDGES, extras=c_is_unconverged)}, undirected_pairs)
    assert table.to_numpy().tolist() == [
        ["main", "a", "b", 0.9, 1, 0.9, 0.3, True],
        ["main", "b", "c", 0.5, -1, 0.01, 0.5, False],
        ["main", "a", "c", 0.01, 1, 0.01, 0.01, False],
    ]
