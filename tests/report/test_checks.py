from dataclasses import replace

import numpy as np
import pytest

import tanglebank as tb
from linear import Linear, checked, linked, linked_table
from report.examples import hbr, network_of, result_of, series_of, survey_of, svg_texts
from tanglebank.evidence import Checks, Surrogate
from tanglebank.report.agreement import method_pairs
from tanglebank.report.analysis import analysis_page
from tanglebank.report.cuts import cut_section, cut_table
from tanglebank.report.edges import finding, table_section
from tanglebank.report.paper import methods_section
from tanglebank.report.result import results_of

NAMES = [f"g{number}" for number in range(5)]
# Twenty edges, from a probability of 1 down to 0.905.
SURE = {
    pair: 1 - rank / 200 for rank, pair in enumerate((a, b) for a in NAMES for b in NAMES if a != b)
}


def with_surrogate(scores, truth=None):
    checks = Checks(surrogate=Surrogate(np.array(scores), (), ()), ran=("surrogate",))
    network = replace(network_of(NAMES, SURE), checks=checks)
    return results_of(series_of(NAMES), {"main": network}, {"main": hbr()}, truth)[0]


@pytest.mark.parametrize(
    ("scores", "advice"),
    [([], "best 20 edges"), ([0.96, 0.942, 0.941], "best 12 edges"), ([1] * 3, "no threshold")],
)
def test_the_advice_follows_the_more_cautious_count(scores, advice):
    assert advice in cut_section(with_surrogate(scores)).blocks[0]


def test_the_observed_precision_stands_beside_both_counts():
    result = with_surrogate([0.96, 0.5], truth=list(SURE)[:8])
    row = cut_table(result).set_index("Threshold").loc[0.9]
    assert row.tolist() == pytest.approx([20, 0.95, 1, 0.05, 12, 0.4])
    assert "lacks 12 of them: a precision of 40%" in cut_section(result).blocks[0]


def test_a_survey_counts_each_pair_once_by_its_stronger_direction():
    survey = survey_of("abc")
    networks = {
        "one": network_of("abc", {("a", "b"): 0.8, ("b", "a"): -0.9}),
        "two": network_of("abc", {("a", "b"): 0.8}),
    }
    results = results_of(survey, networks, dict.fromkeys(networks, hbr()), truth=[("a", "b")])
    assert finding(results[0]).startswith("1 of 3 pairs has")
    table = table_section(results[0], 10).blocks[0].frame
    assert table.iloc[0].tolist() == [1, "b", "a", 0.9, "negative"]
    assert len(table) == 3
    assert cut_table(results[0])["Observed precision"].iloc[-1] == 1
    assert method_pairs(results).at[0, "In both"] == 1
    assert len(replace(networks["one"], paired=True).plot().axes[0].patches) == 3 + 1


def both_kinds_of_sample():
    table = linked_table("series", 1.5).assign(time=[*range(10)] * 9 + ["steady"] * 30)
    return tb.read_series(table, inputs=["heat"])


@pytest.mark.parametrize(
    ("make_data", "figures", "absent"),
    [
        (both_kinds_of_sample, {"fitted_courses", "fitted_values"}, "least-squares"),
        (
            lambda: linked("survey", 1.5),
            {"fitted_maps", "fitted_values", "responses", "variation"},
            "What to do next",
        ),
    ],
)
def test_a_checked_report_has_the_verdict_and_the_models_own_figures(make_data, figures, absent):
    network = checked(data := make_data())
    page = analysis_page("lake.csv", [result_of(data, network, Linear())])
    html, pictures = page.html(), {picture.name: picture for picture in page.pictures()}
    assert html.index("There is evidence of a network") < html.index("Results of main</h2>")
    assert figures <= set(pictures)
    assert {*"abcd"} <= set(svg_texts(pictures["fitted_values"]))
    assert absent not in html
    assert "regulatory" not in html.lower()


def test_the_methods_paragraph_has_the_settings_the_versions_and_what_it_cites():
    series = tb.read_series(linked_table("series", 1), inputs=["heat"], scale="log2")
    result = result_of(series, network_of("abcd", {}), hbr(fan_in=2, seed=7))
    paragraph, references = methods_section([result]).blocks
    for words in (
        "scale=log2",
        "inputs=heat",
        "fan_in=2",
        "seed=7",
        tb.__version__,
        np.__version__,
    ):
        assert words in paragraph
    assert [entry.split()[0] for entry in references] == ["Aderhold", "NumPy.", "SciPy.", "Numba."]
