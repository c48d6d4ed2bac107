import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from brute_force import scaled
from examples import series_table
from tanglebank.problems import SeriesProblems
from tanglebank.problems.gaussian_process import fitted_derivative
from tanglebank.problems.rates import estimate_response

NAN = np.nan
TIMES = np.array([0.0, 1, 3, 4, 8])


@pytest.mark.parametrize(
    ("kind", "levels", "expected"),
    [
        ("forward", TIMES**2, [1, 4, 7, 12, NAN]),
        ("central", TIMES**2, [1, 2, 6, 8, 12]),
        ("next", TIMES**2, [1, 9, 16, 64, NAN]),
        ("forward", [0, 1, NAN, 16, 64], [1, 5, NAN, 12, NAN]),
        ("central", [0, 1, NAN, 16, 64], [1, 2, NAN, 8, 12]),
        ("next", [0, 1, NAN, 16, 64], [1, NAN, 16, 64, NAN]),
        ("gp", [NAN, NAN, 5, NAN, NAN], [NAN] * 5),
        ("gp", [5, 5, NAN, 5, 5], [0, 0, NAN, 0, 0]),
    ],
)
def test_responses_at_uneven_times(kind, levels, expected):
    np.testing.assert_allclose(estimate_response(kind, TIMES, np.array(levels, float)), expected)


def test_a_gaussian_process_finds_a_derivative_that_differences_lose_in_noise():
    rng = np.random.default_rng(0)
    times = np.sort(rng.uniform(0, 12, 60))
    levels = 10 + np.sin(times) + 0.1 * rng.standard_normal(60)
    assert np.abs(fitted_derivative(times, levels) - np.cos(times))[3:-3].max() < 0.2
    assert np.abs(np.gradient(levels, times) - np.cos(times)).max() > 2


def test_a_gaussian_process_follows_the_units_of_time_and_level():
    levels = np.array([0.1, 1.2, 2.9, 3.1, 0.7])
    rescaled = fitted_derivative(60 * TIMES + 1e6, 1000 * levels - 5)
    np.testing.assert_allclose(rescaled, fitted_derivative(TIMES, levels) * 1000 / 60, rtol=1e-5)


def problems(table, **settings):
    return SeriesProblems(tb.read_series(table, **settings), "forward")


def test_no_rate_is_taken_across_two_series_and_replicates_are_averaged_first():
    table = pd.DataFrame(
        {"series": list("aaaabbb"), "time": [0, 1, 1, 3, 0, 2, 4], "A": [1, 2, 4, 9, 100, 102, 108]}
    )
    np.testing.assert_allclose(problems(table).response("A"), [2, 3, NAN, 1, 3, NAN])


def test_knock_out_rows_leave_their_target_alone_and_after_scaling():
    table = series_table().assign(knockout=lambda table: np.where(table.series == "s1", "A+D", ""))
    has_rate = table[table.time < table.time.max()]
    of_a, of_b = (problems(table).problem(target, ["C"]) for target in "AB")
    np.testing.assert_allclose(of_b.candidates, scaled(has_rate[["C"]]))
    np.testing.assert_allclose(of_a.candidates, of_b.candidates[has_rate.series != "s1"])
    np.testing.assert_allclose(of_a.forced, scaled(has_rate[["A"]])[has_rate.series != "s1"])


def test_a_gap_drops_a_target_s_row_and_is_interpolated_for_a_regulator():
    table = pd.DataFrame(
        {"time": [0, 1, 2, 5, 6, 7], "A": [0, 1, NAN, 9, 3, 2], "B": [4, 1, 3, 2, 6, 5]}
    )
    assert problems(table).problem("A", ["B"]).timing.times.tolist() == [0, 1, 5, 6]
    np.testing.assert_allclose(
        problems(table).problem("B", ["A"]).candidates[:, 0], scaled([0, 1, 3, 9, 3])
    )


def test_supplied_rates_are_matched_by_key_and_choose_the_targets():
    table = series_table()
    rates = table[["series", "time"]].assign(A=np.arange(len(table)) ** 2.0)
    series = tb.read_series(table, rates=rates.sample(frac=1, random_state=1))
    assert series.targets == ["A"]
    np.testing.assert_allclose(
        SeriesProblems(series, "forward").problem("A", ["B"]).response, scaled(rates.A)
    )
