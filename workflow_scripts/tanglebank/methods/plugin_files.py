"""The files that a plug-in's result depends on, found without running any of them."""

import ast
import re
import shutil
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

# What may stand beside a path in one word, as in --file=mine.py or source('mine.R').
_BESIDE_A_PATH = re.compile(r"""[=,:;()'"\s]+""")


def files_used(words: Sequence[str], modules: Iterable[str] = ()) -> list[str]:
    """The files that the words name, the modules' packages, and the user's own Python code that
    any of these import. Libraries that they import are left out, as ours are."""
    pieces = [piece for word in words for piece in (word, word.partition("=")[2])]
    pieces += [piece for word in words for piece in _BESIDE_A_PATH.split(word)]
    pending = [Path(piece) for piece in pieces if len(piece) < 250 and Path(piece).is_file()]
    if words and (program := shutil.which(words[0])) and _is_script(program):
        pending.append(Path(program))
    for name in (*modules, *(name for flag, name in pairwise(words) if flag == "-m")):
        pending += _package_files(name, Path(), libraries=True)

    found, sought = set(), set[tuple[str, Path]]()
    while pending:
        if (path := pending.pop().resolve()) not in found:
            found.add(path)
            if path.suffix == ".py" and not _is_library(path):
                # A package's modules import it over and over, and to list it takes time.
                wanted = {(name.partition(".")[0], path.parent) for name in _imports(path)}
                for name, near in wanted - sought:
                    pending += _package_files(name, near, libraries=False)
                sought |= wanted
    return sorted(map(str, found))


def _is_script(path: str) -> bool:
    with Path(path).open("rb") as file:
        return file.read(2) == b"#!"


def _is_library(path: Path) -> bool:
    return "site-packages" in path.parts or path.is_relative_to(sysconfig.get_path("stdlib"))


def _imports(path: Path) -> Iterator[str]:
    """A relative import stays in the package, all of which counts."""
    # Running it will say what is wrong.
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module


def _package_files(module: str, near: Path, libraries: bool) -> list[Path]:
    """Python looks beside a script first, and a job may not: so both places count."""
    name, files = module.partition(".")[0], list[Path]()
    with suppress(ValueError):
        for spec in filter(None, [PathFinder.find_spec(name, [str(near)]), find_spec(name)]):
            origin = [str(spec.origin)] if spec.has_location else []
            for place in map(Path, spec.submodule_search_locations or origin):
                if libraries or not _is_library(place):
                    files += place.rglob("*.py") if place.is_dir() else [place]
    return files
