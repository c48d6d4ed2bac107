import json
from dataclasses import fields, is_dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from examples import series_table, survey_table
from tanglebank.archive import content_digest, read_archive, write_archive
from tanglebank.fit import Diagnostics, Fit
from tanglebank.methods import method_class
from tanglebank.network import TargetResult

MIXED = pd.DataFrame(
    {"a": [1, 2], "b": ["x", None], "c": [("p", "q"), ()], "d": [0.1, np.nan], "e": [True, False]},
    pd.MultiIndex.from_tuples([("u", 1), ("v", 2)], names=["name", None]),
)
VALUES = [
    [None, True, 2**70, 0.1, "é\udcff", (), [()], {(1, "a"): {"array": [1]}}],
    [
        b"\0a",
        {2, 1},
        frozenset("a"),
        Path("a b"),
        date(2027, 1, 4),
        tuple("abcdefghijklmnopqrstuvwxyz"),
        ["a"] * 20,
    ],
    [np.arange(6.0).reshape(2, 3), np.arange(6.0).reshape(2, 3).T, np.zeros((0, 2), np.float32)],
    [np.array(3), np.zeros(2, [("a", int), ("b", float, 2)]), np.array([["a", None]], object)],
    [MIXED, MIXED[[]], MIXED[:0], MIXED["c"], MIXED["d"], MIXED.set_index("c").index],
    method_class("hbr").parse({"fan_in": "2", "targets": "A,B"}, "hbr"),
    tb.read_series(series_table()),
    tb.read_survey(survey_table()),
]


def assert_same(found, expected):
    assert type(found) is type(expected)
    if is_dataclass(expected):
        for field in fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
        assert found.flags.c_contiguous == expected.flags.c_contiguous
    elif isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    elif isinstance(expected, pd.Series | pd.Index):
        assert found.equals(expected)
        assert found.name == expected.name
    else:
        assert found == expected


def stored(value, folder):
    write_archive(folder / "value.npz", value)
    return read_archive(folder / "value.npz")


@pytest.mark.parametrize("value", VALUES)
def test_a_value_comes_back_as_it_was(value, tmp_path):
    assert_same(stored(value, tmp_path), value)


def test_an_object_that_is_shared_stays_shared(tmp_path):
    fit = Fit(np.ones(2), np.zeros(2), (Diagnostics(1, 0.1, 0.2, 1.0, np.inf, np.True_),))
    first, second = stored([TargetResult((name,), fit, 1.0) for name in "ab"], tmp_path)
    assert first.fit is second.fit
    assert first.fit.history == fit.history


def test_a_digest_follows_every_value_and_name():
    series = tb.read_series(series_table())
    changed = [
        replace(series, levels=series.levels + 1e-12),
        replace(series, levels=series.levels.rename(columns=str.lower)),
        replace(series, inputs=("A",)),
    ]
    assert content_digest(series) == content_digest(tb.read_series(series_table()))
    assert len(set(map(content_digest, [series, *changed]))) == 4


@pytest.mark.parametrize(
    "name", ["os:mkdir", "tanglebank.archive:Path", "tanglebank.archive:write_archive"]
)
def test_a_file_can_name_only_our_own_records(tmp_path, name):
    whole = {"value": None, "names": [], "objects": [[name, {"path": str(tmp_path / "made")}]]}
    np.savez(tmp_path / "a.npz", json=np.frombuffer(json.dumps(whole).encode(), np.uint8))
    with pytest.raises(tb.InputError, match=f"not from tanglebank .it names {name}"):
        read_archive(tmp_path / "a.npz")
    assert not (tmp_path / "made").exists()


def test_pickles_and_damaged_files_are_refused(tmp_path):
    np.savez(tmp_path / "pickled.npz", json=np.array([{}]))
    (tmp_path / "cut.npz").write_bytes((tmp_path / "pickled.npz").read_bytes()[:90])
    for name in ("pickled.npz", "cut.npz"):
        with pytest.raises(tb.InputError, match="is damaged"):
            read_archive(tmp_path / name)
    with pytest.raises(tb.InputError, match="A function cannot be stored"):
        write_archive(tmp_path / "a.npz", [stored])
