"""Variational Bayes for a linear state-space model with inputs u and one output y:

    h_t = A h_{t-1} + B u_t + N(0, I),    y_t = C h_t + D u_t + N(0, 1/ρ),    h_0 ~ N(0, I).

Each column of [A B] has a prior precision of its own, as has each entry of [C D] (times ρ).
These are optimised, which switches off the states and inputs that are not needed.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import digamma

from tanglebank.arrays import Floats, Integers
from tanglebank.models.comparison.smoother import smooth

NOISE_SHAPE = NOISE_RATE = 0.005
# Held fixed for the forced inputs in D, so that they cannot be switched off.
FORCED_PRECISION = 0.01
# A fit ends when a step raises the bound by less than this for each row.
TOLERANCE = 1e-5
# The prior precisions wait this long, or they would switch states off before they took shape.
SETTLING_STEPS = 30


@dataclass(frozen=True, eq=False)
class StateSpaceFit:
    effects: Floats
    """(inputs,): the posterior mean of CB + D."""
    bounds: Floats
    """The lower bound on the log evidence after each step."""


@dataclass(frozen=True, eq=False)
class Weights:
    """Rows of weights with the given `means` (rows, columns) and one `covariance`."""

    means: Floats
    covariance: Floats
    log_determinant: float
    """Of the precision."""

    def second_moment(self, scale: float = 1.0) -> Floats:
        """E[scale · WᵀW], for weights whose covariance is divided by `scale`."""
        return scale * self.means.T @ self.means + len(self.means) * self.covariance

    def divergence(self, precisions: Floats, second_moment: Floats) -> float:
        """From the prior N(0, diag(precisions)⁻¹) of each row."""
        spread = self.log_determinant - np.log(precisions).sum() - len(precisions)
        return (len(self.means) * spread + precisions @ second_moment.diagonal()) / 2


class StateSpaceModel:
    """`inputs` is (rows, inputs), the `forced` ones first. A series' rows are together."""

    def __init__(self, response: Floats, inputs: Floats, forced: int, series: Integers) -> None:
        self._response, self._inputs, self._forced = response, inputs, forced
        _, starts, lengths = np.unique(series, return_index=True, return_counts=True)
        # Series of one length have the same covariances, so they are smoothed together.
        self._batches = [
            np.arange(length)[:, None] + starts[lengths == length] for length in np.unique(lengths)
        ]

    def fit(self, hidden: int, max_steps: int, rng: np.random.Generator) -> StateSpaceFit:
        """Alternate between the weights, their prior precisions and the states, from random
        states. Each update maximises the bound, so it never falls."""
        rows, inputs = self._inputs.shape
        table = self._start(hidden, rng)
        moments = table.T @ table
        before = np.r_[:hidden, 2 * hidden : 2 * hidden + inputs]
        transition_precisions, output_precisions = np.ones((2, hidden + inputs))
        forced = slice(hidden, hidden + self._forced)
        output_precisions[forced] = FORCED_PRECISION
        shape, bounds = NOISE_SHAPE + rows / 2, [-math.inf]
        for step in range(max_steps):
            earlier, now = moments[before], moments[hidden:-1]
            transition = _regress(
                earlier[:, before], earlier[:, hidden : 2 * hidden], transition_precisions
            )
            output = _regress(now[:, hidden:-1], now[:, -1:], output_precisions)
            rate = NOISE_RATE + (moments[-1, -1] - output.means[0] @ now[:, -1]) / 2

            transition_moment = transition.second_moment()
            output_moment = output.second_moment(shape / rate)
            if step >= SETTLING_STEPS:
                transition_precisions = hidden / transition_moment.diagonal()
                output_precisions = 1 / output_moment.diagonal()
                output_precisions[forced] = FORCED_PRECISION

            moments, log_normaliser = self._infer_states(
                table, transition, transition_moment, output, output_moment, shape / rate
            )
            bounds.append(
                log_normaliser
                + rows * (digamma(shape) - math.log(2 * math.pi * rate)) / 2
                - transition.divergence(transition_precisions, transition_moment)
                - output.divergence(output_precisions, output_moment)
                - _noise_divergence(shape, rate)
            )
            if step > SETTLING_STEPS and abs(bounds[-1] - bounds[-2]) < TOLERANCE * rows:
                break
        through_states = output.means[0, :hidden] @ transition.means[:, hidden:]
        return StateSpaceFit(through_states + output.means[0, hidden:], np.array(bounds[1:]))

    def _start(self, hidden: int, rng: np.random.Generator) -> Floats:
        """Rows of (h_{t-1}, h_t, u_t, y_t), with states that are noisy copies of the response.

        States of pure noise would get no weight in C, and so never learn anything.
        """
        states = np.outer(self._response, rng.normal(size=hidden))
        states += rng.normal(size=states.shape)
        return np.column_stack([np.roll(states, 1, axis=0), states, self._inputs, self._response])

    def _infer_states(
        self,
        table: Floats,
        transition: Weights,
        transition_moment: Floats,
        output: Weights,
        output_moment: Floats,
        noise_precision: float,
    ) -> tuple[Floats, float]:
        """Write the states' means into `table`. Returns its expected cross-products, and the log
        of the integral over the states of the exponentiated expected log joint."""
        hidden = len(transition.means)
        states, inputs = slice(hidden), slice(hidden, None)
        weighted = noise_precision * np.outer(self._response, output.means[0])
        on_earlier = -self._inputs @ transition_moment[inputs, states]
        on_current = weighted[:, states] + self._inputs @ (
            transition.means[:, inputs].T - output_moment[inputs, states]
        )
        quadratic = self._inputs @ (transition_moment + output_moment)[inputs, inputs]
        log_normaliser = float(np.vdot(weighted[:, inputs] - quadratic / 2, self._inputs))
        log_normaliser -= noise_precision * float(self._response @ self._response) / 2

        entering = np.eye(hidden) + output_moment[states, states]
        leaving = transition_moment[states, states].copy()
        coupling = transition.means[:, states].copy()
        covariance = np.zeros((2 * hidden, 2 * hidden))
        for rows in self._batches:
            length, count = rows.shape
            pulls = np.zeros((length + 1, count, hidden))
            pulls[:-1] = on_earlier[rows]
            pulls[1:] += on_current[rows]
            means, pairs, log_determinant = smooth(entering, leaving, coupling, pulls)
            table[rows, :hidden], table[rows, hidden : 2 * hidden] = means[:-1], means[1:]
            covariance += count * pairs
            log_normaliser += (float(np.vdot(pulls, means)) - count * log_determinant) / 2
        moments = table.T @ table
        moments[: 2 * hidden, : 2 * hidden] += covariance
        return moments, log_normaliser


def _regress(gram: Floats, cross: Floats, precisions: Floats) -> Weights:
    factor, _ = lapack.dpotrf(gram + np.diag(precisions), lower=True)
    root, _ = lapack.dtrtri(factor, lower=True)
    covariance = root.T @ root
    return Weights(cross.T @ covariance, covariance, 2 * np.log(factor.diagonal()).sum())


def _noise_divergence(shape: float, rate: float) -> float:
    """Of Gamma(shape, rate) from the prior of ρ."""
    return (
        (shape - NOISE_SHAPE) * digamma(shape)
        - math.lgamma(shape)
        + math.lgamma(NOISE_SHAPE)
        + NOISE_SHAPE * math.log(rate / NOISE_RATE)
        + shape * (NOISE_RATE / rate - 1)
    )
