"""Word from long runs, and silence from short ones."""

import json
import os
import sys
import time
import weakref
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

QUIET_SECONDS = 10
# Whoever draws bars for other processes names a folder here. Each count is then a file in it.
FOLDER_VARIABLE = "TANGLEBANK_PROGRESS"
# A bar for a shorter task would only flicker.
SHORTEST_SHOWN_SECONDS = 1


class Count(NamedTuple):
    began: float
    label: str
    done: int
    total: int
    capped: bool
    """Whether the work may end before the total."""

    @property
    def words(self) -> str:
        return f"{self.done:,} of {'at most ' * self.capped}{self.total:,}"


class Progress:
    def __init__(self, label: str, total: int, *, capped: bool = False) -> None:
        self._count = Count(time.time(), label, 0, total, capped)
        self._reported = time.monotonic()
        self._file = None
        if folder := os.environ.get(FOLDER_VARIABLE):
            self._file = Path(folder, f"{os.getpid()}-{id(self)}")
            weakref.finalize(self, self._file.unlink, missing_ok=True)
        self.step(0)

    def step(self, done: int = 1) -> None:
        count = self._count = self._count._replace(done=self._count.done + done)
        now = time.monotonic()
        if self._file:
            # A fit is worth more than its bar.
            with suppress(OSError):
                self._file.write_text(json.dumps(count))
        elif now - self._reported > QUIET_SECONDS and count.done < count.total:
            self._reported = now
            print(f"{count.label}: {count.words}", file=sys.stderr, flush=True)


def counts_in(folder: Path) -> list[Count]:
    """Those of the work under way, oldest first."""
    counts = []
    for path in folder.iterdir():
        # Its process may be rewriting or removing it.
        with suppress(OSError, ValueError):
            counts.append(Count(*json.loads(path.read_text())))
    latest = time.time() - SHORTEST_SHOWN_SECONDS
    return sorted(count for count in counts if count.began < latest and count.total > 1)
