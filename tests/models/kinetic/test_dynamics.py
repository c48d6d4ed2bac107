"""What a fitted `kinetic` predicts, against the equations that made its data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

import tanglebank as tb
from models.kinetic import dense
from tanglebank.archive import read_archive, write_archive
from tanglebank.errors import InputError
from tanglebank.methods.kinetic import Kinetic
from tanglebank.models.kinetic import forecasts, priors, state
from tanglebank.models.kinetic.draws import Draw
from tanglebank.models.kinetic.model import ModelMaker
from tanglebank.problems import Question

TIMES, GENES, NOISE = np.arange(16.0), ["a", "b", "c"], 0.03
QUESTION = Question(tuple(GENES), (*GENES, "drug"), {})


def course(doses, start, **held):
    """The drug raises a, which lowers b. Nothing moves c. `held` genes keep their levels."""

    def slopes(time, levels):
        made = [0.1 + np.interp(time, TIMES, doses), 0.1 + 1 / (1 + (levels[0] / 0.6) ** 2), 1]
        return 0.7 * (made - levels) * ~np.isin(GENES, list(held))

    start = [held.get(gene, level) for gene, level in zip(GENES, start, strict=True)]
    levels = solve_ivp(slopes, TIMES[[0, -1]], start, t_eval=TIMES, max_step=0.5).y.T
    return pd.DataFrame(levels, columns=GENES).assign(time=TIMES, drug=doses)


def experiments(count, seed):
    rng, parts = np.random.default_rng(seed), []
    for series in range(count):
        part = course(rng.random(4).repeat(4) ** 2, rng.uniform(0.1, 1, 3)).assign(series=series)
        part[GENES] += rng.normal(0, NOISE, (len(part), 3))
        parts.append(part)
    return tb.read_series(pd.concat(parts), inputs=["drug"])


@pytest.fixture(scope="module")
def series():
    return experiments(6, 0)


@pytest.fixture(scope="module")
def network(series):
    """The model holds here, so tempering would only widen its intervals."""
    return tb.infer(series, "kinetic", power=1, chains=3, max_iterations=400)


@pytest.fixture(scope="module")
def model(network):
    return network.predictor.model


def means(network, table):
    return network.predict(table).pivot(index="row", columns="variable", values="mean")


def test_a_new_input_is_followed_from_the_first_levels_however_few_rows_ask(network):
    true = course(np.linspace(0, 1, len(TIMES)), [0.9, 0.3, 0.5])
    table = true.mask(np.outer(TIMES > 0, true.columns.isin(GENES)))
    np.testing.assert_allclose(means(network, table), true[GENES][1:], atol=0.07)
    np.testing.assert_allclose(means(network, table[::5]), true[GENES][5::5], atol=0.07)


@pytest.mark.parametrize(
    ("way", "factor"), [("knockout", 0), ("knockdown", 0.5), ("overexpression", 2)]
)
def test_a_perturbation_reaches_its_targets_alone_in_time_and_at_equilibrium(
    network, series, way, factor
):
    true = course(np.full(len(TIMES), 0.3), [1, 1, 1], a=factor * series.levels.a.mean())[GENES]
    table = pd.DataFrame({"series": [1, 1, 2], "time": [0, 15, "steady"], "drug": 0.3, way: "a"})
    np.testing.assert_allclose(means(network, table)[1:], true[-2:], atol=0.12)


def test_a_response_that_passes_does_not_shift_the_equilibrium():
    rng, pulse = np.random.default_rng(0), np.exp(-(((TIMES - 7) / 2.5) ** 2))
    levels = 1 + np.tile(pulse, 5)[:, None] * [2, 1] + rng.normal(0, NOISE, (5 * len(TIMES), 2))
    table = pd.DataFrame(levels, columns=["a", "b"])
    table = table.assign(time=np.tile(TIMES, 5), series=np.arange(5).repeat(len(TIMES)))
    found = tb.infer(tb.read_series(table), "kinetic", chains=2, max_iterations=300)
    np.testing.assert_allclose(means(found, pd.DataFrame({"time": ["steady"]})), 1, atol=0.2)


def test_a_knock_down_that_starts_later_does_not_keep_the_first_level(network, series):
    table = pd.DataFrame(
        {"time": [0, 5, 6], "drug": 1, "knockdown": ["", "", "a"], "a": [1, None, None]}
    )
    assert means(network, table).a[1:].tolist() == pytest.approx(
        [1.1, series.levels.a.mean() / 2], abs=0.07
    )


def test_intervals_cover_new_measurements(model):
    rng, new = np.random.default_rng(0), experiments(8, 1)
    later, true = (new.samples.time > 0).to_numpy(), new.levels[GENES].to_numpy()
    blank = replace(new, levels=new.levels.mask(np.outer(later, new.levels.columns.isin(GENES))))
    for found in (model.predict(blank, rng), model.each_given_the_rest(new, rng)):
        assert 0.85 < ((found.low < true) & (true < found.high))[later].mean() < 0.98
        assert np.sqrt(((found.mean - true)[later] ** 2).mean()) < 2 * NOISE


def test_a_held_out_value_does_not_inform_its_own_prediction(model):
    rng, new = np.random.default_rng(0), experiments(1, 1)
    changed = replace(new, levels=new.levels.assign(b=new.levels.b + (TIMES >= 8)))
    before, after = (model.each_given_the_rest(each, rng).mean[:, 1] for each in (new, changed))
    np.testing.assert_allclose(after[:9], before[:9], atol=1e-9)
    assert after[9] > before[9] + 0.02


def test_the_fitted_courses_are_closer_than_those_without_edges(model, series):
    rng, known = np.random.default_rng(0), {(one, other): 0 for one in GENES for other in GENES}
    known |= {("drug", "b"): 0, ("drug", "c"): 0}
    bare = Kinetic().fit_model(series, replace(QUESTION, known=known), rng, 0.02)[1]
    ours, its = (
        (each.fitted(series, rng).mean - series.levels[GENES]).std() for each in (model, bare)
    )
    assert ours.max() < 2 * NOISE
    assert its.b > 2 * ours.b
    assert bare.needs == ("drug",)


def test_a_stored_model_is_small_and_predicts_the_same(model, series, tmp_path):
    write_archive(path := tmp_path / "model.npz", model)
    kept, read = (
        each.predict(series, np.random.default_rng(0)) for each in (model, read_archive(path))
    )
    np.testing.assert_array_equal(read.mean, kept.mean)
    assert path.stat().st_size < 500_000


def rewired(model, *edges):
    """Half the draws have each (source, response, target) as a strong edge, and no others."""
    draws = Draw(*(part.copy() for part in model.draws))
    draws.slots[..., state.SOURCE], draws.coefficients[:] = state.EMPTY, [0, 0, 0, 0.5]
    for source, response, target in edges:
        draws.slots[::2, target, 0] = source, priors.CURRENT, response, 1
        draws.coefficients[::2, target] = 1, 0, 0, 0
    return replace(model, draws=draws)


def test_the_best_knock_out_is_that_of_the_regulator_in_doubt(model):
    ranked = rewired(model, (2, 0, 1)).knockouts(np.random.default_rng(0))
    assert sorted(ranked.knockout) == GENES
    assert ranked.iloc[0][["knockout", "target"]].tolist() == ["c", "b"]
    # The edge's probability is 1/2, and the knock-out would settle it.
    assert ranked.information[0] == pytest.approx(0.25, abs=0.03)
    assert ranked.information[1] < 0.1


def test_networks_without_an_equilibrium_are_counted_and_left_out(network):
    unruly = rewired(network.predictor.model, (1, 0, 0), (0, 8, 1))
    unruly.draws.coefficients[::2, :2] = [(1e4, 0, 0, -5e3)] * 2
    table = pd.DataFrame({"time": ["steady"], "drug": 1})
    with pytest.warns(UserWarning, match="of the networks that were drawn diverge"):
        found = replace(network.predictor, model=unruly).predict(table)
    assert found[["mean", "low", "high"]].stack().between(0, 2).all()


def test_refuses_times_that_it_cannot_reach(network, series):
    table = pd.DataFrame({"time": [0, 1e9], "drug": 1})
    with pytest.raises(InputError, match="unit of its times"):
        network.predict(table)
    steady = tb.read_series(series.levels.assign(time="steady"), inputs=["drug"])
    with pytest.raises(InputError, match="steady states alone"):
        tb.infer(steady, "kinetic", chains=2, max_iterations=100).predict(table.assign(time=[0, 1]))


def test_a_forecast_has_the_residuals_of_the_dense_model(series):
    """For any slots: the fit's gates, and its filter where the noise is the same at all levels."""
    rng, maker = np.random.default_rng(0), ModelMaker(series, QUESTION, fan_in=6, light=False)
    model = maker()
    target = state.Target(*(field[1] for field in model.targets))
    states = dense.prior_states(model, target, dense.prior_shared(model, 20, rng), rng, 0)
    states.parameters[:, [priors.LEVEL_DRIFT, priors.LEVEL_ERROR]], states.perturbed[:] = -30, 0
    residuals, _, noise = dense.regression(model, target, states, np.inf)
    expected = -np.linalg.solve(np.linalg.cholesky(noise @ noise.swapaxes(1, 2)), residuals)[..., 0]

    shape, follows = (len(target.observed), 1), series.samples.time > 0
    for slots, parameters, innovations in zip(
        states.slots, states.parameters, expected, strict=True
    ):
        terms = np.bitwise_or.reduce(slots[slots[:, state.SOURCE] >= 0, state.MASK])
        sizes = np.exp(parameters[priors.AMPLITUDE]) * (terms >> np.arange(4) & 1)
        parts = (slots.astype(np.int32), sizes, parameters, 0.5, np.inf, np.zeros(shape[0]))
        draw = Draw(*(np.array([part]) for part in parts))
        made = maker.dynamics([draw], ())
        levels, (mean, variance) = made.precedents.levels, np.zeros((2, *shape))
        forecasts.forecast(
            made.wiring._replace(targets=np.array([1])),
            made.precedents,
            draw,
            model.steps,
            levels,
            np.zeros(levels.shape, bool),
            np.indices(levels.shape)[0],
            target.observed.reshape(shape),
            np.zeros(shape),
            np.zeros((6, 1)),
            mean,
            variance,
        )
        found = (target.observed - mean[:, 0]) / np.sqrt(variance[:, 0])
        np.testing.assert_allclose(found[follows], innovations, rtol=1e-3, atol=1e-3)
