"""The workflow between a user's own rules, as docs/importing.md has it."""

import re
import shutil
import sys

import pytest
import yaml

from dependability.running import ROOT, execute, rows, write_series
from tanglebank.errors import InputError
from tanglebank.workflow.config import our_part

GUIDE = (ROOT / "docs/importing.md").read_text("utf-8")
CONFIG, MODULE = (re.search(f"(?s)```{kind}\n(.*?)```", GUIDE)[1] for kind in ("yaml", "python"))
INCLUDE = re.sub(
    r"(?s)module tanglebank.*tanglebank_\*", re.search("include: .*", GUIDE)[0], MODULE
)


def snakemake(folder, *arguments, **options):
    command = [sys.executable, "-m", "snakemake", "--cores", "1", *arguments]
    return execute(command, folder, **options)


def ran(printed):
    return set(re.findall(r"^ *(?:local)?(?:rule|checkpoint) (\w+):", printed, re.MULTILINE))


def set_up(folder, snakefile=MODULE):
    (folder / "Snakefile").write_text(snakefile)
    (folder / "config.yaml").write_text(CONFIG)
    write_raw(folder)
    return folder


def write_raw(folder, seed=0, extra="DISCARD,this,row\n"):
    write_series(folder / "raw.csv", seed=seed)
    with (folder / "raw.csv").open("a") as raw:
        raw.write(extra)


def configure(folder, **changes):
    config = yaml.safe_load(CONFIG)
    config["tanglebank"] |= changes
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = set_up(tmp_path_factory.mktemp("module"))
    snakemake(folder)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_module_runs_between_two_rules_and_then_has_nothing_to_do(folder):
    edges = rows(folder / "network/edges.tsv")
    assert len(edges) == 6
    strong = [row for row in edges if float(row[3]) >= 0.1]
    assert rows(folder / "strong_edges.tsv") == strong != []
    assert "Nothing to be done" in snakemake(folder)


def test_an_included_workflow_leaves_the_users_names_and_handlers(tmp_path, finished):
    mine = 'METHODS = ["mine"]\nonsuccess:\n    print("my handler has", METHODS)\n'
    set_up(tmp_path, mine + INCLUDE.replace("rule tidy", "rule download"))
    assert "my handler has ['mine']" in snakemake(tmp_path)
    assert rows(tmp_path / "strong_edges.tsv") == rows(finished / "strong_edges.tsv")
    rest = ran(snakemake(tmp_path, "--dry-run", "tanglebank_all"))
    assert rest == {"tanglebank_report_analysis", "tanglebank_all"}


def test_remade_data_are_fitted_again_only_if_their_values_changed(folder):
    before = rows(folder / "network/edges.tsv")
    write_raw(folder, extra="DISCARD,another\n")
    assert {"tidy", "tanglebank_infer_ggm"} & ran(snakemake(folder)) == {"tidy"}

    write_raw(folder, seed=1)
    assert {"tanglebank_infer_ggm", "strong_edges"} <= ran(snakemake(folder))
    assert rows(folder / "network/edges.tsv") != before


@pytest.mark.parametrize("lost", [[], [".snakemake"], [".snakemake", "tidy"]])
def test_a_changed_option_reaches_the_users_rule_whatever_was_deleted(folder, lost):
    for name in lost:
        shutil.rmtree(folder / name)
    configure(folder, targets=["g0"])
    assert "strong_edges" in ran(snakemake(folder))
    assert {row[2] for row in rows(folder / "network/edges.tsv")} == {"g0"}


def test_bad_data_are_refused_before_any_result_and_can_be_mended_upstream(tmp_path):
    write_raw(set_up(tmp_path), extra="1,high,3,20\n")
    for arguments in ([], ["--dry-run"]):
        printed = snakemake(tmp_path, *arguments, succeeds=False)
        assert re.search("^tanglebank: .*'high'", printed, re.MULTILINE)
        assert "Traceback" not in printed
        assert not (tmp_path / "network").exists()

    write_raw(tmp_path)
    snakemake(tmp_path)
    assert len(rows(tmp_path / "network/edges.tsv")) == 6


def test_two_modules_keep_their_own_settings_and_a_dry_run_lists_their_fits(tmp_path):
    write_series(tmp_path / "genes.csv")
    modules = (
        f"module {name}:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n"
        f"    config: dict(data='genes.csv', outdir='{name}', methods='{method}', mine=1)\n"
        f"use rule * from {name} as {name}_*\n"
        for name, method in [("one", "ggm"), ("two", "aracne")]
    )
    (tmp_path / "Snakefile").write_text("".join(modules))
    printed = snakemake(tmp_path, "--dry-run", "one_all", "two_all")
    assert {rule for rule in ran(printed) if "infer" in rule} == {
        "one_infer_ggm",
        "two_infer_aracne",
    }


def test_a_prefix_for_paths_is_refused(folder):
    (folder / "Snakefile").write_text(
        MODULE.replace("    config:\n", "    prefix: 'p'\n    config:\n")
    )
    printed = snakemake(folder, "--dry-run", "p/network/edges.tsv", succeeds=False)
    assert "in place of a `prefix`" in printed


def test_a_users_own_keys_pass_and_a_slip_in_ours_does_not(capsys):
    ours = {"data": "genes.csv", "fan_in": 2, "scale": "ct"}
    assert our_part(ours | {"genome": "hg38", "threads": 4}) == ours
    assert "'genome', 'threads'" in capsys.readouterr().err
    assert our_part({"tanglebank": ours, "samples": "mine.tsv", "sample": 1}) == ours
    for slip, meant in [("outdri", "outdir"), ("fanin", "fan_in"), ("Methods", "methods")]:
        with pytest.raises(InputError, match=f"did you mean '{meant}'.*under `tanglebank:`"):
            our_part(ours | {slip: 1})
