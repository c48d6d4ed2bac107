"""The signs of the edges that are found, against the simulators' true ones."""

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from tanglebank.methods import method_class
from tanglebank.simulate.clock.simulator import NETWORKS, Clock
from tanglebank.simulate.food_web.simulator import FoodWeb

REGRESSIONS = """hbr hbr_light hbr_cps hbr_cps_coupled hbr_nl nhdbn nhdbn_coupled lasso elastic_net
tesla ard_sbr ggm bsa ssm aracne bge"""


@pytest.fixture(scope="module")
def clocks():
    return [
        Clock(network=name, rates="forward").simulate(np.random.SeedSequence(seed))
        for seed, name in enumerate(2 * [*NETWORKS])
    ]


def right_signs(simulations, method, **options):
    """Of the true edges above 0.9 or, if scores only rank, among the ten best."""
    right = []
    for simulation in simulations:
        network = tb.infer(simulation.data, method, **options)
        edges = network.edges.query("score > 0")
        found = edges[edges.score > 0.9] if network.probabilities else edges.nlargest(10, "score")
        both = found.merge(simulation.hidden["signs"], on=["regulator", "target"])
        right.append(both.sign_x == both.sign_y)
    return pd.concat(right)


def test_the_true_signs_are_those_of_the_models(clocks):
    signs = clocks[0].hidden["signs"].set_index(["regulator", "target"]).sign
    assert signs[[("LHY", "PRR9"), ("TOC1", "PRR9"), ("LHY", "TOC1")]].tolist() == [1, -1, -1]
    assert set(signs) == {-1, 1}
    web = FoodWeb(steps=20).simulate(np.random.SeedSequence(0))
    assert web.truth.merge(web.hidden["signs"]).sign.unique().tolist() == [-1]


def test_kinetic_s_probable_edges_have_the_true_signs(clocks):
    right = right_signs(clocks, "kinetic", chains=2, max_iterations=300)
    assert len(right) >= 100
    assert right.mean() >= 0.98


def test_field_s_probable_edges_have_the_true_signs():
    webs = [FoodWeb(beta=-2, steps=300).simulate(np.random.SeedSequence(n)) for n in range(3)]
    right = right_signs(webs, "field", max_iterations=1000)
    assert len(right) >= 20
    assert right.mean() >= 0.95


@pytest.mark.parametrize("method", REGRESSIONS.split())
def test_a_regression_s_best_edges_have_the_true_signs(clocks, method):
    short = {"max_iterations": 100} if "max_iterations" in method_class(method).model_fields else {}
    right = right_signs(clocks[:3], method, **short)
    assert len(right) >= 10
    assert right.mean() >= 0.9
