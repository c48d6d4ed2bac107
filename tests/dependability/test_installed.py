"""The workflow in environments of its own, away from the checkout."""

import re
import shutil
import sys
import tomllib

import pytest
import yaml

from dependability.running import (
    OBEYING_PERMISSIONS,
    ROOT,
    copy_tree,
    execute,
    grid_study,
    rows,
    snakemake,
    write_config,
    write_series,
)

PINS = ROOT / "envs/requirements.txt"


def wheel(source):
    # `build` makes the sdist, and then the wheel from that.
    execute([sys.executable, "-m", "build"], source)
    return next(source.glob("dist/*.whl"))


def git_url(source):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--message", "All"]):
        execute([*git, *step], source)
    return f"git+{source.as_uri()}"


@pytest.mark.deployment
@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_installed_command_runs_from_a_read_only_tree(tmp_path, package, monkeypatch):
    if package is wheel:
        # The other may load the kernels of earlier tests.
        monkeypatch.setenv("TANGLEBANK_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source, venv, work = copy_tree(tmp_path / "source"), tmp_path / "an env", tmp_path / "my work"
    execute([sys.executable, "-m", "venv", venv], tmp_path)
    execute([venv / "bin/pip", "install", "--constraint", PINS, package(source)], tmp_path)
    shutil.rmtree(source)
    execute(["chmod", "-R", "a-w", venv], tmp_path)
    work.mkdir()
    write_series(work / "my genes.csv")
    tanglebank = [*OBEYING_PERMISSIONS, venv / "bin/tanglebank", "--cores", "2"]

    try:
        printed = execute([*tanglebank, "--config", "data=my genes.csv"], work)
        paper = execute([*tanglebank, "--dry-run", "--configfile", "configs/paper.yaml"], work)
    finally:
        execute(["chmod", "-R", "u+w", venv], tmp_path)
        shutil.rmtree(venv)

    assert "share/tanglebank/profiles/default" in printed
    assert len(rows(work / "results/my genes/edges.tsv")) == 6
    assert (work / "results/my genes/report.html").exists()
    assert "results/paper/clock/scores.tsv" in paper


@pytest.mark.deployment
@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not on PATH")
def test_a_run_in_the_conda_environment_gives_the_same_scores(tmp_path):
    config = write_config(tmp_path, studies={"grid": grid_study()})
    snakemake(tmp_path, "--until", "score_study", *config, "--config", "outdir=plain")
    printed = snakemake(tmp_path, "--sdm", "conda", *config, "--config", "outdir=conda")
    shutil.rmtree(tmp_path / ".snakemake/conda")

    assert "Activating conda environment" in printed
    assert rows(tmp_path / "conda/grid/scores.tsv") == rows(tmp_path / "plain/grid/scores.tsv")
    assert (tmp_path / "conda/report.html").exists()


def test_the_conda_environment_pins_every_dependency_as_the_requirements_do():
    def name(requirement):
        return re.match(r"[\w-]+", requirement)[0].lower()

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = set(map(name, project["dependencies"]))
    conda = yaml.safe_load((ROOT / "envs/tanglebank.yaml").read_text())["dependencies"][-1]["pip"]
    assert needed <= set(map(name, conda))
    assert set(conda) <= set(PINS.read_text().split())
