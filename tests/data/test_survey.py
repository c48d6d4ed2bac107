"""The layouts of a survey, and what is made of its sites."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from data.comparing import assert_noted, assert_same, refused
from tanglebank import infer, read_survey
from tanglebank.data import read_data

SPECIES = ["Carex", "Juncus", "Poa annua"]
SOIL = ["peat", "None", "peat", "clay"] * 3


@pytest.fixture
def named(quadrats):
    """The survey with row names, and with nothing found at two sites."""
    quadrats.loc[[4, 7], SPECIES] = 0
    return quadrats.set_axis([f"Q{n}" for n in range(12)])


@pytest.fixture
def records(named):
    long = named[SPECIES].reset_index(names="plot").melt("plot", var_name="species")
    return long[long["value"] > 0].rename(columns={"value": "count"})


@pytest.fixture
def plots(named):
    return named[["x", "y"]].reset_index(names="plot")


@pytest.mark.parametrize("header_cell", ["", False])
@pytest.mark.parametrize("numbered", [True, False])
def test_site_tables_are_joined_by_name(named, save, header_cell, numbered):
    named = named.set_axis(range(1, 13)) if numbered else named
    named = named.assign(pH=np.linspace(4, 7, 12), depth=range(5, 17))

    def saved(rows, columns, name):
        return str(save(named[columns].iloc[rows], name, index=True, index_label=header_cell))

    sites = [
        saved(np.arange(12)[::-1], ["x", "y"], "places.csv"),
        saved(np.roll(np.arange(12), 5), ["pH", "depth"], "soil.csv"),
    ]
    settings = {"sites": ",".join(sites), "environment": "pH"}
    survey = read_data(saved(np.arange(12), SPECIES, "species.csv"), settings)
    assert_same(survey, read_survey(named.drop(columns="depth"), environment="pH"))
    assert survey.levels["pH"].tolist() == named["pH"].tolist()


def test_the_first_column_of_a_site_table_holds_the_row_names(named, plots, save):
    plots = plots.rename(columns={"plot": "Aufnahme", "x": "Rechts", "y": "Hoch"}).iloc[::-1]
    for axes in ({"x": "Rechts", "y": "Hoch"}, {"coordinates": "Rechts,Hoch"}):
        assert_same(read_survey(named[SPECIES], sites=save(plots), **axes), read_survey(named))
    with refused("'Rechts'", "`coordinates`"):
        read_survey(named[SPECIES], sites=plots)
    with refused("did you mean 'Hoch'"):
        read_survey(named[SPECIES], sites=plots, coordinates="Rechts,Hoh")


def test_names_count_for_more_than_row_numbers(named, plots, save):
    species = save(named[SPECIES].reset_index(names="Site"), index=True)
    sites = save(plots.iloc[::-1].reset_index(drop=True), "plots.csv", index=True)
    assert_same(read_survey(species, sites=sites), read_survey(named))


def test_sites_that_do_not_match_are_refused(named, plots, save):
    species = save(named[SPECIES], index=True)
    with refused("line 5", "'Q3' (did you mean 'q3'?)", "plots.csv"):
        read_survey(species, sites=save(plots.replace("Q3", "q3"), "plots.csv"))
    with refused("no column holds the names", "'Q0'", "`site`"):
        read_survey(species, sites=plots.drop(columns="plot"))
    with refused("row 13", "'Q2' is also on row 3"):
        read_survey(species, sites=pd.concat([plots, plots.iloc[[2]]], ignore_index=True))


def test_species_in_rows(named, plots, save):
    path = save(named[SPECIES].T.assign(family="grass"), index=True)
    assert_same(read_survey(path, sites=plots), read_survey(named))


@pytest.mark.parametrize("heading", ["site", "plot", "ID", "Sample No", "Quadrat_id", "Relevé"])
def test_an_identifier_is_never_a_species(quadrats, heading):
    survey = read_data(quadrats.assign(**{heading: range(101, 113)}), {})
    assert_same(survey, read_survey(quadrats))
    assert_noted(survey, "not used", heading)


def test_other_identifiers_and_bookkeeping(quadrats):
    expected = read_survey(quadrats)
    assert_same(read_survey(quadrats.assign(Fläche=range(101, 113)), site="Fläche"), expected)
    extras = {"X": range(1, 13), "Year": [2015, 2016] * 6, "Total": range(20, 32)}
    assert_same(read_survey(quadrats.assign(**extras)), expected)
    assert "Y" in read_survey(quadrats.rename(columns={"Carex": "Y"})).targets


def test_text_in_the_environment_becomes_indicators(quadrats, save):
    soil = ["NA", *SOIL[1:]]
    survey = read_survey(save(quadrats.assign(soil=soil, rock="Tb")), environment="soil,rock")
    assert survey.environment == ("soil=None", "soil=clay")
    np.testing.assert_array_equal(survey.levels["soil=None"][:5], [np.nan, 1, 0, 0, 0])
    assert survey.set_aside == {"rock=Tb": "it is constant"}
    assert survey.targets == SPECIES
    with refused("row 12", "'Clay' is nearly 'clay'"):
        read_survey(quadrats.assign(soil=[*SOIL[:-1], "Clay"]), environment="soil")
    with refused("row 2", "'wet' is not a number"):
        read_survey(quadrats.assign(pH=[5, "wet"] * 6), environment="pH")
    with refused("12 categories"):
        read_survey(quadrats.assign(pH=[f"{n}%" for n in range(12)]), environment="pH")


def test_sites_without_a_record_are_zeros(named, records, plots, save):
    survey = read_data(save(records), {"sites": [str(save(plots, "plots.csv"))]})
    assert_same(survey, read_survey(named))
    assert_noted(survey, "Of 12 sites, 2 have no record")


def test_records_keyed_by_two_columns_that_a_table_heads_differently(named, records, plots):
    def keyed(table):
        number = table["plot"].str[1:].astype(int)
        return table.assign(plot=number // 4, quadrat=number % 4 * 1.0)

    places = keyed(plots).rename(columns={"quadrat": "number"})
    visits = keyed(plots)[["plot", "quadrat"]].iloc[::-1]
    blocks = pd.DataFrame({"plot": [2, 1, 0], "grazed": [0, 1, 0]})
    sites = [blocks, visits, places]
    with refused("'0' is also on", "`site`"):
        read_survey(keyed(records), sites=sites)
    survey = read_survey(
        keyed(records), sites=sites, site="plot,quadrat=number", environment="grazed"
    )
    assert_same(
        survey, read_survey(named.assign(grazed=np.repeat([0, 1, 0], 4)), environment="grazed")
    )


def test_unsurveyed_sites_are_not_zeros(named, records, plots):
    expected = read_survey(named.drop("Q4"))
    flagged = plots.assign(censused=(plots["plot"] != "Q4") * 1)
    assert_same(read_survey(records, sites=flagged), expected)
    assert_same(read_survey(records, sites=[plots, plots[["plot"]].drop(4)]), expected)
    assert_same(read_survey(named[SPECIES].drop("Q4"), sites=plots), expected)
    assert read_survey(named[SPECIES], sites=flagged).levels.iloc[4].isna().all()
    with refused("listed as not surveyed"):
        read_survey(records, sites=plots.assign(censused=0))
    with refused("'Q0'", "is not in"):
        read_survey(records, sites=plots.drop(0))


def test_records_with_their_own_coordinates(named, records, plots):
    placed = records.merge(plots)
    survey = read_data(placed.drop(columns="plot"), {})
    assert_same(survey, read_survey(named.drop(["Q4", "Q7"])))
    assert_noted(survey, "Only sites with a record", "`sites`")
    assert_same(read_survey(records.merge(plots, how="right")), read_survey(named))
    with refused("column 'x'", "the same site"):
        read_survey(placed.assign(x=range(len(placed))))


def test_records_that_could_be_read_two_ways(named, records, plots):
    expected = read_survey(named)
    with refused("'count', 'cover'", "`value`"):
        read_survey(records.assign(cover=5), sites=plots)
    assert_same(read_survey(records.assign(cover=5), sites=plots, value="count"), expected)
    with refused("column 'count'", "`species`"):
        read_survey(records.rename(columns={"species": "Art"}), sites=plots)

    individuals = records.loc[records.index.repeat(records["count"]), ["plot", "species"]]
    with refused("same site", "repeats='sum'"):
        read_survey(individuals, sites=plots)
    assert_same(read_survey(individuals, sites=plots, repeats="sum"), expected)
    stray = pd.DataFrame({"plot": ["Q4"], "species": "Poa\xa0annua", "count": 1})
    with refused(r"'Poa\xa0annua' is nearly 'Poa annua'"):
        read_survey(pd.concat([records, stray]), sites=plots)


def test_rare_and_constant_species_are_set_aside(quadrats):
    survey = read_survey(quadrats.assign(four=[3] * 4 + [0] * 8, five=[3] * 5 + [0] * 7, none=0))
    assert survey.set_aside == {"four": "it occurs at fewer than 5 sites", "none": "it is constant"}
    assert "five" in survey.targets


def test_an_empty_cell_is_unsurveyed_unless_it_may_mean_absent(named):
    gappy = named.astype(float)
    gappy.loc["Q1", "Carex"] = np.nan
    survey = read_survey(gappy)
    assert np.isnan(survey.levels["Carex"][1])
    assert_noted(survey, "1 value", "not as absent")
    assert infer(survey, "hbr").edges["score"].between(0, 1).all()

    blanks = named.assign(**named[SPECIES].replace(0, np.nan))
    blanks.iloc[[0, 1, 2], 2] = np.nan
    with refused("no zero", "gaps='absent'"):
        read_survey(blanks)
    assert_same(read_survey(blanks, gaps="absent"), read_survey(blanks.fillna(0)))
    assert np.isnan(read_survey(blanks, gaps="unsurveyed").levels["Juncus"][4])


def test_presence_and_absence(quadrats, save):
    survey = read_survey(save(quadrats.assign(**(quadrats[SPECIES] > 1))))
    assert survey.levels["Juncus"].tolist() == (quadrats["Juncus"] > 1).tolist()
    assert_noted(survey, "presence and absence", "Gaussian")
    assert infer(survey, "hbr").edges["score"].between(0, 1).all()
    assert not any("Gaussian" in note for note in read_survey(quadrats).notes)


def test_effort_divides_before_the_transform(quadrats):
    table = quadrats.assign(area=[0.5, 2] * 6)
    survey = read_survey(table, effort="area", transform="log1p")
    assert survey.variables == SPECIES
    assert survey.levels["Carex"].tolist() == np.log1p(table["Carex"] / table["area"]).tolist()
    with refused("row 2", "'area'", "above 0"):
        read_survey(quadrats.assign(area=[1, 0] * 6), effort="area")
    with refused("'Carex'", "negative"):
        read_survey(quadrats.assign(Carex=-1), transform="log1p")


PLACES = {
    "shared place": lambda x, y: (x // 5, y),
    "transect": lambda x, y: (np.arange(12.0), 0),
    "clusters": lambda x, y: (x + 1000 * (y > 0), y + x / 7),
    "holes": lambda x, y: (x * (1 + (x > 2.5)), y + 2.5 * (x == 0)),
}


@pytest.mark.parametrize("shape", PLACES)
def test_any_arrangement_of_sites_is_used_whole(quadrats, shape):
    x, y = PLACES[shape](quadrats["x"], quadrats["y"])
    survey = read_survey(quadrats.assign(x=x, y=y))
    assert len(survey.sites) == 12
    assert infer(survey, "hbr").edges["score"].between(0, 1).all()


def test_a_transect_with_one_coordinate(quadrats):
    line = quadrats[SPECIES].assign(distance=np.arange(12) * 5)
    assert read_data(line, {"coordinates": "distance"}).sites.iloc[3].tolist() == [15, 0]


@pytest.mark.parametrize(
    ("longitude", "latitude", "step"), [(-7.3, 57.2, 1e-4), (179.9996, -17, 1e-4), (10, 60, 0.5)]
)
def test_degrees_are_projected_so_that_distances_are_right(quadrats, longitude, latitude, step):
    east = (longitude + quadrats["x"] * step + 180) % 360 - 180
    north = latitude + quadrats["y"] * step
    table = quadrats[SPECIES].assign(Latitude=north, Longitude=east, order=range(12))
    survey = read_data(table, {"environment": "order"})
    lon, lat = np.radians([east, north])
    globe = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    great_circles = 2 * 6_371_000 * np.arcsin(pdist(globe) / 2)
    places = survey.sites.to_numpy()[np.argsort(survey.levels["order"])]
    np.testing.assert_allclose(pdist(places), great_circles, rtol=1e-3)
    assert_noted(survey, "projected", "metres")
    assert_same(read_survey(table, environment="order", x="Latitude", y="Longitude"), survey)


def test_coordinates_that_may_or_may_not_be_degrees(quadrats):
    table = quadrats.assign(x=quadrats["x"] / 1e3 - 7, y=quadrats["y"] / 1e3 + 57)
    with refused("degrees=true"):
        read_survey(table)
    in_degrees = table.rename(columns={"x": "lon", "y": "lat"})
    assert_same(read_survey(table, degrees="true"), read_survey(in_degrees))
    assert read_survey(table, degrees=False).sites["x"][0] == -7
    with refused("column 'lat'", "degrees=false"):
        read_survey(in_degrees.assign(lat=3535279))


def test_six_sites_are_too_thin(quadrats):
    with refused("too thin", "6 sites", "needs 8"):
        read_survey(quadrats.head(6))


def test_counts_are_not_taken_for_the_numbers_of_sites(quadrats):
    sites = quadrats[["x", "y"]].set_axis(range(1, 13))
    with refused("no column holds the names"):
        read_survey(quadrats[SPECIES] + 1, sites=sites)


def test_transects_are_not_taken_for_times(quadrats):
    with refused("neither times nor coordinates", "`sites`"):
        read_data(quadrats[SPECIES].set_axis([f"T{n}" for n in range(1, 13)]), {})
