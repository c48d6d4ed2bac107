"""A data set and a target become a Problem: the same regression, whichever method solves it."""

from tanglebank.data.series import RateKind, Series
from tanglebank.data.survey import Survey
from tanglebank.problems.problem import Problem, UnusableTarget
from tanglebank.problems.question import Question
from tanglebank.problems.series import SeriesProblems
from tanglebank.problems.survey import SurveyProblems

__all__ = [
    "Poser",
    "Problem",
    "Question",
    "SeriesProblems",
    "SurveyProblems",
    "UnusableTarget",
    "poser_of",
]

type Poser = SeriesProblems | SurveyProblems


def poser_of(data: Series | Survey, default_rates: RateKind, autocorrelation: bool) -> Poser:
    if isinstance(data, Series):
        return SeriesProblems(data, default_rates)
    return SurveyProblems(data, autocorrelation)
