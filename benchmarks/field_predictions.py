"""How well `field` predicts some species from the others, beside ridge regression and Hmsc.

    TANGLEBANK_DATA=FOLDER python benchmarks/field_predictions.py [SURVEY ...]

Each model is fitted to four fifths of the sites. At the others it is given the environment and two
thirds of the species, and predicts the rest, for each third in turn. An error is the mean, over the
species, of the squared error as a share of the species' variance. Hmsc runs on HMSC_SURVEYS where
Rscript is on the PATH, and must then be installed.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import tanglebank as tb
from tanglebank.methods.field import Field
from tanglebank.workflow.warming import warm_up
from timing import published_data, timed

FAMILIES = ["glv", "glv_counts", "mcom", "mcom_hidden", "harris_no_env"]
SURVEYS = {
    **{f"{family}_2": f"surveys/{family}_2/survey.tsv" for family in FAMILIES},
    "food_web": "food_web/survey.tsv",
    "birds": "controls/birds.csv",
    "france": "surveys/france/survey.tsv",
}
ENVIRONMENT = ["env", "env2", "elev", "forest"]
HMSC_SURVEYS = ["mcom_2", "mcom_hidden_2", "birds"]
# Predictions need far shorter chains than the links' probabilities do.
SHORT = {"max_iterations": 400, "threads": 1}
# Quadratic responses and latent factors of the sites, without space. These counts are near normal.
HMSC = """
suppressMessages(library(Hmsc)); set.seed(1); setwd(commandArgs(TRUE))
Y <- as.matrix(read.csv("species.csv")); X <- read.csv("sites.csv"); old <- X$fitted == 1
terms <- c("1", sprintf("poly(%s, 2, raw = TRUE)", setdiff(names(X), "fitted")))
design <- data.frame(site = factor(seq_len(nrow(Y))))
levels <- list(site = HmscRandomLevel(units = design$site))
model <- Hmsc(Y[old, ], XData = X[old, , drop = FALSE], XFormula = reformulate(terms),
  distr = if (min(Y, na.rm = TRUE) < 0) "normal" else "probit",
  studyDesign = droplevels(design[old, , drop = FALSE]), ranLevels = levels)
model <- sampleMcmc(model, samples = 50, thin = 10, transient = 500, verbose = 0)
draws <- predict(model, XData = X[!old, , drop = FALSE], ranLevels = levels, Yc = Y[!old, ],
  studyDesign = droplevels(design[!old, , drop = FALSE]), mcmcStep = 20, expected = TRUE)
write.csv(Reduce(`+`, draws) / length(draws), "predicted.csv", row.names = FALSE)
"""


def compare(name: str) -> None:
    table = pd.read_csv(published_data() / SURVEYS[name], sep=None, engine="python")
    environment, rng = list(table.columns.intersection(ENVIRONMENT)), np.random.default_rng(1)
    new = table.iloc[rng.permutation(len(table))[: len(table) // 5]]
    old, new = table.drop(index=new.index), new.reset_index(drop=True)
    survey = tb.read_survey(old, environment=environment)
    thirds = [sorted(each) for each in np.array_split(rng.permutation(survey.targets).tolist(), 3)]
    givens = [new.drop(columns=[*hidden, *survey.set_aside]) for hidden in thirds]

    def error(parts: Iterable[pd.DataFrame]) -> str:
        squares = (pd.concat(parts, axis=1) - new[survey.targets]) ** 2
        return f"{(squares.mean() / table[survey.targets].var()).mean():.3f}"

    def ridge(hidden: list[str], given: pd.DataFrame) -> pd.DataFrame:
        tuned = RidgeCV(np.logspace(-2, 4, 25), alpha_per_target=True)
        model = make_pipeline(StandardScaler(), tuned).fit(old[given.columns], old[hidden])
        return pd.DataFrame(model.predict(given), columns=hidden)

    network, fitting = timed(lambda: tb.infer(survey, "field", **SHORT))
    rows, predicting = timed(lambda: pd.concat(map(network.predict, givens)))
    found, true = rows.pivot(index="row", columns="variable"), new[sorted(survey.targets)]
    covered = ((found.low <= true) & (true <= found.high)).to_numpy().mean()
    line = f"{name}: field {error([found['mean']])}, covering {covered:.0%}, in {fitting:.1f} s "
    line += f"and {predicting / 3:.2f} s; ridge {error(map(ridge, thirds, givens, strict=True))}"
    if name in HMSC_SURVEYS and shutil.which("Rscript"):
        means, seconds = timed(
            lambda: [hmsc(old, each, survey.targets, environment) for each in givens]
        )
        hidden = (each[third] for each, third in zip(means, thirds, strict=True))
        line += f"; Hmsc {error(hidden)}, in {seconds / 3:.0f} s"
    print(line, flush=True)


def hmsc(
    old: pd.DataFrame, given: pd.DataFrame, species: list[str], environment: list[str]
) -> pd.DataFrame:
    table = pd.concat([old.assign(fitted=1), given.assign(fitted=0)])
    # Hmsc's own scaling would miss the species that are given.
    centres, sds = (0, 1) if old[species].max().max() == 1 else (old.mean(), old.std())
    with TemporaryDirectory() as name:
        folder = Path(name)
        ((table - centres) / sds)[species].to_csv(folder / "species.csv", index=False)
        table[[*environment, "fitted"]].to_csv(folder / "sites.csv", index=False)
        (folder / "hmsc.R").write_text(HMSC)
        subprocess.run(["Rscript", folder / "hmsc.R", folder], check=True, stdout=subprocess.PIPE)
        return pd.read_csv(folder / "predicted.csv", header=0, names=species) * sds + centres


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(SURVEYS):
        sys.exit(__doc__)
    warm_up([Field()])
    for survey_name in sys.argv[1:] or SURVEYS:
        compare(survey_name)
