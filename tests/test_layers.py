"""The package's imports run one way, and the tests mirror its tree."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
PACKAGE = TESTS.parent / "workflow_scripts" / "tanglebank"

# From the top down. A part may import only from itself and from the rows below its own.
LAYERS = [
    ["cli"],
    ["terminal"],
    ["workflow"],
    ["studies"],
    ["report"],
    ["__init__"],
    ["loading"],
    ["inference"],
    ["defaults", "checks"],
    ["fitting"],
    ["candidates", "evaluate"],
    ["methods", "simulate"],
    ["network"],
    ["models", "predicting"],
    ["drawing", "regulons", "mcmc"],
    ["problems", "ranking", "generative", "evidence"],
    ["data", "compiled", "fit"],
    ["archive"],
    ["settings", "digests", "drafts"],
    ["arrays", "errors"],
]
DEPTH = {part: depth for depth, row in enumerate(LAYERS) for part in row}
# These run the whole product, and so belong to no part of it.
UNMIRRORED = {"dependability", "real_data"}


def module_name(path):
    """Without the package's own name, and with `__init__` kept."""
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts)


MODULES = {module_name(path): path for path in sorted(PACKAGE.rglob("*.py"))}


def imports_of(source):
    """The package's modules that are imported anywhere: in functions and for annotations too."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    dotted = (name.split(".") for name in names)
    return {holder_of(parts) for package, *parts in dotted if package == PACKAGE.name}


def holder_of(parts):
    """The module of this name, or else the one in which the name is defined."""
    candidates = (".".join(parts), ".".join([*parts, "__init__"]))
    return next((name for name in candidates if name in MODULES), None) or holder_of(parts[:-1])


def part_of(module):
    return module.partition(".")[0]


@pytest.fixture(scope="module")
def imports():
    return {name: imports_of(path.read_text("utf-8")) for name, path in MODULES.items()}


def test_every_form_of_import_is_seen():
    source = (
        "import numpy, tanglebank.fit\n"
        "from tanglebank import errors, infer\n"
        "def f():\n"
        "    from tanglebank.data import Series, edges\n"
    )
    assert imports_of(source) == {"fit", "errors", "__init__", "data.__init__", "data.edges"}


def test_every_part_has_a_layer():
    assert set(map(part_of, MODULES)) == set(DEPTH)


def test_parts_import_only_from_lower_layers(imports):
    upward = [
        f"{module} imports {imported}"
        for module, names in imports.items()
        for imported in names
        if part_of(imported) != part_of(module)
        and DEPTH[part_of(imported)] <= DEPTH[part_of(module)]
    ]
    assert upward == []


def test_modules_form_no_cycle(imports):
    """A cycle raises an error that lists its modules."""
    assert set(TopologicalSorter(imports).static_order()) == set(MODULES)


def test_only_the_figures_of_studies_import_drawing_code(imports):
    """So the schema, the statistics and the claims stand without it."""
    drawing = ("drawing.", "report.", "studies.figures.")
    others = [
        name for name in MODULES if part_of(name) == "studies" and not name.startswith(drawing)
    ]
    assert [each for name in others for each in imports[name] if each.startswith(drawing)] == []


def test_the_tests_mirror_the_package():
    folders = {path.parent.relative_to(TESTS) for path in TESTS.rglob("test_*.py")}
    assert {str(folder) for folder in folders if not (PACKAGE / folder).is_dir()} == UNMIRRORED
