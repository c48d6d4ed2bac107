"""Settings arrive as they were typed."""

import json

import pytest
from snakemake.cli import parse_config

from dependability.running import rows, snakemake, write_series
from tanglebank.workflow.command_line import CommandLine


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("missing=-", "-"),
        ("missing='-'", "-"),
        ("missing=?", "?"),
        ("missing=-,?", "-,?"),
        ("missing=1e3", "1e3"),
        ('missing=["#DIV/0!"]', ["#DIV/0!"]),
        ("outdir=2027_01_04", "2027_01_04"),
        ("outdir=2027.10", "2027.10"),
        ("targets=007", "007"),
        ("data=plate #2.csv", "plate #2.csv"),
        ("data=run: 1.csv", "run: 1.csv"),
        ("header=3", 3),
        ("truth=", None),
        ("max_iterations=1e3", 1000),
    ],
)
def test_text_stays_text(setting, value):
    command = CommandLine.of(["snakemake", "-c1", "--config", setting, "--configfile", "a.yaml"])
    assert list(command.as_typed(parse_config([setting])).values()) == [value]


def test_a_folder_like_a_number_and_a_dash_for_missing_values(tmp_path):
    write_series(tmp_path / "genes.csv")
    with (tmp_path / "genes.csv").open("a") as table:
        table.write("1,-,3,20\n")
    config = ["data=genes.csv", "methods=ggm", "missing=-", "outdir=2027_01_04"]
    snakemake(tmp_path, "--until", "gather", "--config", *config)
    record = json.loads((tmp_path / "2027_01_04/provenance.json").read_text())
    assert record["analysis"]["missing"] == "-"


def test_a_files_name_may_hold_what_snakemake_reads_as_a_variable(tmp_path):
    write_series(tmp_path / "genes <wt> {1}.csv")
    snakemake(tmp_path, "--until", "gather", "--config", "data=genes <wt> {1}.csv", "methods=ggm")
    assert len(rows(tmp_path / "results/genes (wt) (1)/edges.tsv")) == 6
    settings = ["data=genes <wt> {1}.csv", "outdir=<wt>"]
    assert "path with <wt>" in snakemake(tmp_path, "--config", *settings, succeeds=False)
