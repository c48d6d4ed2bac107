"""Surveys without coordinates, and files that must not pass for one."""

import numpy as np
import pandas as pd
import pytest

from data.comparing import assert_noted, assert_same, refused
from data.test_survey_faults import following
from tanglebank import infer, read_survey
from tanglebank.data import read_data
from tanglebank.methods import method_class
from tanglebank.methods.registry import METHODS

ON_SURVEYS = {name for name in METHODS if "survey" in method_class(name).kinds}


@pytest.fixture
def counts(quadrats):
    return quadrats.drop(columns=["x", "y"])


@pytest.fixture
def linked():
    """B follows A. C and D have gaps at different sites."""
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(80, 4)), columns=list("ABCD"))
    table["B"] += 2 * table["A"]
    table.loc[:2, "C"] = table.loc[10:14, "D"] = np.nan
    return table


def test_every_layout_and_order_gives_the_same_survey(counts, quadrats):
    survey = read_survey(counts)
    assert (survey.has_coordinates, survey.sites.shape) == (False, (12, 0))
    assert sorted(survey.levels.to_numpy().tolist()) == sorted(counts.to_numpy().tolist())
    assert_noted(survey, "no coordinates")
    named = counts.set_axis([f"Plot {n}" for n in range(12)])
    records = named.reset_index(names="plot").melt("plot", var_name="species")
    for table in (counts.iloc[::-1, ::-1], named, records):
        assert_same(read_survey(table), survey)
    assert_same(read_survey(quadrats, coordinates="none"), survey)
    for species_in_rows in (named.T, named.T.reset_index(names="species")):
        assert_same(following(species_in_rows, {"kind": "survey"}), survey)


@pytest.mark.parametrize(
    "columns",
    [
        {"Lat_N": np.linspace(50, 51, 12), "Long_E": np.linspace(8, 9, 12)},
        {"POINT_X": [3, 1, 2] * 4, "POINT_Y": [2, 5, 9, 4] * 3},
        {"x": [1, 5, 9] * 4},
        {"geometry": [f"POINT (1 {n})" for n in range(12)]},
        {"Rechts": [3500100, 3500250] * 6, "Hoch": [5400100, 5400300, 5400350] * 4},
        {"Zeile": np.arange(12) // 3, "Spalte": np.arange(12) % 3},
    ],
    ids=str,
)
def test_coordinates_that_go_unrecognised_are_asked_for(counts, columns):
    table = counts.assign(**columns)
    with refused(*map(repr, columns), "`coordinates`"):
        read_survey(table)
    assert not following(table, {"kind": "survey"}).has_coordinates


def test_a_series_is_not_taken_for_a_survey(course, counts):
    course = pd.concat([course, course.assign(time=course["time"] + 30)])
    by_gene = pd.DataFrame(np.eye(9), [f"g{n}" for n in range(9)], [f"CT{n}" for n in range(9)])
    for series in (course, by_gene):
        with refused("may be times"):
            read_data(series, {"transform": "log1p"})
    with refused("neither times nor coordinates"):
        read_data(counts, {})
    with refused("`coordinates`"):
        read_survey(counts, radius=5)


@pytest.mark.parametrize("name", sorted(ON_SURVEYS - {"bram", "bramp", "ensemble", "plugin"}))
def test_methods_that_need_no_coordinates_find_the_link(linked, name):
    best = infer(read_survey(linked), name).edges.sort_values("score").iloc[-1]
    assert {best["regulator"], best["target"]} == {"A", "B"}


@pytest.mark.parametrize("name", ["bram", "bramp"])
def test_methods_that_need_coordinates_refuse(linked, name):
    with refused(name, "no coordinates"):
        infer(read_survey(linked), name)


def test_the_second_default_and_a_plug_in_need_no_coordinates(linked):
    def plug_in(data, rates, pairs, seed):
        assert list(data) == list("ABCD")
        return pairs.assign(score=0.5)

    survey = read_survey(linked)
    assert infer(survey, fan_in=2).method == "hbr"
    assert len(infer(survey, "plugin", function=plug_in).edges) == 12
