import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from tanglebank.simulate.published.hebrides import Hebrides
from tanglebank.simulate.published.timet import Timet, model_edges

ROOT = Path(__file__).parents[2]


def test_the_timet_table_is_the_published_one(published):
    expected = pd.read_csv(published / "timet" / "series.tsv", sep="\t")

    table = Timet(folder=str(published / "published")).table()

    table["knockout"] = table["knockout"].astype("str")
    pd.testing.assert_frame_equal(table, expected, rtol=0, atol=1e-4)


def test_the_hebrides_table_is_the_published_one_and_its_soil_is_forced(published):
    expected = pd.read_csv(published / "hebrides" / "survey.tsv", sep="\t")
    source = Hebrides(folder=str(published / "published"))

    survey = source.simulate(np.random.SeedSequence(1)).data

    pd.testing.assert_frame_equal(source.table(), expected, rtol=0, atol=1e-6)
    assert set(survey.environment) == set(expected.loc[:, "pH":"Aspect"])
    assert (len(survey.sites), len(survey.targets), survey.radius) == (217, 106, 1.4)


def test_the_model_has_the_signs_of_pokhilko_2010_under_the_measured_names():
    signs = model_edges().set_index(["regulator", "target"])["sign"]

    morning = {"PRR9": -1, "PRR7": -1, "PRR5": -1, "TOC1": 1, "light": 1}
    assert signs[:, "LHY"].to_dict() == signs[:, "CCA1"].to_dict() == morning
    assert signs[:, "PRR5"].to_dict() == {"LHY": 1, "CCA1": 1, "PRR7": 1}
    assert signs[:, "TOC1"].to_dict() == {"LHY": -1, "CCA1": -1}
    assert signs.index.is_unique


def test_the_timet_study_gives_edges_and_figures_but_no_areas(published, tmp_path):
    study = yaml.safe_load((ROOT / "configs" / "paper.yaml").read_text("utf-8"))["studies"]["timet"]
    config = {"published_dir": str(published / "published"), "studies": {"timet": study}}
    (tmp_path / "timet.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]

    run = subprocess.run(
        [*command, "--configfile", "timet.yaml"], capture_output=True, text=True, cwd=tmp_path
    )

    assert run.returncode == 0, run.stderr
    folder = tmp_path / "results" / "timet"
    scores = pd.read_csv(folder / "scores.tsv", sep="\t")
    assert scores["method"].tolist() == ["hbr"]
    assert scores.filter(regex="^au").columns.empty
    edges = pd.read_csv(folder / "edges.tsv", sep="\t")
    assert len(edges) == 10 * 10
    assert set(edges["regulator"]) - set(edges["target"]) == {"light"}
    pictures = {path.stem for path in folder.glob("figures/*.svg")}
    assert pictures == {"network.1", "network.model", "quantiles"}
    found = (edges["score"] >= 0.95).sum()
    assert f"hbr: {found} edges with" in (folder.parent / "report.html").read_text("utf-8")
