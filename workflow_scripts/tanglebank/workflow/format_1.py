"""Takes up a folder of results format 1, which had pickles and no checksums of its own files."""

import json
from contextlib import suppress
from pathlib import Path

from tanglebank.digests import file_digest
from tanglebank.workflow.stamps import stamp_file

# Beside each job's first output `name` lay `.name.stamp`.
OLD_STAMPS = (".*.stamp", "*/.*.stamp", "fits/*/.*.stamp")


def own_files(folder: Path) -> set[Path]:
    """Those that the earlier run wrote, and no later one has written again."""
    provenance = folder / "provenance.json"
    record = json.loads(provenance.read_bytes()) if provenance.exists() else {}
    settings = record.get("analysis", {})
    tables = ["convergence.tsv", "provenance.json"]
    beside = {"edges.tsv": tables, "report.html": ["network.graphml"]}
    if settings.get("kind") == "survey":
        beside["edges.tsv"] += ["boundaries.tsv", "coefficients.tsv"]
        beside["report.html"] += ["undirected.tsv"]
    if "study" in record:
        statistics = ["means.tsv", "paired.tsv", "anova.tsv", "effects.tsv"]
        beside = {"scores.tsv": ["provenance.json"], "chapter.pickle": statistics}

    firsts = {_stamped(stamp) for stamp in _old_stamps(folder)}
    if settings and not settings["truth"]:
        # The stamp outlived the scores of a run that had one.
        firsts.discard(folder / "scores.tsv")
    others = {folder / name for first in firsts for name in beside.get(first.name, ())}
    blocks = {path for kind in ("tsv", "log") for path in folder.glob(f"fits/*/*block_*.{kind}")}
    return {path for path in firsts | others | blocks if not stamp_file(path).exists()}


def stamp_own_files(folder: Path) -> None:
    """Without a key, so that all are made again. Other jobs may be replacing them meanwhile."""
    for path in own_files(folder):
        with suppress(FileNotFoundError, FileExistsError):
            if path.suffix != ".pickle":
                text = json.dumps({"sha256": file_digest(path)})
                stamp_file(path).parent.mkdir(exist_ok=True)
                with stamp_file(path).open("x") as stamp:
                    stamp.write(text)


def remove_pickles(folder: Path) -> None:
    for stamp in _old_stamps(folder):
        if _stamped(stamp).suffix == ".pickle":
            _stamped(stamp).unlink(missing_ok=True)
        stamp.unlink(missing_ok=True)
    (folder / ".plan.pickle").unlink(missing_ok=True)


def _old_stamps(folder: Path) -> list[Path]:
    """A folder of studies holds others, which have their own owners."""
    stamps = (path for pattern in OLD_STAMPS for path in folder.glob(pattern))
    return [s for s in stamps if s.parent == folder or not (s.parent / ".owner.json").exists()]


def _stamped(stamp: Path) -> Path:
    return stamp.with_name(stamp.name[1:].removesuffix(".stamp"))
