"""Surveys that are easily misread, and the advice that their refusals give, followed as typed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from data.comparing import assert_noted, assert_same, refused
from data.test_advice import advice_for, in_a_shell, in_python
from tanglebank import read_survey
from tanglebank.data import read_data

FAULTS = Path(__file__).parent / "faults"
PLOTS = {"sites": str(FAULTS / "plots.csv")}
HERBS = ["Gramen tenue", "Herba alba", "Herba rubra"]


def following(source, settings, choice=0):
    """The survey, once one piece of the refusal's advice is pasted into a shell or into Python."""
    advice = advice_for(source, settings)[choice]
    survey = read_data(source, settings | in_a_shell(advice))
    assert_same(read_data(source, settings | in_python(advice)), survey)
    return survey


def occupied(survey):
    return (survey.observed > 0).sum().to_dict()


@pytest.fixture
def occurrences():
    return pd.read_csv(FAULTS / "occurrence_locality.tsv", sep="\t")


@pytest.mark.parametrize("settings", [{}, {"repeats": "sum"}])
@pytest.mark.parametrize("groups", [{}, {"Gramen tenue": "Grasses"}])
def test_a_broad_taxon_is_not_taken_for_the_species(save, settings, groups):
    table = pd.read_csv(FAULTS / "taxon_group.csv")
    path = save(table.assign(taxon=[groups.get(name, "Plants") for name in table["valid_name"]]))
    assert occupied(following(path, settings)) == dict(zip(HERBS, [8, 7, 8], strict=True))


def test_a_locality_or_a_record_number_is_not_taken_for_the_site(occurrences):
    survey = read_data(FAULTS / "occurrence_locality.tsv", {"value": "individualCount"})
    assert (len(survey.sites), survey.targets) == (10, HERBS)
    assert survey.observed.to_numpy().sum() == occurrences["individualCount"].sum()
    assert_same(read_survey(occurrences.rename(columns={"gbifID": "ID"})), survey)
    occurrences.loc[3, "locality"] = None
    assert_same(read_survey(occurrences), survey)


def test_one_misplaced_record_does_not_make_a_site(occurrences):
    table = occurrences.assign(plot=occurrences.groupby(list(occurrences)[5:7]).ngroup())
    table.loc[1, "decimalLatitude"] = 50.5
    with refused("row 2", "'decimalLatitude'", "same site"):
        read_survey(table)
    assert len(following(table, {}).sites) == 11


@pytest.mark.parametrize("listed", [False, True])
def test_visits_in_other_years_are_kept_apart(occurrences, listed):
    table = occurrences.assign(plot=101 + occurrences.groupby(list(occurrences)[5:7]).ngroup())
    table = table[["plot", "species", "individualCount", "year"]] if listed else occurrences
    table, settings = pd.concat([table, table.assign(year=2021)]), PLOTS if listed else {}
    visits, added, highest = (following(table, settings, choice) for choice in range(3))
    assert (len(visits.sites), len(added.sites)) == (20, 10)
    assert visits.observed.sum().equals(added.observed.sum())
    assert added.observed.equals(2 * highest.observed)


@pytest.mark.parametrize(
    ("heading", "absent", "present"),
    [
        ("occurrenceStatus", "ABSENT", "PRESENT"),
        ("Detected?", "no", "yes"),
        ("presence", "absent", "present"),
        ("present", 0, 1),
    ],
)
def test_a_record_of_an_absence_is_no_presence(save, heading, absent, present):
    table = pd.read_csv(FAULTS / "absent_records.tsv", sep="\t")
    table[heading] = table.pop("occurrenceStatus").map({"ABSENT": absent, "PRESENT": present})
    survey = read_data(save(table), {})
    assert (survey.observation, occupied(survey)) == ("presence", dict.fromkeys(HERBS, 7))


def test_absences_under_another_heading_are_asked_about():
    table = pd.read_csv(FAULTS / "absent_records.tsv", sep="\t")
    table = table.rename(columns={"occurrenceStatus": "Vorkommen"})
    with refused("'Vorkommen'", "absent"):
        read_survey(table.replace({"ABSENT": "nein", "PRESENT": "ja"}))
    assert occupied(following(table, {})) == dict.fromkeys(HERBS, 7)
    assert sum(occupied(following(table, {}, 1)).values()) == len(table)


