"""A run changes only the files that a run wrote, in a folder of either format."""

import pickle
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import tanglebank as tb
from dependability.running import rows, snakemake, write_series
from tanglebank.workflow.storage import write_text

CONFIG = ["--config", "data=genes.csv", "outdir=out", "methods=ggm"]
TABLES = ["--until", "gather", "score_analysis", "target_edges"]
MINE = "my own\n"


def add_own(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(MINE)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_series(folder / "genes.csv")
    (folder / "truth.csv").write_text("regulator,target\ng0,g1\n")
    snakemake(folder, *TABLES, *CONFIG)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_files_that_no_job_would_write_are_left_by_a_run_that_fails_and_one_that_does_not(tmp_path):
    write_series(tmp_path / "genes.csv")
    own = ["logs/report.log", "edges.partial.tsv", "scores.tsv", "targets/g0.tsv", "figures/a.svg"]
    add_own(tmp_path / "out", *own)
    failing = "methods={ggm: {}, mine: {command: 'false {edges}'}}"
    snakemake(tmp_path, *CONFIG, failing, succeeds=False)
    snakemake(tmp_path, *CONFIG)
    assert (tmp_path / "out/report.html").exists()
    assert {(tmp_path / "out" / name).read_text() for name in own} == {MINE}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("scores.tsv", [*CONFIG, "truth=truth.csv"]),
        ("targets/g0.tsv", ["out/targets/g0.tsv", *CONFIG]),
        ("edges.tsv", [*CONFIG, "seed=2"]),
        ("logs/tanglebank/report.log", CONFIG),
    ],
)
def test_a_file_that_the_user_added_or_edited_stops_a_job_that_would_replace_it(
    folder, name, arguments
):
    add_own(folder / "out", name)
    before = contents(folder / "out")
    printed = snakemake(folder, *arguments, succeeds=False)
    assert f"tanglebank: out/{name} is not as a run of tanglebank wrote it" in printed
    assert "Traceback" not in printed
    assert contents(folder / "out") == before


def test_our_tables_that_the_run_no_longer_has_are_removed(folder):
    former = [
        folder / "out" / name for name in ("scores.tsv", "boundaries.tsv", "targets/gone.tsv")
    ]
    for path in former:
        write_text(path, "of an earlier run")
    snakemake(folder, *TABLES, *CONFIG, "seed=2")
    assert not any(path.exists() for path in former)


def test_a_table_without_rows_is_not_written_even_if_it_is_asked_for(folder):
    printed = snakemake(folder, "out/convergence.tsv", *CONFIG, succeeds=False)
    assert "out/convergence.tsv is not written, since these results have no rows" in printed
    assert all(map(rows, (folder / "out").glob("*.tsv")))


def test_a_targets_table_follows_the_data_and_can_be_had_with_fewer_methods(folder):
    def into_g1():
        return [row for row in rows(folder / "out/edges.tsv") if row[2] == "g1"]

    snakemake(folder, "out/targets/g1.tsv", *CONFIG)
    write_series(folder / "genes.csv", seed=1)
    snakemake(folder, *TABLES, *CONFIG, "methods=ggm,aracne")
    assert rows(folder / "out/targets/g1.tsv") == (both := into_g1())

    snakemake(folder, "out/targets/g1.tsv", *CONFIG)
    assert rows(folder / "out/targets/g1.tsv") == both[:2] != into_g1() == both
    assert "only a part" in snakemake(folder, "out/edges.tsv", *CONFIG, succeeds=False)


def test_another_sheet_of_a_workbook_is_other_data(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for seed, sheet in enumerate(["Leaf", "Root"]):
            write_series(tmp_path / "sheet.csv", seed=seed)
            pd.read_csv(tmp_path / "sheet.csv").to_excel(book, sheet_name=sheet, index=False)
    snakemake(tmp_path, *TABLES, *CONFIG, "data=book.xlsx#Leaf")
    printed = snakemake(tmp_path, *CONFIG, "data=book.xlsx#Root", succeeds=False)
    assert "holds the results of other data (../book.xlsx#Leaf)" in printed


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_folder_of_format_1_is_taken_up_without_its_pickles(tmp_path, reference):
    with tarfile.open(reference / "results_format_1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    results = tmp_path / "results/series"
    for path in results.rglob("*.pickle"):
        path.write_bytes(pickle.dumps(Trap(tmp_path / "sprung")))
    own = ["boundaries.tsv", "mine.pickle", "targets/A.tsv"]
    add_own(results, *own)
    # As if the earlier run had been asked for it.
    add_own(results, "targets/B.tsv", "targets/.B.tsv.stamp")
    before, lasso = contents(results), tb.load(results, "lasso").edges
    config = ["--config", "data=series.tsv", "truth=truth.tsv", "methods=hbr,lasso"]

    snakemake(tmp_path, "--dry-run", *config)
    assert contents(results) == before
    snakemake(tmp_path, *config)

    assert not (tmp_path / "sprung").exists()
    assert [path.name for path in results.rglob("*.pickle*")] == ["mine.pickle"]
    assert {(results / name).read_text() for name in own} == {MINE}
    pd.testing.assert_frame_equal(tb.load(results, "lasso").edges, lasso)
    assert len(rows(results / "targets/B.tsv")) == 4
    assert tb.load(results).results["A"].cpu_seconds > 0
