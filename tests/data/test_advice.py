"""What a message advises settles the matter, pasted into a shell or into Python."""

import re
import shlex

import numpy as np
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


@pytest.mark.parametrize("mark", ["+", "r", "x", "trace", "<0.1", "<LOD", "12%", "OVRFLW", "-inf"])
def test_an_amount_is_never_advised_to_be_missing(course, save, mark):
    path = save(course.assign(GI=[mark, *course["GI"][1:]]))
    assert advice_for(path, {}) == []
    with refused("line 2", repr(mark), "the amount that it stands for"):
        read_series(path)
