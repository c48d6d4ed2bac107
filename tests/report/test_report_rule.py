import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd

from report.examples import series_table, survey_table

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"


def snakemake(folder, *arguments, hash_seed="1"):
    command = [sys.executable, "-m", "snakemake", "-s", SNAKEFILE, "-d", folder, "--cores", "1"]
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    run = subprocess.run([*command, *arguments], capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stderr


def test_a_survey_gets_its_files_and_a_rerun_spares_the_users_own(tmp_path):
    table = survey_table(["=a", "b", "c"])
    table["b"] = 3 * table["=a"] + 0.1 * table["b"]
    table.to_csv(tmp_path / "plots.csv", index=False)
    folder = tmp_path / "results" / "plots"
    (folder / "figures").mkdir(parents=True)
    (folder / "figures" / "mine.svg").write_text("<svg/>")
    config = ["--config", "data=plots.csv", "methods=hbr"]

    snakemake(tmp_path, *config)

    assert nx.read_graphml(folder / "network.graphml").edges["=a", "b"]["sign"] == 1
    best = pd.read_csv(folder / "undirected.tsv", sep="\t").iloc[0]
    assert best[["method", "species_a", "species_b"]].tolist() == ["hbr", "'=a", "b"]
    paths = [folder / "report.html", folder / "network.graphml", *folder.glob("figures/*.svg")]
    first = {path: path.read_bytes() for path in paths}
    assert {"mine.svg", "network.svg", "abundance.svg"} <= {path.name for path in paths}

    snakemake(tmp_path, "--forcerun", "report_analysis", *config, hash_seed="2")

    assert {path: path.read_bytes() for path in paths} == first


def test_a_series_with_a_truth_is_scored_in_its_report(tmp_path):
    series_table("abc").to_csv(tmp_path / "genes.csv", index=False)
    (tmp_path / "truth.csv").write_text("regulator,target\na,b\n")

    snakemake(tmp_path, "--config", "data=genes.csv", "truth=truth.csv", "methods=hbr")

    folder = tmp_path / "results" / "genes"
    auroc = pd.read_csv(folder / "scores.tsv", sep="\t").at[0, "auroc"]
    assert f'<td>hbr</td><td data-value="{auroc}">' in (folder / "report.html").read_text("utf-8")
    assert not (folder / "undirected.tsv").exists()
