"""What ten times the samples, sites or targets costs in CPU time and in memory.

    OMP_NUM_THREADS=1 python benchmarks/scaling.py [NAME ...]

It prints a Markdown table with a row for each method, reader, rate estimator and report, or for
those named. Chains have a fixed length, so that a row shows the cost of the data's size and not of
their difficulty. Memory is the peak of what the work itself allocates.
"""

import math
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.data import Data, read_data
from tanglebank.data.series import RATE_KINDS
from tanglebank.methods import METHODS, method_class
from tanglebank.problems import SeriesProblems
from tanglebank.report.analysis import analysis_page
from tanglebank.report.result import results_of
from timing import least_seconds

Work = Callable[[], object]

REGULATORS = [f"r{number}" for number in range(6)]
# Short runs, for the methods that have these options.
EFFORT = {"min_iterations": 100, "max_iterations": 100, "restarts": 1, "trees": 20, "chains": 2}
OPTIONS: dict[str, dict[str, Any]] = {
    "gp": {"fan_in": 1},
    "mbn": {"fan_in": 1},
    "ensemble": {"members": "hbr,ggm"},
}
# Samples and targets, where the usual size would be too slow, or too quick to show its growth.
BASE_SIZES = {"gp": (30, 2), "ssm": (200, 2), "nhdbn": (200, 2), "nhdbn_coupled": (200, 2)}
BASE_SIZES |= dict.fromkeys(["hbr", "hbr_light", "ard_sbr", "ggm", "aracne", "bge"], (2000, 20))
BASE_SIZES["banjo"] = (200, 20)


@dataclass(frozen=True)
class Case:
    name: str
    prepare: Callable[[int, int], Work]
    """Makes the input, of so many samples and targets, which is not timed."""
    samples: int
    targets: int


def table_of(kind: str, samples: int, targets: int) -> pd.DataFrame:
    """Regulators that are waves with noise, and targets that each follow two of them."""
    rng, step = np.random.default_rng(1), np.arange(samples)
    side = math.isqrt(samples)
    where = {"time": step, "light": step // 6 % 2}
    if kind == "survey":
        where = {"x": step // side, "y": step % side}
    waves = np.sin(np.outer(step, rng.uniform(0.1, 1, len(REGULATORS))))
    causes = waves + rng.normal(0, 0.5, waves.shape)
    first, second = rng.integers(len(REGULATORS), size=(2, targets))
    effects = np.roll(causes[:, first] - causes[:, second] / 2, kind == "series", axis=0)
    levels = np.exp(np.hstack([causes, effects + rng.normal(0, 0.5, effects.shape)]) / 3)
    names = [*REGULATORS, *(f"g{number}" for number in range(targets))]
    return pd.DataFrame(levels.round(4), columns=names).assign(**where)


def roles(data: Data) -> dict[str, list[str]]:
    return {"regulators": REGULATORS, "targets": sorted(set(data.targets) - set(REGULATORS))}


def fitting(name: str, kind: str, samples: int, targets: int) -> Work:
    data = read_data(table_of(kind, samples, targets), {})
    effort = {key: value for key, value in EFFORT.items() if key in method_class(name).model_fields}
    return partial(tb.infer, data, name, **roles(data), **effort, **OPTIONS.get(name, {}))


def reading(layout: str, path: Path, samples: int, targets: int) -> Work:
    table = table_of("survey" if layout == "survey" else "series", samples, targets)
    if layout == "genes_in_rows":
        table = table.set_index("time").T.add_prefix("ZT").reset_index(names="gene")
    elif layout == "long_table":
        table = table.melt("time")
    table.to_csv(path, index=False)
    return partial(read_data, path, {})


def estimating(rates: str, samples: int, targets: int) -> Work:
    series = tb.read_series(table_of("series", samples, targets), rates=rates)

    def work() -> object:
        problems = SeriesProblems(series, "forward")
        return [problems.response(target) for target in roles(series)["targets"]]

    return work


def reporting(name: str, kind: str, samples: int, targets: int) -> Work:
    data = read_data(table_of(kind, samples, targets), {})
    networks = {name: fitting(name, kind, samples, targets)()}
    methods = {name: method_class(name).parse(roles(data), name)}
    return lambda: analysis_page(name, results_of(data, networks, methods)).html()


def cases(folder: Path) -> Iterator[Case]:
    for name in METHODS:
        if name != "plugin":
            prepare = partial(fitting, name, method_class(name).kinds[0])
            yield Case(name, prepare, *BASE_SIZES.get(name, (500, 4)))
    for layout in ("samples_in_rows", "genes_in_rows", "long_table", "survey"):
        yield Case(f"read_{layout}", partial(reading, layout, folder / "data.csv"), 200, 200)
    for rates in RATE_KINDS:
        yield Case(f"rates_{rates}", partial(estimating, rates), 30, 100)
    for name, kind in (("hbr", "series"), ("bramp", "survey")):
        yield Case(f"report_{kind}", partial(reporting, name, kind), 200, 12)


def cost(work: Work) -> tuple[float, float]:
    """CPU seconds and megabytes, from separate runs since tracing is slow."""
    seconds = least_seconds(work, within=0.1)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def row(case: Case) -> str:
    base = case.prepare(case.samples, case.targets)
    base()  # Loads the kernels.
    seconds, megabytes = cost(base)
    cells = [f"`{case.name}`", f"{case.samples} × {case.targets}"]
    cells.append(f"{1000 * seconds:,.1f} ms, {megabytes:.1f} MB")
    for size in ((10 * case.samples, case.targets), (case.samples, 10 * case.targets)):
        longer, larger = cost(case.prepare(*size))
        cells.append(f"{longer / seconds:.1f}, {larger / megabytes:.1f}")
    return f"| {' | '.join(cells)} |"


def main(names: list[str]) -> None:
    with TemporaryDirectory() as folder:
        by_name = {case.name: case for case in cases(Path(folder))}
        if not set(names) <= set(by_name):
            sys.exit(f"{__doc__}\nThe names: {', '.join(by_name)}")
        print("| | Samples × targets | Cost | 10 × samples: time, memory | 10 × targets |")
        print("|---|---|---|---|---|")
        for name in names or by_name:
            print(row(by_name[name]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
