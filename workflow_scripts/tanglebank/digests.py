"""Fingerprints of code, files and settings, and random streams that follow from names."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

import numpy as np

PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^ *(?:from (tanglebank[\w.]*) )?import (\([^)]*\)|.*)", re.MULTILINE)
# A new method or simulator outdates no other's results, and none depends on how it can be drawn.
_NO_EFFECT = re.compile(r"tanglebank\.(drawing|report|studies|\w+\.registry$)")


@cache
def source_digest(*parts: str) -> str:
    """Digest of the given files and folders of the package, such as 'report' or 'fit.py'."""
    digest = hashlib.sha256()
    for part in parts:
        root = PACKAGE / part
        for path in [root] if root.is_file() else sorted(root.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def code_digest(*roots: str) -> str:
    return source_digest(*code_files(*roots))


@cache
def code_files(*roots: str, without: tuple[str, ...] = ()) -> list[str]:
    """Those of modules or whole packages, such as 'tanglebank.report', and all of ours that they
    import, unless that is only through the modules in `without`."""
    packages = [root for root in roots if _location(root).is_dir()]
    found, pending = set(without), set(roots).union(*map(_modules_in, packages))
    while pending:
        found.add(module := pending.pop())
        imported = imported_modules(module).difference(found)
        pending.update(name for name in imported if not _NO_EFFECT.match(name))
    paths = [*map(_location, packages), *map(_source_file, found.difference(without))]
    return sorted(str(path.relative_to(PACKAGE)) for path in paths)


@cache
def imported_modules(module: str) -> frozenset[str]:
    """One that imports by a name made from `__package__` may take any of its neighbours."""
    path = _source_file(module)
    source, found = path.read_text("utf-8"), set()
    for parent, names in _IMPORT.findall(source):
        for name in re.findall(r"[\w.]+", names):
            whole = f"{parent}.{name}" if parent else name
            found.add(whole if _source_file(whole).is_file() else parent)
    if "{__package__}" in source and path.parent != PACKAGE:
        found |= _modules_in(module.rpartition(".")[0])
    return frozenset(name for name in found if name.partition(".")[0] == PACKAGE.name)


def _modules_in(package: str) -> set[str]:
    paths = (path.relative_to(PACKAGE.parent) for path in _location(package).rglob("*.py"))
    return {".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths}


def _location(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split("."))


@cache
def _source_file(module: str) -> Path:
    path = _location(module)
    return path / "__init__.py" if path.is_dir() else Path(f"{path}.py")


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def value_digest(*values: object) -> str:
    """Digest of plain values, as JSON would hold them."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def named_seed(seed: int, *names: str) -> np.random.SeedSequence:
    """A stream that depends on the seed and the names alone, not on what else runs."""
    digest = hashlib.sha256("\0".join(names).encode()).digest()
    return np.random.SeedSequence([seed, int.from_bytes(digest)])
