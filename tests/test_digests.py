from tanglebank.digests import imported_modules
from test_layers import MODULES, imports_of


def dotted(name):
    return f"tanglebank.{name}".removesuffix(".__init__")


def test_every_import_that_python_parses_is_followed():
    for name, path in MODULES.items():
        parsed = set(map(dotted, imports_of(path.read_text("utf-8"))))
        assert parsed <= imported_modules(dotted(name)), name


def test_a_module_that_is_imported_by_its_name_is_followed():
    assert "tanglebank.simulate.clock.ssa" in imported_modules(dotted("simulate.clock.simulator"))
