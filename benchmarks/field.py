"""CPU time, convergence and accuracy of `field` on published and on large surveys.

    OMP_NUM_THREADS=1 TANGLEBANK_DATA=FOLDER python benchmarks/field.py [PART ...]

The parts are published and scaling; the default is both. Only `published` reads the published data.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import tanglebank as tb
from large_surveys import large_surveys
from tanglebank.data import Survey
from tanglebank.methods.field import Field
from tanglebank.workflow.warming import warm_up
from timing import peak_mb, published_data, timed

WRONG_SHARE = 0.02


def published() -> None:
    folder = published_data()
    web, truth = tb.read_survey(folder / "food_web/survey.tsv"), folder / "food_web/truth.tsv"
    report("food_web", web, truth)
    wrong = np.random.default_rng(1).random(web.levels.shape) < WRONG_SHARE
    for factor in (100, 0):
        table = pd.concat([web.sites, web.levels.mask(wrong, factor * web.levels)], axis=1)
        report(
            f"food_web, {WRONG_SHARE:.0%} of values times {factor}", tb.read_survey(table), truth
        )
    grid = tb.read_survey(folder / "synthetic_grid/survey.tsv")
    report("synthetic_grid", grid, folder / "synthetic_grid/truth.tsv", autocorrelation=False)
    table = pd.read_csv(folder / "hebrides/cover.tsv", sep="\t")
    report("hebrides", tb.read_survey(table, environment=list(table)[2:14]))


def scaling() -> None:
    tables, truth = large_surveys()
    for label, table in tables.items():
        report(label, tb.read_survey(table), truth)
    print(f"peak memory: {peak_mb():.0f} MB")


def report(
    label: str, survey: Survey, truth: Path | pd.DataFrame | None = None, **options: object
) -> None:
    network, seconds = timed(lambda: tb.infer(survey, "field", **options))
    checks = network.convergence
    line = f"{label}: {seconds:.1f} s, {checks.converged.sum()} of {len(checks)} targets converged"
    line += f", largest standard error {checks.error.max():.2f}"
    if truth is not None:
        line += f", undirected AUROC {tb.auc(network.edges, truth, directed=False).auroc:.3f}"
    print(line, flush=True)


PARTS = {"published": published, "scaling": scaling}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    warm_up([Field()])
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
