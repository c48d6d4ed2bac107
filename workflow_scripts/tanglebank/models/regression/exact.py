"""The posterior over parent sets for given segments, by enumeration."""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import hot, inlined, inner
from tanglebank.compiled.vector_math import exp
from tanglebank.models.regression.fitter import Fitter, make_fitter
from tanglebank.models.regression.model import Model, make_model, regression_of, set_prior_of
from tanglebank.models.regression.parents import Sweep, add_weights, make_sweep, weigh_additions
from tanglebank.models.regression.posterior import Posterior
from tanglebank.models.regression.regression import (
    Regression,
    Shrinkage,
    log_delta_density,
    shrinkage_at,
)
from tanglebank.models.regression.scan import Scan, make_scan, push, score_additions, start_scan
from tanglebank.models.regression.set_prior import SetPrior
from tanglebank.models.regression.specification import Family, Target

# A trapezoid rule in log δ, whose posterior s.d. is 0.35 or more with up to a dozen columns.
# The prior rules out less; more would take a fit closer than the noise prior allows.
LOG_DELTAS = np.arange(-5, 17.1, 0.5)
# Every fourth node comes first. A peak between two of them is at most e^4 above the nearer, so
# the nodes between are left out where both are this far below the highest, in log density.
COARSE_STEP = 4
NEGLIGIBLE = 18.0


def enumerate_parents(target: Target, family: Family, power: float) -> Posterior:
    model = make_model([target], family)
    segments, stack = model.most_segments, model.regressions
    boxes = np.array([[cell, 0, cell + 1, 1] for cell in range(segments)])
    fitter = make_fitter(stack, model.fan_in, segments)
    scan = make_scan(stack, fitter, model.fan_in)
    sums = make_sweep(scan, model.fan_in)
    _integrate(
        model, family.delta_prior, boxes, power, fitter, scan, sums, np.empty_like(LOG_DELTAS)
    )
    candidates = slice(stack.forced, stack.forced + len(target.problem.regulators))
    return Posterior(
        scores=sums.edges[candidates].clip(max=1),
        coefficients=sums.effects[:, None, candidates],
        x_boundaries=np.ones((segments - 1, 1)),
        y_boundaries=np.ones((segments, 0)),
        x_co_occurrence=np.eye(segments),
        segments=segments,
    )


@hot
def _integrate(
    model: Model,
    delta_prior: tuple[float, float],
    boxes: Integers,
    power: float,
    fitter: Fitter,
    scan: Scan,
    sums: Sweep,
    log_densities: Floats,
) -> None:
    """Leave the posterior means in `sums`."""
    regression, prior = regression_of(model, 0), set_prior_of(model, 0)
    log_unit, highest = -np.inf, -np.inf
    log_densities[:] = -np.inf
    for offset in range(COARSE_STEP):
        for before in range(0, len(LOG_DELTAS) - offset, COARSE_STEP):
            node, after = before + offset, before + COARSE_STEP
            if offset and max(log_densities[before], log_densities[after]) < highest - NEGLIGIBLE:
                continue
            shrinkage = shrinkage_at(regression, LOG_DELTAS[node])
            log_prior = log_delta_density(LOG_DELTAS[node], *delta_prior)
            log_unit, total = _add_sets(
                regression, prior, shrinkage, boxes, power, fitter, scan, sums, log_prior, log_unit
            )
            log_densities[node] = log_unit + math.log(total)
            highest = max(highest, log_densities[node])
    total = 0.0
    for log_density in log_densities:
        total += math.exp(log_density - log_unit)
    _rescale(sums.edges, sums.effects, 1 / total)


@inlined
def _add_sets(
    regression: Regression,
    prior: SetPrior,
    shrinkage: Shrinkage,
    boxes: Integers,
    power: float,
    fitter: Fitter,
    scan: Scan,
    sums: Sweep,
    log_prior: float,
    log_unit: float,
) -> tuple[float, float]:
    """At one δ, scan every set that has room for another parent, depth first.

    A set of s parents turns up s times, once with each as the addition: that gives each parent's
    probability and coefficient directly, and counts 1/s towards the total. The sums are kept
    relative to their largest term so far. Returns its logarithm, and this δ's total.
    """
    forced, end, chosen, weights = regression.forced, regression.idle, sums.others, sums.weights
    size, total = 0, 0.0
    start_scan(regression, shrinkage, scan, boxes)
    while True:
        score_additions(regression, shrinkage, fitter, scan, boxes, chosen[:size])
        odds = prior.by_size[size + 1] - prior.by_size[size]
        log_scale, weighed = weigh_additions(
            weights, scan.evidence, power, prior.log_odds, chosen[:size], odds
        )
        log_scale += prior.by_size[size] + log_prior
        for column in chosen[:size]:
            log_scale += prior.log_odds[column]
        if log_scale > log_unit:
            shrink, log_unit = math.exp(log_unit - log_scale), log_scale
            total *= shrink
            _rescale(sums.edges, sums.effects, shrink)
        scale = exp(log_scale - log_unit)
        add_weights(sums, scan, len(boxes), scale)
        total += scale * ((weighed - weights[-1]) / (size + 1) if size else weighed)

        following = chosen[size - 1] + 1 if size else forced
        if size + 1 == len(chosen):
            following = end
        while size and following == end:
            size -= 1
            following = chosen[size] + 1
        if following == end:
            return log_unit, total
        push(regression, shrinkage, scan, boxes, forced + size, following)
        chosen[size] = following
        size += 1


@inner
def _rescale(edges: Floats, effects: Floats, factor: float) -> None:
    for column in range(len(edges)):
        edges[column] *= factor
        for segment in range(len(effects)):
            effects[segment, column] *= factor
