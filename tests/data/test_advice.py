"""What a message advises settles the matter, pasted into a shell or into Python."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from snakemake.cli import parse_config

from data.comparing import refused
from tanglebank import InputError, read_series
from tanglebank.data import read_data

ADVICE = re.compile(r"\b[a-z_]+=(?:'[^']*'|[-\w]+)")
MARKS = ["-", "?", "#DIV/0!", "#VALUE!", "n.d.", "Undetermined", ".", "--", "~", "[no]", "n/d"]
MARKS += ["no: lost", "didn't grow", "lost, sorry", "$HOME", "–", "-999", "@", "{}"]


def advice_for(path, settings):
    with pytest.raises(InputError) as caught:
        read_data(path, settings)
    return ADVICE.findall(str(caught.value).split(": ", 1)[1])


def in_a_shell(advice):
    return parse_config(shlex.split(advice))


def in_python(advice):
    return eval(f"dict({advice})")


@pytest.mark.parametrize("typed", [in_a_shell, in_python])
@pytest.mark.parametrize("mark", MARKS)
def test_advice_on_a_missing_value_works(course, save, mark, typed):
    path = save(course.assign(GI=[mark, *course["GI"][1:]]))
    (advice,) = advice_for(path, {})
    levels = read_data(path, typed(advice)).levels["GI"]
    np.testing.assert_array_equal(levels, [np.nan, *course["GI"][1:]])


def test_advice_on_a_second_mark_keeps_the_first(course, save):
    path, settings = save(course.assign(GI=["?", "-999", "lost", 1, 2, 3, 4])), {}
    for _ in range(3):
        settings = in_a_shell(*advice_for(path, settings))
    assert read_data(path, settings).levels["GI"].isna().sum() == 3


@pytest.mark.parametrize(
    "mark",
    [
        "+",
        "r",
        "x",
        "trace",
        "<0.1",
        "<LOD",
        "12%",
        "ca. 5",
        "OVRFLW",
        "-inf",
        "(+)",
        "t",
        "•",
        "TNTC",
    ],
)
def test_an_amount_is_never_advised_to_be_missing(course, save, mark):
    path = save(course.assign(GI=[mark, *course["GI"][1:]]))
    assert advice_for(path, {}) == []
    with refused("line 2", repr(mark), "the amount that it stands for"):
        read_series(path)


def edited(course, **columns):
    return course.assign(**columns).to_csv(index=False)


def in_rows(headings, names=("a", "b", "c")):
    rows = (f"{name},{row + 1},7.5,3,{row + 9},5,2,8,4,6,1" for row, name in enumerate(names))
    return "\n".join([f"Nummer,{headings}", *rows])


HOURS = ",".join(map(str, range(10)))
DOUBTS = {
    "decimal": lambda course: edited(course.round(), GI="1,250").replace(".0", ""),
    "after_dot": lambda _: in_rows("0.1,0.2,4.1,4.2,8.1,8.2,12.1,12.2,16.1,16.2"),
    "layout": lambda _: in_rows(HOURS, names=range(0, 12, 2)),
    "repeats": lambda _: in_rows(HOURS, names="abca"),
    "scale": lambda course: course.melt("time", value_name="Cq").to_csv(index=False),
    "replicates": lambda course: pd.concat([course, course]).to_csv(index=False),
    "keep": lambda course: edited(course, **{"Light (a.u.)": course["GI"]}),
    "unmeasured": lambda course: edited(course, knockout="LHY'2"),
    "missing": lambda course: edited(course, GI=[-999, *course["GI"][1:]]),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_each_choice_that_a_message_offers_works(course, save, name):
    path = save(DOUBTS[name](course))
    offered = advice_for(path, {})
    assert any(advice.startswith(f"{name}=") for advice in offered)
    for advice in offered:
        for typed in (in_a_shell, in_python):
            assert read_data(path, typed(advice)).variables


def test_advice_to_average_over_a_column_works(course, save):
    path = save(pd.concat([course.assign(**{"#": "a"}), course.assign(**{"#": "b"})]))
    settings = in_a_shell(" ".join(advice_for(path, {})))
    assert len(read_data(path, settings).samples) == len(course)
