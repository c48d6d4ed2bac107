from unittest.mock import Mock, patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tanglebank as tb
from examples import series_table, survey_table
from tanglebank import fitting
from tanglebank.fit import Fit
from tanglebank.methods.ggm import Ggm
from tanglebank.problems import series as series_problems

SHORT = {"max_iterations": 100}


def scores(network):
    return network.edges.set_index(["regulator", "target"]).score


@given(st.integers(0, 10**6))
def test_the_order_of_rows_and_columns_changes_no_bit(seed):
    for table, read, options in [
        (series_table(times=6), tb.read_series, {"method": "hbr", "sampler": "mcmc"}),
        (survey_table(side=4), tb.read_survey, {"method": "bramp"}),
    ]:
        shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, random_state=seed, axis=1)
        first, second = (
            tb.infer(read(t), targets="A", **options, **SHORT) for t in (table, shuffled)
        )
        assert scores(first).equals(scores(second))


def test_a_target_depends_on_the_seed_but_not_on_the_other_targets():
    survey = tb.read_survey(survey_table())
    whole = scores(tb.infer(survey, "bram", **SHORT))
    part = scores(tb.infer(survey, "bram", targets="C", **SHORT))
    assert part.equals(whole[part.index])
    assert not part.equals(scores(tb.infer(survey, "bram", targets="C", seed=2, **SHORT)))


def test_a_whole_network_method_can_report_a_part_of_its_fit():
    series = tb.read_series(series_table())
    whole = scores(tb.infer(series, "nhdbn", **SHORT))
    part = scores(tb.infer(series, "nhdbn", targets="C", whole_network=True, **SHORT))
    assert len(part) == 3
    assert part.equals(whole[part.index])


def default_method(data, options):
    return tb.infer(data, targets="A", **options, **SHORT).method


def test_the_default_is_the_best_method_that_takes_the_data_and_the_options():
    series, survey = tb.read_series(series_table()), tb.read_survey(survey_table())
    many_species = pd.DataFrame(np.random.default_rng(4).random((49, 210))).add_prefix("s")
    assert default_method(series, {}) == "kinetic"
    assert default_method(series, {"sampler": "exact"}) == "hbr"
    assert default_method(tb.read_series(series_table(), rates="gp"), {}) == "hbr"
    assert default_method(survey, {"seed": 2}) == "field"
    assert default_method(tb.read_survey(survey_table().join(many_species)), {}) == "bramp"


def test_a_fault_in_the_options_is_not_a_reason_to_change_the_default():
    series = tb.read_series(series_table())
    with pytest.raises(tb.InputError, match="kinetic: power=2"):
        tb.infer(series, power=2)
    with pytest.raises(tb.InputError, match="kinetic: fan_in=0"):
        tb.infer(series, fan_in=0)
    with pytest.raises(tb.InputError, match="kinetic would take"):
        tb.infer(series, power=0.5, max_iterations=10**9)


@pytest.mark.parametrize("method", ["ggm", "nhdbn"])
def test_each_problem_is_posed_once(method):
    series, pose = tb.read_series(series_table()), series_problems.SeriesProblems.problem
    with patch.object(series_problems.SeriesProblems, "problem", autospec=True) as posed:
        posed.side_effect = pose
        tb.infer(series, method, **({} if method == "ggm" else SHORT))
    assert [call.args[1] for call in posed.call_args_list] == series.targets


def test_problems_too_large_to_keep_give_the_same_scores_from_one_estimate_of_rates(monkeypatch):
    series = tb.read_series(series_table(), rates="gp")
    kept = scores(tb.infer(series, "ggm"))
    monkeypatch.setattr(fitting, "MAX_KEPT_BYTES", 0)
    estimate = Mock(wraps=series_problems.estimate_response)
    monkeypatch.setattr(series_problems, "estimate_response", estimate)
    assert scores(tb.infer(series, "ggm")).equals(kept)
    assert estimate.call_count == len(series.targets) * len(series.given_order)


def test_field_does_not_take_logs_twice():
    surveys = [tb.read_survey(survey_table(), transform=name) for name in ("none", "log1p")]
    plain, logged = (scores(tb.infer(each, "field", **SHORT)) for each in surveys)
    np.testing.assert_allclose(logged, plain, atol=1e-6)


def test_candidates_are_narrowed(tmp_path):
    (tmp_path / "regulators.txt").write_text("A\nB\nC\n")
    series = tb.read_series(series_table(), inputs=["B"])
    network = tb.infer(
        series, "hbr", regulators=tmp_path / "regulators.txt", forbidden=[("A", "D")]
    )
    pairs = [regulator + target for regulator, target in scores(network).index]
    assert pairs == ["BA", "CA", "AC", "BC", "BD", "CD"]


