import numpy as np
import pytest

import tanglebank as tb
from brute_force import scaled
from examples import survey_table
from tanglebank.models.regression.axes import make_axis
from tanglebank.problems import SurveyProblems
from tanglebank.problems.neighbours import Neighbourhood

GRID = np.array([(x, y) for x in range(4) for y in range(4)], float)


def means(sites, radius=None, values=None):
    """By place; a site's value is 10 x + y unless given."""
    values = sites @ [10, 1] if values is None else values
    return dict(
        zip(map(tuple, sites.tolist()), Neighbourhood(sites, radius).mean(values), strict=True)
    )


def test_a_grid_s_neighbours_are_the_surveyed_cells_beside_it():
    found = means(np.delete(GRID, 6, axis=0))
    assert found[2, 1] == pytest.approx((11 + 31 + 20 + 22) / 4)
    assert found[1, 1] == pytest.approx((1 + 21 + 10) / 3)
    assert found[0, 0] == pytest.approx((1 + 10) / 2)


def test_an_unsurveyed_cell_is_a_hole_and_a_site_without_neighbours_gets_the_mean():
    values = GRID @ [10, 1]
    values[[1, 4]] = np.nan
    found = means(GRID, values=values)
    assert found[0, 0] == pytest.approx(np.nanmean(values))
    assert found[1, 1] == pytest.approx((12 + 21) / 2)


def test_weights_are_inverse_distances():
    assert means(GRID * [1, 4], values=GRID @ [10, 1])[0, 0] == pytest.approx(
        (10 + 1 / 4) / (1 + 1 / 4)
    )
    assert means(GRID, radius=1.5)[0, 0] == pytest.approx((1 + 10 + 11 / 2**0.5) / (2 + 1 / 2**0.5))


def test_scattered_sites_have_their_four_nearest():
    sites = np.random.default_rng(0).choice(1000, (30, 2), replace=False).astype(float)
    distances = np.linalg.norm(sites[1:] - sites[0], axis=1)
    nearest = distances.argsort()[:4]
    expected = np.average((sites[1:] @ [10, 1])[nearest], weights=1 / distances[nearest])
    assert means(sites)[tuple(sites[0])] == pytest.approx(expected)


def test_two_samples_at_one_place_count_as_their_mean():
    found = means(np.vstack([GRID, [0, 1]]), values=np.r_[GRID @ [10, 1], 5])
    assert found[0, 0] == pytest.approx((3 + 10) / 2)
    assert found[0, 1] == pytest.approx((0 + 2 + 11) / 3)


def test_a_radius_that_reaches_no_one_is_refused():
    with pytest.raises(tb.InputError, match=r"radius=0.5 leaves every site"):
        Neighbourhood(GRID, 0.5)


def test_an_unsurveyed_species_loses_the_site_as_a_target_and_is_filled_in_as_a_regulator():
    table = survey_table(side=4)
    table.loc[0, "B"] = np.nan
    problems = SurveyProblems(tb.read_survey(table, environment="D"), autocorrelation=False)
    np.testing.assert_allclose(problems.problem("B", ["A"]).forced, scaled(table[["D"]][1:]))
    filled = table.B.fillna((table.B[1] + table.B[4]) / 2)
    np.testing.assert_allclose(problems.problem("A", ["B"]).candidates[:, 0], scaled(filled))


def test_thinned_gaps_take_over_the_lengths_of_those_dropped():
    axis = make_axis(np.r_[np.arange(90.0), 89 + 10 * np.arange(1, 11)], max_gaps=9)
    np.testing.assert_allclose(np.bincount(axis.cell_of), 10, atol=1)
    assert axis.gap_lengths.sum() == pytest.approx(1)
    assert axis.gap_lengths[-1] > 100 / 189
