"""The posterior over parent sets for given segments, by enumeration."""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.bayes.fitter import Fitter, make_fitter
from tanglebank.bayes.model import Model, make_model, regression_of, set_prior_of
from tanglebank.bayes.parents import Sweep, add_weights, make_sweep, weigh_additions
from tanglebank.bayes.posterior import Posterior
from tanglebank.bayes.regression import log_delta_density, shrinkage_at
from tanglebank.bayes.scan import Scan, make_scan, push, score_additions, start_scan
from tanglebank.bayes.specification import Family, Target
from tanglebank.jit import hot, inner

# A trapezoid rule in log δ, whose posterior s.d. is 0.35 or more with up to a dozen columns.
# The prior rules out less; more would take a fit closer than the noise prior allows.
LOG_DELTAS = np.arange(-5, 16.1, 0.5)


def enumerate_parents(target: Target, family: Family, power: float) -> Posterior:
    model = make_model([target], family)
    segments, stack = model.most_segments, model.regressions
    boxes = np.array([[cell, 0, cell + 1, 1] for cell in range(segments)])
    scan = make_scan(stack, model.fan_in, segments)
    sums = make_sweep(scan, model.fan_in)
    _sum_over_sets(
        model,
        family.delta_prior,
        boxes,
        power,
        make_fitter(stack, model.fan_in, segments),
        scan,
        sums,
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
def _sum_over_sets(
    model: Model,
    delta_prior: tuple[float, float],
    boxes: Integers,
    power: float,
    fitter: Fitter,
    scan: Scan,
    sums: Sweep,
) -> None:
    """Scan every set that has room for another parent, depth first.

    A set of s parents turns up s times, once with each as the addition: that gives each parent's
    probability and coefficient directly, and counts 1/s towards the total.
    """
    regression, prior = (
        regression_of(model, 0),
        set_prior_of(model, 0),
    )
    forced, response, chosen, weights = (
        regression.forced,
        regression.response,
        sums.others,
        sums.weights,
    )
    end = forced
    for log_odds in prior.log_odds:
        end += log_odds > -np.inf
    # All sums are kept relative to the largest term so far.
    log_unit, total = -np.inf, 0.0
    for log_delta in LOG_DELTAS:
        shrinkage, size = shrinkage_at(regression, log_delta), 0
        log_density = log_delta_density(log_delta, *delta_prior)
        start_scan(regression, shrinkage, scan, boxes)
        while True:
            score_additions(regression, shrinkage, fitter, scan, boxes, chosen[:size])
            odds = prior.by_size[size + 1] - prior.by_size[size]
            log_scale = weigh_additions(
                weights, scan.evidence, power, prior.log_odds, chosen[:size], odds
            )
            log_scale += prior.by_size[size] + log_density
            for column in chosen[:size]:
                log_scale += prior.log_odds[column - forced]
            if log_scale > log_unit:
                shrink, log_unit = math.exp(log_unit - log_scale), log_scale
                total *= shrink
                _rescale(sums.edges, sums.effects, shrink)
            scale = math.exp(log_scale - log_unit)
            added = add_weights(sums, scan, len(boxes), scale) - scale * weights[response]
            total += added / (size + 1) + (scale * weights[response] if size == 0 else 0.0)

            following = chosen[size - 1] + 1 if size else forced
            if size + 1 == len(chosen):
                following = end
            while size and following == end:
                size -= 1
                following = chosen[size] + 1
            if following == end:
                break
            push(regression, shrinkage, scan, boxes, forced + size, following)
            chosen[size] = following
            size += 1
    _rescale(sums.edges, sums.effects, 1 / total)


@inner
def _rescale(edges: Floats, effects: Floats, factor: float) -> None:
    for column in range(len(edges)):
        edges[column] *= factor
        for segment in range(len(effects)):
            effects[segment, column] *= factor
