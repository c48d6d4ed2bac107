"""The kind of observation, and what a Survey keeps beside the levels."""

import numpy as np
import pandas as pd
import pytest

from data.comparing import assert_noted, refused
from tanglebank import read_survey

SITES, NAMES = 60, list("ABCDEF")
DRAWS = {
    "presence": lambda rng, shape: rng.integers(0, 2, shape),
    "counts": lambda rng, shape: rng.negative_binomial(1, 0.1, shape),
    "cover": lambda rng, shape: rng.choice([0, 0, 1, 2, 3, 8, *range(5, 101, 5)], shape),
    "classes": lambda rng, shape: rng.choice([0, 2.5, 15, 37.5, 62.5, 87.5], shape),
    "amounts": lambda rng, shape: rng.lognormal(size=shape),
    "scores": lambda rng, shape: rng.normal(size=shape),
}


def table_of(kind):
    values = DRAWS[kind](np.random.default_rng(1), (SITES, len(NAMES)))
    return pd.DataFrame(values, columns=NAMES, dtype=float).assign(x=range(SITES), y=0)


@pytest.mark.parametrize("kind", DRAWS)
def test_the_kind_is_told_from_the_values_or_set(kind):
    table = table_of(kind)
    survey = read_survey(table)
    assert survey.observation == read_survey(table, observation=kind).observation == kind
    assert survey.observed.equals(table[NAMES])
    assert_noted(survey, "The observations are", "`observation`")


@pytest.mark.parametrize(
    ("kind", "odd"),
    [("presence", 2), ("counts", 2.5), ("counts", -0.001), ("cover", 150), ("amounts", -0.001)],
)
def test_one_odd_cell_is_named_and_does_not_change_the_kind(kind, odd):
    table = table_of(kind)
    table.loc[6, "C"] = odd
    survey = read_survey(table)
    assert survey.observation == kind
    assert survey.levels["C"][6] == odd
    assert np.argwhere(survey.observed.isna()).tolist() == [[6, 2]]
    assert_noted(survey, f"{odd:g}", "row 7", "'C'")
    with refused("row 7", "column 'C'", f"observation='{kind}'"):
        read_survey(table, observation=kind)


@pytest.mark.parametrize(
    ("kind", "other"),
    [("presence", "counts"), ("counts", "amounts"), ("cover", "scores"), ("amounts", "scores")],
)
def test_one_odd_column_does_not_change_the_kind(kind, other):
    table = table_of(kind).assign(G=table_of(other)["A"])
    survey = read_survey(table)
    assert (survey.observation, survey.targets) == (kind, NAMES)
    kept = read_survey(table, keep="G")
    assert kept.targets == [*NAMES, "G"]
    assert kept.observation == ("scores" if other == "scores" else kind)


@pytest.mark.parametrize(
    ("kind", "name", "values", "observed"),
    [
        ("presence", "Poa annua", [1, 2, 4], [1, 1, 1]),
        ("presence", "G", [0, 2, 4], [0, 1, 1]),
        ("counts", "G", [0, 0.5, 2.5], [0, 1, 3]),
        ("cover", "G", [0, 0.1, 0.5], [0, 0.1, 0.5]),
    ],
)
def test_a_species_that_was_measured_in_another_way_is_kept(kind, name, values, observed):
    survey = read_survey(table_of(kind).assign(**{name: values * 20}))
    assert survey.observation == kind
    assert survey.levels[name][:3].tolist() == values
    assert survey.observed[name][:3].tolist() == observed


def test_sparse_counts_are_not_presence():
    table = table_of("counts")
    table[NAMES] = np.random.default_rng(1).poisson([0.15, 0.2, 0.3, 0.3, 0.5, 6], (SITES, 6))
    survey = read_survey(table)
    assert (survey.observation, survey.targets) == ("counts", NAMES)


def test_a_negative_count_is_a_code_or_a_mistake(save):
    table = table_of("counts")
    table.loc[6, "C"] = -9
    records = table.melt(["x", "y"], var_name="species", value_name="count")
    with refused("line 128", "column 'count'", "missing=-9"):
        read_survey(save(records))
    assert np.isnan(read_survey(records, missing=-9).observed["C"][6])
    assert read_survey(records, observation="scores").observed["C"][6] == -9


def test_a_code_is_refused_however_often_it_stands():
    table = table_of("counts")
    table.loc[:25, "C"], table.loc[40, NAMES] = -1, -99
    with refused("row 1", "column 'C'", "missing="):
        read_survey(table)
    assert read_survey(table, missing="-1,-99").observation == "counts"


def test_more_values_than_any_scale_has_are_no_classes():
    with refused("observation='classes'", "row "):
        read_survey(table_of("amounts"), observation="classes")


def test_effort_groups_and_indicators_follow_their_sites():
    table = table_of("counts").assign(
        area=np.linspace(1, 4, SITES),
        year=[2021, 2020] * 30,
        soil=["peat", "clay", "clay"] * 20,
        wet=[1, 2, 2, 2] * 15,
        pH=np.linspace(4, 7, SITES),
    )
    settings = {"effort": "area", "groups": "year,soil", "environment": "soil,wet,pH"}
    survey = read_survey(table.sample(frac=1, random_state=1), transform="log1p", **settings)
    assert (survey.observation, survey.indicators) == ("counts", ("soil=peat", "wet"))
    assert survey.observed.equals(table[NAMES])
    assert survey.effort.tolist() == table["area"].tolist()
    assert survey.levels["A"].tolist() == np.log1p(table["A"] / table["area"]).tolist()
    assert survey.groups.to_dict("list") == {"soil": [1, 0, 0] * 20, "year": [1, 0] * 30}
    with refused("'pH'", "a group of its own"):
        read_survey(table, groups="pH")
