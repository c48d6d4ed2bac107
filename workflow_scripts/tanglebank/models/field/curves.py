"""The curves to which each species has its own responses."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander

from tanglebank.arrays import Floats, Integers
from tanglebank.data import Survey

DEGREE = CURVES = 6  # The last is the number of each gradient's curves.
# Beyond straight lines, curves are added while each has this many sites, and up to this number.
SITES_PER_CURVE = 6
MOST_CURVES = 60
# Powers are taken of a variable that levels off at about this many s.d.s, so that tails stay tame.
REACH = 2.5
NEGLIGIBLE = 1e-6


class Curves(NamedTuple):
    """Of V variables: the log of any effort, and the environment. At the surveyed sites the smooth
    curves are uncorrelated and have a variance of 1. An indicator of each group follows them."""

    centres: Floats
    """(V,)"""
    spreads: Floats
    ranges: Floats
    """(2, V): the least and the greatest that were surveyed."""
    products: list[list[int]]
    """The terms beyond 1 and the V straight lines, each as the variables that it multiplies."""
    mixing: Floats
    """(smooth curves, terms)"""
    groups: list[Integers]
    """The codes that were surveyed, for each way of grouping the sites."""

    @property
    def families(self) -> Integers:
        """(curves,): the curves of one family, such as the years, are alike in importance."""
        sizes = [1] * len(self.mixing) + [len(codes) for codes in self.groups]
        return np.repeat(np.arange(len(sizes)), sizes)

    def smooth(self, variables: Floats) -> Floats:
        """(smooth curves, n), from `variables` (n, V), in which a gap takes the mean.

        Beyond the surveyed range, only the straight lines go on.
        """
        lines, within = (
            np.nan_to_num((each - self.centres) / self.spreads).T
            for each in (variables, variables.clip(*self.ranges))
        )
        curves = self.mixing @ _terms(within, self.products)
        on_lines, on_products = np.hsplit(self.mixing[:, 1:], [len(lines)])
        straight = ~on_products.any(axis=1)
        curves[straight] += on_lines[straight] @ (lines - within)
        return np.asarray(curves)

    def at(self, survey: Survey) -> Floats:
        """(curves, n). A group that was not surveyed is the average of those that were."""
        variables = _variables(survey)
        if variables.shape[1] < len(self.centres):
            variables = np.insert(variables, 0, np.nan, axis=1)
        elif survey.effort is not None:
            # Beyond the surveyed efforts, only the offset goes on.
            variables[:, 0] = variables[:, 0].clip(*self.ranges[:, 0])
        rows = [self.smooth(variables)]
        for known, (_, codes) in zip(self.groups, survey.groups.items(), strict=True):
            members = known[:, None] == codes.to_numpy()
            rows.append(np.where(members.any(axis=0), members, 1 / len(known)))
        return np.vstack(rows)

    def doubts(self, slopes: Floats, curves: Floats) -> Floats:
        """(S, n): the variance that new groups add to the responses `slopes @ curves`."""
        total, families = np.zeros((len(slopes), curves.shape[1])), self.families
        for own in (families == len(self.mixing) + way for way in range(len(self.groups))):
            total += slopes[:, own] ** 2 @ curves[own] - (slopes[:, own] @ curves[own]) ** 2
        return total.clip(min=0)


def gradient_curves(gradients: Floats) -> Floats:
    """(H · CURVES, n), from `gradients` (H, n): each g itself, and Legendre's polynomials in
    g / √(1 + g²), which is nearly uniform, so that they are nearly uncorrelated."""
    curves = legvander(gradients / np.hypot(1, gradients), DEGREE)[..., 1:]
    curves *= np.sqrt(2 * np.arange(1, DEGREE + 1) + 1)
    curves[..., 0] = gradients
    return np.asarray(curves.mT.reshape(-1, gradients.shape[1]), float)


def learn_curves(survey: Survey) -> Curves:
    """In order of need: straight lines, squares, cubes, products of two variables, higher powers,
    and products of squares. Those that add nothing, like the square of an indicator, are left out.
    """
    known = np.ma.masked_invalid(_variables(survey))
    sites, count = known.shape
    centres = known.mean(axis=0).filled(0)
    variables = known.filled(centres)
    ranges = np.array([variables.min(axis=0), variables.max(axis=0)])
    spreads = np.where(ranges[1] > ranges[0], variables.std(axis=0), np.inf)
    pairs = list(combinations(range(count), 2)) if count**2 < 2 * MOST_CURVES else []
    stages = [
        *([[each] * degree for each in range(count)] for degree in (2, 3)),
        [[a, b] for a, b in pairs],
        *([[each] * degree for each in range(count)] for degree in range(4, DEGREE + 1)),
        [[a] * j + [b] * k for a, b in pairs for j, k in ((1, 2), (2, 1), (2, 2))],
    ]
    lines, products = ((variables - centres) / spreads).T, []
    mixing = _orthonormal(_terms(lines, []))
    for stage in stages:
        if len(mixing) + len(stage) > min(sites / SITES_PER_CURVE, MOST_CURVES):
            break
        products += stage
        mixing = _orthonormal(_terms(lines, products))
    groups = [np.unique(codes) for _, codes in survey.groups.items()]
    return Curves(centres, spreads, ranges, products, mixing[1:], groups)


def _variables(survey: Survey) -> Floats:
    environment = survey.levels[list(survey.environment)].to_numpy(float)
    if survey.effort is None:
        return np.asarray(environment)
    return np.column_stack([np.log(survey.effort), environment])


def _terms(lines: Floats, products: list[list[int]]) -> Floats:
    bent = lines / np.hypot(lines, REACH)
    return np.vstack([np.ones(lines.shape[1]), lines, *(bent[each].prod(0) for each in products)])


def _orthonormal(terms: Floats) -> Floats:
    """The mixtures of `terms` (any, n) that Gram and Schmidt's process makes."""
    mixing, curves, kept = np.eye(len(terms)), terms.copy(), []
    for term, curve in enumerate(curves):
        if (size := np.sqrt(np.mean(curve**2))) > NEGLIGIBLE:
            kept.append(term)
            curve /= size
            mixing[term] /= size
            overlaps = curves[term + 1 :] @ curve / len(curve)
            curves[term + 1 :] -= np.outer(overlaps, curve)
            mixing[term + 1 :] -= np.outer(overlaps, mixing[term])
    return mixing[kept]
