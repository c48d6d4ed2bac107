"""A real SLURM of one node, in a network namespace that has only loopback."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

import tanglebank as tb
from dependability.running import (
    ROOT,
    command,
    execute,
    grid_study,
    rows,
    snakemake,
    study_edges,
    write_config,
    write_series,
)

pytestmark = [
    pytest.mark.deployment,
    pytest.mark.skipif(
        os.geteuid() != 0 or not shutil.which("slurmctld"), reason="needs root and slurm-wlm"
    ),
]
SCRIPTS = Path(__file__).parent / "slurm"
PROFILE = [
    *("--profile", ROOT / "profiles/slurm"),
    # The test cluster keeps no accounts, and its jobs end in seconds.
    *("--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "1"),
    *("--seconds-between-status-checks", "1"),
]
IMPORTER = f"""
rule tidy:
    input: "raw.csv"
    output: "genes.csv"
    localrule: True
    shell: "cp {{input}} {{output}}"

module tanglebank:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: dict(data="genes.csv", outdir="out", methods="kinetic", max_iterations=100)

use rule * from tanglebank
"""


@pytest.fixture
def cluster():
    """The start of a command that runs beside the cluster."""
    # Not under pytest's folder: munge wants a short path that everyone can reach.
    with tempfile.TemporaryDirectory() as state:
        namespace = f"slurm-{Path(state).name}"
        inside = ["ip", "netns", "exec", namespace, "env", f"SLURM_CONF={state}/slurm.conf"]
        try:
            execute(["bash", SCRIPTS / "up.sh", state, namespace], state)
            yield [*inside, f"PATH={state}/bin:{os.environ['PATH']}"]
        finally:
            execute(["bash", SCRIPTS / "down.sh", state, namespace], state)


def test_the_cluster_gives_the_tables_of_a_local_run(tmp_path, cluster):
    folder = tmp_path / "my work"
    folder.mkdir()
    write_series(folder / "Ann's genes, 1.csv")
    config = write_config(
        folder,
        analyses={"genes": {"data": "Ann's genes, 1.csv", "methods": ["ggm"]}},
        studies={"grid": grid_study(split="noise_sd")},
    )
    local, submitted = folder / "local", folder / "on $SLURM"
    snakemake(folder, *config, "--config", "outdir=local")
    run = command(*PROFILE, *config, "--config", f"outdir={submitted.name}", cores=None)

    execute([*cluster, *run], folder)

    assert rows(submitted / "grid/scores.tsv") == rows(local / "grid/scores.tsv")
    assert study_edges(submitted / "grid") == study_edges(local / "grid")
    assert (submitted / "genes/edges.tsv").read_bytes() == (local / "genes/edges.tsv").read_bytes()
    jobs = execute([*cluster, "squeue", "-h", "--states=all", "--format=%T %C %m %k"], folder)
    rules = re.findall(r"^COMPLETED 1 \d{4}M rule_(\w+)", jobs, re.MULTILINE)
    assert len(rules) == len(jobs.splitlines()), jobs
    # The three quick fits shared an allocation, and the gathering rules needed none.
    assert sum("infer_ggm" in rule for rule in rules) == 1, jobs
    assert not any("gather" in rule or "score" in rule for rule in rules), jobs


def test_a_module_is_submitted_once_its_data_are_made_and_chains_get_cpus(tmp_path, cluster):
    write_series(tmp_path / "raw.csv")
    (tmp_path / "Snakefile").write_text(IMPORTER)
    run = [sys.executable, "-m", "snakemake", *PROFILE, "--cores", "2", "out/edges.tsv"]

    execute([*cluster, *run], tmp_path)

    jobs = execute([*cluster, "squeue", "-h", "--states=all", "--format=%T %C %k"], tmp_path)
    assert re.findall(r"COMPLETED (\d) \S*infer_kinetic", jobs) == ["2"], jobs
    expected = tb.infer(tb.read_series(tmp_path / "raw.csv"), "kinetic", max_iterations=100)
    assert tb.load(tmp_path / "out").edges.equals(expected.edges)


def test_blocks_follow_their_shared_stage(tmp_path, cluster):
    write_series(tmp_path / "genes.csv", genes=120)
    config = ["data=genes.csv", "outdir=out", "methods=regulon", "block_size=60"]

    execute(
        [*cluster, *command(*PROFILE, "out/edges.tsv", "--config", *config, cores=None)], tmp_path
    )

    jobs = execute([*cluster, "squeue", "-h", "--states=COMPLETED", "--format=%k"], tmp_path)
    assert sorted(re.findall("share_stage|infer_regulon", jobs)) == ["infer_regulon", "share_stage"]
    expected = tb.infer(tb.read_series(tmp_path / "genes.csv"), "regulon")
    assert tb.load(tmp_path / "out").edges.equals(expected.edges)


def test_text_that_snakemake_would_garble_is_not_submitted(tmp_path, cluster):
    write_series(tmp_path / "genes.csv")
    for outdir in ("a, b", "Ann's"):
        run = command(*PROFILE, "--config", "data=genes.csv", f"outdir={outdir}", cores=None)
        assert "Snakemake cannot pass" in execute([*cluster, *run], tmp_path, succeeds=False)
    assert execute([*cluster, "squeue", "-h", "--states=all"], tmp_path) == ""
