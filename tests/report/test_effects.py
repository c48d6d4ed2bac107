from dataclasses import replace

import networkx as nx
import numpy as np
from matplotlib.colors import to_hex

from report.examples import (
    AWKWARD_NAMES,
    EDGES,
    network_of,
    page_of,
    result_of,
    ring,
    series_of,
    svg_texts,
)
from tanglebank.drawing.style import BLUE, RED
from tanglebank.report.edges import table_section
from tanglebank.report.effects import _effects_figure, effects_section
from tanglebank.report.exports import graphml
from tanglebank.workflow.survey_tables import undirected_pairs


def estimated(names, edges):
    """Each effect is ten times its signed score, give or take 6."""
    network = network_of(names, edges)
    results = {}
    for target, result in network.results.items():
        effects = 10 * result.fit.effects
        fit = replace(result.fit, effects=effects, effect_intervals=np.add.outer(effects, [-6, 6]))
        results[target] = replace(result, fit=fit)
    return result_of(series_of(names), replace(network, results=results))


def test_the_figure_has_each_found_edge_with_its_interval():
    result = estimated("abc", EDGES)
    axes = _effects_figure(result, result.found).axes[0]
    lines, dots = axes.collections
    assert [text.get_text() for text in axes.get_yticklabels()] == ["a → b", "c → b"]
    assert [line[:, 0].tolist() for line in lines.get_segments()] == [[3, 15], [-11, 1]]
    assert dots.get_offsets()[:, 0].tolist() == [9, -5]
    assert list(map(to_hex, dots.get_edgecolor())) == [BLUE, RED]
    assert list(map(to_hex, dots.get_facecolor())) == [BLUE, "#ffffff"]


def test_names_stay_text_and_a_long_list_is_cut():
    names = [*AWKWARD_NAMES, *(f"g{number}" for number in range(50))]
    (picture,) = effects_section(estimated(names, ring(names) | {("007", "Müller"): 1})).blocks
    assert picture.caption.startswith("The best 50 of 61 edges.")
    assert "007 → Müller" in svg_texts(picture)


def test_the_table_and_the_exports_have_the_numbers():
    result = estimated("abc", EDGES)
    (table,) = table_section(result, 10).blocks
    assert [text for text, _ in next(table.rows())][-4:] == ["positive", "9.00", "3.00", "15.0"]
    assert nx.parse_graphml(graphml([result])).edges["c", "b"]["effect_low"] == -11
    best = undirected_pairs(result.network).iloc[0]
    assert best[-3:].to_dict() == {"effect": 9, "effect_low": 3, "effect_high": 15}


def test_without_estimates_the_page_has_no_sizes_but_keeps_the_methods_notes():
    network = replace(network_of("abc", EDGES), notes=("3 samples <b> were not used.",))
    html = page_of(series_of("abc"), main=network, other=network).html()
    assert "Size" not in html
    assert "main: 3 samples &lt;b&gt; were not used." in html
