"""Time the Bayesian regressions in CPU seconds, and see whether two seeds agree.

    TANGLEBANK_DATA=FOLDER python benchmarks/bayesian_methods.py [PART ...]

The parts are hbr, surveys and change_points. None of the peers is in a package registry,
so docs/performance.md sets these figures beside the peers' stated ones.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.data import Data
from tanglebank.simulate.registry import simulator_class
from timing import peak_mb, published_data, timed

CHAINS = 4


def warm(data: Data, method: str, **options: Any) -> Callable[..., tb.Network]:
    """`infer` with its kernels loaded."""
    tb.infer(data, method, targets=data.targets[:1], max_iterations=100, **options)
    return partial(tb.infer, data, method, threads=1, **options)


def clock() -> Data:
    folder = published_data() / "clock/wildtype"
    return tb.read_series(folder / "mrna_1.tsv", inputs=["P"])


def hbr() -> None:
    infer = warm(clock(), "hbr")
    runs = [timed(infer) for _ in range(50)]
    fits = [result.cpu_seconds for network, _ in runs for result in network.results.values()]
    print(f"hbr exact, clock: {np.median(fits) * 1e3:.2f} ms a target", end=", ")
    print(f"{np.median([seconds for _, seconds in runs]) * 1e3:.1f} ms a data set")

    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.standard_normal((200, 101))).add_prefix("g").assign(time=range(200))
    rates = table[["time"]].assign(g0=0.3 * (table.g1 - table.g2) + rng.standard_normal(200))
    iterations, rungs, slots = 20_000, 2, 3
    infer = warm(tb.read_series(table, rates=rates), "hbr", sampler="mcmc")
    seconds = timed(partial(infer, min_iterations=iterations, max_iterations=iterations))[1]
    moves = iterations * CHAINS * rungs * slots
    print(f"hbr mcmc, 200 × 100: {seconds / moves * 1e6:.2f} µs a move, which weighs all 100")

    infer = warm(tb.read_series(published_data() / "dream4/size100_1/series.tsv"), "hbr")
    print(f"hbr, DREAM4 size 100: {timed(infer)[1]:.1f} s")


def two_seeds(
    label: str, data: Data, method: str, truth: Any, directed: bool, **options: Any
) -> None:
    infer = warm(data, method, **options)
    (first, seconds), (second, more) = (timed(partial(infer, seed=seed)) for seed in (1, 2))
    gaps = (first.edges["score"] - second.edges["score"]).abs()
    unconverged = sum((~network.convergence["converged"]).sum() for network in (first, second))
    print(
        f"{method}, {label}: {(seconds + more) / 2:.1f} s, seeds differ by {gaps.max():.3f} "
        f"at most and {gaps.mean():.4f} on average, {unconverged} unconverged, "
        f"AUROC {tb.auc(first.edges, truth, directed).auroc:.3f}"
    )


def surveys() -> None:
    for method in ("bramp", "bram"):
        for name in ("food_web", "synthetic_grid"):
            survey, is_web = (
                tb.read_survey(published_data() / name / "survey.tsv"),
                name == "food_web",
            )
            two_seeds(
                name,
                survey,
                method,
                published_data() / name / "truth.tsv",
                not is_web,
                autocorrelation=is_web,
            )
        for beta in (-2, -6):
            web = (
                simulator_class("food_web")
                .parse({"beta": beta}, "")
                .simulate(np.random.SeedSequence(11))
            )
            two_seeds(f"our food web, β = {beta}", web.data, method, web.truth, web.directed)


def change_points() -> None:
    yeast, iterations = tb.read_series(published_data() / "irma/series.tsv"), 5000
    for method, rungs in [
        ("hbr_cps", 2),
        ("hbr_cps_coupled", 2),
        ("nhdbn", 1),
        ("nhdbn_coupled", 1),
    ]:
        infer = partial(warm(yeast, method), min_iterations=iterations, max_iterations=iterations)
        for options in [{"scheme": f"S{n}"} for n in (1, 4, 5, 7, 8, 9)] if rungs == 1 else [{}]:
            each = timed(partial(infer, **options))[1] / (iterations * CHAINS * rungs * 5)
            print(f"{method} {options or ''}, yeast: {each * 1e6:.1f} µs a replica update")
        two_seeds("yeast", yeast, method, published_data() / "irma/truth.tsv", True)
        two_seeds("clock", clock(), method, published_data() / "clock/wildtype/truth.tsv", True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hbr, surveys, change_points)}
    for name in sys.argv[1:] or parts:
        parts[name]()
    print(f"peak memory: {peak_mb():.0f} MB")
