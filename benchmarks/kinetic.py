"""Accuracy, false edges, convergence and CPU time of `kinetic`, beside the plain correlation |r|.

    TANGLEBANK_DATA=FOLDER python benchmarks/kinetic.py [PART ...] [OPTION=NUMBER ...]

The parts are listed at the end of this file; the default is all. Only `simulated`, `example` and
`controls` run without the published data. Options such as `chains=2` shorten the runs.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import tanglebank as tb
from tanglebank.data import Series, read_edges, read_names
from tanglebank.methods import method_class
from tanglebank.simulate.clock.protocol import NETWORKS
from tanglebank.simulate.clock.simulator import Clock
from tanglebank.simulate.series_controls import DESIGNS, SeriesControl
from tanglebank.simulate.simulator import Simulator
from tanglebank.workflow.warming import warm_up
from timing import published_data, timed

# No default was chosen on simulations with these seeds.
SEEDS = (1001, 1002)
BANDS = (0, 0.1, 0.5, 0.9, 1)
WILD_SHARE, LOADING_SD, BATCH_SD = 0.02, 0.4, 0.25
EXAMPLES = Path(__file__).parents[1] / "examples"
COLUMNS = "data,AUROC,precision,|r| AUROC,|r| precision,converged,seconds,true above 0.9"
DEFAULTS: dict[str, Any] = {"threads": 1}
OTHER_TARGETS = 50

Case = tuple[Series, pd.DataFrame]
# Given a generator and the shape of the levels, what to multiply them by.
Spoiler = Callable[[np.random.Generator, tuple[int, int]], Any]


def published(pattern: str, inputs: Sequence[str] = (), steady: bool = False) -> list[Case]:
    cases = []
    for path in sorted(published_data().glob(pattern)):
        paths = [path, *([path.with_name("steady.tsv")] if steady else [])]
        table = pd.concat([pd.read_csv(each, sep="\t") for each in paths], ignore_index=True)
        truth = read_edges(path.with_name("truth.tsv"))
        cases.append((tb.read_series(table, inputs=inputs), truth))
    return cases


def simulations(simulator: Simulator, *names: int) -> list[Case]:
    runs = (simulator.simulate(np.random.SeedSequence([seed, *names])) for seed in SEEDS)
    return [(run.data, run.truth) for run in runs]


def spoilt(cases: list[Case], spoiler: Spoiler) -> list[Case]:
    rng, changed = np.random.default_rng(0), []
    for series, truth in cases:
        factors = np.where(
            series.levels.columns.isin(series.inputs), 1, spoiler(rng, series.levels.shape)
        )
        changed.append((replace(series, levels=series.levels * factors), truth))
    return changed


def fitted(cases: list[Case], **options: object) -> pd.DataFrame:
    """All the edges, with whether each is true, its |r|, and its fit's figures."""
    edges = []
    for case, (series, truth) in enumerate(cases):
        network, seconds = timed(partial(tb.infer, series, "kinetic", **DEFAULTS, **options))
        pairs = list(zip(network.edges.regulator, network.edges.target, strict=True))
        levels = pd.concat([series.levels, *([series.steady.levels] if series.steady else [])])
        correlations = levels[sorted(set().union(*pairs))].corr().abs().fillna(0)
        edges.append(
            network.edges.assign(
                case=case,
                true=pd.Index(pairs).isin(list(zip(truth.regulator, truth.target, strict=True))),
                r=[correlations.at[pair] for pair in pairs],
                agreed=network.convergence.converged.mean(),
                seconds=seconds,
            )
        )
    return pd.concat(edges, ignore_index=True)


def measure(label: str, cases: list[Case], **options: object) -> pd.DataFrame:
    """Print a row of means over the cases, and return their edges."""
    edges, areas = fitted(cases, **options), (roc_auc_score, average_precision_score)
    rows = [
        [area(own.true, own[score]) for score in ("score", "r") for area in areas]
        + [own.agreed.mean(), own.seconds.mean()]
        for _, own in edges.groupby("case")
    ]
    confident = edges.true[edges.score > 0.9]
    means = (f"{mean:.3f}" for mean in np.mean(rows, axis=0))
    print(label, *means, f"{confident.sum()}/{len(confident)}", sep="\t", flush=True)
    return edges


def clocks(run: int) -> list[Case]:
    return published(f"clock/*/mrna_{run}.tsv", ["P"])


def clock() -> None:
    measure("clock, run 2", clocks(2))


def loading(rng: np.random.Generator, shape: tuple[int, int]) -> Any:
    return rng.lognormal(0, LOADING_SD, (shape[0], 1))


def loaded_clock() -> None:
    measure("clock, run 2, loaded", spoilt(clocks(2), loading))


