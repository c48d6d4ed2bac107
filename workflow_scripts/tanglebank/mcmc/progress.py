"""Word from long runs, and silence from short ones."""

import sys
import time

QUIET_SECONDS = 10


class Progress:
    def __init__(self, label: str, total: int) -> None:
        self._label, self._total, self._done = label, total, 0
        self._reported = time.monotonic()

    def step(self, done: int = 1) -> None:
        self._done += done
        now = time.monotonic()
        if now - self._reported > QUIET_SECONDS and self._done < self._total:
            self._reported = now
            message = f"{self._label}: {self._done:,} of {self._total:,}"
            print(message, file=sys.stderr, flush=True)
