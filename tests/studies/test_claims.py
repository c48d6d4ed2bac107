"""The verdict rule on made-up scores, and the shipped claims against the shipped studies."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from studies.made_up import made_up
from tanglebank.evaluate.outcomes import AREAS, Outcome
from tanglebank.evaluate.paired import sum_interval
from tanglebank.fit import Diagnostics, Fit
from tanglebank.network import Network, TargetResult
from tanglebank.studies.claims.claim import Claim, published_claims
from tanglebank.studies.claims.measures import MEASURES, measured
from tanglebank.studies.claims.verdicts import claims_table
from tanglebank.studies.schema import Design
from tanglebank.workflow.config import make_workload
from tanglebank.workflow.selection import level_spelling

ROOT = Path(__file__).parents[2]
YES, NO, OPEN = "reproduced", "not reproduced", "undecided"
A_MINUS_B = {"method": ["a", "b"]}


def judged(results, simulator="clock", **settings):
    words = {"claim": "It holds", "source": "Here", "published": "so", "study": "it"}
    claim = Claim.parse(words | {"simulator": simulator} | settings, "test")
    return claims_table([claim], {"it": results}).iloc[0]


def leads(noise, replicates=4, **methods):
    """`a` leads each other method by the given amount ± `noise`. Runs differ far more."""

    def auroc(method, replicate):
        return replicate / 10 - (method != "a") * (
            methods.get(method, 0) + noise * (-1) ** replicate
        )

    return made_up(auroc, replicates, method=["a", *methods])


@pytest.mark.parametrize(
    ("expected", "lead", "noise", "verdict"),
    [
        ({"expect": "higher"}, 0.003, 0.001, YES),
        ({"expect": "higher"}, -0.003, 0.001, NO),
        ({"expect": "higher"}, 0.03, 0.1, OPEN),
        ({"expect": "lower"}, -0.03, 0.001, YES),
        ({"expect": "lower"}, 0.03, 0.001, NO),
        ({"expect": "same"}, 0.005, 0.001, YES),
        ({"expect": "same"}, -0.02, 0.001, NO),
        ({"expect": "same"}, 0, 0.1, OPEN),
        ({"expect": "not higher"}, -0.2, 0.001, YES),
        ({"expect": "not higher"}, 0.02, 0.001, NO),
        ({"expect": "not lower"}, -0.005, 0.001, YES),
        ({"expect": "not lower"}, -0.01, 0.001, OPEN),
        ({"about": -0.06}, -0.04, 0.001, YES),
        ({"about": -0.06}, -0.02, 0.001, NO),
        ({"about": -0.06}, -0.1, 0.001, NO),
        ({"about": -0.06}, -0.06, 0.1, OPEN),
        ({"within": [0.1, None]}, 0.2, 0.001, YES),
        ({"within": [None, 0.1]}, 0.2, 0.001, NO),
    ],
)
def test_the_verdict_is_where_the_paired_interval_lies(expected, lead, noise, verdict):
    row = judged(leads(noise, b=lead), compare=A_MINUS_B, **expected)

    assert row["verdict"] == verdict
    assert float(row["measured"]) == pytest.approx(lead)


def test_fits_of_one_run_count_once():
    def auroc(method, rates, replicate):
        return (method == "a") * (0.02 + 0.02 * (-1) ** replicate)

    results = made_up(auroc, method=["a", "b"], rates=list("pqrstuvw"))

    row = judged(results, compare=A_MINUS_B, expect="higher")

    low, high = stats.ttest_1samp([0, 0.04, 0, 0.04], 0).confidence_interval()
    assert row["interval"] == f"[{low:.4f}, {high:.4f}] at 95%, 4 runs".replace("0]", "]")
    assert row["verdict"] == OPEN


def test_levels_with_runs_of_their_own_get_welchs_interval():
    lead = {"x": np.array([0.1, 0.3, 0.2, 0.5]), "y": np.array([0.01, 0.02, 0.04, 0.0])}
    results = made_up(
        lambda method, network, replicate: (
            replicate + (method == "a") * lead[network][replicate - 1]
        ),
        method=["a", "b"],
        network=["x", "y"],
    )
    results.scores["run"] = results.scores["network"] + results.scores["replicate"]

    row = judged(results, compare=A_MINUS_B | {"network": ["x", "y"]}, expect="higher")

    low, high = stats.ttest_ind(lead["x"], lead["y"], equal_var=False).confidence_interval()
    assert sum_interval([lead["x"], -lead["y"]])[1:] == pytest.approx((low, high))
    assert row["interval"] == f"[{round(low, 4)}, {round(high, 4)}] at 95%, 8 runs"


@pytest.mark.parametrize(("lead", "verdict"), [(0.02, YES), (-0.02, OPEN), (-0.05, NO)])
def test_every_part_must_hold_and_one_refutes_only_when_widened(lead, verdict):
    """-0.02 lies outside the range at 95%, and not at Bonferroni's 97.5%."""
    results = leads(0.01, b=0.1, c=lead)

    row = judged(results, compare={"method": ["a", ["b", "c"]]}, expect="higher")

    assert (row["verdict"], float(row["measured"])) == (verdict, lead)
    assert row["interval"].endswith("least favourable of 2: a − c")


