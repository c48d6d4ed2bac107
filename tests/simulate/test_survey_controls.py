from typing import get_args

import numpy as np
import pytest

from tanglebank import InputError
from tanglebank.simulate.survey_controls import Control, SurveyControl

CONTROLS = get_args(Control)


def simulate(control, **settings):
    return SurveyControl(control=control, **settings).simulate(np.random.SeedSequence(1))


def correlations(table):
    """Their root mean square, as a multiple of what chance gives."""
    pairs = table.corr().to_numpy()[np.triu_indices(table.shape[1], 1)]
    return np.sqrt((pairs**2).mean() * len(table))


def within_narrow_bands(survey):
    """The observations less their means among sites with nearly the same gradient."""
    gradient = survey.levels["gradient"] if survey.environment else survey.effort
    bands = np.argsort(np.argsort(gradient)) // 20
    return survey.observed - survey.observed.groupby(bands).transform("mean")


@pytest.mark.parametrize("control", CONTROLS)
def test_a_control_has_no_edge_though_its_species_look_related(control):
    simulation = simulate(control, links=0)
    survey = simulation.data
    assert simulation.truth.empty
    assert survey.observation == ("presence" if control == "hump_presence" else "counts")
    assert survey.observed.shape == (400, 12)
    assert (survey.effort is not None) == (control == "sparse_counts")
    assert survey.environment == (("gradient",) if control.startswith("hump") else ())
    assert correlations(survey.observed) > 2


@pytest.mark.parametrize("control", ["hump_counts", "hump_presence", "sparse_counts"])
def test_given_the_gradient_only_linked_species_are_related(control):
    null = within_narrow_bands(simulate(control, links=0, size=60).data)
    assert correlations(null) < 2

    twin = simulate(control, links=3, size=60)
    found = within_narrow_bands(twin.data).corr()
    assert len(twin.truth) == 3
    for regulator, target, sign in twin.hidden["signs"].to_numpy():
        assert sign * found.loc[regulator, target] > 4 / 60


def test_only_the_smooth_gradient_makes_neighbours_alike():
    def likeness(control):
        maps = simulate(control, links=0).data.observed.to_numpy().reshape(20, 20, -1)
        return np.mean([np.corrcoef(m[1:].ravel(), m[:-1].ravel())[0, 1] for m in maps.T])

    assert abs(likeness("rough_gradient")) < 0.1 < 0.25 < likeness("smooth_gradient")


def test_there_cannot_be_more_links_than_pairs():
    with pytest.raises(InputError, match="links=4 is more than the 3 pairs"):
        SurveyControl.parse({"species": 3, "links": 4}, "survey_control")
