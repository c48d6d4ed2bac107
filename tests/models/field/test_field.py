"""`field` as a user meets it."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from tanglebank.errors import InputError
from tanglebank.methods.field import MAX_SPECIES
from tanglebank.models.field.modes import MAX_TILE, Space
from tanglebank.simulate.food_web.simulator import FoodWeb

SPECIES = list("ABCDE")
LINKS = {("A", "B"): 1, ("C", "D"): -1}


def grid(width, height):
    return np.indices((width, height)).reshape(2, -1).T.astype(float)


LAYOUTS = {
    "grid": lambda rng: grid(16, 16),
    "holes": lambda rng: rng.permutation(grid(20, 20))[:260],
    "transect": lambda rng: grid(250, 1),
    "irregular": lambda rng: rng.random((250, 2)),
    "clusters": lambda rng: rng.random((10, 2)).repeat(25, axis=0) + rng.normal(0, 0.01, (250, 2)),
    "repeats": lambda rng: grid(9, 9).repeat(3, axis=0),
    "tiles": lambda rng: grid(MAX_TILE // 20 + 1, 20),
}


def planted(layout="grid", links=LINKS):
    """Each species has a smooth landscape that dwarfs its noise, so all seem related."""
    rng = np.random.default_rng(1)
    places = LAYOUTS[layout](rng)
    table = pd.DataFrame(places, columns=["x", "y"])
    for name in SPECIES:
        phases = places / np.ptp(places) @ rng.normal(0, 3, (2, 20)) + rng.uniform(0, 7, 20)
        table[name] = 0.2 * np.cos(phases).sum(axis=1) + rng.normal(0, 0.2, len(table))
    for (regulator, target), sign in links.items():
        table[target] += 0.7 * sign * table[regulator]
    table[SPECIES] = np.exp(table[SPECIES] / 2)
    return table


def infer(table, environment=(), **options):
    survey = tb.read_survey(table, environment=environment)
    return tb.infer(survey, "field", **{"max_iterations": 1000, "chains": 2} | options)


def pair_scores(network, combine="max"):
    edges = network.edges
    pairs = [tuple(sorted(pair)) for pair in zip(edges.regulator, edges.target, strict=True)]
    return edges.score.groupby(pd.MultiIndex.from_tuples(pairs)).agg(combine)


def assert_finds_the_links(network):
    assert pair_scores(network, "min")[list(LINKS)].min() > 0.99
    assert pair_scores(network).drop(list(LINKS)).max() < 0.6


@pytest.mark.parametrize("layout", LAYOUTS)
def test_links_are_told_from_landscapes_on_any_layout(layout):
    assert_finds_the_links(infer(planted(layout)))


def test_without_autocorrelation_landscapes_pass_for_links():
    table = planted(links={})
    assert pair_scores(infer(table)).max() < 0.6
    assert pair_scores(infer(table, autocorrelation=False)).max() > 0.9


def test_the_choice_among_equally_broad_modes_does_not_matter():
    """Repeats leave most eigenvectors arbitrary, and another order of the sites picks others."""
    table, found = planted("repeats"), []
    for each in (table, table.sample(frac=1, random_state=1)):
        [modes] = Space(each[["x", "y"]].to_numpy()).modes(np.zeros(len(each), int))
        bands = np.hsplit(each[SPECIES].to_numpy().T @ modes.loadings, modes.band_starts)[1:-1]
        found.append(np.array([band @ band.T for band in bands]))
    assert found[0] == pytest.approx(found[1], rel=1e-5, abs=1e-5)


def test_signs():
    edges = infer(planted()).edges.set_index(["regulator", "target"])
    assert edges.sign[list(LINKS)].tolist() == list(LINKS.values())


@pytest.mark.parametrize("layout", ["grid", "tiles"])
@pytest.mark.parametrize("factor", [100, 0])
def test_wrong_values_do_not_hide_the_links(layout, factor):
    table = planted(layout)
    wrong = np.random.default_rng(2).random((len(table), 5)) < 0.02
    table[SPECIES] = table[SPECIES].mask(wrong, factor * table[SPECIES])
    assert_finds_the_links(infer(table))


@pytest.mark.parametrize("sites", [[40], [40, 130, 201]])
def test_species_that_spike_together_are_not_linked(sites):
    table = planted()
    table.loc[sites, ["A", "E"]] *= 100
    assert_finds_the_links(infer(table))


def test_a_wild_value_among_those_that_are_not_abundances():
    table = planted()
    table[SPECIES] = np.log(table[SPECIES])
    table.loc[40, ["A", "E"]] = -9999
    assert_finds_the_links(infer(table))


@pytest.mark.parametrize("coding", [lambda found: found - found.mean(), lambda found: found + 1])
def test_presences_in_any_coding_get_probabilities(coding):
    found = pd.DataFrame(np.random.default_rng(4).random((200, 5)) < [0.05, 0.1, 0.2, 0.5, 0.9])
    table = (
        coding(found.astype(float))
        .add_prefix("s")
        .assign(x=grid(10, 20)[:, 0], y=grid(10, 20)[:, 1])
    )
    assert infer(table, autocorrelation=False).edges.score.between(0, 0.9).all()


def test_centred_logs_of_harris_s_presences_get_probabilities(published):
    logs = np.log1p(pd.read_csv(published / "surveys/harris_no_env_1/survey.tsv", sep="\t"))
    x, y = np.random.default_rng(0).permutation(grid(8, 25)).T
    network = infer((logs - logs.mean()).assign(x=x, y=y), autocorrelation=False)
    assert network.edges.score.between(0, 1).all()


def test_a_copy_of_a_species_is_linked_to_it():
    scores = pair_scores(infer(planted().assign(F=lambda table: table.E)))
    assert scores.between(0, 1).all()
    assert scores["E", "F"] > 0.75


def test_gaps():
    table = planted()
    table[SPECIES] = table[SPECIES].mask(np.random.default_rng(2).random((len(table), 5)) < 0.05)
    assert_finds_the_links(infer(table))


def test_values_that_are_not_abundances_may_each_have_a_unit():
    table = planted()
    table[SPECIES] = np.log(table[SPECIES])
    network = infer(table)
    assert_finds_the_links(network)
    rescaled = infer(table.assign(A=1000 * table.A + 7))
    assert rescaled.edges.score.to_numpy() == pytest.approx(network.edges.score, abs=1e-6)


def test_the_environment_explains_a_link_away():
    table = planted(links={})
    table["pH"] = np.random.default_rng(2).standard_normal(len(table))
    table[["A", "E"]] *= np.exp(0.2 * table[["pH"]].to_numpy())
    assert pair_scores(infer(table.drop(columns="pH")))["A", "E"] > 0.75
    assert pair_scores(infer(table, environment=["pH"]))["A", "E"] < 0.3


def test_rare_species_are_not_linked_by_chance_meetings():
    rng = np.random.default_rng(3)
    table = pd.DataFrame(grid(15, 15), columns=["x", "y"])
    for number, mean in enumerate(np.geomspace(0.03, 1, 16)):
        table[f"s{number}"] = rng.poisson(mean, len(table))
    table["follower"] = rng.poisson(0.1 + table.s15)
    scores = pair_scores(infer(table, max_iterations=2000, chains=4))
    assert scores["follower", "s15"] > 0.75
    assert scores.drop([("follower", "s15")]).max() < 0.5


@pytest.mark.parametrize("layout", ["grid", "repeats", "tiles"])
def test_order_and_the_unit_of_distance_do_not_matter(layout):
    table = planted(layout)
    other = table.sample(frac=1, random_state=1).iloc[:, ::-1]
    other[["x", "y"]] = other[["x", "y"]] * 0.3048 + 5000
    first, second = (infer(each, max_iterations=100).edges for each in (table, other))
    pd.testing.assert_frame_equal(first, second, atol=1e-6)


def test_what_is_known_beforehand_is_honoured():
    network = infer(
        planted(),
        targets=["B", "D"],
        regulators=["A", "C", "E"],
        forbidden=[("E", "B")],
        required=[("E", "D")],
    )
    scores = network.edges.set_index(["regulator", "target"]).score
    assert sorted(scores.index) == [("A", "B"), ("A", "D"), ("C", "B"), ("C", "D"), ("E", "D")]
    assert scores["E", "D"] == 1
    assert scores[list(LINKS)].min() > 0.9
    assert scores[[("A", "D"), ("C", "B")]].max() < 0.5


def test_chains_stop_when_they_agree_or_at_the_cap():
    agreed = infer(planted(links={}), max_iterations=20_000).convergence
    assert agreed.converged.all()
    assert (agreed.iterations < 20_000).all()
    table = planted()
    table[SPECIES] = 1 * (table[SPECIES] > table[SPECIES].median())
    capped = infer(table, max_iterations=100).convergence
    assert not capped.converged.all()
    assert (capped.iterations == 100).all()


@pytest.mark.parametrize(
    ("species", "columns", "message"),
    [(MAX_SPECIES + 1, 0, f"at most {MAX_SPECIES} species"), (3, 11, "at most 10 environment")],
)
def test_too_much_is_refused(species, columns, message):
    values = np.random.default_rng(1).random((16, species + columns))
    table = pd.DataFrame(values).add_prefix("v").assign(x=np.arange(16), y=0)
    with pytest.raises(InputError, match=message):
        infer(table, environment=list(table.columns[:columns]))


def test_options_are_checked_without_heavy_imports():
    script = "import sys, tanglebank.methods.field; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_it_beats_a_plain_regression_on_simulated_food_webs():
    gains = []
    for seed in np.random.SeedSequence(1).spawn(4):
        web = FoodWeb(beta=-6, steps=300).simulate(seed)
        ours, plain = (
            tb.infer(web.data, "field", max_iterations=600, chains=2),
            tb.infer(web.data, "lasso"),
        )
        areas = [tb.auc(each.edges, web.truth, directed=False).auroc for each in (ours, plain)]
        gains.append(areas[0] - areas[1])
    assert np.mean(gains) > 0.05


def test_the_authors_food_web(published):
    network = tb.infer(
        tb.read_survey(published / "food_web/survey.tsv"), "field", max_iterations=1500
    )
    assert tb.auc(network.edges, published / "food_web/truth.tsv", directed=False).auroc > 0.92


def test_hebrides(published):
    table = pd.read_csv(published / "hebrides/cover.tsv", sep="\t")
    network = infer(table, environment=list(table.columns[2:14]), max_iterations=100, chains=2)
    assert network.edges.score.between(0, 1).all()
    assert 0 < (network.edges.score > 0.9).mean() < 0.05
