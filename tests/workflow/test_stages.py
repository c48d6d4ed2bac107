"""A method with a shared stage, and a network too large for one table."""

import re

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from dependability.running import planned, rows, snakemake
from tanglebank import network as networks
from tanglebank.workflow import analysis as analyses
from tanglebank.workflow.gathering import stacked
from tanglebank.workflow.storage import write_value

NAMES = ["=g", *(f"g{index}" for index in range(1, 520))]
CONFIG = ["--config", "data=genes.csv", "regulators==g,g1,g2", "priors=known.csv", "block_size=300"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stages")
    logs = np.random.default_rng(0).standard_normal((40, len(NAMES)))
    logs[:, 3:33] += 2 * np.tile(logs[:, :3], 10)
    pd.DataFrame(np.exp(logs), columns=NAMES).rename_axis("time").to_csv(folder / "genes.csv")
    (folder / "known.csv").write_text("regulator,target\ng1,g4\ng2,g5\n")
    return folder


def test_blocks_after_a_shared_stage_give_the_network_of_python(folder):
    results = folder / "results/genes"
    printed = snakemake(folder, "results/genes/targets/g4.tsv", *CONFIG)
    assert "tanglebank: regulon was chosen as the default, because 520 genes" in printed
    assert re.findall(r"rule (\w+):", printed) == ["share_stage", "infer_regulon", "target_edges"]
    rest = planned(folder, *CONFIG)
    assert (rest["share_stage"], rest["infer_regulon"]) == (0, 1)

    snakemake(folder, "--until", "gather", "regulator_tables", *CONFIG)

    series = tb.read_series(folder / "genes.csv")
    expected = tb.infer(series, regulators=NAMES[:3], priors=folder / "known.csv")
    network = tb.load(results)
    pd.testing.assert_frame_equal(network.edges, expected.edges, check_exact=True)
    assert network.notes == expected.notes
    into_g4 = [row for row in rows(results / "edges.tsv") if row[2] == "g4"]
    assert rows(results / "targets/g4.tsv") == into_g4 != []
    activities = pd.read_csv(results / "activities.tsv", sep="\t")
    assert activities["'=g"].tolist() == pytest.approx(expected.activities["=g"].tolist())
    assert len(rows(results / "regulators.tsv")) == 3
    assert len(rows(results / "known_edges.tsv")) == 2
    assert not (results / "convergence.tsv").exists()


def test_tables_keep_the_best_edges_of_a_large_network_and_the_archive_all(folder, monkeypatch):
    for module in (networks, analyses):
        monkeypatch.setattr(module, "MOST_EDGES", 100)
    entry = {"data": str(folder / "genes.csv"), "methods": "regulon", "regulators": NAMES[:30]}
    analysis = analyses.AnalysisRequest("large", str(folder / "large"), entry).checked()
    (job,) = analysis.fit_jobs()
    block, edges = analysis.fit(job)
    write_value(analysis.fit_file(job), block)

    whole = analysis.networks()
    assert len(whole["regulon"].edges) == 519 * 30
    assert len(edges) == len(stacked(whole)) == 520 * 10


def test_a_staged_method_is_checked_by_a_surrogate_and_by_hiding_known_edges(folder):
    known = [(NAMES[index % 3], NAMES[index]) for index in range(3, 33)]
    known = pd.DataFrame(known, columns=["regulator", "target"])
    series = tb.read_series(folder / "genes.csv")
    network = tb.infer(series, regulators=NAMES[:3], priors=known, checks=True)
    checks = network.checks
    assert (checks.evidence, checks.ran) == (None, ("surrogate", "hidden_edges"))
    assert "regulon does not predict" in checks.verdict
    assert (checks.surrogate.scores >= 0.9).sum() == 0
    assert len(network.ranking.at_least(0.9)) >= 28
    assert checks.hidden_edges[:4] == (6, 6, 6, 6)
    assert checks.hidden_edges.auprec_without_data < 0.5
