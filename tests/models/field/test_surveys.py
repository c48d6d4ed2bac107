"""`field` on each kind of record, and on each thing that species may share without interacting."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import tanglebank as tb
from tanglebank.errors import InputError
from tanglebank.simulate.piecewise import SynthBramp

SPECIES = [f"s{number}" for number in range(10)]
SITES = 400
LINKS = {("s0", "s1"): 1, ("s2", "s3"): -1}
SHORT = {"max_iterations": 500, "chains": 2}
RECORDS = {
    "presence": lambda levels, rng: 1 * (levels > 0.3),
    "counts": lambda levels, rng: rng.poisson(np.exp(1.5 + 0.6 * levels)),
    "cover": lambda levels, rng: (130 * expit(levels - 0.5) - 15).clip(0, 100).round(),
    "classes": lambda levels, rng: np.digitize(levels, [-0.5, 0.3, 1, 1.5, 2.5]),
    "amounts": lambda levels, rng: (5 + levels).clip(min=0) ** 2,
    "scores": lambda levels, rng: levels,
}


def linked_levels(rng):
    levels = rng.standard_normal((SITES, len(SPECIES)))
    levels[:, 1] = 0.7 * (levels[:, 1] + levels[:, 0])
    levels[:, 3] = 0.7 * (levels[:, 3] - levels[:, 2])
    return levels


def survey_of(values, columns=None, **settings):
    table = pd.DataFrame(values, columns=SPECIES).assign(**columns or {})
    return tb.read_survey(table, **settings)


def edges_of(survey, **options):
    return tb.infer(survey, "field", **SHORT | options).edges.set_index(["regulator", "target"])


def assert_finds_only_the_links(edges):
    pairs = edges[[regulator < target for regulator, target in edges.index]]
    assert pairs.score[list(LINKS)].min() > 0.95
    assert pairs.sign[list(LINKS)].tolist() == list(LINKS.values())
    assert (pairs.score.drop(list(LINKS)) > 0.5).sum() <= 1


@pytest.mark.parametrize("kind", RECORDS)
def test_each_kind_of_record_without_coordinates(kind):
    rng = np.random.default_rng(1)
    assert_finds_only_the_links(
        edges_of(survey_of(RECORDS[kind](linked_levels(rng), rng), observation=kind))
    )


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("shared", ["environment", "effort", "groups"])
def test_what_species_share_is_not_a_link(shared, declared):
    rng = np.random.default_rng(2)
    cause = rng.standard_normal(SITES)
    if shared == "environment":
        responses = 1 - (cause[:, None] - np.linspace(-1.5, 1.5, len(SPECIES))) ** 2 / 2
    elif shared == "effort":
        responses, cause = 0.7 * cause[:, None], np.exp(0.7 * cause)
    else:
        cause = rng.integers(2, size=SITES)
        responses, cause = rng.normal(0, 0.8, (2, len(SPECIES)))[cause], np.array(["a", "b"])[cause]
    counts = rng.poisson(np.exp(2 + responses + 0.6 * linked_levels(rng)))
    known = {"columns": {"cause": cause}, shared: "cause"} if declared else {}
    assert_finds_only_the_links(edges_of(survey_of(counts, **known)))


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_the_scale_is_learnt(power):
    levels = linked_levels(np.random.default_rng(3)).T
    amounts = (1 + 0.25 * levels).clip(min=0) ** (1 / power) if power else np.exp(levels)
    network = tb.infer(survey_of(amounts.T), "field", **SHORT)
    powers = np.array([draw.powers for draw in network.predictor.model.posterior.draws])
    assert powers.mean() == pytest.approx(power, abs=0.12)
    assert powers.std(axis=0).min() > 0


def test_the_intervals_of_effects_hold_the_truth():
    """The two effects of a link share its strength, so it is their sum that the data tell."""
    edges = edges_of(survey_of(linked_levels(np.random.default_rng(4))))
    assert (edges.effect_low < edges.effect).all()
    assert (edges.effect < edges.effect_high).all()
    for (first, second), sign in LINKS.items():
        both = edges.loc[[(first, second), (second, first)]].sum()
        assert both.effect_low < 0.7 * sign < both.effect_high
        assert both.effect == pytest.approx(0.7 * sign, abs=0.25)


def test_priors_on_edges():
    survey = survey_of(linked_levels(np.random.default_rng(5))[:60])
    pair, plain = ("s5", "s6"), edges_of(survey).score
    stated = edges_of(survey, priors=[(*pair, 0.9)]).score
    assert stated[pair] > 3 * plain[pair]
    among_true = edges_of(survey, priors=[pair, *LINKS]).score
    among_false = edges_of(survey, priors=[pair, *(("s9", name) for name in SPECIES[:9])]).score
    assert among_true[pair] > 2 * among_false[pair]


def test_too_many_groups_are_refused():
    plots = {"plot": [f"p{number}" for number in np.arange(SITES).clip(max=396)]}
    survey = survey_of(linked_levels(np.random.default_rng(1)), plots, groups="plot")
    with pytest.raises(InputError, match="at most 394 groups"):
        edges_of(survey)


def test_an_effect_that_changes_sign_is_found_and_mapped():
    levels, (x, y) = linked_levels(np.random.default_rng(6)), np.indices((20, 20)).reshape(2, -1)
    levels[x >= 8, 1] *= -1
    network = tb.infer(survey_of(levels, {"x": x, "y": y}), "field", **SHORT)
    assert network.edges.set_index(["regulator", "target"]).score[list(LINKS)].min() > 0.95
    maps = network.maps["s1"]
    assert maps.x_borders[1:-1][maps.x_boundaries.mean(axis=1) > 0.9].tolist() == [7.5]
    assert maps.y_boundaries.max() < 0.5
    both_ways = maps.coefficients[0] + network.maps["s0"].coefficients[0]
    assert both_ways[:8].min() > 0.4
    assert both_ways[8:].max() < -0.4


def test_a_dense_web_of_presences_is_ranked(published):
    folder = published / "surveys/harris_no_env_1"
    network = tb.infer(tb.read_survey(folder / "survey.tsv"), "field", max_iterations=300)
    assert tb.auc(network.edges, folder / "truth.tsv", directed=False).auroc > 0.7


def test_a_gradient_is_allowed_for_when_one_species_is_asked_about():
    rng = np.random.default_rng(9)
    levels = rng.standard_normal((SITES, 1)) + rng.standard_normal((SITES, len(SPECIES)))
    assert edges_of(survey_of(levels), targets=["s0"]).score.max() < 0.5


def test_piecewise_networks():
    simulation = SynthBramp().simulate(np.random.SeedSequence(8))
    network = tb.infer(simulation.data, "field", max_iterations=1500, chains=2)
    assert tb.auc(network.edges, simulation.truth, directed=False).auroc > 0.9


@pytest.mark.parametrize("seed", [2, 3])
def test_the_real_birds_have_a_gradient_whatever_the_seed(published, seed):
    survey = tb.read_survey(published / "controls/birds.csv", environment=["elev", "forest"])
    network = tb.infer(survey, "field", max_iterations=200, chains=2, seed=seed)
    assert network.variation.gradients.mean() > 0.02


def test_birds_that_are_independent_given_their_environment(published):
    survey = tb.read_survey(published / "controls/birds_null.csv", environment=["elev", "forest"])
    assert (edges_of(survey).score > 0.5).sum() <= 2 * 3


def test_a_chain_of_links_in_a_small_community_is_not_taken_for_a_gradient():
    levels = np.random.default_rng(10).standard_normal((SITES, 5))
    levels[:, :3] = levels[:, :3].cumsum(axis=1)
    table = pd.DataFrame(levels, columns=SPECIES[:5])
    scores = edges_of(tb.read_survey(table)).score
    assert scores[[("s0", "s1"), ("s1", "s2")]].min() > 0.95
