"""Discretisation and BDe against bnlearn, and the search against all networks."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from models.comparison.examples import pose
from tanglebank.errors import InputError
from tanglebank.models.comparison.annealing import best_networks
from tanglebank.models.comparison.dirichlet import bde_score, discrete_data
from tanglebank.models.comparison.discretise import by_quantiles, hartemink
from tanglebank.problems import SeriesProblems, SurveyProblems

NAMES = list("abcd")


def family_score(data, target, parents):
    scratch = np.empty(data.rows.max(), int), np.zeros(3**6, int)
    return bde_score(data, target, np.array(parents, int), *scratch)


@pytest.mark.parametrize("levels", [3, 20])
def test_quantiles_match_bnlearn(from_r, r_input, levels):
    assert (by_quantiles(r_input, levels) + 1 == from_r(f"discrete_quantile{levels}")).all(
        axis=None
    )


def test_hartemink_matches_bnlearn(from_r, r_input):
    assert (hartemink(r_input, 3) + 1 == from_r("discrete_hartemink")).all(axis=None)


def test_tied_values_share_a_level():
    table = np.column_stack([np.r_[np.zeros(97), 1, 2, 3], np.arange(100) % 2, np.arange(100)])
    codes = hartemink(table, 3)
    assert codes[:, 0].tolist() == [0] * 97 + [1] * 3
    assert codes.max(axis=0).tolist() == [1, 1, 2]


@pytest.mark.parametrize("prior_size", [1.0, 10.0])
def test_bde_matches_bnlearn(from_r, r_input, prior_size):
    problem = pose(r_input[:, 0], r_input[:, 1:])
    number = {name: index for index, name in enumerate(["y", *problem.regulators])}
    data, expected = discrete_data([problem], number, 3, prior_size), from_r("bnlearn_local_scores")
    sets = [[int(digit) for digit in names if digit.isdigit()] for names in expected["parents"]]
    found = [family_score(data, 0, parents) for parents in sets]
    assert found == pytest.approx(expected[f"bde_iss{prior_size:.0f}"], abs=1e-9)


def four_variables(table, kind):
    if kind == "series":
        posed = SeriesProblems(tb.read_series(table.assign(time=range(len(table)))), "next")
    else:
        x, y = np.divmod(np.arange(len(table)), 11)
        posed = SurveyProblems(tb.read_survey(table.assign(x=x, y=y)), autocorrelation=False)
    problems = [posed.problem(name, sorted(set(NAMES) - {name})) for name in NAMES]
    return discrete_data(problems, dict(zip(NAMES, range(4), strict=True)), 3, 1.0)


def adjacency(network):
    return np.array([np.isin(range(4), parents) for parents in network], int)


@pytest.mark.parametrize(("kind", "count"), [("survey", 543), ("series", 4096)])
def test_the_search_finds_the_best_hundred_of_all_networks(r_input, kind, count):
    data = four_variables(pd.DataFrame(r_input[:, :4], columns=NAMES), kind)
    families = [
        {
            parents: family_score(data, target, parents)
            for size in range(4)
            for parents in combinations(sorted(set(range(4)) - {target}), size)
        }
        for target in range(4)
    ]
    every = {
        adjacency(network).tobytes(): sum(map(dict.get, families, network, strict=True))
        for network in product(*families)
        if kind == "series" or not np.linalg.matrix_power(adjacency(network), 4).any()
    }
    assert len(every) == count

    search = {"fan_in": 3, "keep": 100, "sweeps": 1000, "restarts": 20}
    rng = np.random.default_rng(1)
    scores, networks = best_networks(data, acyclic=kind == "survey", rng=rng, **search)
    assert scores == pytest.approx(sorted(every.values(), reverse=True)[:100], abs=1e-7)
    found = [adjacency(network).tobytes() for network in networks]
    assert len(set(found)) == 100
    assert scores == pytest.approx([every[network] for network in found], abs=1e-7)


def test_an_edge_and_its_reverse_score_alike_on_a_survey(r_input):
    data = four_variables(pd.DataFrame(r_input[:, :4], columns=NAMES), "survey")
    forwards = family_score(data, 0, []) + family_score(data, 1, [0])
    assert forwards == pytest.approx(family_score(data, 1, []) + family_score(data, 0, [1]))


def test_targets_may_differ_in_rows_candidates_and_forced_columns():
    a, b, c, d = np.random.default_rng(2).normal(size=(4, 225))
    x, y = np.divmod(np.arange(225), 15)
    table = pd.DataFrame({"x": x, "y": y, "a": a, "b": a + 0.3 * b, "c": c, "d": c + 0.3 * d})
    table.loc[::9, "b"] = np.nan
    knowledge = {"forbidden": [("a", "b"), ("d", "c")], "required": [("a", "c")]}
    edges = tb.infer(tb.read_survey(table), "banjo", networks=1, **knowledge).edges
    links = edges.query("score == 1")[["regulator", "target"]].to_numpy().tolist()
    assert sorted(links) == [["a", "c"], ["b", "a"], ["c", "d"]]


def test_a_network_too_large_is_refused():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(200, 250))).add_prefix("gene")
    with pytest.raises(InputError, match=r"banjo would take about .* lower `sweeps`"):
        tb.infer(tb.read_series(table.assign(time=range(200))), "banjo")


def test_too_many_targets_to_discretise_are_refused_however_short_the_search():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(20, 6000))).add_prefix("gene")
    series = tb.read_series(table.assign(time=range(20)))
    with pytest.raises(InputError, match="minutes to discretise"):
        tb.infer(series, "banjo", regulators="gene0,gene1", sweeps=1)


def test_more_forced_states_than_sites_are_refused(r_input):
    x, y = np.divmod(np.arange(143), 11)
    table = pd.DataFrame(r_input, columns=list("abcdefghi")).assign(x=x, y=y)
    with pytest.raises(InputError, match="6 forced columns"):
        tb.infer(tb.read_survey(table, environment=list("efghi")), "banjo")
