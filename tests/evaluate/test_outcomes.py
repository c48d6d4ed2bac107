from dataclasses import replace

import pandas as pd
import pytest

from report.examples import network_of
from tanglebank.data import read_edges
from tanglebank.evaluate.outcomes import Outcome, score_table

NETWORK = replace(network_of("abc", {("a", "b"): 0.9, ("c", "b"): 0.5}), probabilities=True)


def scores(truth, directed, network=NETWORK):
    return score_table([Outcome({}, "any", network, read_edges(truth), directed)]).iloc[0]


def test_the_shares_of_true_and_false_edges_that_are_found():
    truth = [("b", "a"), ("a", "c")]
    assert scores(truth, True)[["true_found", "false_found"]].tolist() == [0, 0.5]
    assert scores(truth, False)[["true_found", "false_found"]].tolist() == [0.5, 1]
    assert pd.isna(scores(truth, True, replace(NETWORK, probabilities=False))["false_found"])


def test_a_control_has_false_edges_and_no_areas():
    control = scores([], False)
    assert control["false_found"] == pytest.approx(2 / 3)
    assert control[["auroc", "auprec", "true_found"]].isna().all()
