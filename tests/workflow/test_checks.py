"""The default method's checks and predictions, as rules."""

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from dependability.running import planned, rows, snakemake
from examples import series_table
from tanglebank.workflow.analysis import AnalysisRequest
from tanglebank.workflow.gathering import remove_former_tables

CONFIG = ["--config", "data=genes.csv", "inputs=D", "max_iterations=100", "predict=next.csv"]
NEXT = pd.DataFrame({"time": [0, 1, "steady"], "D": 1.0, "knockout": "A"})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    series_table().to_csv("genes.csv", index=False)
    NEXT.to_csv("next.csv", index=False)
    return tmp_path


def request(**settings):
    return AnalysisRequest(
        "genes", "results/genes", {"data": "genes.csv", "inputs": "D"} | settings
    )


def test_a_run_on_two_cores_checks_and_predicts_as_python_does_on_one(folder):
    snakemake(folder, *CONFIG, cores=2)

    results, series = folder / "results/genes", tb.read_series("genes.csv", inputs="D")
    loaded, own = tb.load(results), tb.infer(series, threads=1, checks=True, max_iterations=100)
    assert loaded.checks.verdict == own.checks.verdict
    assert loaded.checks.verdict in (results / "report.html").read_text("utf-8").replace(
        "&lt;", "<"
    )
    assert loaded.checks.fitted.equals(own.checks.fitted)
    np.testing.assert_array_equal(loaded.checks.surrogate.scores, own.checks.surrogate.scores)
    tables = {"held_out": own.checks.held_out.errors, "knockouts": own.knockouts}
    for name, table in (tables | {"predictions": own.predict(NEXT)}).items():
        written = pd.read_csv(results / f"{name}.tsv", sep="\t").drop(columns="method")
        pd.testing.assert_frame_equal(written, table, check_dtype=False, rtol=1e-12)
    assert loaded.predict("next.csv").equals(own.predict(NEXT))
    assert all(map(rows, results.glob("*.tsv")))

    NEXT[:2].to_csv("next.csv", index=False)
    assert set(planned(folder, *CONFIG)) == {
        "gather",
        "gather_checks",
        "predict",
        "report_analysis",
    }
    remove_former_tables(request(checks="false").checked())
    assert not {"held_out.tsv", "predictions.tsv"} & {path.name for path in results.iterdir()}
    assert tb.load(results).checks is None


@pytest.mark.parametrize(
    ("checks", "names"), [("False", []), ("surrogate,fitted", ["fitted", "surrogate"])]
)
def test_checks_can_be_chosen_or_turned_off(folder, checks, names):
    files = request(checks=checks, methods="kinetic,ggm").checked().check_files()
    assert files == [f"results/genes/fits/kinetic/{name}.npz" for name in names]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"predict": "next.csv", "methods": "hbr"}, "'hbr' cannot predict. `kinetic` can"),
        ({"predict": "next.csv", "inputs": "D,C"}, "next.csv: it lacks 'C'"),
        ({"predict": "none.csv"}, "none.csv: cannot be read"),
        ({"checks": "heldout"}, "did you mean 'held_out'"),
    ],
)
def test_a_fault_shows_before_any_fit(folder, settings, message):
    with pytest.raises(tb.InputError, match=message):
        request(**settings).checked()
