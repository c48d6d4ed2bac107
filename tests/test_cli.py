"""The command, as it is typed."""

import os
import pty
import re
import signal
import subprocess
import sys

import pytest

from dependability.running import TIMEOUT, rows, write_series
from tanglebank import InputError, __version__
from tanglebank.cli import parse

COMMAND = [sys.executable, "-c", "from tanglebank.cli import main; main()"]
PLUG_INS = """
import os, signal, time
from tanglebank.mcmc.progress import Progress

def divides(data, rates, pairs, seed):
    return 1 / 0

def dies(data, rates, pairs, seed):
    os.kill(os.getpid(), signal.SIGKILL)

def waits(data, rates, pairs, seed):
    progress = Progress("waiting", 4)
    progress.step(2)
    while not os.path.exists("go on"):
        time.sleep(0.05)
    return pairs.assign(score=1)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_series(tmp_path / "genes.csv")
    (tmp_path / "mine.py").write_text(PLUG_INS)
    return tmp_path


def tanglebank(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=TIMEOUT)


@pytest.mark.parametrize(
    "value", ["-", "?", "#DIV/0!", "2027_01_04", "007", "1e3", "False", "a: b", "a=b", "'x'", "[x"]
)
def test_a_value_arrives_as_typed(value):
    assert parse(["a=b.csv", f"x={value}"]).settings == {"data": "a=b.csv", "x": value}


def test_brackets_hold_lists_and_mappings_but_a_file_name_is_never_one():
    given = parse(["[1]", 'missing=["-", 007]', "methods={hbr: {fan_in: 2}}", "truth="])
    assert given.settings == {
        "data": "[1]",
        "missing": ["-", "007"],
        "methods": {"hbr": {"fan_in": "2"}},
        "truth": None,
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [("my genes.csv", "'genes.csv' is not KEY=VALUE"), ("genes.csv a=1 a=2", "`a` is given twice")],
)
def test_a_faulty_line_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        parse(line.split())


@pytest.mark.parametrize(
    "line",
    [
        "genes.csv seed=2 --cores 3",
        "--cores 3 genes.csv seed=2",
        "genes.csv -c3 seed=2",
        "genes.csv --cores 3 --config seed=2",
    ],
)
def test_options_may_stand_anywhere(line):
    given = parse(line.split())
    assert (given.settings, given.cores) == ({"data": "genes.csv", "seed": "2"}, "3")


@pytest.mark.parametrize(
    "line",
    [
        "--cores 2 --config data=genes.csv",
        "all --cores 2",
        "--cores 2 results/genes/edges.tsv --config data=genes.csv",
        "results/genes/targets/g0.tsv --cores 2 --config data=genes.csv",
        "out/genes/edges.tsv --cores 2 --config data=genes.csv outdir=out/genes",
        "out/genes/edges.tsv --cores 2 --configfile out.yaml",
        "--dry-run --configfile out.yaml",
    ],
)
def test_snakemakes_own_lines_are_left_to_it(folder, line):
    (folder / "out.yaml").write_text("outdir: out")
    for name in ("results", "out"):
        (folder / name / "genes").mkdir(parents=True)
        (folder / name / "genes/edges.tsv").touch()
    assert parse(line.split()) is None


def test_the_help_is_the_commands_own():
    text = tanglebank("--help").stdout
    assert "tanglebank FILE [KEY=VALUE ...]" in text
    assert len(text.splitlines()) < 32
    assert tanglebank("--version").stdout == f"{__version__}\n"


def test_a_run_prints_the_paths_of_its_results_and_little_else(folder):
    name = "2027 it's $HOME: {a}=b.csv"
    (folder / "genes.csv").rename(name)
    for _ in ("first", "up to date"):
        run = tanglebank(name, "methods=ggm", "missing=-", "outdir=2027_01_04")
        assert run.returncode == 0, run.stderr
        assert {"2027_01_04/edges.tsv", "2027_01_04/report.html"} <= set(run.stdout.splitlines())
        assert all(map(os.path.exists, run.stdout.splitlines()))
        assert all(re.match("Results:|steps: |Reading", line) for line in run.stderr.splitlines())
    assert len(rows(folder / "2027_01_04/edges.tsv")) == 6


def test_other_arguments_reach_snakemake(folder):
    run = tanglebank("genes.csv", "methods=ggm", "outdir=1_0", "--dry-run")
    assert "1_0/edges.tsv" in run.stdout + run.stderr
    assert not (folder / "1_0").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["none.csv"], "none.csv: cannot be read"),
        (["genes.csv", "scael=ct"], "did you mean 'scale'"),
        (["genes.csv", "--configfile", "none.yaml"], "none.yaml"),
        (["genes.csv", "methods={a: {function: 'mine.py:divides'}}"], "divides failed: ZeroDiv"),
        (["genes.csv", "methods={a: {function: 'mine.py:dies'}}"], "may have been killed"),
    ],
)
def test_a_failure_is_one_line(arguments, cause):
    run = tanglebank(*arguments)
    (line,) = (each for each in run.stderr.splitlines() if not re.match("steps: |Reading", each))
    assert line.startswith("tanglebank: ")
    assert cause in line
    assert (run.returncode, run.stdout) == (1, "")


def test_a_terminal_shows_a_fits_bar_and_ctrl_c_ends_it_cleanly(folder):
    arguments = ["genes.csv", "methods={a: {function: 'mine.py:waits'}}"]
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        # A shell's background jobs, as this test may be, inherit a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        os.close(theirs)
        with os.fdopen(ours) as terminal:
            try:
                bar = next(line for line in terminal if "waiting" in line)
            finally:
                os.killpg(run.pid, signal.SIGINT)
            last = next(line for line in terminal if "tanglebank: " in line)
    assert "[############............] 2 of 4" in bar
    assert last.endswith("\x1b[Jtanglebank: stopped. The same command carries on from here.\n")
    assert run.returncode == 130

    (folder / "go on").touch()
    assert tanglebank(*arguments).returncode == 0
