import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import tanglebank as tb
from tanglebank.evaluate.curves import ranking_curves


def edges(**scores):
    return pd.DataFrame(
        [(*pair, score) for pair, score in scores.items()], columns=["regulator", "target", "score"]
    )


def test_areas_match_the_r_package_prroc():
    scores = np.array([0.9, 0.9, 0.9, 0.8, 0.7, 0.7, 0.7, 0.7, 0.5, 0.4, 0.4, 0.2, *[0] * 8])
    curves = ranking_curves(scores, np.isin(range(20), [0, 1, 3, 5, 8, 12]))
    assert curves.auroc == pytest.approx(0.773809523809524)
    assert curves.auprec == pytest.approx(0.59212962962963)


def test_equal_scores_are_chance():
    curves = ranking_curves(np.ones(100), np.arange(100) < 20)
    assert (curves.auroc, curves.auprec) == pytest.approx((0.5, 0.2))


def test_without_extrapolation_the_recall_of_the_top_score_is_lost():
    curves = ranking_curves(np.array([1, 1, 1, 0.5, 0.1]), np.arange(5) < 4)
    assert (curves.auprec, curves.auprec_unextrapolated) == pytest.approx((1, 0.25))


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=12)] * 2)
def test_auroc_is_the_mann_whitney_statistic(true, false):
    curves = ranking_curves(np.array(true + false, float), np.arange(len(true + false)) < len(true))
    assert curves.auroc == pytest.approx(
        stats.mannwhitneyu(true, false).statistic / len(true) / len(false)
    )


def test_undirected_takes_the_larger_score_and_either_true_direction():
    scored = edges(AB=0.1, BA=0.9, AC=0.5, CA=0.4, BC=0.3, CB=0.2)
    assert tb.auc(scored, [("A", "B")]).auroc == 0
    assert tb.auc(scored, [("A", "B")], directed=False).auroc == 1


def test_repeats_and_self_loops_do_not_count():
    scored = edges(AA=1, AB=0.9, BA=0.5, BC=0.7)
    assert tb.auc(scored, [("A", "B"), ("A", "B"), ("B", "A"), ("C", "C")]).auroc == 0.5


@pytest.mark.parametrize(
    ("scored", "truth", "message"),
    [
        (edges(AB=1, BA=0), [("a", "B")], "no variable 'a' .did you mean 'A'"),
        (edges(AB=1, BA=0), [("A", "B"), ("B", "A")], "needs both kinds"),
        (edges(AB=1, BA=np.nan), [("A", "B")], "has no score"),
        (pd.concat([edges(AB=1, BA=0)] * 2), [("A", "B")], "one method at a time"),
    ],
)
def test_faults_are_named(scored, truth, message):
    with pytest.raises(tb.InputError, match=message):
        tb.auc(scored, truth)
