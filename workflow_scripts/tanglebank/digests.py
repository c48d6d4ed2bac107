"""Fingerprints of code, files and settings, and random streams that follow from names."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

import numpy as np

PACKAGE = Path(__file__).parent
_IMPORT = re.compile(
    r"^ *(?:lazy )?(?:from (tanglebank[\w.]*) )?import (\([^)]*\)|.*)", re.MULTILINE
)
# A new method or simulator outdates no other's results, and none depends on how it can be drawn.
_NO_EFFECT = re.compile(r"tanglebank\.(drawing|report|studies|\w+\.registry$)")


@cache
def source_digest(*parts: str) -> str:
    """Digest of the given files and folders of the package, such as 'report' or 'fit.py'."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(_source_bytes(part))
    return digest.hexdigest()[:16]


@cache
def _source_bytes(part: str) -> bytes:
    root = PACKAGE / part
    paths = [root] if root.is_file() else sorted(root.rglob("*"))
    return b"".join(p.read_bytes() for p in paths if "__pycache__" not in p.parts and p.is_file())


def code_digest(*roots: str) -> str:
    return source_digest(*code_files(*roots))


@cache
def code_files(*roots: str, without: tuple[str, ...] = ()) -> list[str]:
    """Those of modules or whole packages, such as 'tanglebank.report', and of all of ours that
    they import, unless that is only through the modules in `without`."""
    found, pending = set(without), set(roots).union(*map(_modules_in, roots))
    while pending:
        found.add(module := pending.pop())
        imported = imported_modules(module).difference(found)
        pending.update(name for name in imported if not _NO_EFFECT.match(name))
    files = {_source_files()[module] for module in found.difference(without)}
    # A package's folder also holds its templates and tables.
    folders = (_source_files()[root].removesuffix("/__init__.py") for root in roots)
    return sorted(files.union(folders))


@cache
def imported_modules(module: str) -> frozenset[str]:
    """One that imports by a name made from `__package__` may take any of its neighbours."""
    ours, found = _source_files(), set()
    source = (PACKAGE / ours[module]).read_text("utf-8")
    for parent, names in _IMPORT.findall(source):
        for name in re.findall(r"[\w.]+", names):
            whole = f"{parent}.{name}" if parent else name
            found.add(whole if whole in ours else parent)
    if "{__package__}" in source and "/" in ours[module]:
        found.update(_modules_in(module.rpartition(".")[0]))
    return frozenset(found.intersection(ours))


def _modules_in(package: str) -> list[str]:
    return [module for module in _source_files() if module.startswith(f"{package}.")]


@cache
def _source_files() -> dict[str, str]:
    """By module, from the package's folder."""
    paths = (path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))
    return {f"tanglebank/{p[:-3]}".removesuffix("/__init__").replace("/", "."): p for p in paths}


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
