"""Options that hold prior knowledge. A file is read as the option is checked, so that the option
holds what the file says and changes when the file does."""

import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from tanglebank.data import read_edge_priors, read_edges, read_names
from tanglebank.settings import split_names


def _names(value: Any, info: ValidationInfo) -> Any:
    # A long list of names is too long to be tried as a path.
    maybe_path = isinstance(value, str) and len(value) < 250
    is_file = isinstance(value, PathLike) or (maybe_path and Path(value).is_file())
    return read_names(value, info.context or ()) if is_file else split_names(value)


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


def _regulators(info: ValidationInfo) -> set[str]:
    """Every spelling of the method's `regulators`, which show which way a matrix runs."""
    names = set(info.data.get("regulators") or ())
    spellings = info.context if isinstance(info.context, Mapping) else {}
    return names.union(word for word, name in spellings.items() if name in names)


def _edges(value: Any, info: ValidationInfo) -> Any:
    return () if _is_empty(value) else read_edges(value, _regulators(info)).to_numpy().tolist()


def _edge_priors(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, list | tuple):
        return value
    return () if value is None else read_edge_priors(value, _regulators(info)).to_numpy().tolist()


def _edge_beliefs(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, list | tuple):
        return [
            (*edge, None) if isinstance(edge, list | tuple) and len(edge) == 2 else edge
            for edge in value
        ]
    if value is None:
        return ()
    priors = read_edge_priors(value, _regulators(info), need_probabilities=False)
    return [
        (*ends, None if math.isnan(probability) else probability)
        for *ends, probability in priors.to_numpy().tolist()
    ]


def _renamed(value: Any, info: ValidationInfo) -> Any:
    """With the variable's name for each identifier, where the data were given `labels`."""
    if not isinstance(info.context, Mapping):
        return value
    if isinstance(value, tuple):
        return tuple(_renamed(each, info) for each in value)
    return info.context.get(value, value)


Renamed = AfterValidator(_renamed)
Probability = Annotated[float, Field(gt=0, lt=1)]

NameList = Annotated[tuple[str, ...], BeforeValidator(_names), Renamed]
EdgeList = Annotated[tuple[tuple[str, str], ...], BeforeValidator(_edges), Renamed]
EdgePriors = Annotated[
    tuple[tuple[str, str, Probability], ...], BeforeValidator(_edge_priors), Renamed
]
# The same, for a method that can learn how far to believe the edges that have no probability.
EdgeBeliefs = Annotated[
    tuple[tuple[str, str, Probability | None], ...], BeforeValidator(_edge_beliefs), Renamed
]
