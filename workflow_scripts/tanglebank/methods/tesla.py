"""Tesla (thesis 2.5): a Lasso for light and one for darkness, with their difference penalised."""

import numpy as np

from tanglebank.arrays import Mask
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.methods.lasso import Folds
from tanglebank.methods.method import TargetMethod
from tanglebank.problems import Problem

PATH_STEPS = 30
# λ2 / λ1, from phases that are all but tied to phases that are free. A tie goes to the first.
FUSION_RATIOS = (100, 30, 10, 3, 1, 0.3, 0.1, 0)


class Tesla(TargetMethod):
    name = "tesla"
    kinds = ("series",)

    folds: Folds = 10

    def check(self, problem: Problem) -> None:
        _in_light(problem)

    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        from tanglebank.solvers.penalised import PenalisedRegression, draw_folds

        light = _in_light(problem)
        phases = tuple(rows for rows in (light, ~light) if rows.any())
        regression = PenalisedRegression(problem, phases)
        paths = [regression.penalties(PATH_STEPS, fusion_ratio=ratio) for ratio in FUSION_RATIOS]
        folds = draw_folds(len(light), self.folds, rng)
        errors, _ = regression.cross_validate(np.vstack(paths), folds)
        path, step = divmod(int(errors.argmin()), PATH_STEPS)
        weights = regression.weights(paths[path][: step + 1])
        return Fit(np.abs(weights).mean(axis=0), np.mean(phases, axis=1) @ weights)


def _in_light(problem: Problem) -> Mask:
    if problem.timing is None or problem.timing.light is None:
        raise InputError("tesla needs a `light` column to part the samples. Add one, or use lasso.")
    light = problem.timing.light
    return light > (light.min() + light.max()) / 2
