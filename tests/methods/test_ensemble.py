import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from examples import patchy_survey_table, series_table


@pytest.fixture(scope="module")
def series():
    return tb.read_series(series_table())


def finished(series, scores, signs):
    edges = pd.DataFrame({"regulator": list("BCD"), "target": "A", "score": scores, "sign": signs})
    return tb.infer(series, "plugin", edges=edges, targets="A")


def test_scores_are_mean_ranks_and_signs_a_vote_weighted_by_rank(series):
    members = [
        finished(series, [0.9, 0.2, 0.1], [1, 1, 0]),
        finished(series, [50, 900, 50], [-1, -1, 0]),
    ]
    edges = tb.infer(series, "ensemble", members=members, targets="A").edges
    np.testing.assert_allclose(edges.score, np.mean([[2.5, 1.5, 0.5], [1, 2.5, 1]], axis=0) / 3)
    assert edges.sign.tolist() == [1, -1, 0]


def test_members_by_name_are_fitted_first(series):
    members = [tb.infer(series, name, seed=5) for name in ("hbr", "lasso")]
    by_name = tb.infer(series, "ensemble", members="hbr,lasso", seed=5).edges
    pd.testing.assert_frame_equal(by_name, tb.infer(series, "ensemble", members=members).edges)


def test_a_member_that_did_not_converge_marks_the_ensemble():
    survey = tb.read_survey(patchy_survey_table())
    members = [tb.infer(survey, "bramp", max_iterations=100, chains=2), tb.infer(survey, "hbr")]
    assert not members[0].edges.converged.all()
    edges = tb.infer(survey, "ensemble", members=members).edges
    assert edges.converged.tolist() == members[0].edges.converged.tolist()


def test_faults_are_named(series):
    part = finished(series, [1, 2, 3], 0)
    with pytest.raises(tb.InputError, match="two or more"):
        tb.infer(series, "ensemble", members=[part])
    with pytest.raises(tb.InputError, match=r"No member .* 'A' -> 'B'"):
        tb.infer(series, "ensemble", members=[part, part])
