import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from report.examples import (
    network_of,
    page_of,
    ring,
    split_maps,
    survey_of,
    survey_table,
    svg_texts,
)
from tanglebank.network import LINE_ENDS
from tanglebank.report.atlas import Atlas, Tiles
from tanglebank.report.maps import ABUNDANCE, BOUNDARY, coefficients_at, joined_lines


def mapped(names, width, height):
    def extras(target, regulators):
        return {"maps": split_maps(regulators, width, height)}

    return network_of(names, ring(names), extras=extras)


def test_a_map_has_x_to_the_right_y_upwards_and_holes_where_unsurveyed():
    tiles = Tiles(np.array([[10, 0], [10, 0], [10, 5], [20, 0], [30, 0], [30, 5.0]]))
    atlas = Atlas(tiles, ["a"])
    atlas.fill(tiles.means(np.array([[1, 3, 4, 5, np.nan, 6]]).T), ABUNDANCE, (0, 6))
    (image,) = atlas.figure.axes[0].images
    assert image.origin == "lower"
    assert image.get_array().tolist() == [[2, 5, None], [4, None, 6]]


def test_a_boundary_is_drawn_where_it_lies_on_the_map():
    tiles = Tiles(survey_of("ab").sites.to_numpy(float))
    atlas = Atlas(tiles, ["a", "b"])
    atlas.shade_sites()
    atlas.trace(1, np.array([[[1.5, -0.5], [1.5, 3.5]]]), np.ones(1), BOUNDARY)
    left, right, bottom, top = atlas.figure.axes[0].images[1].get_extent()
    third = left + (right - left) / 3
    (line,) = atlas.figure.axes[0].collections[-1].get_segments()
    assert line == pytest.approx(np.array([[third, bottom], [third, top]]))


@pytest.mark.parametrize(
    "sites",
    [
        np.random.default_rng(1).uniform(0, [1e6, 3e5], (5000, 2)),
        np.column_stack([np.arange(12.0), np.full(12, 7.0)]),
        np.column_stack([np.zeros(500), np.arange(500.0)]),
        np.ones((9, 2)),
    ],
    ids=["scattered", "transect", "long transect", "one place"],
)
def test_any_layout_of_sites_is_covered_by_a_bounded_number_of_tiles(sites):
    tiles = Tiles(sites)
    covered = (np.abs(sites[:, None] - tiles.centres) <= 0.5001 * tiles.size).all(axis=2)
    assert covered.any(axis=1).all()
    assert len(tiles.centres) < 1000
    assert Atlas(tiles, list("abcdefgh")).figure.get_size_inches().max() <= 10


def test_only_pieces_that_continue_each_other_in_one_shade_are_joined():
    pieces = [
        [1, 0, 1, 1, 0.91],
        [0, 1, 1, 1, 0.9],
        [1, 1, 1, 2, 0.89],
        [1, 1, 2, 1, 0.9],
        [1, 2, 1, 3, 0.5],
        [1, 4, 1, 5, 0.5],
    ]
    lines = joined_lines(pd.DataFrame(pieces, columns=[*LINE_ENDS, "probability"]))
    assert lines[LINE_ENDS].to_numpy().tolist() == [
        [0, 1, 2, 1],
        [1, 0, 1, 2],
        [1, 2, 1, 3],
        [1, 4, 1, 5],
    ]


def test_a_place_takes_the_coefficient_of_its_cell():
    places = np.array([[-3, 0], [1.4, 3], [1.6, 0], [9, 9]])
    assert coefficients_at(split_maps("ab"), 1, places).tolist() == [2, 2, -1, -1]


def test_106_species_are_all_mapped_in_under_10_mb():
    names = [f"species {number}" for number in range(106)]
    page = page_of(survey_of(names, 51, 5), main=mapped(names, 51, 5))
    texts = {picture.name: svg_texts(picture) for picture in page.pictures()}
    assert set(names) <= set(texts["abundance"]) & set(texts["boundaries"])
    assert sum(text.endswith("(0.90)") for text in texts["strengths"]) == 100
    assert len(page.html().encode()) < 10_000_000


def test_a_survey_without_coordinates_gets_a_report_without_maps():
    survey = tb.read_survey(survey_table("abc"), coordinates="none")
    page = page_of(survey, hbr=network_of("abc", ring("abc"))).html()
    assert "The survey has no coordinates" in page
    assert "Maps of the data" not in page
