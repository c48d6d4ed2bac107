"""Fingerprints of the package's source, and random streams that follow from names."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

PACKAGE = Path(__file__).parent


@cache
def source_digest(*parts: str) -> str:
    """Digest of the given files and folders of the package, such as 'bayes' or 'jit.py'."""
    digest = hashlib.sha256()
    for part in parts:
        root = PACKAGE / part
        for path in [root] if root.is_file() else sorted(root.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def named_seed(seed: int, *names: str) -> np.random.SeedSequence:
    """A stream that depends on the seed and the names alone, not on what else runs."""
    digest = hashlib.sha256("\0".join(names).encode()).digest()
    return np.random.SeedSequence([seed, int.from_bytes(digest)])
