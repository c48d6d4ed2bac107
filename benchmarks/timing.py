"""What the benchmarks share: a CPU clock, the command, peak memory and the published data."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    """The result and its CPU seconds, with those of child processes."""
    started = _cpu_seconds()
    return work(), _cpu_seconds() - started


def least_seconds(work: Callable[[], object], within: float = 1) -> float:
    """The best of as many runs as fit `within` so many CPU seconds, and at least one."""
    times: list[float] = []
    while sum(times) < within:
        times.append(timed(work)[1])
    return min(times)


def run_command(
    path: str | Path, settings: Mapping[str, object], cores: int, folder: str = "."
) -> None:
    """Analyse one file with `tanglebank`, as a user would from that folder."""
    words = ["tanglebank", path, *(f"{key}={value}" for key, value in settings.items())]
    subprocess.run([*words, "--cores", str(cores)], cwd=folder, check=True, capture_output=True)


def peak_mb() -> float:
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def published_data() -> Path:
    if "TANGLEBANK_DATA" not in os.environ:
        sys.exit(
            "Set TANGLEBANK_DATA to the folder of published data, or name parts that need none."
        )
    return Path(os.environ["TANGLEBANK_DATA"])


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
