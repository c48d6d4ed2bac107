"""The workflow as users run it, on one file."""

import os
import shutil
import subprocess
import sys
from operator import attrgetter, methodcaller
from pathlib import Path

import pandas as pd
import pytest
import yaml

import tanglebank as tb
from examples import TRUTH, patchy_survey_table, series_table
from tanglebank.data import read_edges

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my work"
    folder.mkdir()
    series_table().to_csv(folder / "genes.csv", index=False)
    TRUTH.to_csv(folder / "truth.csv", index=False)
    return folder


def snakemake(folder, *settings, configfile=None):
    command = [sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE, "--cores", "2"]
    if configfile:
        (folder / "mine.yaml").write_text(yaml.safe_dump(configfile, sort_keys=False))
        command += ["--configfile", "mine.yaml"]
    command += ["--config", *settings] if settings else []
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, env=os.environ | {"PATH": path}
    )


def read(path):
    return pd.read_csv(path, sep="\t")


def test_a_series_gives_the_edges_of_python_with_scores_and_a_report(folder):
    run = snakemake(
        folder,
        "data=genes.csv",
        "truth=truth.csv",
        "inputs=D",
        "fan_in=2",
        "methods=hbr,ggm,ensemble",
    )
    assert run.returncode == 0, run.stderr
    edges, series = (
        read(folder / "results/genes/edges.tsv"),
        tb.read_series(folder / "genes.csv", inputs="D"),
    )
    expected = {"hbr": tb.infer(series, "hbr", fan_in=2), "ggm": tb.infer(series, "ggm")}
    expected["ensemble"] = tb.infer(series, "ensemble", members=list(expected.values()))
    for method, network in expected.items():
        written = edges[edges.method == method].drop(columns="method").reset_index(drop=True)
        pd.testing.assert_frame_equal(written, network.edges, check_exact=True, check_dtype=False)
        pd.testing.assert_frame_equal(
            tb.load(folder / "results/genes", method).edges, network.edges
        )
    assert read(folder / "results/genes/scores.tsv").set_index("method").auroc["hbr"] == 1
    assert "ensemble" in (folder / "results/genes/report.html").read_text()

    before = (folder / "results/genes/edges.tsv").read_bytes()
    series_table(seed=1).to_csv(folder / "other.csv", index=False)
    refused = snakemake(folder, "data=other.csv", "outdir=results/genes")
    assert "holds the results of other data" in refused.stderr
    assert (folder / "results/genes/edges.tsv").read_bytes() == before


def test_a_survey_gets_a_job_per_target_maps_and_marks_on_unconverged_targets(folder):
    patchy_survey_table().rename(columns={"B": "=SUM(A1)"}).to_csv(
        folder / "plots.csv", index=False
    )
    analysis = {
        "data": "plots.csv",
        "environment": ["D"],
        "methods": ["bramp"],
        "max_iterations": 100,
        "chains": 2,
    }
    run = snakemake(folder, configfile={"analyses": {"moor": analysis}})
    assert run.returncode == 0, run.stderr
    results = folder / "results/moor"
    assert len(list(results.glob("fits/bramp/*.tsv"))) == 3
    edges, convergence = read(results / "edges.tsv"), read(results / "convergence.tsv")
    assert set(edges.target) == {"'=SUM(A1)", "A", "C"}
    assert set(read_edges(results / "edges.tsv").target) == {"=SUM(A1)", "A", "C"}
    assert (
        set(edges.target[~edges.converged])
        == set(convergence.target[~convergence.converged])
        != set()
    )
    assert len(read(results / "boundaries.tsv")) == 3 * 2 * 9 * 10
    assert (
        read(results / "coefficients.tsv")
        .query("regulator == 'C' and target == 'A'")
        .coefficient.mean()
        < 0
    )

    # Format 1 had the same tables, and they alone open it.
    network, record = tb.load(results), (results / "provenance.json").read_text()
    shutil.copytree(results, folder / "old", ignore=shutil.ignore_patterns("*.npz"))
    (folder / "old/provenance.json").write_text(record.replace('"format": 2', '"format": 1'))
    old, c_on_a = tb.load(folder / "old"), methodcaller("coefficients", "C", "A")
    for table in (attrgetter("convergence"), attrgetter("boundaries"), c_on_a):
        pd.testing.assert_frame_equal(table(old), table(network), check_dtype=False)
    pd.testing.assert_frame_equal(old.edges, network.edges[old.edges.columns])

    deleted = [results / name for name in ("boundaries.tsv", "figures/network.svg")]
    before = [path.read_bytes() for path in deleted]
    for path in deleted:
        path.unlink()
    run = snakemake(folder, configfile={"analyses": {"moor": analysis}})
    assert [path.read_bytes() for path in deleted] == before
    assert "infer_" not in run.stderr


def test_a_failing_plug_in_shows_its_log_and_leaves_the_other_results(folder):
    (folder / "mine.py").write_text("def method(**_):\n    raise KeyError('my own fault')\n")
    config = {
        "data": "genes.csv",
        "truth": "truth.csv",
        "methods": {"mine": {"function": "mine.py:method"}, "hbr": {}},
    }
    run = snakemake(folder, configfile=config)
    assert run.returncode != 0
    assert "KeyError: 'my own fault'" in run.stderr
    assert read(folder / "results/genes/scores.partial.tsv").method.tolist() == ["hbr"]

    fitted = next(folder.glob("results/genes/fits/hbr/*.tsv")).stat().st_mtime_ns
    (folder / "mine.py").write_text("def method(pairs, **_):\n    return pairs.assign(score=1)\n")
    assert snakemake(folder, configfile=config).returncode == 0
    assert read(folder / "results/genes/scores.tsv").auroc.tolist() == [0.5, 1]
    assert next(folder.glob("results/genes/fits/hbr/*.tsv")).stat().st_mtime_ns == fitted
    assert not list(folder.glob("results/genes/*.partial.tsv"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["data=absent.csv"], "absent.csv"),
        (["data=texts.csv"], "'high' is not a number"),
        (["data=genes.csv", "kind=survey"], "`coordinates`"),
        (["data=genes.csv", "inputs=Q"], "'Q'"),
        (["data=genes.csv", "methods=hbr,brmap"], "no method 'brmap'"),
        (["data=genes.csv", "fanin=2"], "'fanin' (did you mean 'fan_in'?)"),
        (["data=genes.csv", "truth=genes.csv"], "genes.csv"),
        (["outdri=elsewhere"], "'outdri' (did you mean 'outdir'?)"),
    ],
)
def test_a_fault_gets_one_short_message_and_no_output(folder, settings, cause):
    table = series_table().astype({"B": object})
    table.loc[4, "B"] = "high"
    table.to_csv(folder / "texts.csv", index=False)
    run = snakemake(folder, *settings)
    assert run.returncode != 0
    assert cause in run.stderr
    assert len(run.stderr.splitlines()) <= 2
    assert not (folder / "results").exists()


def test_a_file_that_cannot_be_had_is_named_and_leaves_the_other_studies(tmp_path):
    (tmp_path / "empty").mkdir()
    studies = {
        "presences": {"simulator": "harris", "methods": ["correlation"]},
        "grid": {"simulator": "synth_bram", "methods": ["correlation"]},
    }
    config = {"published_dir": "empty", "studies": studies, "only": list(studies)}
    run = snakemake(tmp_path, configfile=config)
    assert run.returncode != 0
    assert "Put https://" in run.stderr
    assert "Traceback" not in run.stderr
    assert (tmp_path / "results/grid/scores.tsv").is_file()
