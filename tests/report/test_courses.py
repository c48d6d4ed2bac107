import numpy as np
import pytest

import tanglebank as tb
from report.examples import network_of, page_of, result_of, series_of, series_table, svg_texts
from tanglebank.fit import Timeline
from tanglebank.report.courses import courses_section, integrated
from tanglebank.report.pictures import Picture
from tanglebank.report.strips import Strip
from tanglebank.report.timelines import timelines_section


@pytest.fixture
def figures(monkeypatch):
    """The figures that become pictures, to read their values from."""
    seen, convert = [], Picture.of
    monkeypatch.setattr(
        Picture, "of", lambda figure, *rest: seen.append(figure) or convert(figure, *rest)
    )
    return seen


def test_the_fitted_line_recovers_exact_rates_and_skips_knockouts(figures):
    # The file's order of series is not the sorted one.
    table = series_table("abc", count=3).replace({"series": {0: 9}})
    rates = table[["series", "time"]].assign(c=5 + 2 * table["a"] - 0.5 * table["c"])
    table["knockout"] = np.where(table["series"] == 2, "c", "")
    series = tb.read_series(table, rates=rates)
    network = network_of("abc", {("a", "c"): 0.9})
    del network.results["a"], network.results["b"]

    (picture,) = courses_section(series, result_of(series, network)).blocks

    assert "Rate from a: R² = 1.00" in svg_texts(picture)
    fitted = figures[0].axes[1].lines[1].get_ydata()
    assert fitted[~np.isnan(fitted)] == pytest.approx(rates["c"][:20])


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        ("forward", "next sample"),
        ("central", "either side"),
        ("gp", "Gaussian"),
        ("next", "next v"),
    ],
)
def test_each_kind_of_rate_is_drawn_and_named_despite_gaps(rates, words):
    table = series_table("ab", count=1)
    table.loc[[0, 4], "a"] = np.nan
    series = tb.read_series(table, rates=rates)
    (picture,) = courses_section(series, result_of(series, network_of("ab", {}))).blocks
    assert words in picture.caption
    assert sum("its own level alone: R² = 0." in text for text in svg_texts(picture)) == 2


def test_a_forced_regulator_without_coefficients_is_left_out_of_the_timeline():
    timeline = Timeline("light", np.arange(3.0), np.zeros(3, int), np.zeros(2), np.ones((1, 3)))
    network = network_of("abc", {("c", "a"): 1}, extras=lambda *_: {"timeline": timeline})
    del network.results["b"], network.results["c"]
    series = series_of("abc")
    (picture,) = timelines_section(series, result_of(series, network)).blocks
    assert {"b", "c"}.intersection(svg_texts(picture)) == {"b"}


def test_slopes_integrate_to_the_curve_in_each_series():
    times, series = np.tile(np.linspace(0, 6, 13), 2), np.repeat([0, 1], 13)
    levels = np.sin(times) + 10 * series
    assert integrated(series, times, levels, np.cos(times)) == pytest.approx(levels, abs=0.005)


def test_a_line_bridges_a_missing_value_but_not_two_series():
    strip = Strip(np.array([0, 0, 0, 1, 1]), np.array([5.0, 6, 8, 0, 1]), ["one", "two"])
    x, y = strip.line(np.array([1, np.nan, 3, 4, 5]))
    np.testing.assert_array_equal(y, [1, 3, np.nan, 4, 5])
    assert (x[1] - x[0], x[4] - x[3]) == pytest.approx((3, 1))
    assert x[3] > x[1]


@pytest.mark.parametrize("along", ["time", "response", "light"])
def test_change_points_and_coefficients_are_drawn_at_their_rows(figures, along):
    positions = np.tile(2.0 * np.arange(10), 2) if along == "time" else np.linspace(0, 1, 20)
    changes, steps = np.zeros(19), np.zeros((2, 20), np.float32)
    changes[13], steps[1, 14:] = 0.8, -2
    timeline = Timeline(along, positions, np.repeat([0, 1], 10), changes, steps)
    network = network_of(
        "abc",
        {("c", "a"): -0.9},
        extras=lambda target, _: {"timeline": timeline} if target == "a" else {},
    )
    series = series_of("abc")

    (picture,) = timelines_section(series, result_of(series, network)).blocks

    upper, lower = figures[0].axes
    x, coefficients = lower.lines[-1].get_data()
    (spike,) = upper.collections[-1].get_segments()
    assert spike == pytest.approx(np.array([[x[13:15].mean(), 0], [x[13:15].mean(), 0.8]]))
    assert coefficients.tolist() == steps[1].tolist()
    assert upper.get_xlim() == lower.get_xlim()
    assert {"a", "b", "c"}.intersection(svg_texts(picture)) == {"a", "c"}


def test_timet_is_reported_with_every_gene_and_its_knockouts(published):
    series = tb.read_series(published / "timet" / "series.tsv", inputs=["light"])
    page = page_of(series, hbr=tb.infer(series, "hbr"))
    texts = {picture.name: set(svg_texts(picture)) for picture in page.pictures()}
    assert {*series.targets, "col_0_LL"} <= texts["time_courses"]
    assert set(series.variables) <= texts["network"]
    assert "Knocked out in some series" in page.html()
