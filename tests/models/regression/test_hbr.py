from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from brute_force import DELTA_WEIGHTS, hbr_likelihood, inclusion, poisson_mixture, scaled, subsets
from tanglebank.methods.hbr_cps import HbrCps
from tanglebank.models.regression.specification import Leaping

SAMPLERS = ["exact", "mcmc"]
CANDIDATES = list("BCDE")
ROWS = 12
UNCUT = [(np.zeros(ROWS), 1)]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(3)
    table = pd.DataFrame(rng.gamma(4, size=(ROWS, 5)), columns=["A", *CANDIDATES])
    rate = table.B - 0.25 * table.B * table.C + rng.standard_normal(ROWS)
    return table.assign(time=range(ROWS), light=np.arange(ROWS) // 3 % 2, rate=rate)


def infer(table, method, **options):
    rates = table[["time", "rate"]].rename(columns={"rate": "A"})
    return tb.infer(tb.read_series(table.drop(columns="rate"), rates=rates), method, **options)


def linear(table, parents):
    return scaled(table[["A", *parents]])


def exact(
    table,
    columns=linear,
    partitions=UNCUT,
    prior=lambda parents: 1,
    sets=None,
    **model,
):
    sets = sets or subsets(CANDIDATES, 3)
    weights = []
    for parents in sets:
        design = np.column_stack([np.ones(ROWS), columns(table, parents)])
        likelihood = sum(
            weight * hbr_likelihood(scaled(table.rate), design, labels, **model)
            for labels, weight in partitions
        )
        weights.append(prior(parents) * likelihood @ DELTA_WEIGHTS)
    return inclusion(sets, weights, CANDIDATES)


def assert_matches(network, expected):
    sampled = not network.convergence.empty
    np.testing.assert_allclose(network.edges.score, expected, atol=0.02 if sampled else 1e-4)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_matches_the_reference_posterior(reference, sampler):
    series = tb.read_series(
        reference / "exact/series.tsv", rates=reference / "exact/series_rates.tsv"
    )
    network = tb.infer(series, "hbr", sampler=sampler)
    both = network.edges.merge(pd.read_csv(reference / "exact/series_posterior.tsv", sep="\t"))
    assert len(both) == 30
    assert network.convergence.empty == (sampler == "exact")
    assert_matches(network, both.probability)


@pytest.mark.parametrize("sampler", SAMPLERS)
class TestAgainstEnumeration:
    def test_g_prior(self, table, sampler):
        network = infer(table, "hbr", coefficient_prior="g", sampler=sampler)
        assert_matches(network, exact(table, g_prior=True))

    def test_poisson_sizes(self, table, sampler):
        network = infer(table, "hbr", size_prior="poisson", sampler=sampler)
        assert_matches(
            network, exact(table, prior=lambda parents: poisson_mixture((len(parents), 4, 3)))
        )

    @pytest.mark.parametrize("fan_in", [1, 2, 9])
    def test_fan_in(self, table, sampler, fan_in):
        network = infer(table, "hbr", fan_in=fan_in, sampler=sampler)
        assert_matches(network, exact(table, sets=subsets(CANDIDATES, fan_in)))

    def test_identical_candidates(self, table, sampler):
        twins = table.assign(D=table.B)
        assert_matches(infer(twins, "hbr", sampler=sampler), exact(twins))

    def test_a_required_parent_does_not_count_towards_the_fan_in(self, table, sampler):
        network = infer(table, "hbr", required=[("E", "A")], fan_in=1, sampler=sampler)
        assert_matches(network, exact(table, sets=[(*s, "E") for s in subsets("BCD", 1)]))

    def test_a_stated_prior_scales_the_odds(self, table, sampler):
        network = infer(table, "hbr", priors=[("D", "A", 0.9)], fan_in=4, sampler=sampler)
        sets = subsets(CANDIDATES, 4)
        assert_matches(network, exact(table, prior=lambda s: 9 if "D" in s else 1, sets=sets))

    def test_light_phases(self, table, sampler):
        network = infer(table, "hbr_light", sampler=sampler)
        assert_matches(network, exact(table, partitions=[(table.light.to_numpy(), 1)]))

    def test_non_linear_terms(self, table, sampler):
        def columns(table, parents):
            levels = {name: scaled(table[name]) for name in parents}
            inverses = [1 / (1 + level - level.min()) for level in levels.values()]
            products = [a * b for a, b in combinations(levels.values(), 2)]
            return scaled(np.column_stack([linear(table, parents), *inverses, *products]))

        assert_matches(infer(table, "hbr_nl", sampler=sampler), exact(table, columns))

    def test_without_the_likelihood_edges_have_their_prior(self, table, sampler):
        assert_matches(infer(table, "hbr", prior_only=True, sampler=sampler), 7 / 15)

    def test_without_the_likelihood_edges_have_their_stated_priors(self, table, sampler):
        stated = [0.9, 0.6, 0.05, 0.3]
        priors = [(name, "A", value) for name, value in zip(CANDIDATES, stated, strict=True)]
        options = {"priors": priors, "size_prior": "poisson", "sampler": sampler}
        assert_matches(infer(table, "hbr", prior_only=True, **options), stated)


def response_partitions(table, most):
    ranks = table.rate.rank().to_numpy() - 1
    return [
        (np.searchsorted(cuts, ranks, side="right"), 0.25 ** len(cuts))
        for cuts in subsets(range(1, ROWS), most)
    ]


@pytest.mark.parametrize(("method", "sequential"), [("hbr_cps", False), ("hbr_cps_coupled", True)])
def test_response_change_points_match_enumeration(table, method, sequential):
    expected = exact(table, partitions=response_partitions(table, 2), sequential=sequential)
    assert_matches(infer(table, method), expected)


@pytest.mark.parametrize("most", [1, 3])
def test_limited_change_points_match_enumeration_when_every_iteration_leaps(
    monkeypatch, table, most
):
    monkeypatch.setattr(HbrCps, "leaping", Leaping(rate=1.0, proposals=2))
    network = infer(table, "hbr_cps", max_change_points=most, min_iterations=5000)
    partitions, response = response_partitions(table, most), scaled(table.rate)
    assert_matches(network, exact(table, partitions=partitions))

    designs = [np.column_stack([np.ones(ROWS), linear(table, s)]) for s in subsets(CANDIDATES, 3)]
    weights = [
        weight * sum(hbr_likelihood(response, design, labels) for design in designs) @ DELTA_WEIGHTS
        for labels, weight in partitions
    ]
    cut = np.average([np.diff(np.sort(labels)) for labels, _ in partitions], 0, weights)
    np.testing.assert_allclose(network.results["A"].fit.timeline.change_points, cut, atol=0.015)


@pytest.mark.parametrize("method", ["hbr_cps", "hbr_cps_coupled"])
def test_without_change_points_it_is_hbr(table, method):
    scores = infer(table, method, max_change_points=0).edges.score
    np.testing.assert_allclose(scores, infer(table, "hbr").edges.score, rtol=1e-9)


def test_without_the_likelihood_each_gap_has_its_prior(table):
    network = infer(
        table, "hbr_cps", max_change_points=ROWS - 1, prior_only=True, min_iterations=50_000
    )
    np.testing.assert_allclose(network.results["A"].fit.timeline.change_points, 0.2, atol=0.015)


@pytest.mark.parametrize("method", ["hbr", "hbr_light", "hbr_nl"])
def test_sampled_effects_equal_enumerated_ones(table, method):
    exact_fit, sampled = (infer(table, method, sampler=s).results["A"].fit for s in SAMPLERS)
    assert np.abs(exact_fit.effects).max() > 0.1
    np.testing.assert_allclose(sampled.effects, exact_fit.effects, atol=0.01)


@pytest.mark.parametrize("method", ["hbr", "hbr_light", "hbr_nl", "hbr_cps", "hbr_cps_coupled"])
def test_signs_tell_activation_from_repression(method):
    rng = np.random.default_rng(4)
    table = pd.DataFrame(rng.gamma(4, size=(60, 4)), columns=list("ABCD"))
    table = table.assign(time=range(60), light=np.arange(60) // 6 % 2)
    table["rate"] = 8 / (1 + table.C) + 0.4 * table.B + 0.1 * rng.standard_normal(60)
    edges = infer(table, method).edges.set_index("regulator")
    assert edges.sign[["B", "C"]].tolist() == [1, -1]
    assert edges.score[["B", "C"]].min() > 0.95


def test_priors_beyond_the_fan_in_are_refused(table):
    with pytest.raises(tb.InputError, match=r"add up to 1\.8.*Raise `fan_in`"):
        infer(table, "hbr", fan_in=1, priors=[("B", "A", 0.9), ("C", "A", 0.9)])


def test_hbr_light_asks_for_a_light_column(table):
    with pytest.raises(tb.InputError, match="needs a `light` column"):
        infer(table.drop(columns="light"), "hbr_light")