def test_an_absence_has_no_count(occurrences):
    occurrences.loc[0, "occurrenceStatus"] = "ABSENT"
    with refused("row 1", "absent"):
        read_survey(occurrences)
    occurrences.loc[0, "individualCount"] = np.nan
    assert read_survey(occurrences).observed["Herba rubra"][0] == 0


def test_a_column_that_is_constant_but_for_rounding_is_set_aside():
    assert read_survey(FAULTS / "nearly_constant.csv").set_aside == {"E": "it is constant"}


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Depth", [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]),
        ("elev", [450, 470, 455] * 4),
        ("ID No", [7, 2, 31, 4, 15, 6, 1, 8, 19, 10, 11, 12]),
        ("Number of species", [2, 3, 3] * 4),
        ("Fläche", range(3, 15)),
        ("Feuchte", np.linspace(0.2, 3, 12)),
    ],
)
def test_a_column_that_is_unlike_the_species_is_none(quadrats, heading, values):
    table = quadrats.assign(**{heading: values})
    survey = read_survey(table)
    assert_same(survey, read_survey(quadrats))
    assert survey.observation == "counts"
    assert_noted(survey, repr(heading), "`environment`", "`keep`")
    assert heading in read_survey(table, keep=heading).targets
    assert read_survey(table, environment=heading).environment == (heading,)


def test_a_column_above_all_species_is_asked_about_unless_it_is_named_like_one(quadrats):
    high = [450, 470, 455] * 4
    assert "Daphnia magna" in read_survey(quadrats.assign(**{"Daphnia magna": high})).targets
    numbered = quadrats.set_axis(["x", "y", "sp1", "sp2", "sp3"], axis=1).assign(sp4=high)
    assert "sp4" in read_survey(numbered).targets
    with refused("'Höhe'", "`environment`"):
        read_survey(quadrats.assign(Höhe=high))
    assert "Höhe" in following(quadrats.assign(Höhe=high), {}).targets


def test_a_species_that_is_only_ever_a_mark_is_read(quadrats):
    survey = read_survey(quadrats.assign(**{"Viola palustris": ["+", "r", ""] * 4}), gaps="absent")
    assert occupied(survey)["Viola palustris"] == 8


def test_records_under_unknown_headings_are_not_one_species(occurrences):
    headings = {"species": "Art", "individualCount": "Anzahl", "taxonKey": "Code"}
    table = occurrences.rename(columns=headings).drop(columns="gbifID")
    for records in (table, table.drop(columns="Code").assign(Art="s" + table["Code"].astype(str))):
        with refused("'Anzahl'", "`species`", "`value`"):
            read_survey(records)
    assert_same(read_survey(table, species="Art", value="Anzahl"), read_survey(occurrences))


def test_two_species_are_never_merged_by_epithet_or_group(occurrences):
    table = occurrences.assign(species="alba", genus=occurrences["taxonKey"].astype(str) + "us")
    with refused("'genus'", "Join the two"):
        read_survey(table, repeats="sum")
    assert following(occurrences.assign(species="Birds").drop(columns="locality"), {}).targets == [
        "500",
        "501",
        "502",
    ]


def test_a_table_of_sites_alone_is_no_survey(quadrats):
    with refused("no column holds a species", "'Depth'"):
        read_survey(quadrats[["x", "y"]].assign(Depth=[3, 8] * 6))


def test_a_total_under_any_heading_is_no_species(quadrats):
    table = quadrats.assign(Summe=quadrats.iloc[:, 2:].sum(axis=1))
    assert_same(read_survey(table), read_survey(quadrats))


def test_species_that_resemble_other_columns_are_kept(quadrats):
    others = {"ELEV": [0, 2, 0, 5] * 3, "Aphid no": [1, 2, 4] * 4, "Lolium": [3, 90, 400] * 4}
    others["MEAN"] = [0, 1, 3] * 4
    assert set(others) < set(read_survey(quadrats.assign(**others)).targets)
    assert "Trap" in read_survey(quadrats.assign(Trap=[1, 2, 4] * 4), keep="Trap").targets


