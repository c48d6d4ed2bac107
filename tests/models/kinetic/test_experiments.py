"""`kinetic` on what real experiments hold: steady states, perturbations, counts and confounders."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from tanglebank.models.kinetic.levels import scaled_levels
from tanglebank.models.kinetic.loading import log_loading
from tanglebank.models.kinetic.steps import lay_out
from tanglebank.simulate.series_controls import DESIGNS, SeriesControl


def infer(series, **options):
    return tb.infer(series, "kinetic", **{"chains": 3, "max_iterations": 400} | options)


def edges(series, **options):
    return infer(series, **options).edges.set_index(["regulator", "target"]).sort_index()


def control(course, seed=0, **settings):
    return SeriesControl(course=course, **settings).simulate(np.random.SeedSequence(seed))


def cascade(way, factor):
    """Steady states in which a raises b, and b lowers c. Each gene is perturbed four times."""
    rng, genes = np.random.default_rng(0), np.repeat(["", "a", "b", "c", "d"], 4)

    def level(gene, made):
        return made * rng.lognormal(0, 0.04, len(genes)) * np.where(genes == gene, factor, 1)

    a = level("a", 1)
    b = level("b", 0.1 + a**2 / (1 + a**2))
    levels = {"a": a, "b": b, "c": level("c", 1 / (0.5 + b)), "d": level("d", 1)}
    return pd.DataFrame({"series": range(len(genes)), "time": "steady", way: genes, **levels})


@pytest.mark.parametrize(
    ("way", "factor"), [("knockout", 0), ("knockdown", 0.3), ("overexpression", 5)]
)
def test_steady_states_alone_give_edges_with_directions_and_signs(way, factor):
    found = edges(tb.read_series(cascade(way, factor)), max_iterations=1000)
    assert found.sign[found.score > 0.9].to_dict() == {("a", "b"): 1, ("b", "c"): -1}
    assert found.score[[("b", "a"), ("c", "b"), ("a", "c")]].max() < 0.3


@pytest.mark.parametrize(("way", "factor"), [("knockout", 0), ("overexpression", 5)])
def test_a_perturbed_gene_that_was_not_measured_is_a_regulator(way, factor):
    found = edges(tb.read_series(cascade(way, factor).drop(columns="a")))
    assert found.score["a", "b"] > 0.9
    assert found.sign["a", "b"] == 1
    assert found.score["a", "d"] < 0.5


def test_steady_states_add_to_series(published):
    gains = []
    for folder in (published / "dream4").glob("size10_*"):
        tables = [pd.read_csv(folder / f"{name}.tsv", sep="\t") for name in ("series", "steady")]
        alone, both = (
            tb.auc(infer(tb.read_series(table)).edges, folder / "truth.tsv").auprec
            for table in (tables[0], pd.concat(tables, ignore_index=True))
        )
        gains.append(both - alone)
    assert np.mean(gains) > 0.04


@pytest.mark.parametrize("deviation", [0, 0.2])
@pytest.mark.parametrize("course", DESIGNS)
def test_independent_variables_get_no_edges(course, deviation):
    network = infer(control(course, edges=0, deviation=deviation).data)
    assert (network.edges.score >= 0.5).sum() <= 1
    assert network.unregulated.mean() > 0.7


@pytest.mark.parametrize("course", ["walks", "rhythms"])
def test_the_controls_twins_get_theirs(course):
    twin = control(course)
    network = infer(twin.data, max_iterations=800)
    assert (network.edges.merge(twin.truth).score > 0.5).sum() >= 2
    best = network.edges.groupby("target").score.max()
    assert (network.unregulated < 1.05 - best).all()


def test_a_batch_that_moves_each_gene_its_own_way_makes_no_edges():
    rng, series = np.random.default_rng(0), control("rhythms", edges=0).data
    samples, genes = series.levels.shape
    batches = np.exp(np.outer(rng.normal(0, 0.25, samples), rng.standard_normal(genes)))
    assert (edges(replace(series, levels=series.levels * batches)).score >= 0.5).sum() <= 1


@pytest.mark.parametrize(("samples", "genes"), [(80, 30), (40, 12)])
def test_factors_that_steady_states_share_make_no_edges(samples, genes):
    rng = np.random.default_rng(0)
    logs = rng.standard_normal((samples, genes))
    logs += rng.standard_normal((samples, 2)) @ rng.normal(size=(2, genes))
    table = pd.DataFrame(np.exp(logs / 5)).add_prefix("gene").assign(time="steady")
    assert (edges(tb.read_series(table), chains=2).score >= 0.5).mean() < 0.01


def test_real_data_give_no_sure_false_edge_and_a_better_order_than_correlation(published):
    for name, (auroc, precision) in {"sos": (0.73, 0.41), "irma_replicates": (0.65, 0.57)}.items():
        folder = published / "genes" / name
        found = infer(tb.read_series(folder / "series.tsv")).edges
        curves, sure = tb.auc(found, folder / "truth.tsv"), found[found.score > 0.9]
        assert curves.auroc > auroc
        assert curves.auprec > precision
        assert len(sure.merge(pd.read_csv(folder / "truth.tsv", sep="\t"))) == len(sure)


def test_a_loading_factor_is_found_divided_out_and_reported():
    clean = control("walks", edges=0).data
    logs = np.random.default_rng(0).normal(0, 0.4, len(clean.levels))
    loaded = replace(clean, levels=clean.levels.mul(np.exp(logs), axis=0))
    assert log_loading(lay_out(clean, light=False), ()) is None
    assert np.diff(log_loading(lay_out(loaded, light=False), ()) - logs).std() < 0.15
    network = infer(loaded)
    assert (network.edges.score >= 0.5).sum() <= 1
    assert any("uneven loading" in note for note in network.notes)


def followers(delay, share=1.0, samples=60):
    """b follows a rough a, so many samples later."""
    rng = np.random.default_rng(0)
    a, idle = rng.random((2, samples))
    b = share * np.roll(a, delay) + rng.normal(0, 0.05, samples)
    return pd.DataFrame({"time": range(samples), "a": a, "b": b, "idle": idle})


def test_regulation_within_the_sample_is_found_but_not_its_direction():
    fast, slow = (edges(tb.read_series(followers(delay))).score for delay in (0, 1))
    assert [fast["a", "b"], fast["b", "a"]] == pytest.approx([0.5, 0.5], abs=0.15)
    assert slow["a", "b"] > 0.99
    assert slow["b", "a"] < 0.3
    assert edges(tb.read_series(followers(0), inputs=["a"])).score["a", "b"] > 0.99


@pytest.mark.parametrize("share", [1.0, -0.5])
def test_an_effect_s_interval_is_narrow_and_holds_the_truth(share):
    table = followers(1, share, samples=120)
    found = edges(tb.read_series(table))
    edge, true = found.loc["a", "b"], share * np.ptp(table.a) / np.ptp(table.b)
    assert edge.effect_low < true < edge.effect_high < edge.effect_low + 0.4
    assert found.effect.between(found.effect_low, found.effect_high).all()
    assert (found.sign == np.sign(found.effect)).all()


@pytest.mark.parametrize("prior", [("copy", "b", 0.9), ("copy", "b")])
def test_priors_choose_between_regulators_that_the_data_cannot(prior):
    series = tb.read_series(followers(1).eval("copy = 2 * a"))
    network = tb.infer(series, targets=["b"], priors=[prior], max_iterations=1000)
    scores = network.edges.set_index("regulator").score
    assert network.method == "kinetic"
    assert scores["copy"] > 0.85 > 0.5 > scores["a"]


def test_replicates_are_single_measurements_with_the_noise_of_their_reads():
    rng, depths = np.random.default_rng(0), np.tile([1, 10], 8)
    means = np.outer(depths, [20, 300, 500])
    table = pd.DataFrame(rng.poisson(means), columns=[*"abc"]).assign(time=np.arange(16) // 2)
    layout = lay_out(tb.read_series(table, scale="counts", keep=[*"abc"]), light=False)
    levels = scaled_levels(layout, "a")
    assert layout.steps.lengths[1:].tolist() == [0] + [1, 0] * 7
    deep, shallow = np.sort(levels.counting.reshape(-1, 2)).mean(axis=0)
    assert shallow / deep == pytest.approx(10, rel=0.3)
    scatter = np.mean(np.diff(levels.observed)[::2] ** 2)
    assert 0.3 < scatter / (shallow + deep) < 3
