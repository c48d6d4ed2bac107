"""Keeps results from being replaced by those of other data, or by a part of themselves."""

import fcntl
import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from tanglebank.data.rows import split_sheet
from tanglebank.digests import value_digest
from tanglebank.drafts import replacing
from tanglebank.errors import InputError
from tanglebank.loading import RESULTS_FORMAT
from tanglebank.workflow import format_1
from tanglebank.workflow.analysis import Analysis, AnalysisRequest
from tanglebank.workflow.stamps import is_ours

RECORD = ".owner.json"
LOCK = ".lock"
RESULTS = ("edges.tsv", "report.html", "scores.tsv", "claims.tsv", "fits/*/*.tsv")


@dataclass(frozen=True)
class Owner:
    """Whose results a folder holds."""

    folder: str
    source: str
    """The data's path from the folder, or a few words on what simulates them."""
    sha256: str = ""
    targets: dict[str, list[str]] | None = None
    format: int = RESULTS_FORMAT

    @classmethod
    def of_analysis(cls, analysis: Analysis) -> Self:
        folder, data = Path(analysis.folder).resolve(), Path(analysis.settings.data).resolve()
        source = os.path.relpath(data, folder)
        return cls(analysis.folder, source, analysis.checksums["data"], analysis.targets)

    @classmethod
    def recorded_in(cls, folder: str) -> Self | None:
        record = Path(folder, RECORD)
        if not record.exists():
            return None
        with suppress(TypeError, ValueError):
            held = cls(folder, **{"format": 1} | json.loads(record.read_bytes()))
            if held.format <= RESULTS_FORMAT:
                return held
        raise InputError(f"{record} is not from this tanglebank. Choose another `outdir`.")

    def require_free(self) -> None:
        """A file that was edited, or one that was moved, is still the same input."""
        held = self.recorded_in(self.folder)
        if held is None or not any(any(Path(self.folder).glob(pattern)) for pattern in RESULTS):
            return
        sheets = {split_sheet(owner.source)[1] for owner in (self, held)}
        moved = self.sha256 and held.sha256 == self.sha256 and len(sheets) == 1
        if held.source != self.source and not moved:
            raise InputError(
                f"{self.folder} holds the results of other data ({held.source}). "
                "Choose another `outdir`, or move those results away."
            )

    def claim(self) -> None:
        """Every job does this first, since an imported workflow has no start of its own."""
        if (held := self.recorded_in(self.folder)) == self:
            return
        record = asdict(self)
        folder = Path(record.pop("folder"))
        if is_format_1 := held and held.format == 1:
            format_1.stamp_own_files(folder)
        with replacing(folder / RECORD) as draft:
            draft.write_text(json.dumps(record))
        if is_format_1:
            format_1.remove_pickles(folder)


def foreign_files(folder: str, paths: Iterable[str]) -> list[str]:
    """Those of the paths that exist, and hold something that no run wrote."""
    unstamped = [path for path in paths if os.path.lexists(path) and not is_ours(path)]
    held = Owner.recorded_in(folder) if unstamped else None
    earlier = format_1.own_files(Path(folder)) if held and held.format == 1 else ()
    return [path for path in unstamped if Path(path) not in earlier]


def lock(folder: str) -> None:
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


def checked_in_place(request: AnalysisRequest) -> Analysis:
    """The analysis, if its files are sound and its folder is free for them."""
    analysis = request.checked()
    Owner.of_analysis(analysis).require_free()
    return analysis


def kept_apart(analysis: Analysis) -> Analysis:
    """The analysis, moved to a folder of its own if it is only a part of the finished one."""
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
