from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from report.examples import (
    AGREED,
    DISAGREED,
    Ranker,
    hbr,
    network_of,
    page_of,
    result_of,
    series_of,
    survey_of,
    svg_texts,
)
from tanglebank.report.agreement import method_pairs, shared_edges
from tanglebank.report.analysis import analysis_page
from tanglebank.report.convergence import verdict
from tanglebank.report.cuts import cut_section, cut_table
from tanglebank.report.edges import finding, matrix_section, table_section
from tanglebank.report.page import Notice
from tanglebank.report.reading import set_aside
from tanglebank.report.result import results_of

EDGES = {("a", "b"): 0.96, ("b", "c"): -0.9, ("c", "d"): 0.6, ("d", "a"): 0.3}


@pytest.fixture(scope="module")
def series():
    return series_of("abcd")


def test_expected_false_edges_sum_the_doubt_in_those_kept(series):
    table = cut_table(result_of(series, network_of("abcd", EDGES))).set_index("Threshold")
    assert table["Kept"].tolist() == [0, 1, 2, 2, 3, 4]
    assert table["Expected false"].tolist() == pytest.approx([0, 0.04, 0.14, 0.14, 0.54, 1.24])
    assert table.at[0.5, "Share false"] == pytest.approx(0.18)


@pytest.mark.parametrize(
    ("edges", "rest", "advice"),
    [
        (EDGES, 0.01, "best 2 edges, down to a probability of 0.90"),
        ({("a", "b"): 0.2}, 1.0, "best 11 edges"),
        ({("a", "b"): 0.8}, 0.01, "no threshold"),
    ],
)
def test_advice_on_where_to_cut(series, edges, rest, advice):
    assert advice in cut_section(result_of(series, network_of("abcd", edges, rest))).blocks[0]


@pytest.mark.parametrize(("fan_in", "level", "warned"), [(1, 1 / 4, False), (3, 1 / 2, True)])
def test_the_prior_level_is_that_of_equally_likely_parent_sets(series, fan_in, level, warned):
    result = result_of(series, network_of("abcd", EDGES), hbr(fan_in=fan_in))
    assert result.prior_level == pytest.approx(level)
    assert any(isinstance(block, Notice) for block in cut_section(result).blocks) == warned


def test_unconverged_targets_are_marked_in_the_verdict_table_and_matrix(series):
    def extras(target, regulators):
        return {"history": (DISAGREED,) if target == "c" else (DISAGREED, AGREED)}

    result = result_of(series, network_of("abcd", EDGES, extras=extras))

    assert verdict(result).tone == "warning"
    assert "1 of 4 sampled targets: 'c'." in verdict(result).text
    table = table_section(result, 100).blocks[0].frame
    assert set(table.loc[table["Converged"] == "NO", "Target"]) == {"c"}
    assert [text for text in svg_texts(matrix_section(result).blocks[0]) if "*" in text] == ["c *"]


def test_a_required_edge_is_not_passed_off_as_a_finding(series):
    method = hbr(required=[("a", "b")])
    result = result_of(series, network_of("abcd", EDGES | {("a", "b"): 1}), method)
    table = table_section(result, 100).blocks[0].frame
    assert table.loc[table["Required"] == "yes", ["Regulator", "Target"]].sum().tolist() == [*"ab"]
    assert "includes 1 edge that you required" in finding(result)


def test_agreeing_chains_get_a_good_verdict(series):
    network = network_of("abcd", EDGES, extras=lambda *_: {"history": (AGREED,)})
    notice = verdict(result_of(series, network))
    assert notice.tone == "good"
    assert "0.011" in notice.text


def test_unsigned_scores_on_any_scale_are_never_called_probabilities(series):
    network = network_of("abcd", {("a", "b"): 1234.5, ("b", "c"): 20})
    unsigned = {
        target: replace(result, fit=replace(result.fit, effects=np.zeros(3)))
        for target, result in network.results.items()
    }
    page = analysis_page(
        "f", [result_of(series, replace(network, results=unsigned, probabilities=False), Ranker())]
    )
    html = page.html()
    assert "the best 2 of 12 candidate edges" in html
    assert not [word for word in ("Probability", "Expected false", "positive") if word in html]
    assert [picture.name for picture in page.pictures()] == ["network", "matrix", "time_courses"]


def test_agreement_counts_shared_edges_and_disputed_signs(series):
    other = {("a", "b"): 0.96, ("b", "c"): 0.9, ("c", "d"): 0.4, ("d", "a"): 0.3}
    networks = {"one": network_of("abcd", EDGES), "two": network_of("abcd", other)}
    networks["opposite"] = network_of("abcd", {pair: 1 - abs(p) for pair, p in EDGES.items()}, 0.99)
    results = results_of(series, networks, dict.fromkeys(networks, hbr()))

    assert method_pairs(results).to_numpy().tolist()[:2] == [
        ["one", "two", 3, 2, 2, pytest.approx(1)],
        ["one", "opposite", 3, 9, 0, pytest.approx(-1)],
    ]
    assert shared_edges(results).to_numpy().tolist() == [
        ["a", "b", "positive", 2, "one, two"],
        ["b", "c", "disputed", 2, "one, two"],
    ]


def test_methods_are_compared_on_the_candidates_that_they_share(series):
    networks = {"all": network_of("abcd", EDGES), "some": network_of("bcd", EDGES)}
    results = results_of(series, networks, dict.fromkeys(networks, hbr()))
    assert method_pairs(results)["Rank correlation"].tolist() == pytest.approx([1])


def test_what_one_method_alone_set_aside_is_listed_with_its_name(series):
    network = replace(network_of("abcd", EDGES), set_aside={"e": "constant"})
    networks = {
        "one": network,
        "two": replace(network, set_aside={"d": "no rate", "e": "constant"}),
    }
    table = set_aside(results_of(series, networks, dict.fromkeys(networks, hbr())))
    assert table.to_numpy().tolist() == [["d", "no rate (two)"], ["e", "constant"]]


def test_a_survey_without_likely_edges_says_so_and_warns_of_associations():
    html = page_of(survey_of("abcd"), main=network_of("abcd", {("a", "b"): 0.4})).html()
    assert "None of 6 pairs reaches a probability of 0.5; the best has 0.40" in html
    assert "not a demonstrated interaction" in html


def test_scores_against_a_truth_are_shown(series):
    scores = pd.DataFrame({"method": ["main"], "auroc": [0.8254], "auprec": [0.6111]})
    html = analysis_page("f", [result_of(series, network_of("abcd", EDGES))], scores).html()
    assert ">0.825<" in html
    assert ">0.611<" in html


def test_800_genes_make_a_page_under_10_mb():
    names = [f"AT1G{number:05}" for number in range(800)]
    edges = {(names[number - 1], names[number]): 0.9 for number in range(1, 800, 2)}
    html = page_of(series_of(names), main=network_of(names, edges)).html()
    assert "400 of 639,200 candidate edges" in html
    assert len(html.encode()) < 10_000_000
