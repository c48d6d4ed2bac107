"""A bar for a run's steps, and one for each long fit that is under way."""

import time
from pathlib import Path
from threading import Event, Thread

from tanglebank.mcmc.progress import counts_in
from tanglebank.terminal.screen import Line, Screen
from tanglebank.terminal.steps import Steps

FRAME_SECONDS = 0.2
MOST_COUNTS = 6
SLOW_START_SECONDS = 8
SLOW_START = "A method's first run compiles it, which can take a minute or two."


class Bars:
    """Shown within a `with` block. `counts` is the folder where the jobs keep theirs."""

    def __init__(self, screen: Screen, steps: Steps, counts: Path) -> None:
        self._screen, self._steps, self._counts = screen, steps, counts
        self._began, self._has_counted = time.monotonic(), False
        self._over, self._thread = Event(), Thread(target=self._draw, daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()
        self._screen.say()

    def _draw(self) -> None:
        while not self._over.wait(FRAME_SECONDS):
            self._screen.show(self.lines(int(time.monotonic() - self._began)))

    def lines(self, seconds: int) -> list[Line]:
        steps, clock = self._steps, f"{seconds // 60}:{seconds % 60:02}"
        if not steps.total:
            return [Line(f"Reading and checking the data ({clock})")]
        rules = ", ".join(dict.fromkeys(steps.running.copy().values()))
        failed = f", {len(steps.failed):,} failed" * bool(steps.failed)
        detail = f"{steps.done:,} of {steps.total:,}{failed} ({clock}) {rules}".strip()
        counts = counts_in(self._counts)[:MOST_COUNTS]
        lines = [
            Line("steps", steps.done / steps.total, detail),
            *(Line(count.label, count.done / count.total, count.words) for count in counts),
        ]
        self._has_counted |= any(count.done for count in counts)
        if "infer" in rules and seconds >= SLOW_START_SECONDS and not self._has_counted:
            lines.append(Line(SLOW_START))
        return lines
