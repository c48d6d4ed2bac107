"""What a fit's key is made of."""

import pytest

from tanglebank.methods import METHODS, method_class
from tanglebank.workflow.investigation import fitting_code


@pytest.mark.parametrize("name", sorted(METHODS.keys() - {"plugin", "ensemble"}))
def test_a_fit_depends_on_its_own_code_and_on_no_reader(name):
    files = set(fitting_code(method_class(name)))
    own = f"methods/{METHODS[name].partition(':')[0]}.py"
    assert {own, "inference.py", "problems/problem.py", "data/series.py"} <= files
    assert not {"data/table.py", "data/rows.py", "methods/registry.py", "drawing/graph.py"} & files


def test_a_plug_in_depends_on_the_reader_of_its_edges():
    assert "data/table.py" in fitting_code(method_class("plugin"))
