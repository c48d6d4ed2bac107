"""The tables of regulators and known edges, from a fit made by hand."""

import pandas as pd
import pytest

from report.examples import EDGES, KNOWN, network_of, regulon_network
from tanglebank import InputError


@pytest.mark.parametrize(
    ("prior", "support", "status"),
    [
        (0.5, 0.76, "confirmed"),
        (0.5, 0.74, "undecided"),
        (0.5, 0.26, "undecided"),
        (0.5, 0.24, "contradicted"),
        (0.95, 0.96, "undecided"),
        (0.95, 0.6, "undecided"),
        (0.02, 0.4, "undecided"),
        (0.02, 0.02, "undecided"),
        (0.9, 1, "confirmed"),
        (0.9, 0, "contradicted"),
        (1, 1, "undecided"),
    ],
)
def test_a_known_edge_is_judged_by_what_the_data_added(prior, support, status):
    assert regulon_network([("a", "c", prior, support)]).known_edges["status"].item() == status


def test_edges_have_a_status_only_with_priors():
    assert "status" not in regulon_network([]).edges
    network = regulon_network(KNOWN)
    edges = network.edges.query("status != ''")
    assert dict(zip(edges["regulator"] + edges["target"], edges["status"], strict=True)) == {
        "ab": "confirmed",
        "ad": "undecided",
        "bd": "new",
        "be": "new",
        "ce": "contradicted",
    }
    assert network.best_edges(1).query("score > 0.5")["status"].value_counts()["new"] == 2


def test_regulators_are_ranked_with_their_counts_and_groups():
    assert regulon_network(KNOWN).regulators.round(2).to_dict("list") == {
        "regulator": ["a", "b", "c"],
        "targets": [2, 2, 0],
        "expected_true": [1.65, 1.4, 0],
        "activated": [2, 1, 0],
        "repressed": [0, 1, 0],
        "new": [0, 2, 0],
        "confirmed": [1, 0, 0],
        "undecided": [1, 0, 0],
        "contradicted": [0, 0, 1],
        "group": [None, 1, 1],
    }
    assert regulon_network([]).regulators["regulator"].tolist() == ["b", "a", "c"]


def test_each_sample_is_described_beside_its_activities():
    activities = regulon_network([]).activities
    assert list(activities) == ["series", "time", "knockout", "a", "b", "c"]
    assert activities.iloc[2].tolist() == ["early", 0, "a+b", 0.6, 0.7, 0.8]
    assert pd.isna(activities.at[4, "time"])


def test_another_method_says_that_it_has_no_such_tables():
    with pytest.raises(InputError, match="hbr does not model the regulators' activities"):
        network_of("abc", EDGES).regulators  # noqa: B018
