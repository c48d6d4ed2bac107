from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from studies.made_up import chapter_of, html_of, made_up, pictures_of
from tanglebank.evaluate.curves import ranking_curves
from tanglebank.studies.figures.chains import converged_by_iteration
from tanglebank.studies.figures.curves import STEPS, mean_curve
from tanglebank.studies.statistics import true_boundaries

pytestmark = pytest.mark.filterwarnings("ignore:vert:DeprecationWarning:seaborn")

GAIN = {"low": 0.1, "high": -0.2}


def crossing(method, noise, replicate):
    """Replicates differ far more than methods, so only a paired test can tell `a` from `b`."""
    return replicate + (method == "a") * (GAIN[noise] + 0.001 * (replicate - 2.5))


@pytest.fixture
def results():
    return made_up(crossing, noise=["low", "high"], method=["a", "b"])


@pytest.mark.parametrize(
    "entry", [{"kind": "paired", "by": "noise"}, {"kind": "bland_altman", "panels": "noise"}]
)
def test_fits_are_paired_by_their_levels_whatever_the_order_of_rows(results, entry):
    shuffled = replace(results, scores=results.scores.sample(frac=1, random_state=1))

    chapter = chapter_of(shuffled, focus="a", **entry)

    tests = chapter.tables["paired"].set_index("noise")
    assert tests["difference"].to_dict() == pytest.approx(GAIN)
    assert "a against b: higher at noise low (+0.100). Lower at noise high" in html_of(chapter)


def test_fits_of_one_run_count_once(results):
    test = chapter_of(results, kind="paired", focus="b").tables["paired"].iloc[0]
    mean = chapter_of(results, kind="box").tables["means"].iloc[1]

    assert test[["difference", "runs", "pairs"]].tolist() == pytest.approx([0.05, 4, 8])
    # Student's t with 3 degrees of freedom, and the standard error of 1, 2, 3, 4.
    assert mean["high"] == pytest.approx(2.5 + 3.182446 * (5 / 12) ** 0.5)


def test_the_method_that_moves_less_is_the_more_robust():
    def auroc(method, p, replicate):
        return 0.9 - float(p) * {"steady": 0.1, "shaky": 0.3 + 0.01 * replicate}[method]

    results = made_up(auroc, p=["0", "0.5", "1"], method=["steady", "shaky"])

    chapter = chapter_of(results, kind="robustness", over="p", focus="steady")

    assert chapter.tables["paired"].at[0, "difference"] == pytest.approx(-0.225)
    assert "steady is more robust to p than shaky" in html_of(chapter)


def test_captions_name_the_extremes(results):
    sweep = html_of(chapter_of(results, kind="sweep", over="noise"))
    anova = html_of(chapter_of(results, kind="anova"))

    assert "highest 2.600 (a, noise low), lowest 2.300 (a, noise high)" in sweep
    assert "method has no clear effect" in anova
    assert "highest 2.500 (b), lowest 2.450 (a)" in anova


@pytest.mark.parametrize(
    ("subset", "entry", "reason"),
    [
        ({"method": ["b"]}, {"kind": "paired", "focus": "a"}, "no method among"),
        ({"method": ["a"]}, {"kind": "bland_altman", "focus": "a"}, "no other method"),
        ({"replicate": ["1"]}, {"kind": "paired", "focus": "a"}, "needs two simulated runs"),
        ({"noise": ["low"]}, {"kind": "sweep", "over": "noise"}, "only one level of noise"),
        ({"noise": ["low"]}, {"kind": "robustness", "over": "noise", "focus": "a"}, "one level"),
        ({"noise": ["low"]}, {"kind": "box", "where": {"noise": "high"}}, "no noise among"),
        ({"noise": ["low"], "method": ["a"]}, {"kind": "anova"}, "no factor has two levels"),
        ({"noise": ["low"], "replicate": ["1"]}, {"kind": "anova"}, "more replicates"),
        ({}, {"kind": "box", "colour": "theta"}, "does not suit this study"),
    ],
)
def test_a_figure_that_a_subset_cannot_have_is_left_out(results, subset, entry, reason):
    chapter = chapter_of(results.where(subset), **entry)

    (sentence,) = chapter.section.blocks[-1].blocks
    assert sentence.startswith("Left out, since")
    assert reason in sentence
    assert all(table.empty for table in chapter.tables.values())


@pytest.mark.parametrize("entry", [{"kind": "box"}, {"kind": "sweep", "over": "noise"}])
def test_one_replicate_is_drawn_without_intervals(results, entry):
    chapter = chapter_of(results.where({"replicate": ["1"]}), **entry)

    assert len(pictures_of(chapter)) == 1
    assert chapter.tables["means"]["low"].isna().all()


def texts_in(chapter):
    return set(ElementTree.fromstring(pictures_of(chapter)[0].svg).itertext())


def test_unconverged_fits_are_marked_everywhere(results):
    assert "did not converge" not in html_of(chapter_of(results, kind="box"))
    results.scores.loc[0, "unconverged"] = True

    chapter = chapter_of(results, kind="box")

    assert {"a *", "b"} <= texts_in(chapter)
    assert "did not converge: a in 1 of 8." in html_of(chapter)
    assert "Not converged: 1 of 16 fits." in pictures_of(chapter)[0].caption
    assert chapter.tables["means"]["unconverged"].tolist() == [1, 0]


def test_users_text_stays_text():
    names = ["<script>x</script>", r"$\frac$", "_hidden"]
    results = made_up(lambda replicate, **_: replicate, gene=names, method=["a"])

    chapter = chapter_of(results, kind="box", colour="gene", title=names[0])

    assert set(names) <= texts_in(chapter)
    assert names[0] not in html_of(chapter)
    assert "<h3>&lt;script&gt;x" in html_of(chapter)


def test_a_mean_curve_has_the_mean_area():
    rng = np.random.default_rng(1)
    is_true = np.arange(40) < 12
    curves = [ranking_curves((rng.random(40) + gap * is_true).round(1), is_true) for gap in (0, 1)]

    area = np.trapezoid(mean_curve(each.roc for each in curves), STEPS)

    assert area == pytest.approx(np.mean([each.auroc for each in curves]), abs=0.003)


def test_a_target_that_stopped_early_stays_converged():
    rows = [("a", 100, True), ("b", 100, False), ("b", 200, False), ("b", 300, True)]
    history = pd.DataFrame(rows, columns=["target", "iterations", "converged"]).assign(fit=0)

    assert converged_by_iteration(history).mean(axis=1).tolist() == [0.5, 0.5, 1]


def test_true_boundaries_run_between_segments():
    sites = [(x, y, int(x == 3 and y == 1)) for x in (1, 2, 3) for y in (1, 2)]

    lines = true_boundaries(pd.DataFrame(sites, columns=["x", "y", "segment"]))

    assert len(lines) == 7
    parted = lines[lines.pop("probability") == 1]
    assert parted.to_numpy().tolist() == [[2.5, 0.5, 2.5, 1.5], [2.5, 1.5, 3.5, 1.5]]
