"""Accuracy, calibration and CPU time of `kinetic`, beside `hbr` with forward differences.

    OMP_NUM_THREADS=1 TANGLEBANK_DATA=FOLDER python benchmarks/kinetic.py [PART ...]

The parts are clock, small, wild, simulated, example and large; the default is all. Only `simulated`
and `example` run without the published data.
"""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import tanglebank as tb
from tanglebank.data import Series, read_edges
from tanglebank.methods import method_class
from tanglebank.simulate.clock.protocol import NETWORKS
from tanglebank.simulate.registry import simulator_class
from tanglebank.workflow.warming import warm_up
from timing import published_data, timed

METHODS = ("kinetic", "hbr")
# No default was chosen on simulations with these seeds.
SEEDS = (1001, 1002)
BANDS = (0, 0.1, 0.5, 0.9, 1)
WILD_SHARE = 0.02
EXAMPLES = Path(__file__).parents[1] / "examples"

Case = tuple[Series, pd.DataFrame]


def published(pattern: str, inputs: Sequence[str] = (), factor: float = 1) -> list[Case]:
    """A random WILD_SHARE of the levels are multiplied by `factor`."""
    cases, rng = [], np.random.default_rng(0)
    for path in sorted(published_data().glob(pattern)):
        table = pd.read_csv(path, sep="\t")
        levels = table.columns.difference(["series", "time", "light", "knockout"])
        table[levels] *= np.where(rng.random(table[levels].shape) < WILD_SHARE, factor, 1)
        cases.append(
            (tb.read_series(table, inputs=inputs), read_edges(path.with_name("truth.tsv")))
        )
    return cases


def measure(label: str, cases: list[Case], method: str, **options: object) -> pd.DataFrame:
    """Print a row of means, and return all the edges with whether each is true."""
    rows, edges = [], []
    for case, (series, truth) in enumerate(cases):
        network, seconds = timed(partial(tb.infer, series, method, **options))
        curves, found = tb.auc(network.edges, truth), network.edges
        true = set(zip(truth.regulator, truth.target, strict=True))
        marks = [edge in true for edge in zip(found.regulator, found.target, strict=True)]
        precision = average_precision_score(marks, found.score)
        converged = np.mean([result.converged for result in network.results.values()])
        rows.append((curves.auroc, curves.auprec, precision, converged, seconds))
        edges.append(found.assign(case=case, true=marks))
    pooled = pd.concat(edges)
    confident = pooled.true[pooled.score > 0.9]
    means = (f"{mean:.3f}" for mean in np.array(rows).mean(axis=0))
    print(label, method, *means, f"{confident.sum()}/{len(confident)}", sep="\t", flush=True)
    return pooled


def compare(label: str, cases: list[Case]) -> pd.DataFrame:
    """Returns the first method's edges."""
    edges, *_ = (measure(label, cases, method) for method in METHODS)
    return edges


def clock() -> None:
    for run in (1, 2):
        cases = published(f"clock/*/mrna_{run}.tsv", ["P"])
        first = compare(f"clock, run {run}", cases)
    measure("clock, run 2, light=False", cases, "kinetic", light=False)
    second = measure("clock, run 2, seed=2", cases, "kinetic", seed=2)
    both = first.merge(second, on=["case", "regulator", "target"])
    gaps = (both.score_x - both.score_y).abs().groupby(both.converged_x & both.converged_y)
    print("Differences between the seeds, by whether both converged:")
    print(gaps.describe(percentiles=[0.95]).round(3))


def small() -> None:
    for name in ("dream4/size10_1", "dream4/size10_2", "irma"):
        compare(name, published(f"{name}/series.tsv"))


def wild() -> None:
    for factor in (10, 0):
        compare(f"clock, run 2, some × {factor}", published("clock/*/mrna_2.tsv", ["P"], factor))
        compare(
            f"dream4/size10, some × {factor}", published("dream4/size10_*/series.tsv", (), factor)
        )


def example() -> None:
    series = tb.read_series(EXAMPLES / "clock_ct.csv", scale="ct", inputs=["light"])
    compare("clock_ct.csv", [(series, read_edges(EXAMPLES / "clock_known.csv"))])


def large() -> None:
    for name in ("dream4/size100_2", "dream4/size100_1"):
        compare(name, published(f"{name}/series.tsv"))


def simulated() -> None:
    cases = []
    for index, network in enumerate(NETWORKS):
        simulator = simulator_class("clock").parse(
            {"network": network, "rates": "forward"}, "clock"
        )
        for seed in SEEDS:
            simulation = simulator.simulate(np.random.SeedSequence([seed, index]))
            assert isinstance(simulation.data, Series)
            cases.append((simulation.data, simulation.truth))
    edges = compare("simulated clock", cases)
    bands = edges.groupby(pd.cut(edges.score, BANDS, include_lowest=True), observed=True)
    print(
        bands.agg(edges=("true", "size"), score=("score", "mean"), true=("true", "mean")).round(3)
    )


PARTS = {part.__name__: part for part in (clock, small, wild, simulated, example, large)}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    warm_up(method_class(name)() for name in METHODS)
    print("data\tmethod\tAUROC\tAUPREC\taverage precision\tconverged\tseconds\ttrue above 0.9")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