def wild_clock() -> None:
    def wild(rng: np.random.Generator, shape: tuple[int, int]) -> Any:
        return np.where(rng.random(shape) < WILD_SHARE, 10, 1)

    measure("clock, run 2, some × 10", spoilt(clocks(2), wild))


def simulated() -> None:
    cases = [
        simulations(Clock(network=network, rates="forward"), index)[0]
        for index, network in enumerate(NETWORKS)
    ]
    edges = measure("simulated clock", cases)
    bands = edges.groupby(pd.cut(edges.score, BANDS, include_lowest=True), observed=True)
    print(bands.agg(edges=("true", "size"), score=("score", "mean"), true=("true", "mean")))


def example() -> None:
    series = tb.read_series(EXAMPLES / "clock_ct.csv", scale="ct", inputs=["light"])
    measure("clock_ct.csv", [(series, read_edges(EXAMPLES / "clock_known.csv"))])


def dream(size: int, steady: bool) -> None:
    for number, case in enumerate(published(f"dream4/size{size}_*/series.tsv", (), steady), 1):
        measure(f"DREAM4 size {size}, network {number}{', steady states' * steady}", [case])


def genes(*names: str) -> None:
    for name in names:
        measure(name, published(f"genes/{name}/series.tsv"))


def bacteria(others: bool) -> None:
    """The cuts or, with `others`, further targets of the same regulators."""
    for name in ("bsubtilis", "ecoli"):
        folder = published_data() / "genes" / name
        series = tb.read_series(folder / "series.tsv.gz").without_steady_states()
        cut = {role: read_names(folder / f"cut_{role}.txt") for role in ("regulators", "targets")}
        truth = read_edges(folder / "truth.tsv")
        if others:
            known = truth.target[truth.regulator.isin(cut["regulators"])]
            unseen = sorted(set(known).intersection(series.targets).difference(*cut.values()))
            cut["targets"] = list(np.random.default_rng(0).permutation(unseen)[:OTHER_TARGETS])
        measure(name + ", other targets" * others, [(series, truth)], **cut)


def controls() -> None:
    """Counts of false edges in each control, and of true ones in its twin."""

    def batch(rng: np.random.Generator, shape: tuple[int, int]) -> Any:
        return np.exp(np.outer(rng.normal(0, BATCH_SD, shape[0]), rng.standard_normal(shape[1])))

    def cases(name: str, **settings: Any) -> list[Case]:
        course = "walks" if name in ("loading", "batches") else name
        made = simulations(
            SeriesControl(course=course, loading=LOADING_SD * (name == "loading"), **settings)
        )
        return spoilt(made, batch) if name == "batches" else made

    print("control\tpairs\tat 0.5\tat 0.9\ttwin's true at 0.5\ttwin's false at 0.5\ttwin's AUROC")
    for name in (*DESIGNS, "loading", "batches"):
        null = fitted(cases(name, edges=0) + cases(name, edges=0, deviation=0)).score
        twin = fitted(cases(name))
        found = (twin.score >= 0.5).groupby(twin.true).agg(["sum", "size"])
        shares = (f"{found['sum'][true]}/{found['size'][true]}" for true in (True, False))
        counts = (len(null), (null >= 0.5).sum(), (null >= 0.9).sum())
        print(name, *counts, *shares, f"{roc_auc_score(twin.true, twin.score):.2f}", sep="\t")


def plankton() -> None:
    for path in sorted(published_data().glob("controls/plankton*.csv")):
        edges = tb.infer(tb.read_series(path, inputs=["Temp"]), "kinetic", **DEFAULTS).edges
        found = edges.query("regulator != 'Temp' and score >= 0.5")
        print(path.name, f"{len(found)} edges between taxa", sep="\t", flush=True)


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part
    for part in (clock, loaded_clock, wild_clock, simulated, example, controls, plankton)
} | {
    "small": partial(dream, 10, False),
    "small_steady": partial(dream, 10, True),
    "large": partial(dream, 100, False),
    "large_steady": partial(dream, 100, True),
    "fifty": partial(genes, "dream3_50_ecoli1"),
    "signalling": partial(genes, "hpn_insilico"),
    "real": partial(genes, "sos", "irma_replicates"),
    "bacteria": partial(bacteria, False),
    "other_bacteria": partial(bacteria, True),
}


def run(parts: dict[str, Callable[[], None]], usage: str | None) -> None:
    """Those that the command line names."""
    names = [word for word in sys.argv[1:] if "=" not in word]
    if not set(names) <= set(parts):
        sys.exit(usage)
    options = (word.split("=") for word in sys.argv[1:] if "=" in word)
    DEFAULTS.update((key, int(value)) for key, value in options)
    warm_up([method_class("kinetic")()])
    for name in names or parts:
        parts[name]()


if __name__ == "__main__":
    print(*COLUMNS.split(","), sep="\t")
    run(PARTS, __doc__)
