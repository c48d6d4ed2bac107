import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from brute_force import poisson_mixture, scaled, survey_posterior
from tanglebank.mcmc.driver import COARSE_ERROR

METHODS = ["bram", "bramp"]


def small_survey(xs, ys, seed):
    """A follows B, with a slope that changes sign halfway along x."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame([(x, y) for x in xs for y in ys], columns=["x", "y"])
    table[["B", "C", "D"]] = rng.standard_normal((len(table), 3))
    slope = np.where(table.x > np.median(xs), 1.2, -0.6)
    return table.assign(A=slope * table.B + 0.4 * table.C + 0.35 * rng.standard_normal(len(table)))


def holes():
    return small_survey([0, 1, 2, 5, 6], [0, 1, 4], seed=1).drop([1, 7, 8, 12])


def collinear():
    table = small_survey(range(4), range(4), seed=2)
    table.loc[table.x < 2, "C"] = 2 * table.B + 1
    table.loc[table.y < 2, "D"] = 0.5
    return table


def transect():
    return small_survey(range(9), [3], seed=3)


def repeated_places():
    return small_survey([0, 0, 1, 3], [0, 1, 2], seed=4)


@pytest.mark.parametrize("method", METHODS)
def test_matches_the_reference_posterior(reference, method):
    survey = tb.read_survey(reference / "exact/survey.tsv")
    exact = pd.read_csv(reference / "exact/survey_posterior.tsv", sep="\t")
    edges = tb.infer(survey, method, autocorrelation=False).edges
    both = edges.merge(exact[exact.method == method])
    assert len(both) == 12
    np.testing.assert_allclose(both.score, both.probability, atol=0.02)
    assert edges.converged.all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("make_table", [holes, collinear, transect, repeated_places])
def test_matches_enumeration(make_table, method):
    table = make_table()
    network = tb.infer(tb.read_survey(table), method, targets=["A"], autocorrelation=False)
    nothing, candidates = np.empty((len(table), 0)), scaled(table[["B", "C", "D"]])
    exact = survey_posterior(scaled(table.A), nothing, candidates, table.x, table.y, method)
    np.testing.assert_allclose(network.edges.score, exact, atol=0.02)


@pytest.mark.parametrize(("method", "options"), [("bram", {}), ("bramp", {"budget": 2.5})])
def test_matches_enumeration_with_forced_columns_and_a_low_fan_in(method, options):
    table = small_survey(range(5), range(4), seed=5).drop([6])
    places = table[["x", "y"]].to_numpy()
    adjacent = np.abs(places[:, None] - places).sum(axis=2) == 1
    forced = np.column_stack([adjacent @ table.A / adjacent.sum(axis=1), table.D])
    survey = tb.read_survey(table, environment=["D"])
    edges = tb.infer(survey, method, targets=["A"], fan_in=1, **options).edges
    exact = survey_posterior(
        scaled(table.A), forced, scaled(table[["B", "C"]]), table.x, table.y, method, 1, **options
    )
    assert edges.regulator.tolist() == ["B", "C"]
    np.testing.assert_allclose(edges.score, exact, atol=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_matches_enumeration_without_small_segments(method):
    """The slope changes on 12 sites."""
    table = small_survey([0, 0, 1, 1, 2, 2, 3], range(4), seed=8)
    survey = tb.read_survey(table)
    posed = scaled(table.A), np.empty((len(table), 0)), scaled(table[["B", "C", "D"]])
    exact = {}
    for least in (12, 13):
        exact[least] = survey_posterior(*posed, table.x, table.y, method, min_sites=least)
        edges = tb.infer(survey, method, targets="A", autocorrelation=False, min_sites=least).edges
        np.testing.assert_allclose(edges.score, exact[least], atol=0.02)
    assert np.abs(exact[12] - exact[13]).max() > 0.2


def prior_network(method):
    survey = tb.read_survey(small_survey([0, 1, 3, 7], [0, 2, 3], seed=6))
    return tb.infer(survey, method, targets=["A"], prior_only=True, min_iterations=50_000)


@pytest.mark.parametrize("method", METHODS)
def test_without_the_likelihood_edges_have_their_prior(method):
    expected = sum(ways * poisson_mixture((size, 3, 3)) for size, ways in [(1, 1), (2, 2), (3, 1)])
    np.testing.assert_allclose(prior_network(method).edges.score, expected, atol=0.005)


def test_without_the_likelihood_bram_cuts_have_their_prior():
    maps = prior_network("bram").maps["A"]
    ways_with_one_gap = {1: 1, 2: 2, 3: 1}
    expected = sum(
        x_ways * y_ways * poisson_mixture((kx, 3, 3), (ky, 2, 2))
        for kx, x_ways in ways_with_one_gap.items()
        for ky, y_ways in enumerate([1, 2, 1])
    )
    np.testing.assert_allclose(maps.x_boundaries, expected, atol=0.01)


def test_without_the_likelihood_a_line_through_a_mondrian_is_a_poisson_process():
    maps = prior_network("bramp").maps["A"]
    distances = np.abs(np.subtract.outer([0, 1, 3, 7], [0, 1, 3, 7])) / 7
    np.testing.assert_allclose(maps.x_co_occurrence, np.exp(-distances), atol=0.01)
    for boundaries, gaps in [(maps.x_boundaries.T, [1, 2, 4]), (maps.y_boundaries, [2, 1])]:
        expected = 1 - np.exp(-np.divide(gaps, sum(gaps)))
        np.testing.assert_allclose(
            boundaries, np.broadcast_to(expected, boundaries.shape), atol=0.01
        )


@pytest.mark.parametrize("method", METHODS)
def test_maps_show_where_an_interaction_changes(method):
    table = small_survey(range(10, 130, 10), range(10), seed=7)
    network = tb.infer(tb.read_survey(table), method, targets=["A"], autocorrelation=False)
    lines = network.boundaries
    on_the_change = (lines.x_from == 65) & (lines.x_to == 65)
    assert on_the_change.sum() == 10
    assert lines.probability[on_the_change].min() > 0.9
    assert lines.probability[~on_the_change].mean() < 0.05

    slopes = network.coefficients("B", "A").groupby(lambda row: row >= 60).coefficient.mean()
    np.testing.assert_allclose(slopes * table.A.std() / table.B.std(), [-0.6, 1.2], atol=0.15)
    assert network.edges.set_index("regulator").sign[["B", "C"]].tolist() == [1, 1]


def test_a_run_cut_short_is_marked_and_one_left_alone_goes_on_until_chains_agree():
    survey = tb.read_survey(small_survey(range(5), range(5), seed=1))
    cut_short = tb.infer(survey, "bramp", targets=["B"], max_iterations=100, chains=2)
    assert not cut_short.edges.converged.any()
    assert cut_short.convergence.iterations.tolist() == [100]

    history = tb.infer(survey, "bramp", targets=["B"], min_iterations=100).history
    assert history.converged.iloc[-1]
    assert history.error.iloc[-1] <= COARSE_ERROR < history.error.iloc[0]
