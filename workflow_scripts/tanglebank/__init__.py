"""Infer gene networks from time series and species interactions from spatial surveys."""

from tanglebank.data import Series, Survey, read_series, read_survey
from tanglebank.errors import InputError
from tanglebank.evaluate.curves import auc
from tanglebank.inference import infer
from tanglebank.loading import load
from tanglebank.network import Network

__version__ = "0.2.0"

__all__ = [
    "InputError",
    "Network",
    "Series",
    "Survey",
    "auc",
    "infer",
    "load",
    "read_series",
    "read_survey",
]
