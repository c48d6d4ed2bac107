"""Infer gene networks from time series and species interactions from spatial surveys."""

from tanglebank.data import Series, Survey, read_series, read_survey
from tanglebank.errors import InputError

__all__ = ["InputError", "Series", "Survey", "read_series", "read_survey"]
