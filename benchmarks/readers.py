"""CPU time and peak memory of the readers, from a small data frame to files past the limits.

python benchmarks/readers.py
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from tanglebank import InputError
from tanglebank.data import read_data
from timing import least_seconds, peak_mb, timed


def samples_in_rows(genes: int, times: int = 48) -> pd.DataFrame:
    levels = np.random.default_rng(1).lognormal(5, 1, (times, genes)).round(4)
    frame = pd.DataFrame(levels, columns=[f"gene{number}" for number in range(genes)])
    return frame.assign(time=np.arange(times))


def genes_in_rows(genes: int) -> pd.DataFrame:
    return samples_in_rows(genes).set_index("time").T.add_prefix("CT").reset_index(names="gene")


def long_table(genes: int) -> pd.DataFrame:
    return samples_in_rows(genes).melt("time")


def survey(sites: int) -> pd.DataFrame:
    frame = pd.DataFrame(np.random.default_rng(1).poisson(2, (sites, 10))).add_prefix("species")
    return frame.assign(x=np.arange(sites) // 1000, y=np.arange(sites) % 1000)


FILES: dict[Callable[[int], pd.DataFrame], list[int]] = {
    samples_in_rows: [5_000, 50_000, 60_000],
    genes_in_rows: [5_000, 50_000, 60_000],
    long_table: [5_000, 50_000, 60_000],
    survey: [100_000, 1_000_000, 1_200_000],
}


def write(make: Callable[[int], pd.DataFrame], size: int, path: Path) -> None:
    make(size).to_csv(path, index=False)


def outcome(path: Path) -> str:
    try:
        read_data(path, {})
    except InputError:
        return "refused"
    return "read"


def measure(path: Path) -> str:
    result, seconds = timed(partial(outcome, path))
    return f"{result} in {seconds:.2f} s, {peak_mb():.0f} MB"


def main() -> None:
    for frame in (samples_in_rows(10, times=150), survey(225)):
        data, each = read_data(frame, {}), least_seconds(partial(read_data, frame, {}))
        print(f"{data.kind} from a data frame {frame.shape}: {each * 1e3:.1f} ms")

    # A fresh process for each task, so that one's peak is not another's.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with TemporaryDirectory() as folder, pool:
        path = Path(folder) / "data.csv"
        for make, sizes in FILES.items():
            for size in sizes:
                pool.submit(write, make, size, path).result()
                print(f"{make.__name__}({size:,}): {pool.submit(measure, path).result()}")


if __name__ == "__main__":
    main()