@pytest.mark.parametrize("blank", ["", ".", "-", "0"])
def test_cover_classes_are_read_in_their_order(save, blank):
    table = pd.read_csv(FAULTS / "cover_codes.csv", dtype=str).fillna(blank)
    survey = read_data(save(table.assign(Viola=["+", blank] * 5)), {})
    assert survey.observation == "classes"
    assert occupied(survey)["Gramen tenue"] == 9
    assert occupied(survey)["Viola"] == 5
    assert survey.observed["Gramen tenue"].tolist() == [1, 0.5, 0.5, 0, 1, 1, 0.1, 3, 2, 0.5]


def test_cover_classes_in_every_layout():
    table = pd.read_csv(FAULTS / "cover_codes.csv", dtype=str, index_col="plot").iloc[:, 2:]
    table.loc["107"] = "+"
    expected = read_survey(table, **PLOTS)
    records = table.reset_index().melt("plot", var_name="species", value_name="cover").dropna()
    for other in (table.T, records):
        assert_same(read_survey(other, **PLOTS), expected)
        assert read_survey(other, **PLOTS).observation == "classes"


def test_a_mark_of_presence_never_becomes_a_gap(quadrats):
    with refused("'+' means that a species is present"):
        read_survey(FAULTS / "cover_codes.csv", missing="+")
    counts = quadrats.astype(object)
    counts.loc[3, "Carex"] = "x"
    assert advice_for(counts, {}) == []
    with refused("row 4", "'Carex'", "Write a number"):
        read_survey(counts)


@pytest.mark.parametrize(("absent", "present"), [("", "x"), ("-", "+"), ("no", "yes")])
def test_a_sheet_of_ticks_is_presence(quadrats, save, absent, present):
    found = quadrats.iloc[:, 2:] > 1
    ticks = quadrats.assign(**found.map({True: present, False: absent}.get))
    assert_same(read_survey(save(ticks)), read_survey(quadrats.assign(**found)))


def test_a_lone_column_of_answers_is_no_species(quadrats):
    table = quadrats.assign(grazed=["yes", "no"] * 6, mown=["+", "-"] * 6)
    assert_same(read_survey(table), read_survey(quadrats))


@pytest.mark.parametrize(("choice", "shrub"), [(0, 7), (1, 5)])
def test_the_layers_of_a_species_are_joined(choice, shrub):
    survey = following(FAULTS / "layers.csv", PLOTS, choice)
    assert survey.observed.shape == (10, 4)
    assert survey.observed["Frutex niger"][0] == shrub
    assert_noted(survey, "not used", "'LAYER'")


def test_layers_of_cover_classes_are_not_added_up(save):
    path = save((FAULTS / "layers.csv").read_text().replace("4,2,4,5", "4,+,,5"))
    survey = following(path, PLOTS | {"repeats": "sum"})
    assert (survey.observation, survey.observed["Frutex niger"][0]) == ("classes", 5)
    assert not survey.observed.isna().any(axis=None)


def test_a_column_that_is_no_site_is_named(save):
    path = save((FAULTS / "layers.csv").read_text().replace("LAYER", "Schicht"))
    with refused("'Schicht'", "plots.csv", "`ignore`"):
        read_survey(path, repeats="sum", **PLOTS)
    assert read_survey(path, repeats="sum", ignore="Schicht", **PLOTS).levels.shape == (10, 4)


@pytest.mark.parametrize(
    ("name", "first_plot"),
    [("unheaded_layer.txt", [4, 7, 8, 4]), ("unlabelled_totals.csv", [2, 1, 4, 1])],
)
def test_a_column_or_a_row_without_a_label(name, first_plot):
    survey = read_data(FAULTS / name, PLOTS)
    assert survey.levels.shape == (10, 4)
    assert survey.levels.iloc[0].tolist() == first_plot


def test_a_point_may_set_off_the_thousands_of_a_count(quadrats, save):
    table = quadrats.assign(x=quadrats["x"] * 2, y=quadrats["y"] * 2).astype(int)
    path = save(table.assign(Carex=["1.810", "905", "0"] * 4), sep="\t")
    assert following(path, {}).observed["Carex"][:3].tolist() == [1810, 905, 0]


