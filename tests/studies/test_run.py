"""One run of the workflow on small studies, with the kinds of figure that need its files."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tanglebank.studies.claims.claim import published_claims
from tanglebank.studies.claims.measures import edge_correlation
from tanglebank.workflow.config import make_workload
from tanglebank.workflow.figures import StudyFiles, study_results

ROOT = Path(__file__).parents[2]
STUDIES = {
    "genes": {
        "simulator": "clock",
        "description": "Rates <b>and</b> priors",
        "factors": {"rates": ["coarse", "forward"], "fan_in": [1, 3]},
        "replicates": 2,
        "methods": ["hbr"],
        "split": "fan_in",
        "figures": {
            "trajectories": {},
            "curves": {"colour": "rates"},
            "calibration": {},
            "paired": {"compare": "fan_in", "focus": 3.0},
            "convergence": {},
        },
    },
    # It extends the default study of this name, so one of the sources' claims can be measured.
    "synth_bram": {
        "simulator": "synth_bram",
        "settings": {"species": 4, "size": 12, "cuts": [5], "noise_sd": 0.1},
        "factors": {"seed": [1, 2]},
        "replicates": 2,
        "methods": ["bram"],
        "options": {"autocorrelation": False, "max_iterations": 1000},
        "figures": {
            "segments": {"examples": 1},
            "convergence": {},
            "agreement": {"compare": "seed", "focus": 1},
        },
    },
    "web": {
        "simulator": "food_web",
        "settings": {"size": 8, "steps": 100, "predation": "weak"},
        "factors": {"autocorrelation": [True, False]},
        "methods": ["ggm"],
        "figures": {"fields": {"where": {"autocorrelation": True}}, "network": {}},
    },
}


def snakemake(folder, *arguments, studies=STUDIES):
    (folder / "studies.yaml").write_text(yaml.safe_dump({"studies": studies}, sort_keys=False))
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]
    command += [*arguments, "--configfile", "studies.yaml"]
    return subprocess.run(command, capture_output=True, text=True, cwd=folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    run = snakemake(folder)
    assert run.returncode == 0, run.stderr
    return folder


@pytest.fixture(scope="module")
def page(folder):
    return (folder / "results" / "report.html").read_text("utf-8")


def test_the_report_holds_every_figure_that_was_written(folder, page):
    assert {f"{path.parts[-3]}/{path.stem}" for path in folder.glob("results/*/figures/*.svg")} == {
        *(
            "genes/trajectories",
            "genes/curves",
            "genes/calibration",
            "genes/paired",
            "web/fields.1",
            "web/network.1",
            "web/network.2",
        ),
        *("synth_bram/segments.1", "synth_bram/convergence", "synth_bram/agreement"),
    }
    assert re.findall(r'src="(\w+):', page) == ["data"] * 10
    assert "Rates &lt;b&gt;and&lt;/b&gt; priors" in page
    assert "Left out, since no method in this run used Markov chains." in page


def test_the_statistics_are_those_of_the_scores(folder):
    scores, paired = (
        pd.read_csv(folder / "results" / "genes" / name, sep="\t")
        for name in ("scores.tsv", "paired.tsv")
    )

    means = scores.groupby("fan_in")["auroc"].mean()
    assert paired.at[0, "difference"] == pytest.approx(means[3] - means[1])
    assert paired.loc[0, ["focus", "fan_in", "runs", "pairs"]].tolist() == [3, 1, 2, 4]


def test_each_row_of_the_scores_leads_to_its_own_network(folder, monkeypatch):
    monkeypatch.chdir(folder)
    plan = make_workload({"studies": STUDIES}, ROOT / "config.yaml")
    files, rows = StudyFiles(plan.studies["results/genes"]), [6, 0, 3, 5]

    areas = [outcome.curves.auroc for outcome in files.outcomes(rows)]

    assert areas == pytest.approx(files.scores().loc[rows, "auroc"].tolist())
    assert len(set(areas)) == len(rows)


def test_clear_cuts_are_found_where_they_are(page):
    on, off = re.search(r"seed 1 ([\d.]+) on true ones and ([\d.]+) elsewhere", page).groups()

    assert float(on) > 0.9
    assert float(off) < 0.05


def test_every_claim_has_a_row_in_the_report(folder, page):
    claims = pd.read_csv(folder / "results" / "claims.tsv", sep="\t")

    assert list(claims)[:6] == ["claim", "source", "published", "measured", "interval", "verdict"]
    assert len(claims) == len(published_claims())
    (cuts,) = claims.dropna(subset="interval").itertuples()
    assert "true change-points" in cuts.claim
    assert float(cuts.measured) > 0.9
    assert set(claims.drop(cuts.Index)["verdict"]) == {"undecided"}
    assert "Claims" in re.findall("<h2>(.*)</h2>", page)
    assert f"<td>{cuts.claim}</td><td>{cuts.verdict}</td>" in page


def test_two_seeds_give_correlated_edges(folder, monkeypatch):
    monkeypatch.chdir(folder)
    plan = make_workload({"studies": STUDIES}, ROOT / "config.yaml")

    rows = edge_correlation(study_results(plan.studies["results/synth_bram"]), over="seed")

    assert rows["replicate"].tolist() == ["1", "2"]
    assert rows["value"].between(0.9, 1, inclusive="neither").all()


def test_snakemakes_own_report_has_the_page(folder):
    run = snakemake(folder, "--report", "run.html")

    assert run.returncode == 0, run.stderr
    assert "results/report.html" in (folder / "run.html").read_text("utf-8")


def test_a_changed_figure_is_redrawn_and_nothing_is_refitted(folder):
    studies = STUDIES | {"web": STUDIES["web"] | {"figures": ["box"]}}

    run = snakemake(folder, "--dry-run", studies=studies)

    rules = re.findall(r"rule (\w+):", run.stdout + run.stderr)
    assert sorted(rules) == ["all", "draw_study", "judge_claims", "report_studies"]


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("web/edges.tsv", "study_details"),
        ("genes/paired.tsv", "draw_study"),
        ("web/provenance.json", "score_study"),
    ],
)
def test_a_deleted_result_is_written_again(folder, name, rule):
    result = folder / "results" / name
    result.rename(aside := folder / result.name)

    run = snakemake(folder, "--dry-run")

    aside.rename(result)
    assert rule in re.findall(r"rule (\w+):", run.stdout + run.stderr)
    assert "infer_" not in run.stdout + run.stderr


def test_a_faulty_figure_stops_the_run_before_any_job(tmp_path):
    run = snakemake(tmp_path, studies={"web": STUDIES["web"] | {"figures": ["boxes"]}})

    assert run.returncode == 1
    assert "tanglebank: study 'web', figure 'boxes': there is no `kind`" in run.stderr
    assert not (tmp_path / "results").exists()
