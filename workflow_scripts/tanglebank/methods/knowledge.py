"""Options that hold prior knowledge. A file is read as the option is checked, so that the option
holds what the file says and changes when the file does."""

import os
from os import PathLike
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tanglebank import data
from tanglebank.settings import split_names


def _names(value: Any) -> Any:
    is_file = isinstance(value, PathLike) or (isinstance(value, str) and os.path.isfile(value))
    return data.read_names(value) if is_file else split_names(value)


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


def _edges(value: Any) -> Any:
    return () if _is_empty(value) else data.read_edges(value).to_numpy().tolist()


def _edge_priors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value
    return () if value is None else data.read_edge_priors(value).to_numpy().tolist()


Probability = Annotated[float, Field(gt=0, lt=1)]

NameList = Annotated[tuple[str, ...], BeforeValidator(_names)]
EdgeList = Annotated[tuple[tuple[str, str], ...], BeforeValidator(_edges)]
EdgePriors = Annotated[tuple[tuple[str, str, Probability], ...], BeforeValidator(_edge_priors)]
