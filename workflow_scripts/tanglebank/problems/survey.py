"""The Problems of a survey: autocorrelation, environment and unsurveyed sites."""

from collections.abc import Sequence

import numpy as np

from tanglebank.data.survey import Survey
from tanglebank.problems.neighbours import Neighbourhood
from tanglebank.problems.problem import Problem, require_variation, standardised


class SurveyProblems:
    """Does once the work that all targets share."""

    def __init__(self, survey: Survey, autocorrelation: bool) -> None:
        self._autocorrelation = autocorrelation and survey.has_coordinates
        self._environment = survey.environment
        self._column = {name: index for index, name in enumerate(survey.variables)}
        self._places = survey.sites.to_numpy()
        self._neighbourhood = Neighbourhood(self._places, survey.radius)
        self._levels = survey.levels.to_numpy()
        self._filled = self._neighbourhood.filled(self._levels)

    def problem(self, target: str, regulators: Sequence[str]) -> Problem:
        response = self._levels[:, self._column[target]]
        surveyed = ~np.isnan(response)
        require_variation(response, surveyed)
        columns = [self._column[name] for name in (*regulators, *self._environment)]
        nearby = [self._neighbourhood.mean(response)] if self._autocorrelation else []
        table = np.column_stack([response, self._filled[:, columns], *nearby])
        scaled, candidates, forced = np.hsplit(
            standardised(table[surveyed]), [1, 1 + len(regulators)]
        )
        return Problem(
            target,
            tuple(regulators),
            scaled[:, 0],
            candidates,
            forced,
            places=self._places[surveyed],
            surveyed=surveyed,
        )
