"""The tables of a Network, from fits made by hand."""

from dataclasses import replace

import numpy as np
import pytest

import tanglebank as tb
from tanglebank.fit import Fit
from tanglebank.network import Network, TargetResult

PLAIN = Fit(np.array([0.9, 0.2]), np.array([-2.0, 0.5]))
ESTIMATED = replace(PLAIN, effect_intervals=np.array([[-3.0, -1.0], [-0.5, 1.5]]))
COLUMNS = ["regulator", "target", "score", "sign", "converged"]
EFFECTS = ["effect", "effect_low", "effect_high"]


def network_of(notes=(), **fits):
    results = {target: TargetResult(("A", "B"), fit, 0.0) for target, fit in fits.items()}
    return Network("kinetic", ("A", "B", "C", "D"), results, {}, probabilities=True, notes=notes)


def test_edges_have_no_effects_without_intervals():
    assert list(network_of(C=PLAIN).edges) == COLUMNS


def test_effects_and_their_intervals_follow_the_other_columns():
    edges = network_of(C=PLAIN, D=ESTIMATED).edges
    assert list(edges) == COLUMNS + EFFECTS
    assert edges["sign"].tolist() == [-1, 1, -1, 1]
    assert edges[EFFECTS][:2].isna().all(axis=None)
    assert edges[EFFECTS][2:].to_numpy().tolist() == [[-2, -3, -1], [0.5, -0.5, 1.5]]


def test_joining_keeps_each_note_once_and_the_kind_of_score():
    parts = [network_of(("One.", "Two."), D=PLAIN), network_of(("Two.", "Three."), C=PLAIN)]
    joined = Network.joined(parts)
    assert list(joined.results) == ["C", "D"]
    assert joined.notes == ("One.", "Two.", "Three.")
    assert joined.probabilities


@pytest.mark.parametrize(("method", "expected"), [("hbr", True), ("ggm", False)])
def test_a_network_knows_whether_its_scores_are_probabilities(method, expected):
    series = tb.read_series("examples/clock_ct.csv", scale="ct")
    assert tb.infer(series, method, targets=series.targets[:1]).probabilities is expected


def test_the_best_edges_are_rows_of_all_edges_and_miss_no_conceivable_one(monkeypatch):
    scores = np.array([0.01, 0.3, 0.02, 0.1, 0.9])
    fits = {"X": scores, "Y": scores[::-1] / 100}
    results = {
        target: TargetResult(
            tuple("ABCDE"), Fit(each, -each, effect_intervals=np.c_[each, each]), 0
        )
        for target, each in fits.items()
    }
    network = Network("a", (), results, {}, probabilities=True)
    assert network.best_edges().equals(network.edges)
    assert network.best_edges(2).equals(network.edges.iloc[[1, 3, 4, 5, 8]].reset_index(drop=True))
    assert replace(network, probabilities=False).best_edges(1)["regulator"].tolist() == ["E", "A"]

    monkeypatch.setattr("tanglebank.network.MOST_EDGES", 4)
    monkeypatch.setattr("tanglebank.network.FEWEST_PER_TARGET", 1)
    assert network.best_edges().equals(network.best_edges(2))
