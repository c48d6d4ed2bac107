import shlex
import sys

import numpy as np
import pandas as pd
import pytest

import tanglebank as tb
from examples import series_table, survey_table
from tanglebank.methods.plugin import Plugin

SCRIPT = """
import sys
import pandas as pd

def correlation(data, rates, pairs, seed):
    scores = [data[regulator].corr(rates[target]) for regulator, target in pairs.to_numpy()]
    return pairs.assign(score=pd.Series(scores).abs(), sign=scores)

if __name__ == "__main__":
    tables = [pd.read_csv(path, sep="\\t") for path in sys.argv[1:4]]
    correlation(*tables, int(sys.argv[4])).to_csv(sys.argv[5], sep="\\t", index=False)
"""
PYTHON = shlex.quote(sys.executable)


@pytest.fixture
def series():
    return tb.read_series(series_table())


def test_a_function_and_a_command_get_the_same_data(series, tmp_path):
    script = tmp_path / "my method.py"
    script.write_text(SCRIPT)
    command = f"{PYTHON} '{script}' {{data}} {{rates}} {{pairs}} {{seed}} {{edges}}"
    by_function = tb.infer(series, "plugin", function=f"{script}:correlation").edges
    pd.testing.assert_frame_equal(tb.infer(series, "plugin", command=command).edges, by_function)
    best = by_function.query("target == 'A'").nlargest(2, "score").sort_values("regulator")
    assert best[["regulator", "sign"]].to_numpy().tolist() == [["B", 1], ["C", -1]]


def test_it_gets_the_candidate_pairs_its_arguments_and_a_seed():
    calls = []

    def record(data, rates, pairs, seed, level):
        calls.append((list(data), pairs.to_numpy().tolist(), seed))
        return pairs.assign(score=level)

    survey = tb.read_survey(survey_table())
    options = {
        "function": record,
        "arguments": {"level": 0.25},
        "targets": "A",
        "forbidden": [("C", "A")],
    }
    edges = [tb.infer(survey, "plugin", seed=seed, **options).edges for seed in (1, 1, 2)]
    assert calls[0][:2] == (["x", "y", "A", "B", "C", "D"], [["B", "A"], ["D", "A"]])
    assert calls[0][2] == calls[1][2] != calls[2][2]
    assert edges[0].score.tolist() == [0.25, 0.25]


def test_steady_states_and_priors_are_handed_over_if_asked_for():
    calls = []

    def record(data, rates, pairs, seed, priors=None):
        calls.append((data, rates, priors))
        return pairs.assign(score=0.5)

    courses = series_table()
    steady = courses[:5].assign(time="steady")
    series = tb.read_series(pd.concat([courses, steady]))
    priors = [("B", "A"), ("C", "A", 0.2), ("B", "unmeasured")]
    without = tb.infer(series, "plugin", function=record)
    tb.infer(series, "plugin", function=record, steady_states=True, priors=priors)
    tb.infer(tb.read_series(steady), "plugin", function=record, steady_states=True)
    assert "left out 5 steady states" in without.notes[0]
    assert [data.time.isna().sum() for data, _, _ in calls] == [0, 5, 5]
    assert calls[0][2] is None
    data, rates, known = calls[1]
    np.testing.assert_allclose(np.sort(data.A[-5:]), np.sort(steady.A))
    pd.testing.assert_frame_equal(rates[: len(courses)], calls[0][1])
    assert known.fillna(-1).to_numpy().tolist() == [["B", "A", -1], ["C", "A", 0.2]]


def test_a_required_edge_comes_first_with_the_plug_ins_sign(series):
    def scores(pairs, **_):
        return pairs.assign(score=np.where(pairs.regulator == "C", 0, 3), sign=-1)

    edges = tb.infer(series, "plugin", function=scores, targets="A", required=[("C", "A")]).edges
    assert edges.set_index("regulator").loc["C", ["score", "sign"]].tolist() == [3, -1]


@pytest.mark.parametrize(("listed", "unlisted"), [(0.7, 0), (-3, -4)])
def test_pairs_that_a_finished_list_leaves_out_rank_last(series, tmp_path, listed, unlisted):
    path = tmp_path / "edges.tsv"
    path.write_text(f"C\tA\t{listed}\nA\tA\t9\n")
    edges = tb.infer(series, "plugin", edges=path, targets="A,B").edges
    np.testing.assert_array_equal(edges.score, [unlisted, listed, *[unlisted] * 4])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give one of"),
        ({"command": "true"}, "must write its result"),
        ({"command": "no-such-program {edges}"}, "cannot start"),
        (
            {"command": f"{PYTHON} -c 'print(\"last words\"); exit(3)' {{edges}}"},
            "status 3:\nlast words",
        ),
        ({"command": f"{PYTHON} -c pass {{edges}}"}, "wrote no edges"),
        ({"function": "missing.py:method"}, "no file missing.py"),
        ({"function": lambda **_: 1 / 0}, "(?s)failed:.*ZeroDivisionError"),
        ({"function": lambda **_: None}, "must return a data frame"),
        ({"function": lambda pairs, **_: pairs.assign(score=np.nan)}, "score"),
        (
            {"edges": pd.DataFrame({"regulator": ["b"], "target": ["A"], "score": [1]})},
            "did you mean 'B'",
        ),
    ],
)
def test_faults_are_named(series, options, message):
    with pytest.raises(tb.InputError, match=message):
        tb.infer(series, "plugin", **options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"function": "mine.py:f"}, ["mine.py", "helper.py"]),
        ({"function": "mypkg.mine:f"}, ["mypkg/__init__.py", "mypkg/mine.py", "helper.py"]),
        ({"command": "true --file=mine.py {edges}"}, ["mine.py", "helper.py"]),
        ({"command": "true -m mypkg {edges}"}, ["mypkg/__init__.py", "mypkg/mine.py", "helper.py"]),
        ({"command": "true -e \"source('my.R')\" {edges}"}, ["my.R"]),
        ({"command": "tool {edges}"}, ["bin/tool"]),
        ({"function": "helper.py:f", "arguments": {"table": "my.R"}}, ["helper.py", "my.R"]),
        ({"edges": "book.xlsx#Sheet"}, ["book.xlsx"]),
    ],
)
def test_the_files_that_it_depends_on_are_found(tmp_path, monkeypatch, options, expected):
    importing = "import numpy, os\ndef f():\n    from helper import g\n"
    files = {"mine.py": importing, "mypkg/mine.py": importing, "bin/tool": "#!/bin/sh\n"}
    files |= dict.fromkeys(["helper.py", "mypkg/__init__.py", "my.R", "book.xlsx", "other.py"], "")
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "bin/tool").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    found = {tmp_path / path for path in Plugin.parse(options, "mine").files()}
    assert found == {tmp_path / name for name in expected}
