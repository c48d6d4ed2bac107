"""Time the simulators in CPU seconds, the SSA beside GillesPy2's SSACSolver (which needs g++).

If TANGLEBANK_DATA names the folder of published data, also score `hbr` on our clock data and on
the authors'.
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path

import gillespy2
import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.data import Data
from tanglebank.digests import named_seed
from tanglebank.simulate.clock import ssa, stepwise
from tanglebank.simulate.clock.model import clock_model
from tanglebank.simulate.clock.protocol import NETWORKS, STEP_TIMES
from tanglebank.simulate.clock.reactions import model_values
from tanglebank.simulate.clock.simulator import Clock
from tanglebank.simulate.food_web.simulator import FoodWeb
from timing import published_data, timed

SEED = np.random.SeedSequence(1)
JOB = """
import numpy as np
from tanglebank.simulate.clock.simulator import Clock
Clock().simulate(np.random.SeedSequence(1))
"""


def our_event_rate(runs: int = 200) -> float:
    rng, values = np.random.default_rng(SEED), model_values(100)
    events, seconds = timed(
        lambda: sum(ssa.trajectory_and_events(values, 12, STEP_TIMES, rng)[1] for _ in range(runs))
    )
    return events / seconds


def gillespy2_event_rate(runs: int = 40) -> float:
    """The solver at its best: constant light and parameters, one call, and few records."""
    model = clock_model()
    counter = model.add_species(gillespy2.Species("events", 0))
    for reaction in model.listOfReactions.values():
        reaction.products[counter] = 1
    model.timespan(np.linspace(0, STEP_TIMES[-1], 7))
    solver = stepwise.built_solver(model, variable=False)
    results, seconds = timed(lambda: solver.run(number_of_trajectories=runs, seed=1))
    return sum(result["events"][-1] for result in results) / seconds


def time_clock() -> None:
    Clock().simulate(SEED)
    ours, theirs = our_event_rate(), gillespy2_event_rate()
    print(f"Events per second: {ours:.3g}, SSACSolver {theirs:.3g}, ratio {ours / theirs:.1f}")
    cases = list(product(NETWORKS, SEED.spawn(5)))
    _, seconds = timed(lambda: [Clock(network=name).simulate(seed) for name, seed in cases])
    print(f"330 clock runs, observed: {seconds:.2f} s")
    _, seconds = timed(lambda: subprocess.run([sys.executable, "-c", JOB], check=True))
    print(f"A new process that makes one clock data set: {seconds:.2f} s")


def time_food_web() -> None:
    FoodWeb(steps=1).simulate(SEED)
    # Weak predation lets the first attempt run to its end, which the cap makes sure of.
    _, seconds = timed(lambda: FoodWeb(predation="weak", max_attempts=1).simulate(SEED))
    print(f"One lattice attempt of 3,000 steps: {seconds:.2f} s")
    seeds = SEED.spawn(10)
    _, seconds = timed(lambda: [FoodWeb(beta=-8).simulate(seed) for seed in seeds])
    print(f"One accepted survey, strong predation and β = -8: {seconds / len(seeds):.2f} s")


def hbr_auroc(series: Data, truth: pd.DataFrame | Path) -> float:
    return tb.auc(tb.infer(series, "hbr").edges, truth).auroc


def compare_with_authors(folder: Path) -> None:
    scores = []
    for network in NETWORKS:
        for replicate in range(20):
            run = Clock(network=network).run(named_seed(replicate, network))
            for rates in ("gp", "coarse", "forward"):
                ours = Clock.parse({"network": network, "rates": rates}, "clock").observe(run)
                scores.append((rates, "ours", hbr_auroc(ours.data, ours.truth)))
        files = folder / network
        for number, (rates, kind) in product(
            (1, 2), {"gp": "gp", "coarse": "central", "forward": "forward"}.items()
        ):
            sources = {"authors' levels": kind}
            if (table := files / f"rates_{kind}_{number}.tsv").exists():
                sources["authors' levels and rates"] = str(table)
            for label, source in sources.items():
                series = tb.read_series(files / f"mrna_{number}.tsv", inputs="P", rates=source)
                scores.append((rates, label, hbr_auroc(series, files / "truth.tsv")))
    frame = pd.DataFrame(scores, columns=["rates", "data", "auroc"])
    print(frame.groupby(["rates", "data"])["auroc"].agg(["mean", "sem", "count"]).round(3))


if __name__ == "__main__":
    time_clock()
    time_food_web()
    if "TANGLEBANK_DATA" in os.environ:
        compare_with_authors(published_data() / "clock")
