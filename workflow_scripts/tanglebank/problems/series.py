"""The Problems of a time series: rates, gaps and perturbations."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Mask
from tanglebank.data.series import RateKind, Series
from tanglebank.problems.courses import Courses
from tanglebank.problems.problem import Problem, Timing, require_variation, standardised
from tanglebank.problems.rates import estimate_response


class SeriesProblems:
    """Does once the work that all targets share."""

    def __init__(self, series: Series, default_rates: RateKind) -> None:
        self._rates = default_rates if series.rates is None else series.rates
        self._courses, self._labels = Courses(series), series.given_order
        self._series = pd.Index(series.given_order).get_indexer(series.samples["series"].to_numpy())
        self._responses: dict[str, Floats] = {}

    def problem(self, target: str, regulators: Sequence[str]) -> Problem:
        response = self.response(target)
        has_response = ~np.isnan(response)
        intact = ~self._courses.perturbed(target)
        require_variation(response, has_response & intact)
        columns = [self._courses.column[name] for name in (target, *regulators)]
        table = np.column_stack([response, self._courses.filled[:, columns]])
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
        )

    def _timing(self, rows: Mask) -> Timing:
        return Timing(
            series=self._series[rows],
            labels=self._labels,
            times=self._courses.times[rows],
            light=None if self._courses.light is None else self._courses.light[rows],
            next_values=isinstance(self._rates, str) and self._rates == "next",
        )

    def response(self, target: str) -> Floats:
        """The unscaled response at every sample, NaN where there is none."""
        if isinstance(self._rates, pd.DataFrame):
            return self._rates[target].to_numpy()
        if target not in self._responses:
            levels = self._courses.levels[:, self._courses.column[target]]
            self._responses[target] = np.concatenate(
                [
                    estimate_response(self._rates, self._courses.times[span], levels[span])
                    for span in self._courses.spans
                ]
            )
        return self._responses[target]
