"""Fingerprints of code, files and settings, and random streams that follow from names."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

import numpy as np

PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^\s*from (tanglebank\.[\w.]+) import", re.MULTILINE)
_NO_EFFECT = re.compile(r"tanglebank\.(report|studies\.(figures|schema|results)|\w+\.registry$)")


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


@cache
def code_digest(*modules: str) -> str:
    """Digest of modules, such as 'tanglebank.inference', and all of ours that they import.

    Figures are left out: a network can draw itself, but no result depends on how. So are the
    registries, so that a new method or simulator outdates no other's results.
    """
    found, pending = set(), set(modules)
    while pending:
        found.add(module := pending.pop())
        imported = _imports(module).difference(found)
        pending.update(name for name in imported if not _NO_EFFECT.match(name))
    return source_digest(*sorted(map(_source_file, found)))


def _source_file(module: str) -> str:
    path = "/".join(module.split(".")[1:])
    return f"{path}/__init__.py" if (PACKAGE / path).is_dir() else f"{path}.py"


@cache
def _imports(module: str) -> frozenset[str]:
    return frozenset(_IMPORT.findall((PACKAGE / _source_file(module)).read_text("utf-8")))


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
