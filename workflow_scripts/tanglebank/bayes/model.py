"""A Problem as the kernels take it: a regression with priors on its parents and its partition."""

from typing import NamedTuple

import numpy as np

from tanglebank.bayes.cuts import CutPrior
from tanglebank.bayes.evidence import Regression, size_terms
from tanglebank.bayes.lattice import Axis, summed_products
from tanglebank.bayes.set_prior import SetPrior
from tanglebank.problems import Problem


class Model(NamedTuple):
    regression: Regression
    set_prior: SetPrior
    cut_prior: CutPrior

    @property
    def fan_in(self) -> int:
        return len(self.set_prior.by_size) - 1

    @property
    def candidates(self) -> slice:
        """The candidates among the regression's columns."""
        return slice(self.regression.forced, -1)


def make_regression(
    problem: Problem,
    axes: tuple[Axis, Axis],
    *,
    g_prior: bool,
    shared_noise: bool,
    noise_prior: tuple[float, float],
) -> Regression:
    rows = len(problem.response)
    design = np.column_stack([np.ones(rows), problem.forced, problem.candidates, problem.response])
    return Regression(
        moments=summed_products(np.ascontiguousarray(design), axes[0].cell_of, axes[1].cell_of),
        forced=1 + problem.forced.shape[1],
        g_prior=g_prior,
        shared_noise=shared_noise,
        noise_shape=noise_prior[0],
        noise_scale=noise_prior[1],
        size_terms=size_terms(rows, *noise_prior),
        # Columns are scaled, so sums in the table reach `rows` and round to about 1e-15 of that.
        tolerance=1e-11 * rows,
    )