@pytest.mark.parametrize(("replicates", "verdict"), [(1, OPEN), (5, OPEN), (6, YES)])
def test_identical_runs_decide_only_when_the_sign_test_would(replicates, verdict):
    row = judged(leads(0, replicates, b=0), compare=A_MINUS_B, expect="same")

    assert row["verdict"] == verdict


def test_what_the_run_lacks_leaves_a_claim_undecided_and_says_why():
    whole = made_up(lambda replicate, **_: replicate, method=["a", "b"], rates=["fine", "gp"])
    rows = {
        "no study other": judged(whole, study="other", expect="higher"),
        "does not use raf": judged(whole, "raf", expect="higher"),
        "no method 'c'": judged(whole, compare={"method": ["a", "c"]}, expect="higher"),
        "no factor beta": judged(whole, where={"beta": -2}, expect="higher"),
        "no rates 'gp'": judged(whole.where({"rates": ["fine"]}), expect="higher"),
        "only some targets": judged(replace(whole, some_targets=True), expect="higher"),
    }

    assert judged(whole, expect="higher")["verdict"] == YES
    for reason, row in rows.items():
        assert reason in row["measured"]
        assert (row["interval"], row["verdict"]) == ("", OPEN)


def test_ranks_and_ranges_are_taken_within_a_data_set():
    def auroc(method, p, replicate):
        return replicate + (method == "a") * (0.1 if replicate < 4 else -1) * int(p)

    results = made_up(auroc, method=["a", "b"], p=["1", "3"])

    wins, spread = (
        judged(results, measure=measure, given={"over": over}, compare=A_MINUS_B, expect="higher")
        for measure, over in (("auroc_rank", "method"), ("auroc_range", "p"))
    )

    assert float(wins["measured"]) == pytest.approx(3 / 4 - 1 / 4)
    assert float(spread["measured"]) == pytest.approx((0.2 * 3 + 2) / 4)


def one_real_fit(converged=True):
    """u raises v and lowers w, the soil raises u, and z has no link."""
    effects = {
        "u": {"soil": 1, "v": 0.3},
        "v": {"u": 0.99, "w": 0.05},
        "w": {"u": -0.97},
        "z": {"u": 0.01},
    }
    checks = tuple(Diagnostics(n, 0, 0, psrf, 1, converged) for n, psrf in ((10, 1.3), (20, 1.01)))
    fits = {
        target: TargetResult(tuple(of), Fit(np.abs(values), values, checks), 0.0)
        for target, of in effects.items()
        for values in [np.array(list(of.values()))]
    }
    outcome = Outcome({}, "a", Network("a", (*effects, "soil"), fits, {}), None, True)
    store = SimpleNamespace(
        outcomes=lambda rows: [outcome],
        table=lambda name: pd.DataFrame({"fit": "a", "cluster": [1, 3, 2, 1]}),
    )
    results = made_up(lambda **_: 0, 1, method=["a"])
    scores = results.scores.assign(unconverged=not converged)
    return replace(results, scores=scores, design=Design("timet", {}), store=store)


@pytest.mark.parametrize(
    ("measure", "given", "value"),
    [
        ("edge_probability", {"regulators": ["u"], "targets": ["v", "w"]}, 0.99),
        ("edge_probability", {"regulators": ["u"], "targets": ["v", "w"], "sign": -1}, 0.97),
        ("linked_species", {"threshold": 0.1}, 3),
        ("partners", {"threshold": 0.1, "species": "u"}, 2),
        ("positive_share", {"threshold": 0.1}, 2 / 3),
        ("psrf", {"iterations": 15}, 1.3),
        ("psrf", {"iterations": 40}, 1.01),
        ("cluster_count", {}, 3),
    ],
)
def test_the_measures_of_a_network(measure, given, value):
    assert measured(one_real_fit(), measure, given)["value"].item() == pytest.approx(value)


@pytest.mark.parametrize(
    ("converged", "about", "verdict"), [(True, 3, YES), (True, 9, NO), (False, 3, OPEN)]
)
def test_one_real_data_set_decides_by_its_value_if_it_converged(converged, about, verdict):
    row = judged(one_real_fit(converged), "timet", measure="cluster_count", about=about)

    assert (row["measured"], row["verdict"]) == ("3", verdict)


def test_the_paper_config_has_all_that_the_claims_name():
    config = yaml.safe_load((ROOT / "configs" / "paper.yaml").read_text("utf-8"))
    studies = make_workload(config, ROOT / "config.yaml").studies.values()
    settings = {study.name: study.settings for study in studies}

    for claim in published_claims():
        study = settings[claim.study]
        assert study.simulator == claim.simulator, claim.claim
        assert set(claim.measure) <= {*AREAS, *MEASURES}, claim.claim
        for factor, levels in claim.levels.items():
            offered = study.methods if factor == "method" else study.factors[factor]
            assert set(levels) <= set(map(level_spelling, offered)), claim.claim
