"""Which jobs run again after each kind of change. The methods here need no compiling."""

import json
import os
import shutil

import pytest
import yaml

from dependability.running import (
    copy_tree,
    grid_study,
    planned,
    rows,
    snakemake,
    write_config,
    write_series,
)
from tanglebank import __version__
from tanglebank.digests import file_digest
from tanglebank.workflow.config import make_workload
from tanglebank.workflow.salvage import write_partial_tables

METHODS = {"ggm": {}, "aracne": {}}
TABLES = ["results/genes/edges.tsv", "results/grid/scores.tsv"]
ANALYSIS = {"infer_ggm": 1, "infer_aracne": 1, "gather": 1}
STUDY = {"simulate": 1, "rates": 1, "infer_ggm": 1, "score_study": 1}


def arguments(folder, methods=METHODS, **study):
    config = write_config(
        folder,
        analyses={"genes": {"data": "genes.csv", "methods": methods}},
        studies={"grid": grid_study(methods=["ggm"], **study)},
    )
    return [*TABLES, *config]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A copy of the workflow with a finished run in it."""
    tree = copy_tree(tmp_path_factory.mktemp("finished"))
    write_series(tree / "genes.csv")
    snakemake(tree, *arguments(tree), tree=tree)
    return tree


@pytest.fixture
def tree(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "tree")


def jobs(tree, *extra, **changes):
    return planned(tree, *arguments(tree, **changes), *extra, tree=tree)


def edit(tree, module):
    with (tree / "workflow_scripts/tanglebank" / module).open("a") as source:
        source.write("# An edit.\n")


def test_nothing_reruns_for_what_changes_no_result(tree):
    (tree / "genes.csv").touch()
    edit(tree, "methods/lasso.py")
    edit(tree, "methods/registry.py")
    edit(tree, "drawing/style.py")
    assert jobs(tree) == {}


def test_choosing_one_study_reruns_nothing(tree):
    assert planned(tree, *arguments(tree)[1:], "--config", "only=grid", tree=tree) == {}


def test_a_changed_option_or_a_new_method_reruns_that_method_alone(tree):
    methods = {"ggm": {}, "aracne": {"regulators": ["g0", "g1"]}, "lasso": {}}
    assert jobs(tree, methods=methods) == {"infer_aracne": 1, "infer_lasso": 1, "gather": 1}


def test_changed_data_rerun_their_analysis(tree):
    write_series(tree / "genes.csv", seed=1)
    assert jobs(tree) == ANALYSIS


def test_the_same_values_in_another_file_or_by_an_edited_reader_are_not_fitted_again(tree):
    text = (tree / "genes.csv").read_text()
    (tree / "genes.csv").write_text("# A remark.\n" + text.replace(",", ";"))
    edit(tree, "data/table.py")
    assert planned(tree, TABLES[0], *arguments(tree)[2:], tree=tree) == {"gather": 1}


def test_renamed_data_are_not_fitted_again(tree):
    (tree / "genes.csv").rename(tree / "liver.csv")
    config = write_config(tree, analyses={"genes": {"data": "liver.csv", "methods": METHODS}})
    assert planned(tree, TABLES[0], *config, tree=tree) == {"gather": 1}


def test_results_can_be_kept_across_a_harmless_change(tree):
    edit(tree, "inference.py")
    assert jobs(tree, "--rerun-triggers", "mtime") == {}


def test_an_edited_plug_in_runs_again(tmp_path):
    write_series(tmp_path / "genes.csv")
    (tmp_path / "mypkg").mkdir()
    (tmp_path / "mypkg/mine.py").write_text(
        "from mypkg import level\ndef f(pairs, **_):\n    return pairs.assign(score=level.SCORE)\n"
    )
    config = write_config(tmp_path, data="genes.csv", methods={"my": {"function": "mypkg.mine:f"}})
    for score in ("0.5", "0.25"):
        (tmp_path / "mypkg/level.py").write_text(f"SCORE = {score}\n")
        snakemake(tmp_path, TABLES[0], *config, env=os.environ | {"PYTHONPATH": str(tmp_path)})
        assert {row[3] for row in rows(tmp_path / TABLES[0])} == {score}


def test_more_replicates_rerun_their_study(tree):
    assert jobs(tree, replicates=3) == STUDY


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("methods/aracne.py", {"infer_aracne": 1, "gather": 1}),
        ("simulate/piecewise.py", STUDY),
        ("evaluate/outcomes.py", {"gather": 1, "score_study": 1}),
    ],
)
def test_edited_code_reruns_what_uses_it(tree, module, expected):
    edit(tree, module)
    assert jobs(tree) == expected


def test_a_forced_rule_reruns_with_what_follows(tree):
    assert jobs(tree, "--forcerun", "infer_aracne") == {"infer_aracne": 1, "gather": 1}


def test_without_snakemakes_records_just_the_changed_work_reruns(tree):
    shutil.rmtree(tree / ".snakemake")
    write_series(tree / "genes.csv", seed=1)
    assert jobs(tree) == ANALYSIS


def test_results_replaced_from_another_directory_are_remade(tmp_path):
    write_series(tmp_path / "genes.csv")
    edges = tmp_path / "out" / "edges.tsv"
    config = [
        edges,
        "--config",
        f"data={tmp_path}/genes.csv",
        f"outdir={edges.parent}",
        "methods=hbr",
    ]

    def run(directory, *options):
        snakemake(tmp_path, "--directory", directory, *config, "methods=ggm", *options)
        return edges.read_bytes()

    first = run("here")
    assert run("there", "rates=central") != first
    assert run("here") == first


@pytest.mark.parametrize("name", ["networks.npz", "provenance.json"])
def test_a_deleted_result_is_written_again(tree, name):
    (tree / "results/genes" / name).unlink()
    whole_run = planned(tree, *arguments(tree)[len(TABLES) :], tree=tree)
    assert (whole_run["gather"], whole_run["infer_ggm"]) == (1, 0)


def test_fits_of_earlier_data_stay_out_of_a_partial_table(tree, monkeypatch):
    def partial_tables():
        plan = make_workload(yaml.safe_load((tree / "run.yaml").read_text()), tree / "config.yaml")
        return write_partial_tables(plan.analyses["results/genes"])

    monkeypatch.chdir(tree)
    (tree / "results/genes/fits/aracne/block_1.npz").unlink()
    assert len(partial_tables()) == 1
    write_series(tree / "genes.csv", seed=1)
    assert partial_tables() == []


def test_provenance_names_the_inputs_and_settings(finished):
    analysis, study = (
        json.loads((finished / "results" / name / "provenance.json").read_text())
        for name in ("genes", "grid")
    )
    assert analysis["format"] == study["format"] == 2
    assert analysis["sha256"] == {"data": file_digest(finished / "genes.csv")}
    assert analysis["methods"]["aracne"]["seed"] == study["seed"] == 1
    assert analysis["versions"]["tanglebank"] == __version__
    assert analysis["code"]["ggm"] == study["code"]["ggm"] != analysis["code"]["aracne"]
    assert study["levels"] == {"noise_sd": [0.5, 2], "replicate": [1, 2]}
