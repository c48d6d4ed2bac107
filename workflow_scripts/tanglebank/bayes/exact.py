"""The posterior over parent sets for a fixed partition, by enumeration."""

import math

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.bayes.delta import DELTA_SCALE, log_delta_density
from tanglebank.bayes.evidence import Regression, shrinkage_at
from tanglebank.bayes.model import Model
from tanglebank.bayes.parents import weigh_additions
from tanglebank.bayes.scan import Scan, make_scan, push, score_additions, start_scan
from tanglebank.bayes.set_prior import SetPrior
from tanglebank.jit import hot

# A trapezoid rule in log δ, whose posterior s.d. is 0.35 or more with up to a dozen columns.
# The prior rules out less; more would take a fit closer than the noise prior allows.
LOG_DELTAS = np.arange(-5, 16.1, 0.5)


def enumerate_parents(model: Model, boxes: Integers, power: float) -> tuple[Floats, Floats]:
    """Each candidate's probability, and its mean coefficient weighted by segment size."""
    fan_in = model.fan_in
    scan = make_scan(model.regression, fan_in, len(boxes))
    weights, edges, effects = np.zeros((3, len(scan.evidence)))
    chosen = np.empty(fan_in, np.int64)
    _sum_over_sets(
        model.regression, model.set_prior, boxes, power, scan, chosen, weights, edges, effects
    )
    return edges[model.candidates].clip(max=1), effects[model.candidates]


@hot
def _sum_over_sets(
    regression: Regression,
    set_prior: SetPrior,
    boxes: Integers,
    power: float,
    scan: Scan,
    chosen: Integers,
    weights: Floats,
    edges: Floats,
    effects: Floats,
) -> None:
    """Scan every set that has room for another parent, depth first.

    A set of s parents turns up s times, once with each as the addition: that gives each parent's
    probability and coefficient directly, and counts 1/s towards the total.
    """
    forced, response = regression.forced, len(weights) - 1
    # All sums are kept relative to the largest term so far.
    log_unit, total = -np.inf, 0.0
    for log_delta in LOG_DELTAS:
        shrinkage, size = shrinkage_at(regression, log_delta), 0
        start_scan(regression, shrinkage, scan, boxes)
        while True:
            score_additions(regression, shrinkage, scan, len(boxes), forced + size)
            odds = set_prior.by_size[size + 1] - set_prior.by_size[size]
            log_scale = weigh_additions(
                weights, scan.evidence, power, set_prior.log_odds, chosen[:size], odds
            )
            log_scale += set_prior.by_size[size] + log_delta_density(log_delta, DELTA_SCALE)
            for column in chosen[:size]:
                log_scale += set_prior.log_odds[column - forced]
            if log_scale > log_unit:
                shrink, log_unit = math.exp(log_unit - log_scale), log_scale
                total *= shrink
                for column in range(response):
                    edges[column] *= shrink
                    effects[column] *= shrink
            scale, added = math.exp(log_scale - log_unit), 0.0
            for column in range(response):
                added += scale * weights[column]
                edges[column] += scale * weights[column]
            total += added / (size + 1) + (scale * weights[response] if size == 0 else 0.0)
            for segment in range(len(boxes)):
                share = scale * scan.spare[segment, 0] / (len(regression.size_terms) - 1)
                for column in range(response):
                    effects[column] += share * weights[column] * scan.slopes[segment, column]

            following = chosen[size - 1] + 1 if size else forced
            if size + 1 == len(chosen):
                following = response
            while size and following == response:
                size -= 1
                following = chosen[size] + 1
            if following == response:
                break
            push(regression, shrinkage, scan, boxes, forced + size, following)
            chosen[size] = following
            size += 1
    for column in range(response):
        edges[column] /= total
        effects[column] /= total
