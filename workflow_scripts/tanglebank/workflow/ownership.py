"""Keeps results from being replaced by those of other data, or by a part of themselves."""

import fcntl
import json
import os
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from tanglebank.digests import value_digest
from tanglebank.errors import InputError
from tanglebank.workflow.analysis import Analysis
from tanglebank.workflow.storage import write_text

RECORD = ".owner.json"
LOCK = ".lock"
ELSEWHERE = "Choose another `outdir`, or move those results away."
RESULTS = (
    "edges.tsv",
    "report.html",
    "claims.tsv",
    "scores.tsv",
    "convergence.tsv",
    "boundaries.tsv",
    "coefficients.tsv",
    "provenance.json",
    "network.graphml",
    "undirected.tsv",
    "fits/*/*.tsv",
)


@dataclass(frozen=True)
class Owner:
    """Whose results a folder holds."""

    source: str
    """The data's path from the folder, or a few words on what simulates them."""
    sha256: str = ""
    targets: dict[str, list[str]] | None = None

    @classmethod
    def of_analysis(cls, analysis: Analysis) -> Self:
        folder, data = Path(analysis.folder).resolve(), Path(analysis.settings.data).resolve()
        return cls(os.path.relpath(data, folder), analysis.checksums["data"], analysis.targets)

    @classmethod
    def recorded_in(cls, folder: str) -> Self | None:
        record = Path(folder, RECORD)
        return cls(**json.loads(record.read_text("utf-8"))) if record.is_file() else None

    def require_free(self, folder: str) -> None:
        """A file that was edited, or one that was moved, is still the same input."""
        held = self.recorded_in(folder)
        found = next((path for pattern in RESULTS for path in Path(folder).glob(pattern)), None)
        if found is None:
            return
        if held is None:
            raise InputError(f"{folder} holds a {found.name} of unknown origin. {ELSEWHERE}")
        if held.source != self.source and not (self.sha256 and held.sha256 == self.sha256):
            raise InputError(
                f"{folder} holds the results of other data ({held.source}). {ELSEWHERE}"
            )

    def claim(self, folder: str) -> None:
        _lock(folder)
        write_text(Path(folder, RECORD), json.dumps(asdict(self)))


def _lock(folder: str) -> None:
    """Keep other runs out until this process ends, however it ends."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    held = os.open(Path(folder, LOCK), os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"Another run is writing to {folder}. Wait for it to end.") from None
    except OSError as error:
        # Some clusters mount their file systems without locks.
        print(f"tanglebank: cannot lock {folder} ({error.strerror}).", file=sys.stderr)


def kept_apart(analysis: Analysis) -> Analysis:
    """The analysis, moved to a folder of its own if it is only a part of the finished one."""
    Owner.of_analysis(analysis).require_free(analysis.folder)
    held = Owner.recorded_in(analysis.folder)
    if not (held and held.targets and Path(analysis.folder, "edges.tsv").exists()):
        return analysis
    asked, finished = (
        set().union(*targets.values()) for targets in (analysis.targets, held.targets)
    )
    chose_targets = any(method.targets is not None for method in analysis.variants.values())
    if set(analysis.targets) < set(held.targets) or (chose_targets and asked < finished):
        return replace(analysis, folder=subset_folder(analysis.folder, analysis.targets))
    return analysis


def subset_folder(folder: str, choice: object) -> str:
    return f"{folder}/subsets/{value_digest(choice)[:8]}"
