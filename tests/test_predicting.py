"""A table to predict is read as the data were, and the answer is in the file's units."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from linear import linear_network, linked, linked_table
from tanglebank.data.parts import descriptions
from tanglebank.data.scenarios import read_scenario
from tanglebank.generative import Prediction
from tanglebank.predicting import in_file_units


@pytest.fixture(scope="module")
def network():
    return linear_network(linked("series", 1))


def test_rows_keep_their_numbers_whatever_their_order(network):
    table = pd.DataFrame({"series": [*"yxyx"], "time": [1, "steady", 0, 5], "heat": [8, 9, 10, 11]})
    whole = network.predict(table)
    assert list(whole) == ["row", "variable", "mean", "low", "high"]
    for row in table.index:
        alone = network.predict(table.loc[[row]]).assign(row=row)
        assert whole[whole["row"] == row].to_numpy().tolist() == alone.to_numpy().tolist()
    assert whole.loc[whole["variable"] == "a", "mean"].is_monotonic_increasing


def test_a_file_gives_what_its_data_frame_does(network, tmp_path):
    table = pd.DataFrame({"Time (h)": [0, 2], "heat": [9.5, 10], "a": [7.25, None], "notes": "x"})
    table.to_csv(tmp_path / "next.csv", sep=";", decimal=",", index=False)
    predicted = network.predict(tmp_path / "next.csv")
    pd.testing.assert_frame_equal(predicted, network.predict(table))
    assert predicted.groupby("row")["variable"].agg("".join).tolist() == ["bcd", "abcd"]


def test_levels_after_the_first_row_are_not_used_and_that_is_said(network):
    table = pd.DataFrame({"time": [0, 2], "heat": 10, "a": [7, 99]})
    with pytest.warns(UserWarning, match="'a' beyond the first row"):
        predicted = network.predict(table)
    pd.testing.assert_frame_equal(predicted, network.predict(table.assign(a=[7, None])))


@pytest.mark.parametrize(("scale", "sign"), [("log2", 1), ("ct", -1)])
@pytest.mark.parametrize("reference", [[], ["d"]])
def test_the_units_are_the_files(scale, sign, reference):
    table = linked_table("series", 1).assign(d=4.0 if reference else lambda table: table["d"])
    asked = pd.DataFrame({"time": [0, 1], "heat": 10.0, "a": [12.0, None]})

    def in_logs(frame):
        return frame.assign(**sign * np.log2(frame.filter([*"abcd"])))

    plain = linear_network(tb.read_series(table, inputs=["heat"])).predict(asked)
    series = tb.read_series(in_logs(table), inputs=["heat"], scale=scale, reference=reference)
    logs = linear_network(series).predict(in_logs(asked))
    np.testing.assert_allclose(logs["mean"], sign * np.log2(plain["mean"]))
    np.testing.assert_allclose(logs["low"], sign * np.log2(plain["low" if sign > 0 else "high"]))


def test_a_level_of_zero_is_finite_on_a_logarithmic_scale():
    series = tb.read_series(linked_table("series", 1), scale="ct")
    # Each column has a mean and the ends of its interval. The lowest measured level is at Ct 20.
    levels = np.array([[0, 2.0**-18], [-1, -1], [0, 2.0**-17]])
    in_cycles = in_file_units(levels, series, floors=np.full(2, 2.0**-21))
    assert in_cycles.T.tolist() == [[30, 30, 30], [18, 17, 21]]


def test_dates_count_from_the_datas_first():
    table = linked_table("series", 1, rows=10).drop(columns="series")
    series = tb.read_series(table.assign(time=[f"2020-{month:02}" for month in range(1, 11)]))
    scenario = read_scenario(pd.DataFrame({"time": ["2021-01", "2021-03"]}), series, [])
    assert descriptions(scenario.data)["time"].tolist() == [12, 14]
    with pytest.raises(tb.InputError, match="not in the unit"):
        read_scenario(pd.DataFrame({"time": ["2021-01-05"]}), series, [])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "lacks 'heat'"),
        ({"heat": [1, None]}, "row 2, column 'heat': the value is missing"),
        ({"heat": 1, "hat": 1}, "no variable 'hat' .did you mean 'heat'"),
        ({"heat": 1, "KO": "a"}, "no variable 'KO'"),
        ({"heat": 1, "knockout": "a+z"}, "'knockout' names no variable 'z'"),
        ({"heat": 1, "knockout": "a", "overexpression": "a"}, "cannot be both"),
        ({"heat": 1, "time": 0, "knockout": ["a", "b"]}, "its own label"),
        ({"heat": [1, 2], "time": 0}, "its own label"),
        ({"heat": [1], "time": 0, **dict.fromkeys("abcd", 1)}, "nothing to predict"),
    ],
)
def test_a_fault_in_a_series_table_is_named(network, columns, message):
    with pytest.raises(tb.InputError, match=message):
        network.predict(pd.DataFrame({"time": [0, 1], **columns}))


@pytest.fixture(scope="module")
def plots():
    table = linked_table("survey", 1)
    table[[*"abcd"]] = table[[*"abcd"]].round()
    table = table.assign(lon=170 + 2 * table.pop("x"), lat=40 + table.pop("y"), area=2.0)
    return table.assign(soil=["peat", "sand", "clay"] * 40, year=[2001, 2002] * 60)


@pytest.fixture(scope="module")
def survey(plots):
    return tb.read_survey(plots, environment=["heat", "soil"], groups=["year"], effort="area")


def test_some_of_a_surveys_own_rows_are_read_as_they_were(plots, survey):
    again = read_scenario(plots[30:34], survey, []).data
    rows = [np.abs(survey.sites - place).sum(axis=1).argmin() for place in again.sites.to_numpy()]
    for name in ("sites", "observed", "groups"):
        np.testing.assert_array_equal(getattr(again, name), getattr(survey, name).iloc[rows])
    environment = list(survey.environment)
    np.testing.assert_array_equal(again.levels[environment], survey.levels[environment].iloc[rows])
    new = read_scenario(plots[:2].assign(year=[2030, None]).drop(columns="area"), survey, []).data
    assert (new.groups["year"].tolist(), new.effort) == ([-1, -1], None)


def test_only_a_surveys_empty_cells_are_predicted():
    table = pd.DataFrame({"x": 1, "y": [2, 3], "heat": 10, "a": [14, None], "c": [None, 3]})
    predicted = linear_network(linked("survey", 1)).predict(table)
    assert predicted.groupby("row")["variable"].agg("".join).tolist() == ["bcd", "abd"]
    first, second = predicted.loc[predicted["variable"] == "b", "mean"]
    assert first > second + 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="lat"), "lacks 'lat'"),
        (lambda table: table.drop(columns="soil"), "lacks 'soil'"),
        (lambda table: table.assign(heat=None), "column 'heat': the value is missing"),
        (lambda table: table.assign(soil="Peet"), "'Peet' .did you mean 'peat'"),
        (lambda table: table.assign(a=0.5), "column 'a': 0.5 is unlike the data's counts"),
        (lambda table: table.assign(e=1), "no variable 'e'"),
    ],
)
def test_a_fault_in_a_survey_table_is_named(plots, survey, change, message):
    with pytest.raises(tb.InputError, match=message):
        read_scenario(change(plots[:3]), survey, [])


def test_a_method_that_cannot_predict_names_those_that_can():
    with pytest.raises(tb.InputError, match=r"'ggm' cannot predict.*kinetic.*field"):
        tb.infer(linked("series", 1), "ggm").predict(pd.DataFrame({"time": [0]}))


def test_draws_that_diverge_are_left_out_and_reported(network):
    draws = np.array([1.0, 3, np.inf, np.nan])[:, None, None]
    mean, _, high, diverged = Prediction.of_draws(draws, draws)
    assert (mean.item(), high.item(), diverged) == (2, 2.9, 0.5)

    def predict(share):
        model = replace(network.predictor.model, diverged=share)
        return replace(network.predictor, model=model).predict(
            pd.DataFrame({"time": [0], "heat": 1})
        )

    with pytest.warns(UserWarning, match="25.0% of the networks"):
        assert set(predict(0.25)["diverged"]) == {0.25}
    with pytest.raises(tb.InputError, match=r"Every network .* diverges"):
        predict(1.0)
