"""A data set and a target become a Problem: the same regression, whichever method solves it."""

from tanglebank.problems.problem import Problem, UnusableTarget
from tanglebank.problems.question import Question
from tanglebank.problems.series import SeriesProblems
from tanglebank.problems.survey import SurveyProblems

__all__ = ["Problem", "Question", "SeriesProblems", "SurveyProblems", "UnusableTarget"]
