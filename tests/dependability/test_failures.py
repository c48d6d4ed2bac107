"""Runs that fail, collide or are killed."""

import fcntl
import os
import resource
import signal
import subprocess
import time

import pytest

from dependability.running import (
    OBEYING_PERMISSIONS,
    TIMEOUT,
    command,
    copy_tree,
    execute,
    rows,
    snakemake,
    write_series,
)
from tanglebank.errors import InputError
from tanglebank.workflow.analysis import AnalysisRequest

RUN = ["out/edges.tsv", "--config", "data=genes.csv", "outdir=out", "methods=ggm"]


@pytest.fixture
def folder(tmp_path):
    write_series(tmp_path / "genes.csv")
    (tmp_path / "out").mkdir()
    return tmp_path


def test_one_methods_failure_leaves_the_others_to_finish(folder):
    tree = copy_tree(folder / "tree")
    with (tree / "workflow_scripts/tanglebank/methods/aracne.py").open("a") as source:
        source.write("Aracne.fit = lambda *_: 1 / 0\n")

    first = ["--prioritize", "out/fits/aracne/block_1.tsv"]
    snakemake(folder, *first, *RUN[1:], "methods=aracne,ggm", tree=tree, succeeds=False)

    assert "ZeroDivisionError" in (folder / "out/fits/aracne/block_1.log").read_text()
    assert len(rows(folder / "out/fits/ggm/block_1.tsv")) == 6
    assert not (folder / "out/edges.tsv").exists()


def test_a_folder_that_another_run_holds_is_refused(folder):
    with (folder / "out/.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        printed = snakemake(folder, *RUN, succeeds=False)
    assert "tanglebank: Another run is writing to out." in printed
    assert "Traceback" not in printed
    assert not (folder / "out/fits").exists()


def test_a_write_that_runs_out_of_room_leaves_no_file(folder):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    write_series(folder / "genes.csv", genes=50)
    # With the limit, numba and Python must not be the ones to write.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    printed = snakemake(folder, *RUN, succeeds=False, preexec_fn=limit_files, env=environment)

    assert "tanglebank: [Errno 27] File too large" in printed
    assert {path.name for path in (folder / "out/fits/ggm").iterdir()} == {"block_1.log", ".stamps"}
    assert not (folder / "out/edges.tsv").exists()


def test_an_unwritable_folder_is_refused(folder):
    (folder / "out").chmod(0o555)
    printed = execute([*OBEYING_PERMISSIONS, *command(*RUN)], folder, succeeds=False)
    assert "out is not a folder that can be written to" in printed
    assert not any((folder / "out").iterdir())


def test_data_that_change_during_a_run_are_refused(folder):
    analysis = AnalysisRequest("genes", "out", {"data": str(folder / "genes.csv")}).checked()
    write_series(folder / "genes.csv", seed=1)
    with pytest.raises(InputError, match="changed during the run"):
        analysis.read()


@pytest.mark.deployment
def test_a_killed_run_finishes_on_restart(folder):
    write_series(folder / "genes.csv", genes=8)
    config = ["--config", "data=genes.csv", "sampler=mcmc", "max_iterations=100", "block_size=1"]
    snakemake(folder, *config, "outdir=calm", cores=2)

    run = subprocess.Popen(
        command(*config, "outdir=out", cores=2), cwd=folder, start_new_session=True
    )
    try:
        deadline = time.monotonic() + TIMEOUT
        while not any(folder.glob("out/fits/hbr/*.npz")):
            assert run.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.01)
    finally:
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    assert not (folder / "out/edges.tsv").exists()

    snakemake(folder, *config, "outdir=out", cores=2)

    assert (folder / "out/edges.tsv").read_bytes() == (folder / "calm/edges.tsv").read_bytes()
    assert "Nothing to be done" in snakemake(folder, *config, "outdir=out")