def test_advice_on_empty_cells_works(quadrats):
    blanks = quadrats.assign(**quadrats.iloc[:, 2:].where(lambda counts: counts > 1))
    assert_same(following(blanks, {}), read_survey(blanks.fillna(0)))
    assert following(blanks, {}, 1).observed.isna().any(axis=None)


def test_an_unsurveyed_site_stays_so_when_empty_cells_are_absences(quadrats):
    table = quadrats.assign(surveyed=[0] + [1] * 11)
    assert read_survey(table, gaps="absent").observed.iloc[0].isna().all()


def on_the_globe(quadrats, span):
    east, north = quadrats["x"] / 7.5 * span, 20 + quadrats["y"] / 5 * span
    return quadrats.iloc[:, 2:].assign(lon=east - 20, lat=north.clip(upper=85), order=range(12))


def test_distances_across_a_continent_are_within_4_percent(quadrats):
    table = on_the_globe(quadrats, span=39)
    survey = read_survey(table, environment="order")
    lon, lat = np.radians([table["lon"], table["lat"]])
    globe = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    places = survey.sites.to_numpy()[np.argsort(survey.levels["order"])]
    assert np.hypot(*places.T).max() > 2_800_000
    np.testing.assert_allclose(pdist(places), 2 * 6_371_000 * np.arcsin(pdist(globe) / 2), 0.04)


@pytest.mark.parametrize("span", [50, 180, 340])
def test_a_wider_survey_is_refused_or_does_without_distances(quadrats, span):
    table = on_the_globe(quadrats, span).drop(columns="order")
    with refused("Past 3,000 km"):
        read_survey(table)
    assert_same(following(table, {}), read_survey(quadrats.iloc[:, 2:]))


@pytest.mark.parametrize("label", ["Summe", "All", "Σ"])
@pytest.mark.parametrize("first", [False, True])
def test_a_row_of_totals_under_any_label_is_no_site(quadrats, save, label, first):
    table = quadrats.iloc[:, 2:].rename(index="plot {}".format)
    parts = [table, table.sum().to_frame(label).T]
    path = save(pd.concat(parts[::-1] if first else parts), index=True)
    assert_same(read_survey(path), read_survey(table))


def test_words_that_describe_a_record_are_not_asked_about(occurrences):
    table = occurrences[["species", "decimalLatitude", "decimalLongitude"]]
    once = read_survey(table.assign(observer=np.resize(["Ann", "Bo"], len(table))))
    assert occupied(once) == dict(zip(HERBS, [8, 7, 8], strict=True))
    pairs = read_survey(pd.concat([table.assign(sex="F"), table.assign(sex="M")]), repeats="sum")
    assert pairs.observed.equals(2 * once.observed)
    with refused("'Befund'", "absent"):
        read_survey(table.assign(Befund=np.resize([*"abcd", "absent"], len(table))))


@pytest.mark.parametrize("heading", ["Soil carbon", "Total phosphorus", "Depth in cm"])
def test_a_measurement_is_no_latin_name(quadrats, heading):
    table = quadrats.assign(**{heading: np.linspace(1, 3, 12)})
    assert_same(read_survey(table), read_survey(quadrats))


@pytest.mark.parametrize("residue", [[0, 0.1 + 0.2 - 0.3], [1.1e-16, -2.8e-17]])
def test_a_column_that_is_0_but_for_rounding_is_set_aside(quadrats, residue):
    survey = read_survey(quadrats.assign(E=residue * 6))
    assert (survey.set_aside, survey.observation) == ({"E": "it is constant"}, "counts")


@pytest.mark.parametrize(
    "sites", [list(range(101, 111)), [f"Moor {name}" for name in "abcdefghij"]]
)
def test_a_layer_is_no_site_when_no_table_lists_the_sites(sites):
    table = pd.read_csv(FAULTS / "layers.csv").set_axis(["species", "Schicht", *sites], axis=1)
    settings = {"kind": "survey", "layout": "matrix", "repeats": "sum"}
    assert following(table, settings).levels.shape == (10, 4)
    assert following(table, settings, 1).levels.shape == (11, 4)
