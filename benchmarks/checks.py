"""What the checks say on data with a network and without, and what they and `predict` cost.

    TANGLEBANK_DATA=FOLDER python benchmarks/checks.py [verdicts] [costs] [NAME ...]

A name, such as `clock`, keeps only that data set. Times by the clock need two idle cores.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import tanglebank as tb
from tanglebank.data import read_data
from timing import least_seconds, published_data, run_command, timed

BIRDS = {"environment": "elev,forest"}
DATA = {
    "clock": ("clock/wildtype/mrna_1.tsv", {"inputs": "P"}),
    "dream10": ("dream4/size10_1/series.tsv", {}),
    "plankton": ("controls/plankton.csv", {"inputs": "Temp"}),
    "plankton_null_1": ("controls/plankton_null_1.csv", {"inputs": "Temp"}),
    "plankton_null_2": ("controls/plankton_null_2.csv", {"inputs": "Temp"}),
    "food_web": ("food_web/survey.tsv", {}),
    "birds": ("controls/birds.csv", BIRDS),
    "birds_null": ("controls/birds_null.csv", BIRDS),
    "bsubtilis": ("genes/bsubtilis/series.tsv.gz", {}),
}
COSTED = ("dream10", "birds_null", "bsubtilis")


def verdict(name):
    file, settings = DATA[name]
    network = tb.infer(read_data(published_data() / file, settings), threads=1, checks=True)
    held_out, surrogate = network.checks.held_out, network.checks.surrogate
    found = network.ranking.found
    print(
        f"{name}: evidence {network.checks.evidence}, ratio {held_out.ratio:.3f}, "
        f"p {held_out.p_value:.2g}, covered {held_out.errors['covered'].mean():.2f}, "
        f"found {(~found['regulator'].isin(surrogate.inputs)).sum()}, "
        f"surrogate {(surrogate.scores >= 0.5).sum()}",
        flush=True,
    )


def command(folder, path, settings):
    """Seconds by the clock and of CPU, and the megabytes of the results."""
    started = time.perf_counter()
    _, cpu = timed(lambda: run_command(path, settings, 2, folder))
    files = (each for each in Path(folder, settings["outdir"]).rglob("*") if each.is_file())
    return time.perf_counter() - started, cpu, sum(each.stat().st_size for each in files) / 1e6


def cost(name):
    file, settings = DATA[name]
    path = published_data() / file
    if name == "bsubtilis":
        settings = {
            "regulators": path.with_name("regulators.txt"),
            "priors": path.with_name("prior.tsv"),
            "truth": path.with_name("truth.tsv"),
        }
    with TemporaryDirectory() as folder:
        runs = [
            command(folder, path, settings | {"checks": on, "outdir": str(on)})
            for on in (False, True)
        ]
        network = tb.load(Path(folder, "True"))
    for label, without, checked in zip(("clock, s", "CPU, s", "MB"), *runs, strict=True):
        print(f"{name}, {label}: {without:.1f} without checks, {checked:.1f} with", flush=True)
    if name == "dream10":
        table = pd.DataFrame({"time": range(0, 1001, 50), "knockout": "G1"})
        print(f"{name}, predicting 21 times: {least_seconds(lambda: network.predict(table)):.2f} s")


if __name__ == "__main__":
    asked = set(sys.argv[1:])
    names = [name for name in DATA if name in asked or asked.isdisjoint(DATA)]
    parts = {"verdicts": (verdict, set(DATA) - {"bsubtilis"}), "costs": (cost, COSTED)}
    for part, (measure, takes) in parts.items():
        for name in names if part in asked or asked.isdisjoint(parts) else ():
            if name in takes:
                measure(name)
