"""An additive model of penalised splines with spike-and-slab selection, and its chains.

    y = forced + Σ_j γ_j (b_j x_j + Z_j u_j) + N(0, σ²)

Z_j u_j is a cubic spline whose coefficients have second differences u_j ~ N(0, σ²/τ_j). The
weights, σ² and the rate of inclusion are integrated out, which leaves one *level* per candidate:
off, or on with one of the SMOOTHNESS values of τ.
"""

import numpy as np
from scipy.interpolate import BSpline

from tanglebank.arrays import Floats, Integers
from tanglebank.fit import Diagnostics, Fit
from tanglebank.mcmc.convergence import diagnose
from tanglebank.models.comparison.linear import compressed, partial_out
from tanglebank.models.comparison.spline_gibbs import OFF, SplineModel, gibbs_sweeps
from tanglebank.problems import Problem

DEGREE = 3
INTERVALS = 10
SLOPE_PRECISION = 0.25
SMOOTHNESS = np.geomspace(1e-2, 1e3, 11)
# An inverted Pareto prior: P(τ < t) rises as this power of t, up to the largest value.
PARETO_SHAPE = 1.5

BATCH_SWEEPS = 10
LEAST_BATCHES = 15
GROWTH = 1.3
# A chain's first fifth is its burn-in.
BURN_IN_DIVISOR = 5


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


def sample_edges(model: SplineModel, chains: int, max_sweeps: int, rng: np.random.Generator) -> Fit:
    """Run chains from scattered starts until they agree, or for `max_sweeps` each."""
    count, most = len(model.blocks), max_sweeps // BATCH_SWEEPS
    levels = rng.integers(len(model.precisions), size=(chains, count))
    levels[rng.random((chains, count)) > min(0.5, 5 / count)] = OFF
    batches: list[list[tuple[Floats, Floats, Floats]]] = []
    history: list[Diagnostics] = []
    goal = min(LEAST_BATCHES, most)
    while True:
        while len(batches) < goal:
            batches.append([_run_batch(model, chain, rng) for chain in levels])
        kept = batches[goal // BURN_IN_DIVISOR :]
        edges, slopes, evidence = (
            np.array([[chain[part] for chain in batch] for batch in kept]) for part in range(3)
        )
        lengths = np.full(len(kept), float(BATCH_SWEEPS))
        history.append(diagnose(edges, evidence, lengths, goal * BATCH_SWEEPS))
        if history[-1].converged or goal == most:
            return Fit(edges.mean(axis=(0, 1)).clip(0, 1), slopes.mean(axis=(0, 1)), tuple(history))
        goal = min(round(goal * GROWTH), most)


def _run_batch(
    model: SplineModel, levels: Integers, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    # The sweeps update this inverse step by step; starting afresh keeps rounding from building up.
    on = levels != OFF
    root = model.blocks[on] / np.sqrt(model.precisions[levels[on]])[..., None]
    root = root.reshape(-1, len(model.response))
    covariance = root.T @ root + np.eye(len(model.response))
    log_determinant = np.linalg.slogdet(covariance)[1]
    draws = rng.random((BATCH_SWEEPS, len(levels)))
    return gibbs_sweeps(model, levels, np.linalg.inv(covariance), log_determinant, draws)
