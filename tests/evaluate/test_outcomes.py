from dataclasses import replace

import pandas as pd
import pytest

import tanglebank as tb
from examples import series_table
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


def test_edges_that_the_priors_favour_are_left_out_whether_true_or_false():
    series = tb.read_series(series_table())
    priors = [("A", "B", 0.9), ("C", "A", 0.9), ("B", "C", 0.1)]
    network, truth = tb.infer(series, "hbr", priors=priors), [("A", "B"), ("B", "C")]
    curves = tb.auc(network.edges.sort_values("score"), truth)
    assert (len(curves.scores), curves.is_true.sum()) == (len(network.edges) - 2, 1)
    assert scores(truth, True, network)["true_in_priors"] == 1

    assert pd.isna(scores(truth[:1], True, network)["auroc"])
    with pytest.raises(tb.InputError, match="Every true edge is among the priors"):
        tb.auc(network.edges, truth[:1])


def test_the_truth_of_a_genome_may_name_genes_that_were_not_measured():
    genome = replace(NETWORK, variables=(*"abc", *map(str, range(100))))
    truth = [("a", "b"), ("a", "unmeasured")]
    assert scores(truth, True, genome)[["auroc", "true_unmeasured"]].tolist() == [1, 1]
    for network, edges in ((NETWORK, truth), (genome, truth[1:])):
        with pytest.raises(tb.InputError, match="names no variable 'unmeasured'"):
            scores(edges, True, network)
