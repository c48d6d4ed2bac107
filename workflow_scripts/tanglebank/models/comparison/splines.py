"""An additive model of penalised splines with spike-and-slab selection, and its chains.

    y = forced + Σ_j γ_j (b_j x_j + Z_j u_j) + N(0, σ²)

Z_j u_j is a cubic spline whose coefficients have second differences u_j ~ N(0, σ²/τ_j). The
weights, σ² and the rate of inclusion are integrated out, which leaves one *level* per candidate:
off, or on with one of the SMOOTHNESS values of τ.
"""

import numpy as np
from scipy.interpolate import BSpline

from tanglebank.arrays import Floats, Integers
from tanglebank.mcmc.sampler import Means, Sampler
from tanglebank.mcmc.threads import for_each_chain
from tanglebank.models.comparison.linear import compressed, partial_out
from tanglebank.models.comparison.spline_gibbs import OFF, SplineModel, gibbs_sweeps
from tanglebank.problems import Problem

DEGREE = 3
INTERVALS = 10
SLOPE_PRECISION = 0.25
SMOOTHNESS = np.geomspace(1e-2, 1e3, 11)
# An inverted Pareto prior: P(τ < t) rises as this power of t, up to the largest value.
PARETO_SHAPE = 1.5

# The sweeps update an inverse step by step. Starting afresh keeps rounding from building up.
SWEEPS_PER_INVERSE = 10


def spline_columns(values: Floats) -> Floats:
    """(rows, INTERVALS + 2): Z, free of any straight line in `values`, and then the values."""
    if not np.ptp(values):
        return np.zeros((len(values), INTERVALS + DEGREE - 1))
    places = (values - values.min()) / np.ptp(values) * INTERVALS
    knots = np.arange(-DEGREE, INTERVALS + DEGREE + 1.0)
    # Summed twice, second differences are coefficients again.
    summed_twice = np.tri(INTERVALS + DEGREE).cumsum(axis=0)[:, 2:]
    curves, _ = partial_out(values[:, None], BSpline(knots, summed_twice, DEGREE)(places))
    return np.column_stack([curves, values])


def spline_model(problem: Problem) -> SplineModel:
    blocks = [spline_columns(values) for values in problem.candidates.T]
    table, freedom = partial_out(problem.forced, np.column_stack([problem.response, *blocks]))
    table = compressed(table).T
    width = blocks[0].shape[1]
    precisions = np.repeat(SMOOTHNESS[:, None], width, axis=1)
    precisions[:, -1] = SLOPE_PRECISION
    masses = np.diff((SMOOTHNESS / SMOOTHNESS[-1]) ** PARETO_SHAPE, prepend=0)
    return SplineModel(
        response=np.ascontiguousarray(table[0]),
        blocks=np.ascontiguousarray(table[1:].reshape(len(blocks), width, -1)),
        precisions=precisions,
        log_weights=np.log(masses) + np.log(precisions).sum(axis=1) / 2,
        freedom=freedom,
    )


class SplineSampler(Sampler):
    """An iteration is a sweep over the candidates of the one target."""

    def __init__(self, model: SplineModel, chains: int, rng: np.random.Generator) -> None:
        count = len(model.blocks)
        self._model, self._streams = model, rng.spawn(chains)
        self.chain_count, self.candidates = chains, np.ones((1, count), bool)
        self._levels = rng.integers(len(model.precisions), size=(chains, count))
        self._levels[rng.random((chains, count)) > min(0.5, 5 / count)] = OFF

    def warm_up(self, iterations: int) -> None:
        for_each_chain(lambda chain: self.advance(chain, np.array([iterations])), self.chain_count)

    def advance(self, chain: int, iterations: Integers) -> Means:
        lengths = np.diff([*range(0, iterations[0], SWEEPS_PER_INVERSE), iterations[0]])
        levels, rng = self._levels[chain], self._streams[chain]
        batches = [_run_batch(self._model, levels, length, rng) for length in lengths]
        shares = lengths[None] / lengths.sum()
        edges, slopes, evidence = (shares @ np.array(part) for part in zip(*batches, strict=True))
        return Means(edges, slopes, evidence)


def _run_batch(
    model: SplineModel, levels: Integers, sweeps: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    on = levels != OFF
    root = model.blocks[on] / np.sqrt(model.precisions[levels[on]])[..., None]
    root = root.reshape(-1, len(model.response))
    covariance = root.T @ root + np.eye(len(model.response))
    log_determinant = np.linalg.slogdet(covariance)[1]
    draws = rng.random((sweeps, len(levels)))
    return gibbs_sweeps(model, levels, np.linalg.inv(covariance), log_determinant, draws)
