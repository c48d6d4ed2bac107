"""Other people's files, untouched, with the settings of configs/examples/as_saved.yaml."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from data.comparing import assert_noted
from tanglebank.data import READER_SETTINGS, read_data
from tanglebank.workflow.analysis import AnalysisRequest

CONFIG = Path(__file__).parents[2] / "configs/examples/as_saved.yaml"
ANALYSES = yaml.safe_load(CONFIG.read_text("utf-8"))["analyses"]


@pytest.fixture(autouse=True)
def _in_their_folder(published, monkeypatch):
    monkeypatch.chdir(published / "as_saved")


def read(name):
    entry = ANALYSES[name]
    return read_data(entry["data"], {key: entry[key] for key in READER_SETTINGS & set(entry)})


@pytest.mark.parametrize("name", ANALYSES)
def test_the_workflow_accepts_each_analysis(name):
    analysis = AnalysisRequest(name, name, ANALYSES[name]).checked()
    assert analysis.fit_jobs()


def test_mouse_liver():
    rna, protein = read("mouse_liver_rna"), read("mouse_liver_protein")
    assert rna.samples["time"].tolist() == list(range(18, 66))
    assert rna.levels["Per2_1417602_at"][1] == 66.1482314279874
    assert protein.samples["time"].tolist() == list(range(0, 48, 3))
    first = np.exp2([2.315379, 2.40484, 2.425308]).mean()
    assert protein.levels["Cyp3a11"][0] == pytest.approx(first)
    assert_noted(protein, "lacks 13 values")


def test_arth800():
    series = read("arth800")
    assert series.samples["time"].tolist() == [0, 1, 2, 4, 8, 12, 13, 14, 16, 20, 24]
    assert len(series.variables) == 800
    assert series.levels["267612_at"][5] == pytest.approx(np.exp2([8.8128, 7.9021]).mean())
    assert_noted(series, "2 replicates")


def test_mite():
    survey = read("mite")
    assert (len(survey.sites), len(survey.targets)) == (70, 35)
    assert survey.environment == (
        "Shrub=Many",
        "Shrub=None",
        "SubsDens",
        "Topo=Hummock",
        "WatrCont",
    )
    second = survey.levels[(survey.sites == [1, 0.1]).all(axis=1)].squeeze()
    assert (second["LCIL"], second["WatrCont"]) == (np.log1p(138), 434.81)


def test_bci():
    survey, counts = read("bci"), pd.read_csv("bci/species.csv", index_col=0)
    assert survey.targets == sorted(counts.columns[(counts > 0).sum() >= 5])
    assert survey.sites.iloc[1].tolist() == [625753.967, 1011668.985]
    assert survey.levels["Alseis.blackiana"][1] == np.log1p(26)


def test_portal():
    survey, records = read("portal"), pd.read_csv("portal/records.csv")
    assert len(survey.sites) == 384
    assert_noted(survey, "Of 384 sites, 100 have no record")
    plants = np.expm1(survey.levels[survey.targets]).sum() * 0.25
    np.testing.assert_allclose(plants, records.groupby("species")["abundance"].sum()[plants.index])
    first = survey.levels.loc[survey.sites["x"] == 681206.803, survey.targets].squeeze()
    assert first[first > 0].to_dict() == {"guti saro": np.log1p(4)}
