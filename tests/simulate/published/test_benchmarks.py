"""The published benchmarks, against tables that were made from the same files on their own."""

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from tanglebank.simulate.registry import simulator_class


@pytest.fixture
def read(published):
    def read(name, seed=0, **settings):
        simulator = simulator_class(name).parse(
            settings | {"folder": str(published / "published")}, name
        )
        return simulator.simulate(np.random.SeedSequence(seed))

    return read


def pairs(edges, directed=True):
    table = edges if isinstance(edges, pd.DataFrame) else pd.read_csv(edges, sep="\t")
    return {
        (tuple if directed else frozenset)(pair)
        for pair in table[["regulator", "target"]].to_numpy()
    }


@pytest.mark.parametrize(("network", "draw"), [("wildtype", 1), ("PRR7_PRR9_TOC1", 2)])
def test_the_authors_clock(read, published, network, draw):
    found, folder = read("authors_clock", network=network, draw=draw), published / "clock" / network
    expected = tb.read_series(folder / f"mrna_{draw}.tsv", inputs=["P"])
    pd.testing.assert_frame_equal(found.data.samples, expected.samples)
    pd.testing.assert_frame_equal(found.data.levels, expected.levels)
    assert pairs(found.truth) == pairs(folder / "truth.tsv")


def test_dream4(read, published):
    found, folder = read("dream4"), published / "dream4/size100_1"
    series, steady = (tb.read_series(folder / f"{name}.tsv") for name in ("series", "steady"))
    assert np.sort(found.data.levels, axis=0) == pytest.approx(np.sort(series.levels, axis=0))
    assert sorted(found.data.samples.time) == sorted(series.samples.time)
    for kind in ("knockout", "knockdown"):
        ours, theirs = (
            each.steady.levels.groupby(each.steady.samples[kind]).mean()
            for each in (found.data, steady)
        )
        pd.testing.assert_frame_equal(ours, theirs)
    assert pairs(found.truth) == pairs(folder / "truth.tsv")
    assert read("dream4", steady_states=False).data.steady is None


def test_b_subtilis_keeps_its_priors_apart_from_what_is_scored(read, published):
    found = read("bsubtilis")
    assert (found.data.samples.series.nunique(), len(found.data.steady.samples)) == (23, 132)
    known = {tuple(edge) for edge in found.options["priors"]}
    assert known | pairs(found.truth) == pairs(published / "genes/bsubtilis/truth.tsv")
    assert {target for _, target in known}.isdisjoint(found.options["targets"])
    assert 0.35 < len(known) / (len(known) + len(found.truth)) < 0.65


@pytest.mark.parametrize(("hidden", "name"), [(False, "harris_no_env_2"), (True, "harris_env_2")])
def test_harris(read, published, hidden, name):
    found, folder = read("harris", hidden_environment=hidden, draw=2), published / "surveys" / name
    pd.testing.assert_frame_equal(found.data.levels, tb.read_survey(folder / "survey.tsv").levels)
    assert pairs(found.truth, directed=False) == pairs(folder / "truth.tsv", directed=False)
