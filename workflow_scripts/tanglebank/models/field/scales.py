"""Records as bounds on a normal level, and levels as records.

A record says that a species' level lies between the midpoints to the next lower and the next higher
of its records. So a presence gives a threshold, a count or a cover class an interval, a measured
amount nearly a point, and a zero or a full cover a bound on one side alone. A gap gives no bound.

The size u of an abundance is the log of its ratio to the species' median, for each unit of effort.
Its level is a power of that ratio (Box and Cox 1964):

    level = factor · exp(-power · centre) · (exp(power · u) - 1) / power.

Scores are on a fit scale already: u is their distance from the median, and the level factor · u.
"""

from typing import NamedTuple

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.models.field.priors import NO_BOUND

# No bounds are closer than this many units, at which a difference of probabilities is still exact.
NARROWEST = 0.01
# No abundance is predicted to pass the greatest record by more than this factor, at equal effort.
MOST_EXCESS = 2.0
LEAST_POWERED = 1e-200


class Scale(NamedTuple):
    """For S species. The arrays that its methods take and give are (..., S, n)."""

    observation: str
    values: list[Floats]
    """Each species' distinct records, in order."""
    medians: Floats
    centres: Floats
    """A usual size, at which the level's slope is the same for any power."""
    factors: Floats
    powers: Floats
    """As they were first guessed."""
    outlier_widths: Floats
    """Of an outlier's Cauchy distribution, in levels at those powers."""
    usual_effort: float | None = None
    """If abundances are taken to grow in proportion to the effort."""

    @property
    def is_two_valued(self) -> bool:
        """As presences are, however they were coded."""
        return max(map(len, self.values)) <= 2

    def bounds(self, records: Floats, effort: Floats | None) -> Floats:
        """(2, S, n): the sizes between which each record lies."""
        ends = np.stack(list(map(borders_between, self.values, records, strict=True)), axis=1)
        lower, upper = self.sizes(ends, effort)
        least = self._sizes_of(self.levels(lower, self.powers) + NARROWEST, self.powers)
        return np.array([lower, np.where(lower > -np.inf, np.maximum(upper, least), upper)])

    def outlier_chances(self, bounds: Floats) -> Floats:
        """That an outlier falls within the bounds."""
        lower, upper = np.arctan(self.levels(bounds, self.powers) / self.outlier_widths[:, None])
        return np.asarray((upper - lower) / np.pi)

    def sizes(self, abundances: Floats, effort: Floats | None) -> Floats:
        """Infinities stay so."""
        if self.observation == "scores":
            return abundances - self.medians[:, None]
        ratios = abundances / (self.medians[:, None] * self._relative(effort))
        return np.log(ratios, out=np.full(ratios.shape, -np.inf), where=ratios > 0)

    def levels(self, sizes: Floats, powers: Floats) -> Floats:
        bent = sizes
        if self.observation != "scores":
            bent = np.expm1(powers[:, None] * sizes) / powers[:, None]
        levels = np.where(np.isfinite(sizes), self._slopes(powers) * bent, sizes)
        return levels.clip(-NO_BOUND, NO_BOUND)

    def records(self, levels: Floats, powers: Floats, effort: Floats | None) -> Floats:
        """The nearest that was ever made, except for counts and amounts beyond them all."""
        records, medians = self._sizes_of(levels, powers), self.medians[:, None]
        if self.observation == "scores":
            records += medians
        else:
            greatest = np.array([each.max(initial=0) for each in self.values])[:, None]
            records = np.minimum(medians * np.exp(records.clip(max=50)), MOST_EXCESS * greatest)
            records *= self._relative(effort)
        for values, own in zip(self.values, np.moveaxis(records, -2, 0), strict=True):
            if len(values) < 2:
                own[:] = values.sum()
                continue
            within = np.full(own.shape, True)
            if self.observation in ("counts", "amounts", "scores") and len(values) > 2:
                within = (own <= values[-1]) & ((own >= values[0]) | (self.observation != "scores"))
            own[within] = values[np.searchsorted((values[:-1] + values[1:]) / 2, own[within])]
        return records.round() if self.observation == "counts" else records

    def _sizes_of(self, levels: Floats, powers: Floats) -> Floats:
        bent = levels / self._slopes(powers)
        if self.observation == "scores":
            return bent
        return np.log((1 + powers[:, None] * bent).clip(min=LEAST_POWERED)) / powers[:, None]

    def _slopes(self, powers: Floats) -> Floats:
        return (self.factors * np.exp(-powers * self.centres))[:, None]

    def _relative(self, effort: Floats | None) -> Floats | float:
        if effort is None or self.usual_effort is None:
            return 1.0
        return np.nan_to_num(effort / self.usual_effort, nan=1)


def borders_between(values: Floats, records: Floats) -> Floats:
    """(2, n): the midpoints of `values` below and above each of one species' records."""
    borders = np.hstack([-np.inf, (values[:-1] + values[1:]) / 2, np.inf])
    places = np.searchsorted(borders[1:-1], records)
    return np.where(np.isnan(records), [[-np.inf], [np.inf]], borders[[places, places + 1]])
