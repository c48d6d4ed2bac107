import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from linear import checked, linear_network, linked, linked_table
from tanglebank.checks.folds import FOLDS, folds_of
from tanglebank.checks.held_out import compared
from tanglebank.data.parts import part_of


@pytest.mark.parametrize("kind", ["series", "survey"])
def test_a_link_is_evidence_and_is_seen_in_its_own_targets(kind):
    checks = checked(linked(kind, 1.5)).checks
    errors = checks.held_out.errors.set_index("target")
    assert checks.evidence
    assert checks.verdict.startswith("There is evidence of a network")
    assert errors.loc["b", "ratio"] < 0.5 < 0.9 < errors.loc["c", "ratio"]
    assert 0.8 < errors["covered"].mean() < 0.97


def test_what_an_input_does_is_no_evidence_of_a_network():
    network = checked(linked("series", 0))
    assert set(network.ranking.found["regulator"]) == {"heat"}
    assert network.checks.evidence is False
    assert network.checks.verdict.startswith("There is no evidence of a network")
    assert not (network.checks.surrogate.scores >= 0.5).any()


def test_the_p_value_holds_where_two_models_are_equally_good():
    rng, blocks, p_values = np.random.default_rng(0), np.arange(96) // 4, []
    for _ in range(200):
        # Errors that are alike within a block, and between targets.
        noise = rng.normal(size=(4, 24, 1))[:, blocks] + rng.normal(size=(4, 96, 3))
        measured = pd.DataFrame(rng.normal(size=(96, 3)))
        p_values.append(compared(measured, noise, blocks, "").p_value)
    assert 0.05 < np.mean(np.less(p_values, 0.1)) < 0.16


@pytest.mark.parametrize(
    ("labels", "units"),
    [
        ({}, "series"),
        ({"series": 0, "time": range(120)}, "stretches of time"),
        ({"time": [*range(10)] * 9 + ["steady"] * 30}, "series and steady states"),
    ],
)
def test_each_value_is_held_out_once_and_no_step_spans_a_gap(labels, units):
    series = tb.read_series(linked_table("series", 1).assign(**labels))
    folds, scored = folds_of(series, np.random.default_rng(0)), []
    assert folds.units == units
    for fold in range(FOLDS):
        training, held = (part_of(series, rows(fold)) for rows in (folds.training, folds.held_out))
        unseen = [*held.levels["a"][held.samples["series"].duplicated()]]
        unseen += [*held.steady.levels["a"]] if held.steady else []
        seen = [*training.levels["a"], *(training.steady.levels["a"] if training.steady else [])]
        assert set(unseen).isdisjoint(seen)
        assert set(training.samples.groupby("series")["time"].diff().dropna()) == {1}
        scored += unseen
    assert len(set(scored)) == len(scored) == 120 - len(series.given_order)


def test_too_few_data_are_said_to_be_untested():
    checks = linear_network(linked("series", 1, rows=10), ["held_out"]).checks
    assert (checks.held_out, checks.evidence) == (None, None)
    assert "too few to hold any out" in checks.verdict


def test_the_fitted_values_lie_beside_their_measurements():
    fitted = checked(linked("series", 1.5)).checks.fitted.query("variable == 'b'")
    table = linked_table("series", 1.5).astype({"series": str, "time": float})
    both = fitted.merge(table, on=["series", "time"])
    assert both["measured"].tolist() == both["b"].tolist()
    assert both["mean"].corr(both["b"]) > 0.9


@pytest.mark.parametrize(
    ("checks", "message"), [("surogate", "did you mean 'surrogate'"), (True, "ggm has none")]
)
def test_a_check_that_cannot_be_had_is_refused(checks, message):
    with pytest.raises(tb.InputError, match=message):
        tb.infer(linked("series", 1), "ggm", checks=checks)
