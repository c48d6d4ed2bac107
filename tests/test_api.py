"""docs/api.md and `help` keep in step with the public names."""

import inspect
import pydoc
import re
from dataclasses import fields
from pathlib import Path

import pytest

import tanglebank as tb
from tanglebank.evaluate.curves import Curves

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/api.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^## `tb\.(\w+)`\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))
FUNCTIONS = [name for name in tb.__all__ if inspect.isfunction(getattr(tb, name))]


def listed(name):
    """The attributes in the first column of a section's table."""
    cells = re.findall(r"^\| (`.*?) \|", SECTIONS[name], re.MULTILINE)
    return set(re.findall(r"(?:^| )`(\w+)", " ".join(cells)))


def attributes(kind):
    return {field.name for field in fields(kind)} | {name for name in dir(kind) if name[0] != "_"}


def test_each_public_name_has_a_section():
    assert sorted(SECTIONS) == sorted(tb.__all__)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_shown_with_its_own_parameters(name):
    shown = re.findall(r"[(, ](\w+)", re.search(rf"`{name}(\(.*?\))`", SECTIONS[name])[1])
    assert shown == list(inspect.signature(getattr(tb, name)).parameters)[: len(shown)]


def test_the_attributes_are_the_real_ones():
    assert listed("Network") == attributes(tb.Network)
    assert listed("auc") == attributes(Curves)
    assert listed("Series") <= attributes(tb.Series)
    assert listed("Survey") <= attributes(tb.Survey)


def test_the_help_of_a_network_explains_its_fields():
    text = pydoc.render_doc(tb.Network)
    assert [field.name for field in fields(tb.Network) if f"`{field.name}`" not in text] == []


def test_the_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    *steps, last = re.search(r"```python\n(.*?)\n```", PAGE, re.DOTALL)[1].splitlines()
    names = {}
    exec("\n".join(steps), names)
    assert eval(last, names) > 0.5
