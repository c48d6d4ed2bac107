"""`field` run forwards, on surveys whose best possible predictions are known."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from tanglebank.archive import read_archive, write_archive
from tanglebank.methods.field import Field
from tanglebank.problems import Question

SPECIES = list("ABCDE")
RECORDS = {
    "scores": lambda levels: levels,
    "amounts": lambda levels: np.exp(levels / 2),
    "counts": lambda levels: np.floor(np.exp(1 + levels / 2)),
    "presence": lambda levels: 1.0 * (levels > 0),
}


def table_of(kind, sites, seed):
    """A acts on B, C has a hump along pH, D has a smooth landscape, and E is noise."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.random((sites, 3)) * [1, 1, 4] + [0, 0, 4], columns=["x", "y", "pH"])
    table[SPECIES] = rng.standard_normal((sites, 5))
    table["B"] = 0.8 * table.A + 0.6 * table.B
    table["C"] = 1.2 - 0.8 * (table.pH - 6) ** 2 + 0.3 * table.C
    table["D"] = np.sin(7 * table.x) + np.cos(6 * table.y) + 0.3 * table.D
    return table.assign(**RECORDS[kind](table[SPECIES]))


def fit(table, **settings):
    return tb.infer(tb.read_survey(table, **settings), "field", max_iterations=400, chains=2)


@cache
def network_of(kind):
    return fit(table_of(kind, 300, 1), environment="pH", observation=kind)


def predicted(network, table):
    return network.predict(table).pivot(index="row", columns="variable")


def test_errors_are_near_the_least_possible():
    new = table_of("scores", 400, 2)
    alone = predicted(network_of("scores"), new.drop(columns=SPECIES))["mean"]
    errors = np.sqrt(((alone - new[SPECIES]) ** 2).mean())
    assert errors.tolist() == pytest.approx([1, 1, 0.32, 0.35, 1], rel=0.12)
    given_a = predicted(network_of("scores"), new.drop(columns="B"))["mean"]
    assert (given_a.B - new.B).std() == pytest.approx(0.6, rel=0.1)


@pytest.mark.parametrize("kind", RECORDS)
def test_intervals_cover_new_records_in_their_own_units(kind):
    new = table_of(kind, 300, 3)
    hidden = new[SPECIES].where(np.random.default_rng(1).random((300, 5)) < 0.4)
    found = predicted(network_of(kind), new.mask(hidden.notna().reindex(columns=new.columns) == 1))
    truth = hidden.loc[found.index]
    covered = ((found.low <= truth) & (truth <= found.high)).sum().sum() / truth.count().sum()
    assert 0.86 < covered <= (0.94 if kind in ("scores", "amounts") else 0.99)
    assert found["mean"].mean().tolist() == pytest.approx(truth.mean().tolist(), rel=0.2, abs=0.25)
    assert (found.low.stack().dropna() % 1 == 0).all() == (kind in ("counts", "presence"))


@pytest.mark.parametrize("kind", ["scores", "presence"])
def test_a_hidden_record_does_not_inform_itself(kind):
    held_out, model = tb.read_survey(table_of(kind, 200, 4), environment="pH"), network_of(kind)
    changed = replace(held_out, observed=held_out.observed.assign(B=1 - held_out.observed.B))
    first, second = (
        model.predictor.model.each_given_the_rest(each, np.random.default_rng(1)).mean.T
        for each in (held_out, changed)
    )
    assert first[1] == pytest.approx(second[1], abs=0.02)
    assert np.corrcoef(first[1], held_out.observed.B)[0, 1] > 0.45
    assert np.abs(first[0] - second[0]).mean() > 0.2


def test_fitted_maps_follow_the_data_but_not_its_noise():
    survey = tb.read_survey(table_of("scores", 300, 1), environment="pH")
    fitted = network_of("scores").predictor.model.fitted(survey, np.random.default_rng(1))
    errors = (survey.observed - fitted.mean).std()
    assert errors.tolist() == pytest.approx([0.6, 0.6, 0.3, 0.34, 1], rel=0.15)


