"""The curves of what is known about the sites, to which each species has its own responses."""

from itertools import combinations

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.problems.problem import standardised

DEGREE = 6
# Beyond straight lines, curves are added while each has this many sites, and up to this number.
SITES_PER_CURVE = 6
MOST_CURVES = 60
# Powers are taken of a variable that levels off at about this many s.d.s, so that tails stay tame.
REACH = 2.5
NEGLIGIBLE = 1e-6


def environment_curves(environment: Floats) -> Floats:
    """(curves, n), uncorrelated and of variance 1, from `environment` (n, variables).

    In order of need: straight lines, squares, cubes, products of two variables, higher powers, and
    products of squares. Those that add nothing, like the square of an indicator, are left out.
    """
    sites = len(environment)
    lines = standardised(environment).T
    bent = lines / np.hypot(lines, REACH)
    pairs = list(combinations(bent, 2)) if len(lines) ** 2 < 2 * MOST_CURVES else []
    stages: list[Floats | list[Floats]] = [
        lines,
        bent**2,
        bent**3,
        [first * second for first, second in pairs],
        *(bent**degree for degree in range(4, DEGREE + 1)),
        [a**j * b**k for a, b in pairs for j, k in ((1, 2), (2, 1), (2, 2))],
    ]
    curves = np.ones((1, sites))
    for stage in stages:
        if stage is not lines and len(curves) + len(stage) > min(
            sites / SITES_PER_CURVE, MOST_CURVES
        ):
            break
        for curve in stage:
            rest = curve - curves @ curve @ curves / sites
            if rest.std() > NEGLIGIBLE:
                curves = np.vstack([curves, standardised(rest[:, None]).T])
    return curves[1:]


def indicators(groups: Integers) -> Floats:
    """(groups, n): 1 where a site is in the group."""
    return (np.unique(groups)[:, None] == groups).astype(float)
