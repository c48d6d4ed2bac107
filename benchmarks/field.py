"""Accuracy, calibration and CPU time of `field`, beside the thesis's five methods for surveys.

    OMP_NUM_THREADS=1 TANGLEBANK_DATA=FOLDER python benchmarks/field.py [PART ...]

The parts are food_webs, published and scaling; the default is all. Only `published` reads the
published data.
"""

import itertools
import os
import resource
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

import tanglebank as tb
from tanglebank.data import Data, Survey
from tanglebank.methods import method_class
from tanglebank.network import Network
from tanglebank.simulate.food_web.simulator import FoodWeb
from tanglebank.simulate.simulator import Simulation
from tanglebank.workflow.warming import warm_up

# The two slowest have shortened chains, so that the comparison takes about 20 minutes.
METHODS: dict[str, dict[str, int]] = {
    "field": {"max_iterations": 4000},
    "bramp": {"max_iterations": 1500},
    "bram": {},
    "hbr": {},
    "lasso": {},
    "banjo": {},
}
HELD_OUT = 1  # The model and its priors were chosen on the surveys of seed 0.
REPLICATES = 30
BETAS = (-2, -4, -6, -8)
PREDATION: tuple[Literal["weak", "strong"], ...] = ("weak", "strong")


def timed(survey: Data, name: str, **options: object) -> tuple[Network, float]:
    started = time.process_time()
    network = tb.infer(survey, name, **options)
    return network, time.process_time() - started


def simulations() -> Iterator[tuple[int, str, Simulation]]:
    for replicate, beta, predation in itertools.product(range(REPLICATES), BETAS, PREDATION):
        seed = np.random.SeedSequence([HELD_OUT, -beta, PREDATION.index(predation), replicate])
        yield beta, predation, FoodWeb(beta=beta, predation=predation).simulate(seed)


def scored_pairs(network: Network, truth: pd.DataFrame) -> pd.DataFrame:
    """Each pair's larger `score`, and whether it is `linked`."""

    def pairs(edges: pd.DataFrame) -> pd.Index:
        return pd.Index(map(" ".join, np.sort(edges[["regulator", "target"]].to_numpy())))

    scores = network.edges.score.groupby(pairs(network.edges)).max()
    return pd.DataFrame({"score": scores, "linked": scores.index.isin(pairs(truth))})


def food_webs() -> None:
    rows, scored = [], []
    for number, (beta, predation, web) in enumerate(simulations()):
        for name, options in METHODS.items():
            network, seconds = timed(web.data, name, **options)
            area = tb.auc(network.edges, web.truth, directed=False).auroc
            rows.append((number, beta, predation, name, area, seconds))
            if name == "field":
                scored.append(scored_pairs(network, web.truth))
    columns = ["survey", "beta", "predation", "method", "auroc", "seconds"]
    summarise(pd.DataFrame(rows, columns=columns), pd.concat(scored))


def summarise(results: pd.DataFrame, scored: pd.DataFrame) -> None:
    print(results.pivot_table("auroc", "method", ["predation", "beta"]).round(3).to_string())
    print(results.groupby("method")[["auroc", "seconds"]].mean().round(3))
    for beta, rows in results.groupby("beta"):
        areas = rows.pivot_table("auroc", "survey", "method")
        best = areas.drop(columns="field").mean().idxmax()
        low, high = ttest_rel(areas["field"], areas[best]).confidence_interval()
        print(f"beta {beta}: field - {best} is {low:.3f} to {high:.3f} (95%)")
    bins = pd.cut(scored.score, [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1], include_lowest=True)
    print(scored.groupby(bins).agg(["mean", "size"]).round(3))


def published() -> None:
    if "TANGLEBANK_DATA" not in os.environ:
        sys.exit("Set TANGLEBANK_DATA to the folder of published data, or leave out `published`.")
    folder = Path(os.environ["TANGLEBANK_DATA"])
    for name in ("food_web", "synthetic_grid"):
        survey = tb.read_survey(folder / name / "survey.tsv")
        network, seconds = timed(survey, "field", autocorrelation=name == "food_web")
        report(name, network, seconds, folder / name / "truth.tsv")
    table = pd.read_csv(folder / "hebrides/cover.tsv", sep="\t")
    report("hebrides", *timed(tb.read_survey(table, environment=list(table)[2:14]), "field"))


def scaling() -> None:
    web = FoodWeb(species=50, size=100, connectance=0.02, predation="weak", gain=2, steps=300)
    large = web.simulate(np.random.SeedSequence(1))
    assert isinstance(large.data, Survey)
    scattered = pd.concat([large.data.sites, large.data.levels], axis=1).sample(
        2000, random_state=1
    )
    scattered[["x", "y"]] += np.random.default_rng(1).uniform(-0.5, 0.5, (len(scattered), 2))
    report("2,000 irregular sites", *timed(tb.read_survey(scattered), "field"), large.truth)
    report("100 x 100 cells", *timed(large.data, "field"), large.truth)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


def report(
    label: str, network: Network, seconds: float, truth: Path | pd.DataFrame | None = None
) -> None:
    checks = network.convergence
    line = f"{label}: {seconds:.1f} s, {checks.converged.sum()} of {len(checks)} targets converged"
    line += f", largest standard error {checks.error.max():.2f}"
    if truth is not None:
        line += f", undirected AUROC {tb.auc(network.edges, truth, directed=False).auroc:.3f}"
    print(line, flush=True)


PARTS = {"food_webs": food_webs, "published": published, "scaling": scaling}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    warm_up(method_class(name)() for name in METHODS)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
