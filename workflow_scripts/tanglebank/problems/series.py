"""The Problems of a time series: rates, gaps and knock-outs."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Mask
from tanglebank.data.series import RateKind, Series
from tanglebank.problems.problem import Courses, Problem, Timing, require_variation, standardised
from tanglebank.problems.rates import estimate_response


class SeriesProblems:
    """Does once the work that all targets share."""

    def __init__(self, series: Series, default_rates: RateKind) -> None:
        self._rates = default_rates if series.rates is None else series.rates
        self._column = {name: index for index, name in enumerate(series.variables)}
        self._levels = series.levels.to_numpy()
        self._times = series.samples["time"].to_numpy()
        self._knockouts = series.samples["knockout"].tolist()
        self._ever_knocked_out = set().union(*self._knockouts)
        labels = series.samples["series"].to_numpy()
        self._responses: dict[str, Floats] = {}
        self._labels = series.given_order
        self._series = pd.Index(series.given_order).get_indexer(labels)
        starts = np.flatnonzero(labels[1:] != labels[:-1]) + 1
        self._spans = [slice(*ends) for ends in pairwise([0, *starts, len(labels)])]
        self._light = None
        if "light" in series.samples and series.samples["light"].notna().any():
            self._light = self._interpolated(series.samples["light"].to_numpy(), "light")
        self._filled = self._levels.copy()
        for index in np.flatnonzero(np.isnan(self._levels).any(axis=0)):
            self._filled[:, index] = self._interpolated(
                self._levels[:, index], series.levels.columns[index]
            )
        self._courses = Courses(
            variables=tuple(series.variables),
            inputs=series.inputs,
            levels=self._levels,
            filled=self._filled,
            knockouts=self._knockouts,
            times=self._times,
            spans=self._spans,
            light=self._light,
        )

    def problem(self, target: str, regulators: Sequence[str]) -> Problem:
        response = self.response(target)
        has_response = ~np.isnan(response)
        intact = ~self._knocked_out(target)
        require_variation(response, has_response & intact)
        columns = [self._column[name] for name in (target, *regulators)]
        table = np.column_stack([response, self._filled[:, columns]])
        table = standardised(table[has_response])
        table, dropped = table[intact[has_response]], table[~intact[has_response], 2:]
        timing = self._timing(has_response & intact)
        return Problem(
            target,
            tuple(regulators),
            table[:, 0],
            table[:, 2:],
            table[:, 1:2],
            timing=timing,
            dropped=dropped,
            courses=self._courses,
        )

    def _timing(self, rows: Mask) -> Timing:
        return Timing(
            series=self._series[rows],
            labels=self._labels,
            times=self._times[rows],
            light=None if self._light is None else self._light[rows],
            next_values=isinstance(self._rates, str) and self._rates == "next",
        )

    def response(self, target: str) -> Floats:
        """The unscaled response at every sample, NaN where there is none."""
        if isinstance(self._rates, pd.DataFrame):
            return self._rates[target].to_numpy()
        if target not in self._responses:
            levels = self._levels[:, self._column[target]]
            self._responses[target] = np.concatenate(
                [
                    estimate_response(self._rates, self._times[span], levels[span])
                    for span in self._spans
                ]
            )
        return self._responses[target]

    def _knocked_out(self, name: str) -> Mask:
        if name not in self._ever_knocked_out:
            return np.zeros(len(self._times), bool)
        return np.array([name in genes for genes in self._knockouts])

    def _interpolated(self, levels: Floats, name: str) -> Floats:
        """Linear within a series. One without values gets the mean; a knock-out, the minimum."""
        filled = np.where(self._knocked_out(name), np.nanmin(levels), np.nanmean(levels))
        for span in self._spans:
            times, seen = self._times[span], ~np.isnan(levels[span])
            if seen.any():
                filled[span] = np.interp(times, times[seen], levels[span][seen])
        return filled
