"""Targets as the kernels take them: stacked along a first axis, and padded to one shape.

Only targets that share hyperparameters are stacked; otherwise a model holds one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.compiled.jit import inlined
from tanglebank.compiled.lanes import aligned_zeros, whole_lanes
from tanglebank.models.regression.cuts import MAX_SEGMENTS, CutPrior
from tanglebank.models.regression.moments import sum_products
from tanglebank.models.regression.regression import Regression, size_terms
from tanglebank.models.regression.set_prior import SetPrior
from tanglebank.models.regression.specification import NON_LINEAR, Family, Target
from tanglebank.problems.non_linear import non_linear_terms

# The log prior of each parent that only the padding has room for.
RULED_OUT = -1e9


class Model(NamedTuple):
    """`moments`, `by_size`, `log_odds`, `cells` and `by_span` have a first axis of targets.

    Here `log_odds` are by column: -inf for any but a candidate, and 0 for the response.
    """

    regressions: Regression
    set_priors: SetPrior
    cut_priors: CutPrior

    @property
    def targets(self) -> int:
        return len(self.set_priors.by_size)

    @property
    def fan_in(self) -> int:
        return self.set_priors.by_size.shape[1] - 1

    @property
    def cells(self) -> tuple[int, int]:
        return self.regressions.moments.shape[1] - 1, self.regressions.moments.shape[2] - 1

    @property
    def most_segments(self) -> int:
        return min(math.prod(self.cells), MAX_SEGMENTS)


@inlined
def regression_of(model: Model, target: int) -> Regression:
    stack = model.regressions
    return _variant(stack, stack.moments[target], target, stack.form)


@inlined
def with_form(regression: Regression, form: int) -> Regression:
    return _variant(regression, regression.moments, regression.target, form)


@inlined
def _variant(stack: Regression, moments: Floats, target: int, form: int) -> Regression:
    return Regression(
        moments,
        target,
        stack.forced,
        stack.idle,
        stack.response,
        form,
        stack.g_prior,
        stack.shared_noise,
        stack.noise_priors,
        stack.size_terms,
        stack.tolerance,
    )


@inlined
def set_prior_of(model: Model, target: int) -> SetPrior:
    return SetPrior(model.set_priors.by_size[target], model.set_priors.log_odds[target])


@inlined
def cut_prior_of(model: Model, target: int) -> CutPrior:
    stack = model.cut_priors
    return CutPrior(
        stack.cells[target],
        stack.positions,
        stack.log_rates,
        stack.log_integers,
        stack.budget,
        stack.by_counts,
        stack.by_span[target],
        stack.borders,
        stack.fewest_rows,
    )


def make_model(targets: Sequence[Target], family: Family) -> Model:
    by_size = _stacked([target.set_prior.by_size for target in targets], np.nan)
    padding = np.isnan(by_size)
    by_size = np.where(padding, RULED_OUT * padding.cumsum(axis=1), by_size)
    regressions = _regressions(targets, family)
    log_odds = aligned_zeros(len(targets), regressions.response + 1)
    log_odds[:, :-1] = -np.inf
    for target, own in zip(targets, log_odds[:, regressions.forced :], strict=True):
        own[: len(target.problem.regulators)] = target.set_prior.log_odds
    return Model(regressions, SetPrior(by_size, log_odds), _cut_priors(targets))


def with_own_scratch(model: Model) -> Model:
    """The same model, for one chain: the two arrays that kernels write to are copies."""
    regressions, set_priors, cut_priors = model
    return Model(
        regressions._replace(noise_priors=regressions.noise_priors.copy()),
        set_priors,
        cut_priors._replace(borders=cut_priors.borders.copy()),
    )


def _stacked(arrays: Sequence[Floats], fill: float) -> Floats:
    stack = np.full((len(arrays), *np.max([array.shape for array in arrays], axis=0)), fill)
    for index, array in enumerate(arrays):
        stack[index][tuple(slice(size) for size in array.shape)] = array
    return stack


def _regressions(targets: Sequence[Target], family: Family) -> Regression:
    first = targets[0].problem
    forced = 1 + first.forced.shape[1]
    idle = forced + max(len(target.problem.regulators) for target in targets)
    response = whole_lanes(idle + 1) - 1
    most_rows = max(len(target.problem.response) for target in targets)
    x_cells, y_cells = np.max([target.partition.cells for target in targets], axis=0)
    terms = non_linear_terms(first) if family.form == NON_LINEAR else np.empty((most_rows, 0))

    end = response + 1 + terms.shape[1]
    width = whole_lanes(end)
    moments = aligned_zeros(len(targets), x_cells + 1, y_cells + 1, width + 1, width)
    for target, table in zip(targets, moments, strict=True):
        problem, (x_axis, y_axis) = target.problem, target.partition.axes
        design = np.zeros((len(problem.response), width))
        design[:, 0], design[:, 1:forced], design[:, response] = 1, problem.forced, problem.response
        design[:, forced : forced + len(problem.regulators)] = problem.candidates
        design[:, response + 1 : end] = terms[: len(design)]
        sum_products(design, x_axis.cell_of, y_axis.cell_of, table)

    shape, scale = family.noise_prior
    by_segment = family.sharing is not None and family.sharing.needs_common_segments
    return Regression(
        moments=moments,
        target=0,
        forced=forced,
        idle=idle,
        response=response,
        form=family.form,
        g_prior=family.g_prior,
        shared_noise=family.shared_noise,
        noise_priors=np.tile(
            [shape, scale, shape * math.log(scale)], (x_cells if by_segment else 1, 1)
        ),
        size_terms=size_terms(most_rows, shape),
        # Columns are scaled, so sums in the table reach `rows` and round to about 1e-15 of that.
        tolerance=1e-11 * most_rows,
    )


def _cut_priors(targets: Sequence[Target]) -> CutPrior:
    partitions = [target.partition for target in targets]
    largest = max(partitions, key=lambda partition: partition.cells)
    positions, log_rates = np.zeros((2, 2, max(largest.cells)))
    for index, axis in enumerate(largest.axes if largest.budget else ()):
        positions[index, 1 : axis.cells] = axis.gap_lengths.cumsum()
        log_rates[index, 1 : axis.cells] = np.log(axis.gap_lengths * largest.budget)
    return CutPrior(
        cells=np.array([partition.cells for partition in partitions]),
        positions=positions,
        log_rates=log_rates,
        log_integers=np.log(np.arange(max(*largest.cells, MAX_SEGMENTS) + 1).clip(min=1)),
        budget=float(largest.budget),
        by_counts=np.ascontiguousarray(largest.by_counts),
        by_span=_stacked([partition.by_span for partition in partitions], 0.0),
        borders=np.zeros((2, max(largest.cells) + 2), np.int64),
        fewest_rows=largest.fewest_rows,
    )
