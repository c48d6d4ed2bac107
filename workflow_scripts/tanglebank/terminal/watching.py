"""Runs Snakemake with its output set aside, and shows its progress and how it ended."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from threading import Event
from typing import IO, Any, TextIO

from tanglebank.mcmc.progress import FOLDER_VARIABLE
from tanglebank.terminal.bars import Bars
from tanglebank.terminal.screen import Screen
from tanglebank.terminal.steps import Steps

# The workflow and its jobs start with this whatever users must read.
PREFIX = "tanglebank: "
INTERRUPTED = 128 + signal.SIGINT


def watch(snakemake: Callable[[], None]) -> int:
    """The exit status. The paths of the results go to stdout, and all else to stderr."""
    steps, interrupted = Steps(), Event()
    logging.getLogger("snakemake").addHandler(steps)

    def interrupt(*_: Any) -> None:
        """Snakemake swallows the exception, and would seem to have failed."""
        interrupted.set()
        raise KeyboardInterrupt

    # A script's background job starts with the signal ignored, and should stay so.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    with TemporaryDirectory() as counts, NamedTemporaryFile("a+", errors="replace") as output:
        os.environ[FOLDER_VARIABLE] = counts
        with _diverted(output) as terminal, Bars(Screen(terminal), steps, Path(counts)):
            status = _status_of(snakemake)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        output.seek(0)
        messages = [line.rstrip() for line in output if line.startswith(PREFIX)]

    if interrupted.is_set():
        print(f"{PREFIX}stopped. The same command carries on from here.", file=sys.stderr)
        return INTERRUPTED
    causes = [status] if isinstance(status, str) else steps.causes() if status else []
    # A job that stops for a fault in the input has printed the start of its cause.
    others = [line for line in messages if line.removeprefix(PREFIX) not in "\n".join(causes)]
    for line in dict.fromkeys([*others, *causes]):
        print(PREFIX + line.removeprefix(PREFIX), file=sys.stderr)
    if steps.results:
        print("Results of the methods that finished:" if status else "Results:", file=sys.stderr)
        print(*steps.results, sep="\n")
    return int(bool(status))


def _status_of(snakemake: Callable[[], None]) -> object:
    try:
        snakemake()
    except KeyboardInterrupt:
        return INTERRUPTED
    except SystemExit as end:
        return end.code
    return 0


@contextmanager
def _diverted(file: IO[str]) -> Iterator[TextIO]:
    """Send what this process and its jobs print to a file. Gives the former stderr."""
    former = {stream: os.dup(stream.fileno()) for stream in (sys.stdout, sys.stderr)}
    with os.fdopen(former[sys.stderr], "w") as terminal:
        for stream in former:
            os.dup2(file.fileno(), stream.fileno())
        try:
            yield terminal
        finally:
            for stream, descriptor in former.items():
                stream.flush()
                os.dup2(descriptor, stream.fileno())
