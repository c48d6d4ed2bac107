"""Tables of whole genomes: silent genes, probes that share a name, and labels for identifiers."""

import numpy as np
import pandas as pd
import pytest

from data.comparing import assert_noted, assert_same, refused
from examples import TRUTH, series_table
from tanglebank import auc, infer, read_series
from tanglebank.data import files_named

HOURS = [f"{hour}h" for hour in range(0, 24, 4)]


def test_unexpressed_and_flat_genes_are_set_aside():
    rng = np.random.default_rng(0)
    times = np.repeat(np.arange(8), 3)
    levels = {f"flat{number}": np.full(24, 200.0) for number in range(400)}
    levels |= {f"wave{number}": 200 + 60 * np.sin(times + number) for number in range(20)}
    levels |= {"faint": np.full(24, 0.3), "pulse": 100.0 * (times == 2), "off": np.zeros(24)}
    counts = pd.DataFrame(levels).mul(rng.lognormal(0, 0.4, 24), axis=0).apply(rng.poisson)
    series = read_series(counts.assign(time=times), scale="counts", keep="flat7")
    assert {"pulse", "flat7", *counts.filter(like="wave")} <= set(series.variables)
    assert all("not expressed" in series.set_aside[name] for name in ("faint", "off"))
    # One in a hundred passes by chance.
    assert 388 <= sum("is flat" in why for why in series.set_aside.values()) <= 399
    assert_noted(series, "Of 423 variables", "set aside")


def test_a_gene_seen_twice_is_set_aside_only_in_a_whole_transcriptome():
    table = pd.DataFrame(np.random.default_rng(0).random((6, 1000))).add_prefix("gene")
    table = table.assign(time=range(6), rare=[0, 1.5, 0, 2.5, 0, 0])
    assert list(read_series(table).set_aside) == ["rare"]
    assert not read_series(table.iloc[:, -10:]).set_aside


@pytest.fixture
def probes():
    levels = [[1, 9, 1, 9, 1, 9.5], [7, 8, 7, 8, 7, 8], [2, 3, 4, 5, 6, 7], [1, 2, 1, 2, 1, 3]]
    table = pd.DataFrame(levels, columns=HOURS)
    return table.assign(probe=["p1", "p2", "p3", "p4"], symbol=["Per", "Per", "Cry", ""])


@pytest.mark.parametrize(
    ("repeats", "first"), [("highest", 7), ("varied", 1), ("mean", 4), ("sum", 8)]
)
def test_a_choice_among_probes_that_share_a_name(probes, save, repeats, first):
    series = read_series(save(probes), variable="symbol", repeats=repeats)
    assert series.levels.iloc[0].to_dict() == {"Cry": 2, "Per": first}
    assert series.replicates is None
    assert_noted(series, "lines were not used: 5 (no name)")
    assert_same(read_series(probes[::-1], variable="symbol", repeats=repeats), series)
    long = probes[:3].melt(["probe", "symbol"], var_name="time")
    assert_same(read_series(long, variable="probe", labels=long, repeats=repeats), series)


def test_probes_on_other_scales(probes):
    with refused("'Per' is also on row 1", "repeats='highest'"):
        read_series(probes, variable="symbol")
    assert (
        read_series(probes, variable="symbol", repeats="highest", scale="ct").levels["Per"][0]
        == 0.5
    )
    with refused("cannot be added up"):
        read_series(probes, variable="symbol", repeats="sum", scale="log2")


@pytest.mark.parametrize("header", [True, False])
def test_labels_rename_the_variables_and_keep_namesakes_apart(probes, save, header):
    labels = save(probes[["probe", "symbol"]], "labels.csv", header=header)
    series = read_series(probes.drop(columns="symbol"), labels=labels, inputs="p3")
    assert series.variables == ["Cry", "Per (p1)", "Per (p2)", "p4"]
    assert (series.inputs, series.levels["Per (p2)"][0]) == (("Cry",), 7)
    assert series.identifiers == {"p1": "Per (p1)", "p2": "Per (p2)", "p3": "Cry"}
    assert files_named({"labels": labels}) == [str(labels)]


def test_labels_match_without_versions_and_name_knockouts(course):
    table = course.rename(columns={"GI": "ENSG01.4", "LHY": "ENSG02.11"})
    labels = pd.DataFrame({"Gene name": ["GI", "LHY", "X"], "ID": ["ENSG01", "ENSG02", "ENSG03"]})
    series = read_series(table.assign(knockout="ENSG01.4+LHY"), labels=labels.assign(type="coding"))
    assert_same(series, read_series(course.assign(knockout="GI+LHY")))
    with refused("`labels` needs", "'GI'"):
        read_series(course, labels=labels.drop(columns="Gene name").assign(label="a"))


def test_lists_may_hold_identifiers_or_labels(save):
    labels = pd.DataFrame({"id": list("ABCD"), "label": ["Per", "Cry", "Dbp", "Tef"]})
    series = read_series(series_table(), labels=labels)
    network = infer(series, "ggm", regulators=save("B\nDbp\nD"), forbidden=[("D", "A")])
    assert set(network.edges.query("target == 'Per'")["regulator"]) == {"Cry", "Dbp"}
    plain = infer(read_series(series_table()), "ggm", regulators="B,C,D", forbidden=[("D", "A")])
    assert auc(network.edges, [("B", "A"), ("Dbp", "Per")]).auroc == auc(plain.edges, TRUTH).auroc


def test_published_transcriptomes(published):
    folder = published / "as_saved"
    liver = read_series(folder / "liver_diets/counts.csv.gz", scale="counts")
    assert len(liver.variables) + len(liver.set_aside) == 37_310
    # Arntl, Per2 and Dbp follow the clock.
    clock = {"ENSMUSG00000055116", "ENSMUSG00000055866", "ENSMUSG00000059824"}
    assert clock <= {name.partition(".")[0] for name in liver.targets}
    arth = read_series(folder / "arth800/expression.csv", labels=folder / "arth800/genes.csv")
    assert len(arth.variables) == 800
    assert arth.identifiers["AFFX-Athal-Actin_3_f_at"] == "AT5G09810-TAIR-G"


def test_a_flat_regulator_is_found_through_its_known_targets():
    rng = np.random.default_rng(0)
    activity = rng.normal(size=(24, 1))
    logs = np.hstack([0.6 * activity + rng.normal(0, 0.1, (24, 20)), rng.normal(0, 0.4, (24, 200))])
    counts = pd.DataFrame(rng.poisson(500 * np.exp(logs))).add_prefix("g")
    table = counts.assign(time="steady", reads=10**6, TF=rng.poisson(200, 24), idle=200)
    series = read_series(table, scale="counts", reference="reads")
    assert "is flat" in series.set_aside["TF"]
    network = infer(series, "regulon", priors=[("TF", f"g{number}") for number in range(10)])
    assert ("TF" in network.set_aside, "idle" in network.set_aside) == (False, True)
    assert "TF" not in set(network.edges["target"])
    best = network.edges.query("regulator == 'TF'").nlargest(20, "score")
    assert set(best["target"]) == {f"g{number}" for number in range(20)}
