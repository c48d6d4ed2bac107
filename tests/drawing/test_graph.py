from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from report.examples import (
    EDGES,
    c_is_unconverged,
    network_of,
    ring,
)
from tanglebank import InputError
from tanglebank.data.edges import PAIR
from tanglebank.drawing.layout import arc, bends
from tanglebank.drawing.style import BLUE, RED
from tanglebank.ranking import Ranking


def drawn(figure, kind):
    return [patch for patch in figure.axes[0].patches if isinstance(patch, kind)]


def test_to_networkx_keeps_all_nodes_and_the_edges_at_the_threshold():
    network = network_of("abcd", EDGES)
    graph = network.to_networkx(0.5)
    assert list(graph) == list("abcd")
    assert dict(graph.edges.items()) == {
        ("a", "b"): {"score": 0.9, "sign": 1, "converged": True},
        ("c", "b"): {"score": 0.5, "sign": -1, "converged": True},
    }
    assert network.to_networkx().number_of_edges() == 12


def test_plot_shows_signs_scores_and_unconverged_targets():
    network = network_of("abc", EDGES | {("a", "c"): 0.7}, extras=c_is_unconverged)
    figure = network.plot()
    arrows = drawn(figure, FancyArrowPatch)
    assert [to_hex(arrow.get_edgecolor()) for arrow in arrows] == [BLUE, BLUE, RED]
    assert [arrow.get_linestyle() == "-" for arrow in arrows] == [True, False, True]
    assert [text.get_text() for text in figure.axes[0].texts] == [*"abc", "0.90", "0.70", "0.50"]
    assert len(drawn(network.plot(0.2), FancyArrowPatch)) == 4


@pytest.mark.parametrize("count", [3, 20])
def test_plot_without_edges_still_shows_in_a_notebook(count):
    figure = network_of([f"g{n}" for n in range(count)], {}).plot()
    assert (">g2<" if count == 3 else "No edge") in figure._repr_svg_()


def test_plot_refuses_a_hairball():
    with pytest.raises(InputError, match=r"870 edges.*Raise the threshold"):
        network_of([f"g{n}" for n in range(30)], {}).plot(0)


@pytest.mark.parametrize("count", [2, 5, 9, 13, 14, 15, 60])
def test_long_names_never_overlap(count):
    names = [f"Anthoxanthum odoratum {n}" for n in range(count)]
    boxes = drawn(network_of(names, ring(names)).plot(), FancyBboxPatch)
    assert len(boxes) == count
    assert not any(a.get_bbox().overlaps(b.get_bbox()) for a, b in combinations(boxes, 2))


def test_edges_go_round_other_nodes_and_their_own_reverse():
    places, sizes = np.array([[0.0, 0], [100, 0], [200, 0]]), np.tile([40, 16], (3, 1))
    there, back = bends(places, sizes, np.array([[0, 2], [2, 0]]))
    heights = arc(places[0], places[2], there)[20, 1], arc(places[2], places[0], back)[20, 1]
    assert min(heights) < -8
    assert max(heights) > 8


def test_scores_on_any_scale_give_an_edge_per_target_but_no_ties():
    def found(edges):
        ranking = Ranking(network_of("abc", edges, rest=0).edges, probabilities=False)
        return ranking.found[PAIR].sum(axis=1).tolist()

    scores = {("a", "b"): 40, ("b", "c"): 30, ("c", "a"): 0.2, ("a", "c"): 0.1}
    assert found(scores) == ["ab", "bc", "ca"]
    assert found({("a", "b"): 0.001}) == ["ab"]
