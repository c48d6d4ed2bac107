"""Steady states and perturbations, in the methods that regress and in the report."""

from dataclasses import replace

import pandas as pd
import pytest

import tanglebank as tb
from examples import series_table
from report.examples import network_of, page_of


@pytest.fixture
def steady():
    return series_table(seed=1, series=1).assign(
        series="", time="steady", knockout="hidden", E=range(12)
    )


def test_a_regression_leaves_out_steady_states_and_says_so(steady):
    alone = tb.infer(tb.read_series(series_table()), "ggm")
    beside = tb.infer(tb.read_series(pd.concat([series_table(), steady])), "ggm")
    pd.testing.assert_frame_equal(beside.edges, alone.edges)
    assert beside.notes == ("It uses time courses only, and left out 12 steady states.",)
    assert beside.set_aside == {"E": "it varies only at steady state"}
    with pytest.raises(tb.InputError, match="ggm needs time courses"):
        tb.infer(tb.read_series(steady), "ggm")


@pytest.mark.parametrize("kind", ["knockdown", "overexpression"])
def test_a_regression_drops_the_samples_in_which_its_target_is_perturbed(kind):
    table = series_table()
    genes = table["series"].map({"s1": "A"})
    edges, expected = (
        tb.infer(tb.read_series(table.assign(**{way: genes})), "ggm").edges
        for way in (kind, "knockout")
    )
    pd.testing.assert_frame_equal(edges, expected)


@pytest.mark.parametrize("courses", [0, 36])
def test_the_report_counts_steady_states_and_draws_what_has_a_course(steady, courses):
    series = tb.read_series(pd.concat([series_table()[:courses], steady]))
    network = network_of([*"ABCDE", "hidden"], {("hidden", "A"): 0.9, ("A", "E"): 0.8})
    del network.results["hidden"]
    html = page_of(series, hbr=replace(network, probabilities=False)).html()
    assert "12 steady states of 5 variables" in html
    assert ("Time courses" in html) == bool(courses)