@pytest.mark.parametrize("method", ["hbr", "lasso"])
def test_a_required_edge_is_at_the_top_and_explains_its_twin_away(method):
    table = series_table()
    table["E"] = table.C + 0.5 * np.random.default_rng(1).standard_normal(len(table))
    series = tb.read_series(table)
    options = {"targets": "A", "regulators": "B,D,E"}
    edges = tb.infer(series, method, required=[("C", "A")], **options).edges.set_index("regulator")
    assert edges.loc["C", ["score", "sign"]].tolist() == [pytest.approx(1), -1]
    assert edges.score["E"] < scores(tb.infer(series, method, **options))["E", "A"] / 3


@pytest.mark.parametrize("method", ["hbr", "bge"])
def test_a_stated_prior_scales_an_edge_s_odds(method):
    series = tb.read_series(series_table())
    plain, informed = (
        scores(tb.infer(series, method, priors=priors))["D", "A"]
        for priors in ([], [("D", "A", 0.9)])
    )
    assert informed / (1 - informed) == pytest.approx(9 * plain / (1 - plain), rel=1e-4)


@pytest.mark.parametrize("method", ["hbr", "bge", "lasso"])
def test_a_required_edge_acts_as_a_forced_column(method):
    table = survey_table()
    required = tb.infer(tb.read_survey(table), method, targets="B", required=[("C", "B")])
    forced = scores(tb.infer(tb.read_survey(table, environment="C"), method, targets="B"))
    np.testing.assert_allclose(scores(required)[forced.index], forced, rtol=1e-5)


def test_targets_without_information_are_set_aside_with_the_reason():
    table = series_table().assign(ramp=lambda table: 0.1 * table.time, knockout="D")
    network = tb.infer(tb.read_series(table), "hbr")
    assert list(network.results) == ["A", "B", "C"]
    assert "response is constant" in network.set_aside["ramp"]
    assert "fewer than 4 samples" in network.set_aside["D"]


@pytest.mark.parametrize("method", ["hbr", "hbr_nl", "hbr_cps_coupled", "nhdbn_coupled"])
def test_more_candidates_than_samples_and_gaps_give_finite_scores(method):
    rng = np.random.default_rng(2)
    levels = np.where(rng.random((8, 14)) < 0.1, np.nan, rng.poisson(2, (8, 14)))
    series = tb.read_series(pd.DataFrame(levels).add_prefix("g").assign(time=range(8)))
    assert tb.infer(series, method, **SHORT).edges.score.between(0, 1).all()


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("hrb", {}, "no method 'hrb' .did you mean 'hbr'"),
        ("bram", {}, "bram is for a survey"),
        ("hbr", {"fanin": 2}, "no setting 'fanin' .did you mean 'fan_in'"),
        ("hbr", {"fan_in": "many"}, "fan_in='many'"),
        ("hbr", {"seed": -1}, "seed=-1"),
        ("hbr", {"targets": "a"}, "`targets` cannot include 'a' .did you mean 'A'"),
        ("hbr", {"forbidden": [("A", "Z")]}, "`forbidden` names no variable 'Z'"),
        (
            "hbr",
            {"forbidden": [("B", "A")], "required": [("B", "A")]},
            "both required and forbidden",
        ),
        ("hbr", {"targets": "A", "regulators": "A"}, "no candidate regulator"),
    ],
)
def test_faults_are_named(method, options, message):
    with pytest.raises(tb.InputError, match=message):
        tb.infer(tb.read_series(series_table()), method, **options)


def test_a_score_that_is_not_a_number_is_never_returned(monkeypatch):
    monkeypatch.setattr(Ggm, "fit", lambda *_: Fit(np.array([0.5, np.nan, 0.1]), np.zeros(3)))
    with pytest.raises(tb.InputError, match=r"ggm broke down on the target 'A'.*not a number"):
        tb.infer(tb.read_series(series_table()), "ggm")


@pytest.mark.parametrize("method", ["kinetic", "nhdbn_coupled", "hbr_cps", "bsa", "field", "bram"])
def test_the_number_of_threads_changes_no_bit(method):
    surveyed = method in ("field", "bram")
    data = tb.read_survey(survey_table()) if surveyed else tb.read_series(series_table())
    one, several = (tb.infer(data, method, threads=count, max_iterations=200) for count in (1, 3))
    assert one.edges.equals(several.edges)
    assert one.history.equals(several.history)


def test_a_required_regulator_that_was_not_chosen_is_a_candidate_nowhere_else():
    options = {"targets": "A,B", "regulators": "B,D", "required": [("C", "A")], **SHORT}
    found = scores(tb.infer(tb.read_series(series_table()), "kinetic", **options))
    assert [regulator + target for regulator, target in found.index] == ["BA", "CA", "DA", "DB"]
    assert found["C", "A"] == 1


def test_too_many_candidates_are_refused_before_any_is_fitted():
    levels = pd.DataFrame(np.random.default_rng(3).random((6, 6000))).add_prefix("g")
    with pytest.raises(tb.InputError, match=r"5,999 candidates.*`regulators`"):
        tb.infer(tb.read_series(levels.assign(time=range(6))), "hbr")
