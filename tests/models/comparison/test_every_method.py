"""What all comparison methods must do."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from models.comparison.examples import (
    METHODS,
    ON_SURVEYS,
    PLANTED,
    QUICK,
    fit,
    planted_survey,
    planted_table,
    pose,
)
from tanglebank.errors import InputError
from tanglebank.methods import method_class
from tanglebank.problems.problem import standardised

UNSIGNED = {"gp", "mbn", "banjo", "forest"}


def infer(table, name):
    return tb.infer(tb.read_series(table, rates="next"), name, **QUICK.get(name, {})).edges


@pytest.mark.parametrize("name", METHODS)
def test_recovers_a_planted_network_and_its_signs(name):
    edges = infer(planted_table(), name)
    assert tb.auc(edges, PLANTED).auroc == pytest.approx(1)
    signs = edges.set_index(["regulator", "target"])["sign"][PLANTED].tolist()
    assert signs == ([0, 0, 0, 0] if name in UNSIGNED else [1, -1, 1, 1])


@pytest.mark.parametrize("name", ON_SURVEYS)
def test_recovers_the_links_of_a_survey(name):
    survey, links = planted_survey()
    edges = tb.infer(survey, name, **QUICK.get(name, {})).edges
    assert tb.auc(edges, links, directed=False).auroc == pytest.approx(1)


@pytest.mark.parametrize("name", METHODS)
def test_the_order_of_a_tables_columns_is_immaterial(name):
    table = planted_table(40)
    shuffled = table[["d", "light", "a", "e", "time", "c", "b"]]
    pd.testing.assert_frame_equal(infer(table, name), infer(shuffled, name), check_exact=True)


@pytest.mark.parametrize(
    "name", ["lasso", "elastic_net", "tesla", "ard_sbr", "ggm", "gp", "aracne", "bge"]
)
def test_methods_without_a_random_search_treat_all_candidates_alike(name, r_input):
    table, order = standardised(r_input[:60]), [4, 0, 6, 2, 5, 1, 3]
    response, candidates, forced = table[:, 0], table[:, 1:8], table[:, 8:]
    scores = fit(name, pose(response, candidates, forced)).scores
    assert np.ptp(scores) > 0.01
    shuffled = fit(name, pose(response, candidates[:, order], forced)).scores
    assert shuffled == pytest.approx(scores[order], abs=1e-5)


def awkward_problem(case):
    rng = np.random.default_rng(5)
    rows, count = {"wide": (12, 20), "tiny": (4, 2), "one candidate": (30, 1)}.get(case, (36, 5))
    candidates, forced = np.hsplit(standardised(rng.normal(size=(rows, count + 1))), [count])
    response, light = candidates[:, 0] + 0.2 * rng.normal(size=rows), np.arange(rows) < rows / 2
    if case == "collinear":
        candidates[:, 1], candidates[:, 2] = candidates[:, 0], forced[:, 0]
        candidates[:, 3] = candidates[:, 0] - candidates[:, 4]
    elif case == "constant segments":
        candidates[light, :2], candidates[:, 2], forced[light], response[light] = 1, 0.5, -1, 0
    elif case == "constant columns":
        candidates[:], forced[:] = 0, 0
    elif case == "no noise":
        response = candidates[:, 0]
    elif case == "decay alone":
        response = -forced[:, 0]
    elif case == "one spike":
        response, light = np.eye(rows)[0], np.eye(rows)[1]
    elif case == "always light":
        light[:] = True
    return pose(standardised(response), candidates, forced, light)


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(
    "case",
    [
        *("wide", "tiny", "one candidate", "collinear", "constant segments", "constant columns"),
        *("no noise", "decay alone", "one spike", "always light"),
    ],
)
def test_awkward_data_give_finite_scores(name, case):
    problem = awkward_problem(case)
    found = fit(name, problem)
    assert found.scores.shape == found.effects.shape == (len(problem.regulators),)
    assert np.isfinite([found.scores, found.effects]).all()
    assert found.scores.min() >= 0
    assert found.scores.max() <= (1 if method_class(name).gives_probabilities else 100)
    if case in ("no noise", "always light", "one candidate"):
        assert found.scores[0] == found.scores.max() > 0


@pytest.mark.parametrize("name", sorted(set(METHODS) - {"aracne", "ggm", "forest"}))
def test_a_candidate_gets_no_credit_for_what_a_forced_column_explains(name):
    forced, parent, disguise, noise = np.random.default_rng(6).normal(size=(4, 300))
    table = np.column_stack([2 * forced + parent + 0.3 * noise, forced + 0.4 * disguise, parent])
    table = standardised(table)
    options = {"networks": 1} if name == "banjo" else {}
    scores = fit(name, pose(table[:, 0], table[:, 1:], forced[:, None]), **options).scores
    assert scores[0] < scores[1]


@pytest.mark.parametrize("name", ["gp", "mbn", "bge", "bsa", "ssm"])
def test_a_problem_too_large_is_refused_before_it_is_fitted(name):
    problem = pose(np.zeros(200), np.zeros((200, 5000)))
    with pytest.raises(InputError, match=rf"{name} would take about .* 5,000 candidates"):
        method_class(name)().check(problem)


@pytest.mark.parametrize("name", ["gp", "bsa"])
def test_candidates_that_say_nothing_keep_their_prior_probability(name):
    problem = awkward_problem("constant columns")
    prior = method_class(name)(**QUICK[name]).prior_probability(problem)
    assert fit(name, problem).scores == pytest.approx([prior] * 5, abs=0.05)


def test_tesla_refuses_a_series_without_light():
    with pytest.raises(InputError, match="`light` column"):
        infer(planted_table().drop(columns="light"), "tesla")


def test_options_are_checked_without_heavy_imports():
    script = (
        "import sys; from tanglebank.methods import method_class\n"
        f"for name in {METHODS}: method_class(name).parse({{}}, name)\n"
        "print(sorted({'numba', 'scipy', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("name", METHODS)
def test_accuracy_on_the_published_clock(name, published):
    """One run of each network; benchmarks/ scores both."""
    areas = []
    for folder in sorted(path.parent for path in published.glob("clock/*/truth.tsv")):
        rates = folder / "rates_gp_1.tsv"
        series = tb.read_series(folder / "mrna_1.tsv", inputs=["P"], rates=rates)
        options = QUICK[name] if name in ("mbn", "forest", "bsa") else {}
        areas.append(tb.auc(tb.infer(series, name, **options).edges, folder / "truth.tsv").auroc)
    assert len(areas) == 6
    assert np.mean(areas) > (0.55 if name in ("mbn", "aracne", "banjo", "forest") else 0.68)
