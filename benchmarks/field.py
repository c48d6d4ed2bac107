"""Accuracy, false links, convergence and CPU time of `field`, at its defaults and on one core.

    TANGLEBANK_DATA=FOLDER python benchmarks/field.py [PART ...] [MAX_ITERATIONS]

The parts are controls, families, birds, real, regions, webs and scaling; the default is all. Those
from `families` to `regions` read the published data.
"""

import sys
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.data import Survey
from tanglebank.methods.field import Field
from tanglebank.simulate.food_web.simulator import FoodWeb
from tanglebank.simulate.piecewise import SynthBramp
from tanglebank.simulate.simulator import Simulation, Simulator
from tanglebank.simulate.survey_controls import Control, SurveyControl
from tanglebank.workflow.warming import warm_up
from timing import peak_mb, published_data, timed

FAMILIES = ["glv", "glv_counts", "mcom", "mcom_hidden", "harris_no_env", "harris_env"]
EXAMPLES = Path(__file__).parents[1] / "examples"
# No default was chosen on the simulations that come of this.
SEED = 2028

OPTIONS = {"max_iterations": next((int(word) for word in sys.argv[1:] if word.isdigit()), None)}

Case = tuple[Survey, Path | pd.DataFrame | None]


def controls() -> None:
    for control, links in product(get_args(Control), (0, 8)):
        simulator = SurveyControl(control=control, links=links)
        report(f"{control}, {links} links", simulated(simulator, 1))


def families() -> None:
    for family, replicate in product(FAMILIES, (1, 2)):
        report(f"{family}_{replicate}", [published(f"surveys/{family}_{replicate}")])
    report("food_web", [published("food_web")])


def birds() -> None:
    """With several seeds, since a gradient and a web of links compete here."""
    for name, seed in (("birds_null", 1), ("birds", 1), ("birds", 2), ("birds", 3)):
        path = published_data() / f"controls/{name}.csv"
        survey = tb.read_survey(path, environment=["elev", "forest"])
        report(f"{name}, seed {seed}", [(survey, None)], seed=seed)


def real() -> None:
    folder = published_data()
    for name in ("france", "tatoosh"):
        report(name, [published(f"surveys/{name}")])
    parts = ("species", "coordinates", "environment")
    table = pd.concat(
        [pd.read_csv(folder / f"as_saved/mite/{part}.csv", index_col=0) for part in parts], axis=1
    )
    table = table.drop(columns=["Substrate", "Shrub", "Topo"])
    report("mites", [(tb.read_survey(table, environment=["SubsDens", "WatrCont"]), None)])
    table = pd.read_csv(folder / "hebrides/cover.tsv", sep="\t")
    report("hebrides", [(tb.read_survey(table, environment=list(table)[2:14]), None)])


def regions() -> None:
    meadow = tb.read_survey(
        EXAMPLES / "meadow_counts.csv",
        sites=EXAMPLES / "meadow_quadrats.csv",
        environment=["Moisture"],
        transform="log1p",
    )
    sets: dict[str, list[Case]] = {
        "meadow": [(meadow, EXAMPLES / "meadow_known.csv")],
        "synthetic_grid": [published("synthetic_grid")],
        "synth_bramp": simulated(SynthBramp(), 3),
    }
    for (label, cases), method in product(sets.items(), ("field", "bramp")):
        report(f"{label}, {method}", cases, method)


def webs() -> None:
    for predation, beta in product(("strong", "weak"), (-2, -4, -6, -8)):
        report(f"{predation}, β = {beta}", simulated(FoodWeb(predation=predation, beta=beta), 1))


def scaling() -> None:
    for species, size in ((20, 25), (200, 71)):
        simulator = SurveyControl(
            control="rough_gradient", species=species, size=size, links=species // 2
        )
        report(f"{species} species at {size**2:,} sites", simulated(simulator, 1))
    print(f"peak memory: {peak_mb():.0f} MB")


def published(name: str) -> Case:
    folder = published_data() / name
    table = pd.read_csv(folder / "survey.tsv", sep="\t")
    environment = [column for column in table if column.startswith("env")]
    return tb.read_survey(table, environment=environment), folder / "truth.tsv"


def simulated(simulator: Simulator, replicates: int) -> list[Case]:
    def case(simulation: Simulation) -> Case:
        assert isinstance(simulation.data, Survey)
        return simulation.data, simulation.truth

    seeds = np.random.SeedSequence([SEED, *simulator.model_dump_json().encode()])
    return [case(simulator.simulate(seed)) for seed in seeds.spawn(replicates)]


def report(label: str, cases: Iterable[Case], method: str = "field", seed: int = 1) -> None:
    """The counts are sums over the cases, and the rest are means."""
    results = pd.DataFrame([measure(*case, method, seed) for case in cases])
    counts, means = results.sum(), results.mean()
    line = f"{label}: AUROC {means.auroc:.3f}"
    for kind in ("true", "other"):
        line += f"; {counts[kind, 0.5]:.0f} and {counts[kind, 0.9]:.0f}"
        line += f" of {counts[kind, 0]:.0f} {kind} pairs reach 0.5 and 0.9"
    line += f"; {means.converged:.0%} converged; largest error {means.error:.3f}"
    print(f"{line}; {means.seconds:.1f} s", flush=True)


def measure(
    survey: Survey, truth: Path | pd.DataFrame | None, method: str, seed: int
) -> dict[object, float]:
    options = OPTIONS if method == "field" else {}
    network, seconds = timed(lambda: tb.infer(survey, method, seed=seed, threads=1, **options))
    edges = network.edges
    known = pd.read_csv(truth, sep=None, engine="python") if isinstance(truth, Path) else truth
    links = set() if known is None else set(map(frozenset, known.to_numpy()[:, :2]))
    pairs = edges.score.groupby(edges[["regulator", "target"]].apply(frozenset, axis=1), sort=False)
    scores = pairs.max()
    is_true = scores.index.isin(links)
    counts: dict[object, float] = {
        (kind, least): (scores[chosen] >= least).sum()
        for kind, chosen in (("true", is_true), ("other", ~is_true))
        for least in (0, 0.5, 0.9)
    }
    return counts | {
        "auroc": tb.auc(edges, known, directed=False).auroc if links else np.nan,
        "converged": network.convergence.converged.mean(),
        "error": network.convergence.error.max(),
        "seconds": seconds,
    }


PARTS = {part.__name__: part for part in (controls, families, birds, real, regions, webs, scaling)}

if __name__ == "__main__":
    names = [word for word in sys.argv[1:] if not word.isdigit()]
    if not set(names) <= set(PARTS):
        sys.exit(__doc__)
    warm_up([Field()])
    for name in names or PARTS:
        PARTS[name]()
