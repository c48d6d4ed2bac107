import numpy as np
import pytest

from tanglebank import InputError
from tanglebank.simulate.series_controls import DESIGNS, YEAR, SeriesControl


def logs(**settings):
    """(series, samples, variables)"""
    data = SeriesControl(**settings).simulate(np.random.SeedSequence(0)).data
    return np.log(data.levels[[f"G{n + 1}" for n in range(10)]].to_numpy()).reshape(
        *DESIGNS[settings["course"]], -1
    )


@pytest.mark.parametrize("course", DESIGNS)
def test_a_twin_differs_from_its_control_only_in_its_targets(course):
    changed = logs(course=course, edges=0, error=0) != logs(course=course, edges=3, error=0)
    assert changed.any(axis=(0, 1)).tolist() == [False] * 7 + [True] * 3
    twin = SeriesControl(course=course).simulate(np.random.SeedSequence(0))
    assert set(twin.truth.target) == {"G8", "G9", "G10"}


def test_courses_repeat_across_replicates_or_years_but_walks_do_not():
    exact = {"edges": 0, "deviation": 0, "error": 0}
    for course, repeats in {"rhythms": True, "switches": True, "walks": False}.items():
        assert np.allclose(*logs(course=course, **exact)[:2]) == repeats
    (seasons,) = logs(course="seasons", **exact)
    np.testing.assert_allclose(seasons[YEAR:], seasons[:-YEAR], atol=1e-9)


@pytest.mark.parametrize("noise", ["deviation", "error", "loading"])
def test_each_noise_has_its_stated_size_and_only_loading_is_shared(noise):
    exact = {"course": "seasons", "edges": 0, "deviation": 0, "error": 0}
    added = logs(**exact | {noise: 0.3}) - logs(**exact)
    assert added.std() == pytest.approx(0.3, rel=0.15)
    assert np.allclose(added[..., 0], added[..., 1]) == (noise == "loading")


def test_each_edge_needs_two_variables():
    with pytest.raises(InputError, match="at least 12 variables"):
        SeriesControl.parse({"edges": 6}, "series_control")
