import numpy as np
import pytest

import tanglebank as tb
from examples import series_table, survey_table


def test_scores_and_signs_are_spearmans_over_series_and_steady_states():
    table = series_table().astype({"time": object})
    table.loc[table.index[-5:], "time"] = "steady"
    edges = tb.infer(tb.read_series(table), "correlation").edges
    expected = (
        table[list("ABCD")]
        .corr("spearman")
        .stack()[list(zip(edges.regulator, edges.target, strict=True))]
    )
    assert (edges.score * edges.sign).tolist() == pytest.approx(expected.tolist())


def test_a_survey_with_gaps_and_a_required_edge():
    table = survey_table()
    table.loc[3, "A"] = np.nan
    edges = tb.infer(tb.read_survey(table), "correlation", required=[("D", "A")]).edges
    assert edges.set_index(["regulator", "target"]).score["D", "A"] == 1
    assert edges.score.between(0, 1).all()
