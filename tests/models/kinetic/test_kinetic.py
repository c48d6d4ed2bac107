"""`kinetic` as a user meets it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from tanglebank.errors import InputError
from tanglebank.models.kinetic.levels import scaled_levels
from tanglebank.models.kinetic.model import ModelMaker
from tanglebank.models.kinetic.sampler import LEAST_POWER, KineticSampler
from tanglebank.models.kinetic.steps import lay_out
from tanglebank.problems import Question
from tanglebank.simulate.registry import simulator_class

TRUE_SIGNS = {("on", "target"): 1, ("off", "target"): -1}


@pytest.fixture(scope="module")
def table():
    """A target made in proportion to an activation times a repression, each through a protein."""
    rng, fine, parts = np.random.default_rng(0), np.arange(0, 20, 0.02), []
    for series in range(5):
        phases, periods = rng.uniform(0, 7, (3, 1)), rng.uniform(6, 14, (3, 1))
        levels = 1 + np.sin(phases + 2 * np.pi * fine / periods)
        protein, target = levels[:2, 0].copy(), [0.5]
        for now in levels[:2, :-1].T:
            protein += 0.02 * (now - protein) / 1.5
            made = 2 * protein[0] ** 2 / (protein[0] ** 2 + 0.7) * 0.3 / (protein[1] ** 2 + 0.3)
            target.append(target[-1] + 0.02 * (made - 0.8 * target[-1]))
        kept = np.sort(rng.choice(np.arange(0, len(fine), 40), 18, replace=False))
        values = np.vstack([levels, target]).T[kept] + rng.normal(0, 0.03, (len(kept), 4))
        part = pd.DataFrame(values, columns=["on", "off", "idle", "target"])
        parts.append(part.assign(series=series, time=fine[kept]))
    return pd.concat(parts, ignore_index=True)


def infer(table, **options):
    options = {"targets": ["target"], "chains": 4, "max_iterations": 300} | options
    return tb.infer(tb.read_series(table), "kinetic", **options)


def edges(table, **options):
    return infer(table, **options).edges.set_index(["regulator", "target"]).sort_index()


def assert_recovered(found):
    for edge, sign in TRUE_SIGNS.items():
        assert found.score[edge] > 0.95
        assert found.sign[edge] == sign
    assert found.score["idle", "target"] < 0.4


def test_finds_regulators_and_signs_at_uneven_times(table):
    assert_recovered(edges(table))


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("targets", [None, "B"])
def test_the_sign_is_that_of_the_net_effect_of_all_a_regulator_s_slots(targets, seed):
    """A only activates B, which several slots of opposite signs fit between them.

    Each series meets the rhythms of A and D in another phase, which B must not explain.
    """
    series = tb.read_series(Path(__file__).with_name("activation.csv"))
    found = tb.infer(series, "kinetic", targets=targets, seed=seed, max_iterations=400).edges
    found = found.set_index(["regulator", "target"])
    assert found.score["A", "B"] > 0.99
    assert found.sign["A", "B"] == 1
    assert found.score.drop(("A", "B")).max() < 0.3


def test_bridges_gaps(table):
    gaps = np.random.default_rng(1).random(table.shape) < 0.12
    holed = table.mask(gaps & ~table.columns.isin(["series", "time"]))
    holed.loc[holed.series == 0, "target"] = np.nan
    assert_recovered(edges(pd.concat([holed, table[:1].assign(series=9)])))


def test_ignores_what_is_measured_of_a_knocked_out_target(table):
    mutant = table[table.series == 0].assign(series=9, knockout="target")
    first, second = (
        edges(pd.concat([table, mutant.assign(target=values)]))
        for values in (0.5, mutant.idle.clip(0.2, 1))
    )
    assert_recovered(first)
    np.testing.assert_allclose(first.score, second.score, atol=1e-9)


def test_a_knocked_out_regulator_has_no_effect_whatever_its_level(table):
    """Only the mutant, where it is still transcribed, shows that `idle` is needed."""
    table = table.assign(idle=5 + table.idle / 100)
    mutant = table[table.series < 3].assign(series=lambda own: own.series + 5, knockout="idle")
    mutant["target"] = 0.03 * np.random.default_rng(2).standard_normal(len(mutant))
    found = edges(pd.concat([table, mutant]))
    assert found.score["idle", "target"] > 0.95
    assert found.sign["idle", "target"] == 1


def test_units_offsets_and_column_order_do_not_matter(table):
    changed = table.assign(time=table.time * 3600 + 50, on=table.on * 1e6, target=table.target - 7)
    found = edges(changed[changed.columns[::-1]])
    np.testing.assert_allclose(found.score, edges(table).score, atol=1e-4)


def test_the_seed_decides_the_result(table):
    assert edges(table).equals(edges(table))
    assert not edges(table).equals(edges(table, seed=2))


def test_honours_prior_knowledge(table):
    found = edges(table, required=[("off", "target")], forbidden=[("idle", "target")])
    assert found.sign.to_dict() == TRUE_SIGNS
    assert found.score["off", "target"] == 1
    only = edges(table, regulators=["on", "off"], required=list(TRUE_SIGNS))
    assert only.sign.to_dict() == TRUE_SIGNS
    assert (only.score == 1).all()


def test_stops_when_chains_agree_or_at_the_cap(table):
    agreed = infer(table, max_iterations=6000).results["target"].fit.history[-1]
    assert agreed.converged
    assert agreed.iterations < 6000
    capped = infer(table, targets=None, max_iterations=120)
    spent = capped.history.groupby("target").iterations.max()
    assert 110 < spent.mean() <= 120
    assert not capped.convergence.converged.all()


def test_sweeps_go_to_the_targets_that_need_them(table):
    results = infer(table, targets=None, chains=2, max_iterations=1000).results.values()
    checks = sorted((own.fit.history[0].error, own.fit.history[-1].iterations) for own in results)
    assert checks[-1][1] > 1.5 * checks[0][1]


@pytest.mark.parametrize("factor", [0, 10, -1e6])
def test_wild_values_change_little(table, factor):
    """In 3% of the values of the target and of every regulator."""
    wild = np.random.default_rng(4).random(table.shape) < 0.03
    spoilt = table.mask(wild & ~table.columns.isin(["series", "time"]), table * factor)
    assert_recovered(edges(spoilt, max_iterations=1000))


def test_wild_values_that_coincide_make_no_edge(table):
    spoilt = table.copy()
    spoilt.loc[[7, 40], "idle"] = spoilt.loc[[8, 41], "target"] = 30
    assert_recovered(edges(spoilt))


@pytest.mark.parametrize(
    ("values", "spikes"),
    [
        ([1, 2, 3, 4, 90, 4, 3, 2, 1, 2], [4]),
        ([90, 2, 3, 4, 5, 4, 3, 2, 1, 2], [0]),
        ([1, 2, 3, np.nan, -90, 4, 3, 2, 1, 2], [4]),
        ([1, 2, 3, 2] * 6 + [80, 90] + [1, 2, 3, 2] * 6, [24, 25]),
        ([0, 0, 0, 0, 9, 0, 0, 0, 0, 0], []),
        ([0, 9, 1, 0.1, 0.2, 0.1] * 4, []),
        ([0.5**step for step in range(12)], []),
        ([0.1, 0, 0.1, 0, 5, 9, 6, 2, 0.1, 0, 0.1, 0], []),
    ],
    ids=["spike", "first", "by a gap", "pair", "pulse", "recurring", "decay", "transient"],
)
def test_spikes_and_nothing_else_are_left_out_of_the_scale(values, spikes):
    table = pd.DataFrame({"time": range(len(values)), "a": values, "b": np.arange(len(values)) % 3})
    layout = lay_out(tb.read_series(table), light=False)
    kept = table.a.drop(spikes).dropna()
    expected = np.interp(table.time, kept.index, (kept - kept.min()) / np.ptp(kept))
    np.testing.assert_allclose(scaled_levels(layout, "a").course, expected)


def test_only_a_target_that_is_explained_well_has_its_likelihood_tempered(table):
    rng = np.random.default_rng(5)
    series = tb.read_series(table.assign(noise=rng.random(len(table))))
    question = Question(("noise", "target"), ("off", "on"), {})
    sampler = KineticSampler(ModelMaker(series, question, fan_in=6, light=False), None, 4, rng)
    sampler.warm_up(200)
    assert sampler.powers.tolist() == [1, LEAST_POWER]


def test_a_course_without_noise_gives_probabilities():
    time = np.arange(12.0)
    found = edges(pd.DataFrame({"time": time, "target": 0.5**time, "a": time, "b": time % 2}))
    assert found.score.between(0, 1).all()


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((200, 100), {"targets": None, "max_iterations": 10**6}, "minutes"),
        ((2000, 700), {"targets": ["0"]}, "MB"),
    ],
)
def test_refuses_what_is_too_large(shape, options, message):
    table = pd.DataFrame(np.random.default_rng(0).random(shape)).rename(columns=str)
    with pytest.raises(InputError, match=message):
        infer(table.assign(time=range(shape[0])), **options)


def test_refuses_rates_without_a_course(table):
    apart = table[:20].assign(series=range(20))
    series = tb.read_series(apart, rates=apart[["series", "time", "target"]])
    with pytest.raises(InputError, match="two samples"):
        tb.infer(series, "kinetic")


def test_light_explains_what_follows_it_or_is_a_regulator(table):
    """The target relaxes towards the light, of which `idle` is a rough copy."""
    rng, table = np.random.default_rng(3), table.assign(time=table.index % 18)
    light = rng.integers(2, size=len(table))
    target = np.convolve(light, [0, *0.5 ** np.arange(1, 9)])[: len(light)]
    noise = rng.standard_normal((2, len(light)))
    table = table.assign(light=light, idle=light + 0.2 * noise[0], target=target + 0.03 * noise[1])
    assert edges(table, chains=12, max_iterations=20_000).score["idle", "target"] < 0.3
    assert edges(table, light=False).score["idle", "target"] > 0.9
    listed = tb.read_series(table, inputs=["light"])
    found = tb.infer(listed, "kinetic", targets=["target"], max_iterations=120).edges
    assert found.set_index("regulator").score["light"] > 0.95


def test_the_light_of_a_series_last_sample_does_not_act(table):
    lit = table.assign(light=table.index % 18 // 9)
    switched = lit.assign(light=lit.light.mask(lit.index % 18 == 17, 0))
    one, other = (lay_out(tb.read_series(each), light=True) for each in (lit, switched))
    np.testing.assert_array_equal(one.light, lit.light)
    np.testing.assert_array_equal(other.light, lit.light)


def test_its_options_are_checked_without_heavy_imports():
    code = "import sys, tanglebank.methods.kinetic; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_beats_hbr_on_simulated_clocks_with_probabilities_that_hold():
    gains, confident = [], []
    for seed, name in enumerate(["wildtype", "TOC1", "PRR7_PRR9"]):
        clock = simulator_class("clock").parse({"network": name, "rates": "forward"}, "clock")
        simulation = clock.simulate(np.random.SeedSequence(seed))
        ours = tb.infer(simulation.data, "kinetic", chains=3, max_iterations=400).edges
        linear = tb.infer(simulation.data, "hbr").edges
        gains.append(tb.auc(ours, simulation.truth).auroc - tb.auc(linear, simulation.truth).auroc)
        marked = ours[ours.score > 0.9].merge(
            simulation.truth, "left", ["regulator", "target"], indicator=True
        )
        confident += list(marked["_merge"] == "both")
    assert np.mean(gains) > 0.03
    assert len(confident) > 25
    assert np.mean(confident) > 0.8


def test_beats_the_published_baselines_on_dream4(published):
    for name, (auroc, precision) in {
        "size10_1": (0.748, 0.628),
        "size10_2": (0.669, 0.521),
    }.items():
        folder = published / "dream4" / name
        network = tb.infer(
            tb.read_series(folder / "series.tsv"), "kinetic", chains=3, max_iterations=600
        )
        curves = tb.auc(network.edges, folder / "truth.tsv")
        assert curves.auroc > auroc
        assert curves.auprec > precision
