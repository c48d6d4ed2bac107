"""What the command adds to the same work in Python, for each default method, small and large.

    OMP_NUM_THREADS=1 python benchmarks/interfaces.py [NAME ...]

The data are simulated with a seed that shaped nothing. Chains are short, since their cost is the
same either way. Times are CPU seconds, and each step adds to the results of the one before.
"""

import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.data import read_data
from tanglebank.simulate.registry import simulator_class
from timing import run_command, timed

SHORT = {"max_iterations": 200, "chains": 2}


def simulate(name, **settings):
    return simulator_class(name).parse(settings, name).simulate(np.random.SeedSequence(2027))


def series(genes):
    """Like the next two, it writes data.csv and returns the reader's and the method's settings."""
    data = simulate("series_control", variables=genes, edges=genes // 3).data
    data.samples[["series", "time"]].join(data.levels).to_csv("data.csv", index=False)
    data.samples[["series", "time"]].to_csv("next.csv", index=False)
    return {}, SHORT


def survey(species, size):
    data = simulate("survey_control", control="rough_gradient", species=species, size=size).data
    data.sites.join(data.observed).to_csv("data.csv", index=False)
    data.sites.to_csv("next.csv", index=False)
    return {}, SHORT


def transcriptome(genes, regulators):
    hidden = simulate("transcriptome", genes=genes, regulators=regulators).hidden
    hidden["counts"].to_csv("data.csv")
    hidden["samples"].to_csv("samples.csv")
    hidden["priors"].to_csv("known.csv", index=False)
    pd.Series(hidden["activities"].columns, name="TF").to_csv("factors.csv", index=False)
    options = {"regulators": "factors.csv", "priors": "known.csv"}
    return {"samples": "samples.csv", "scale": "counts"}, options


CASES = {
    "small_series": lambda: series(12),
    "large_series": lambda: series(60),
    "small_survey": lambda: survey(12, 15),
    "large_survey": lambda: survey(40, 30),
    "small_transcriptome": lambda: transcriptome(1000, 40),
    "large_transcriptome": lambda: transcriptome(10_000, 400),
}


def command(**settings):
    return timed(lambda: run_command("data.csv", settings, cores=1))[1]


def compare(name):
    reading, options = CASES[name]()

    def in_python(checks):
        return tb.infer(read_data("data.csv", reading), threads=1, checks=checks, **options)

    in_python(False)
    network, plain = timed(lambda: in_python(False))
    steps = {
        "network": (plain, command(**reading, **options, checks=False)),
        "checks": (timed(lambda: in_python(True))[1] - plain, command(**reading, **options)),
    }
    if network.predictor:
        steps["prediction"] = (
            timed(lambda: network.predict("next.csv"))[1],
            command(**reading, **options, predict="next.csv"),
        )
    for step, (python, whole) in steps.items():
        print(f"{name}, {step}: {python:.1f} s in Python, {whole:.1f} s by the command", flush=True)


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        with TemporaryDirectory() as folder, chdir(folder):
            compare(case)
