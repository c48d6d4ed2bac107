"""Slow, dense and independent posteriors for problems small enough to sum over everything."""

from functools import cache
from itertools import combinations, pairwise, product
from math import comb, factorial

import numpy as np
from scipy import integrate, special, stats

DELTAS = np.exp(np.arange(-6, 14, 0.25))
DELTA_WEIGHTS = stats.invgamma.pdf(DELTAS, 2, scale=0.2) * DELTAS


def scaled(values):
    values = np.asarray(values, float)
    return (values - values.mean(axis=0)) / values.std(axis=0)


def subsets(items, most):
    return [subset for size in range(most + 1) for subset in combinations(items, size)]


def inclusion(sets, weights, items):
    weights = np.asarray(weights) / np.sum(weights)
    return np.array([weights[[item in subset for subset in sets]].sum() for item in items])


def poisson_mixture(*counts):
    """The prior of particular subsets, each given as (size, items, most), that share one mean."""

    def density(mean):
        value = stats.gamma.pdf(mean, 0.5)
        for size, items, most in counts:
            normaliser = sum(mean**k / factorial(k) for k in range(most + 1))
            value *= mean**size / factorial(size) / normaliser / comb(items, size)
        return value

    return integrate.quad(density, 0, 1)[0] + integrate.quad(density, 1, 80)[0]


def student(residual, covariance, shape, scale):
    """The density of N(0, σ² covariance) with σ² ~ IG(shape, scale), for stacks of covariances."""
    rows = residual.shape[-1]
    misfit = (residual * np.linalg.solve(covariance, residual[..., None])[..., 0]).sum(axis=-1)
    return np.exp(
        shape * np.log(scale)
        + special.gammaln(shape + rows / 2)
        - special.gammaln(shape)
        - rows / 2 * np.log(2 * np.pi)
        - np.linalg.slogdet(covariance)[1] / 2
        - (shape + rows / 2) * np.log(scale + misfit / 2)
    )


def projection(design):
    return design @ np.linalg.pinv(design, rcond=1e-8)


def hbr_likelihood(response, design, labels, *, g_prior=False, sequential=False):
    """(DELTAS,): rows with equal labels form a segment, and all share σ²."""
    kernel = projection(design) if g_prior else design @ design.T
    covariance = np.eye(len(response)) + DELTAS[:, None, None] * kernel * (
        labels[:, None] == labels
    )
    residual = np.tile(response, (len(DELTAS), 1))
    mean = np.zeros((len(DELTAS), design.shape[1]))
    for label in np.unique(labels) if sequential else ():
        rows = labels == label
        residual[:, rows] -= mean @ design[rows].T
        precision = design[rows].T @ design[rows] + np.eye(design.shape[1]) / DELTAS[:, None, None]
        pull = mean / DELTAS[:, None] + response[rows] @ design[rows]
        mean = np.linalg.solve(precision, pull[..., None])[..., 0]
    return student(residual, covariance, 0.005, 0.005)


def survey_posterior(response, forced, candidates, x, y, method, fan_in=5, budget=1.0, min_sites=0):
    """Edge probabilities under BRAM or BRAMP."""
    xs, ys = np.unique(x), np.unique(y)
    count = candidates.shape[1]
    sets = subsets(range(count), min(fan_in, count))
    designs = [np.column_stack([np.ones(len(x)), forced, candidates[:, s]]) for s in sets]

    @cache
    def likelihood(left, right, bottom, top):
        """(sets, DELTAS)"""
        rows = np.isin(x, xs[left:right]) & np.isin(y, ys[bottom:top])
        if rows.sum() < max(min_sites, 1):
            return np.full((len(sets), len(DELTAS)), float(not min_sites))
        kernels = np.array([projection(design[rows]) for design in designs])[:, None]
        covariance = np.eye(rows.sum()) + DELTAS[:, None, None] * kernels
        return student(
            np.broadcast_to(response[rows], covariance.shape[:-1]), covariance, 0.5, 0.05
        )

    if method == "bram":
        evidence = _over_global_cuts(likelihood, len(xs), len(ys))
    else:
        evidence = _over_mondrians(likelihood, xs, ys, budget)
    prior = [poisson_mixture((len(s), count, min(fan_in, count))) for s in sets]
    return inclusion(sets, prior * (evidence @ DELTA_WEIGHTS), range(count))


def _over_global_cuts(likelihood, x_cells, y_cells):
    prior = cache(
        lambda kx, ky: poisson_mixture(
            (kx, x_cells - 1, x_cells - 1), (ky, y_cells - 1, y_cells - 1)
        )
    )
    total = 0
    for x_cuts, y_cuts in product(*(subsets(range(1, n), n - 1) for n in (x_cells, y_cells))):
        spans = product(pairwise([0, *x_cuts, x_cells]), pairwise([0, *y_cuts, y_cells]))
        boxes = [likelihood(*x_span, *y_span) for x_span, y_span in spans]
        total += prior(len(x_cuts), len(y_cuts)) * np.prod(boxes, axis=0)
    return total


def _over_mondrians(likelihood, xs, ys, budget):
    """A box's evidence at budget b solves dZ/db = Σ length · (Z_left Z_right - Z), Z(0) = L."""
    x_gaps, y_gaps = (np.diff(values) / (np.ptp(values) or 1) for values in (xs, ys))
    budgets = np.linspace(0, budget, 41)

    @cache
    def evidence(left, right, bottom, top):
        splits = [
            (x_gaps[cut - 1], evidence(left, cut, bottom, top) * evidence(cut, right, bottom, top))
            for cut in range(left + 1, right)
        ] + [
            (y_gaps[cut - 1], evidence(left, right, bottom, cut) * evidence(left, right, cut, top))
            for cut in range(bottom + 1, top)
        ]
        growth = np.exp(budgets * sum(length for length, _ in splits))
        whole = likelihood(left, right, bottom, top)[..., None]
        inflow = sum((length * parts for length, parts in splits), 0 * whole) * growth
        return (whole + integrate.cumulative_simpson(inflow, x=budgets, initial=0)) / growth

    return evidence(0, len(xs), 0, len(ys))[..., -1]
