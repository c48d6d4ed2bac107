"""A generative method simple enough to know its answers: each target is a ridge regression."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import tanglebank as tb
from tanglebank.checks.running import checks_for
from tanglebank.checks.verdicts import with_checks
from tanglebank.data.parts import descriptions
from tanglebank.evidence import CHECKS
from tanglebank.fit import Fit
from tanglebank.generative import FittedModel, Prediction, SeriesModel, SurveyModel
from tanglebank.inference import Inference
from tanglebank.methods import GenerativeMethod


def values_of(data):
    steady = [data.steady.levels] if getattr(data, "steady", None) else []
    return pd.concat([data.levels, *steady], ignore_index=True)


@dataclass(frozen=True, eq=False)
class LinearModel(FittedModel):
    means: pd.Series
    weights: pd.DataFrame
    sds: pd.Series
    diverged: float = 0.0

    def predict(self, table, rng):
        """An unknown regulator is at its mean, and one that is knocked out at 0."""
        values = values_of(table)
        for row, genes in enumerate(descriptions(table).get("knockout", [])):
            values.loc[row, list(genes)] = 0
        deviations = (values - self.means).fillna(0)
        mean = (deviations @ self.weights + self.means[list(self.targets)]).to_numpy()
        reach = 1.645 * self.sds.to_numpy()
        return Prediction(mean, mean - reach, mean + reach, self.diverged)

    each_given_the_rest = fitted = predict


class LinearSeries(LinearModel, SeriesModel):
    def knockouts(self, rng):
        return pd.DataFrame({"knockout": self.targets, "information": 1.0, "target": "b"})


class LinearSurvey(LinearModel, SurveyModel):
    def responses(self, rng):
        lines = [(name, "heat", at, at, at - 1, at + 1) for name in self.targets for at in (0, 1)]
        return pd.DataFrame(
            lines, columns=["species", "environment", "value", "mean", "low", "high"]
        )

    def variation(self):
        causes = ["environment", "space", "gradients", "links", "unexplained"]
        return pd.DataFrame({"species": self.targets, **dict.fromkeys(causes, 0.2)})


class Linear(GenerativeMethod):
    name = "linear"
    gives_probabilities = True
    uses_steady_states = True

    def fit_model(self, data, question, rng, effort=1.0):
        """An edge's score rises steeply as its weight passes three standard errors."""
        values, fits = values_of(data), []
        centred = (values - values.mean()).fillna(0)
        weights = pd.DataFrame(0.0, values.columns, list(question.targets))
        for target, own in zip(question.targets, question.candidates, strict=True):
            names = [*np.array(question.regulators)[own], *getattr(data, "environment", ())]
            design = centred[names]
            inverse = np.linalg.inv(design.T @ design + 1e-6 * np.eye(len(names)))
            weights.loc[design.columns, target] = slopes = inverse @ (design.T @ centred[target])
            errors = (centred[target] - design @ slopes).std() * np.sqrt(np.diag(inverse))
            scores = 1 / (1 + np.exp(2 * (3 - np.abs(slopes / errors))))
            fits.append(Fit(scores[: own.sum()], slopes[: own.sum()]))
        sds = (centred[weights.columns] - centred @ weights).std()
        needs = tuple(name for name in getattr(data, "inputs", ()) if values[name].notna().any())
        model = LinearSeries if data.kind == "series" else LinearSurvey
        return fits, model(question.targets, needs, values.mean(), weights, sds)


def linear_network(data, checks=(), **options):
    inference = Inference(data, Linear(**options))
    targets = inference.usable_targets()
    network, names = inference.run(targets), checks_for(inference.method, checks)
    parts = {name: inference.check(name, targets, network=network) for name in names}
    return with_checks(network, parts) if parts else network


def checked(data, **options):
    return linear_network(data, CHECKS, **options)


def linked_table(kind, strength, rows=120, seed=0):
    """b follows a by `strength`, and both follow `heat`. c and d follow nothing."""
    table = pd.DataFrame(
        np.random.default_rng(seed).normal(10, 1, (rows, 5)), None, [*"abcd", "heat"]
    )
    table["a"] += table["heat"] - 10
    table["b"] += table["heat"] - 10 + strength * (table["a"] - 10)
    first, second = np.divmod(np.arange(rows), 10)
    return (
        table.assign(series=first, time=second)
        if kind == "series"
        else table.assign(x=first, y=second)
    )


def linked(kind, strength, **more):
    table = linked_table(kind, strength, **more)
    if kind == "series":
        return tb.read_series(table, inputs=["heat"])
    return tb.read_survey(table, environment=["heat"])
