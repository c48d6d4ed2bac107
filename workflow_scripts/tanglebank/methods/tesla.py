"""Tesla (thesis 2.5): a Lasso for light and one for darkness, with their difference penalised."""

import numpy as np

from tanglebank.fit import Fit
from tanglebank.methods.lasso import Folds
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem
from tanglebank.problems.timeline import in_light
lazy from tanglebank.models.comparison.penalised import PenalisedRegression, draw_folds

PATH_STEPS = 30
# λ2 / λ1, from phases that are all but tied to phases that are free. A tie goes to the first.
FUSION_RATIOS = (100, 30, 10, 3, 1, 0.3, 0.1, 0)


class Tesla(TargetMethod):
    name = "tesla"
    kinds = ("series",)

    folds: Folds = 10

    def check(self, problem: Problem) -> None:
        in_light(problem, self.name)

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        light = in_light(problem, self.name)
        phases = tuple(rows for rows in (light, ~light) if rows.any())
        regression = PenalisedRegression(problem, phases)
        paths = [regression.penalties(PATH_STEPS, fusion_ratio=ratio) for ratio in FUSION_RATIOS]
        folds = draw_folds(len(light), self.folds, rng)
        errors, _ = regression.cross_validate(np.vstack(paths), folds)
        path, step = divmod(int(errors.argmin()), PATH_STEPS)
        weights = regression.weights(paths[path][: step + 1])
        return Fit(np.abs(weights).mean(axis=0), np.mean(phases, axis=1) @ weights)
