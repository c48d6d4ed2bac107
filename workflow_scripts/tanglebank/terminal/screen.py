"""Lines that are redrawn in a terminal, and printed now and then anywhere else."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple, TextIO

from tanglebank.mcmc.progress import QUIET_SECONDS

BAR_WIDTH, LABEL_WIDTH = 24, 16
# For a terminal that does not know its own width.
COLUMNS = 80


class Line(NamedTuple):
    label: str
    share: float | None = None
    """How much of the bar is filled. Without it, the line is its label alone."""
    detail: str = ""

    def text(self, with_bar: bool) -> str:
        if self.share is None:
            return self.label
        if not with_bar:
            return f"{self.label}: {self.detail}"
        bar = "#" * int(BAR_WIDTH * min(self.share, 1))
        return f"{self.label:{LABEL_WIDTH}} [{bar:.<{BAR_WIDTH}}] {self.detail}"


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._redraws = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._drawn = 0
        self._printed = time.monotonic()

    def show(self, lines: Sequence[Line]) -> None:
        texts = [line.text(with_bar=self._redraws) for line in lines]
        if self._redraws:
            # A line that wrapped would throw out the count of those to erase.
            columns = os.get_terminal_size(self._stream.fileno()).columns or COLUMNS
            self.say(*(text[: columns - 1] for text in texts))
            self._drawn = len(texts)
        elif time.monotonic() - self._printed > QUIET_SECONDS:
            self._printed = time.monotonic()
            self.say("; ".join(texts))

    def say(self, *texts: str) -> None:
        """Erase what was drawn, and print lines that stay."""
        erase = f"\x1b[{self._drawn}F\x1b[J" if self._drawn else ""
        self._drawn = 0
        self._stream.write(erase + "".join(f"{text}\n" for text in texts))
        self._stream.flush()