def test_known_species_place_a_site_on_an_unmeasured_gradient():
    rng, optima = np.random.default_rng(5), np.linspace(-1.5, 1.5, 12)
    levels = -((rng.standard_normal((600, 1)) - optima) ** 2) + rng.normal(0, 0.5, (600, 12))
    table = pd.DataFrame(levels).add_prefix("s")
    network, new = fit(table[:400]), table[400:].reset_index(drop=True)
    found = predicted(network, new.assign(s3=np.nan, s8=np.nan))["mean"]
    assert (found - new[["s3", "s8"]]).abs().median().max() < 0.5
    assert network.variation.gradients.mean() > 0.7


def test_effort_is_an_offset_until_the_data_say_otherwise():
    rng = np.random.default_rng(6)
    hours = rng.choice([1, 1.02], 200)
    table = pd.DataFrame(rng.poisson(20 * hours[:, None], (200, 5)), columns=SPECIES)
    network = fit(table.assign(hours=hours), effort="hours")
    found = predicted(network, pd.DataFrame({"hours": [1, 5]}))["mean"].mean(axis=1)
    assert found.tolist() == pytest.approx([20, 100], rel=0.2)


def test_a_new_group_has_an_unknown_effect():
    rng, plots = np.random.default_rng(9), np.arange(240) % 12
    levels = rng.normal(0, 2, (12, 5))[plots] + rng.normal(0, 0.5, (240, 5))
    table = pd.DataFrame(levels, columns=SPECIES).assign(plot=[f"p{plot}" for plot in plots])
    found = predicted(fit(table, groups="plot"), pd.DataFrame({"plot": ["p3", "new"]}))
    assert found["mean"].loc[0].tolist() == pytest.approx(levels[3::12].mean(axis=0), abs=0.1)
    widths = 2 * 1.645 * np.array([0.5, levels.std()])
    assert (found.high - found.low).mean(axis=1).tolist() == pytest.approx(widths, rel=0.15)


@pytest.mark.parametrize("kind", RECORDS)
def test_sites_far_from_any_that_was_surveyed(kind):
    far = pd.DataFrame({"x": [1e9, 0.5, -3], "y": [0, 0.5, 4], "pH": [6, 1e6, -50]})
    assert np.isfinite(predicted(network_of(kind), far)).all().all()


def test_responses():
    hump = network_of("scores").responses.query("species == 'C'")
    truth = 1.2 - 0.8 * (hump.value - 6) ** 2
    assert hump["mean"].tolist() == pytest.approx(truth.tolist(), abs=0.25)
    table = table_of("scores", 300, 1)
    least_squares = pd.Series(np.polyval(np.polyfit(table.pH, table.C, 2), hump.value), hump.index)
    assert least_squares.between(hump.low, hump.high).mean() > 0.6
    assert (hump.high - hump.low).mean() < 0.25


def test_variation():
    shares = network_of("scores").variation.set_index("species")
    assert shares.sum(axis=1).tolist() == pytest.approx([1] * 5)
    expected = ["links", "links", "environment", "space", "unexplained"]
    assert shares.idxmax(axis=1).tolist() == expected
    table = table_of("scores", 300, 1)
    assert shares.links["B"] == pytest.approx(table.A.corr(table.B) ** 2, abs=0.1)


def test_a_stored_model_predicts_alike(tmp_path):
    model, table = network_of("counts").predictor.model, table_of("counts", 30, 7)
    write_archive(tmp_path / "model.npz", model)
    first, second = (
        each.each_given_the_rest(tb.read_survey(table, environment="pH"), np.random.default_rng(1))
        for each in (model, read_archive(tmp_path / "model.npz"))
    )
    assert np.array_equal(first[:3], second[:3])
    assert (tmp_path / "model.npz").stat().st_size < 1e6


def test_without_links_and_with_a_species_that_never_varies():
    survey = tb.read_survey(table_of("counts", 120, 8), environment="pH")
    survey = replace(survey, observed=survey.observed.assign(E=0.0))
    barred = {(regulator, target): 0.0 for regulator in SPECIES for target in SPECIES}
    question, rng = Question(tuple(SPECIES), tuple(SPECIES), barred), np.random.default_rng(1)
    model = Field().fit_model(survey, question, rng, effort=0.02)[1]
    means = model.each_given_the_rest(survey, rng).mean
    assert abs(np.corrcoef(means[:, 1], survey.observed.A)[0, 1]) < 0.4
    assert not means[:, 4].any()
    assert model.variation().links.max() < 1e-9
    # With few draws it would lose to any network, whether or not the links were real.
    assert len(model.posterior.draws) >= 32
