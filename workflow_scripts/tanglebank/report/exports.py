"""Networks in the forms that other programs read."""

from collections.abc import Iterable
from io import BytesIO

import networkx as nx

from tanglebank.drawing.svg import valid_xml
from tanglebank.ranking import Ranking
from tanglebank.report.result import Result


def graphml(results: Iterable[Result]) -> str:
    """The edges that each method found. All candidates would be a hairball in any viewer."""
    graph = nx.MultiDiGraph()
    for result in results:
        graph.add_nodes_from((name, {"name": name}) for name in result.participants)
        directed = Ranking(result.candidates, result.probabilities) if result.paired else result
        edges = directed.found.assign(method=result.name).to_dict("records")
        for number, edge in enumerate(edges, graph.number_of_edges()):
            # The key becomes the edge's id, which GraphML wants unique in the whole file.
            graph.add_edge(edge.pop("regulator"), edge.pop("target"), f"e{number}", **edge)
    file = BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return valid_xml(file.getvalue().decode())
