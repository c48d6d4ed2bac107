"""A series' samples as arrays, with its gaps bridged."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.data.series import Series, perturbed


class Courses:
    def __init__(self, series: Series) -> None:
        self._samples, self.inputs = series.samples, series.inputs
        self.column = {name: index for index, name in enumerate(series.variables)}
        self.levels: Floats = series.levels.to_numpy()
        """(samples, variables), NaN where missing."""
        self.times: Floats = series.samples["time"].to_numpy()
        labels = series.samples["series"].to_numpy()
        starts = np.flatnonzero(labels[1:] != labels[:-1]) + 1
        self.spans = [slice(*ends) for ends in pairwise([0, *starts, len(labels)])]
        """The samples of each series."""
        self._ever_perturbed = set().union(*perturbed(series.samples))

    @cached_property
    def filled(self) -> Floats:
        """The levels without gaps."""
        filled, gaps = self.levels.copy(), np.isnan(self.levels).sum(axis=0)
        for name, index in self.column.items():
            if gaps[index]:
                filled[:, index] = self._interpolated(self.levels[:, index], name)
        return filled

    @cached_property
    def light(self) -> Floats | None:
        if "light" in self._samples and self._samples["light"].notna().any():
            return self._interpolated(self._samples["light"].to_numpy(), "light")
        return None

    def perturbed(self, name: str, *kinds: str) -> Mask:
        """The samples in which it is perturbed in these ways, or by default in any."""
        if name not in self._ever_perturbed:
            return np.zeros(len(self.times), bool)
        return np.array([name in genes for genes in perturbed(self._samples, *kinds)])

    def knocked_out(self, name: str) -> Mask:
        return self.perturbed(name, "knockout")

    def _interpolated(self, levels: Floats, name: str) -> Floats:
        """Linear within a series. One without values gets the mean; a knock-out, the minimum."""
        filled = np.where(self.knocked_out(name), np.nanmin(levels), np.nanmean(levels))
        for span in self.spans:
            times, seen = self.times[span], ~np.isnan(levels[span])
            if seen.any():
                filled[span] = np.interp(times, times[seen], levels[span][seen])
        return filled
