"""Opens the results folder of a finished analysis."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from tanglebank.archive import read_archive
from tanglebank.data.edges import FORMULA
from tanglebank.errors import InputError, require_known
from tanglebank.fit import Diagnostics, Fit
from tanglebank.methods import method_class
from tanglebank.network import Network, TargetResult

RESULTS_FORMAT = 2
NAME_COLUMNS = ("method", "regulator", "target")


def load(folder: str | PathLike[str], method: str | None = None) -> Network:
    """The Network of a finished analysis. Nothing in the folder is run as code.

    `method` is one of the run's `methods`, by default the first.
    """
    folder = Path(folder).expanduser()
    try:
        record = json.loads((folder / "provenance.json").read_text("utf-8"))
        if "analysis" not in record:
            raise InputError(f"{folder} holds a study, not one network. Its scores.tsv is a table.")
        if record["format"] > RESULTS_FORMAT:
            raise InputError(f"{folder} is from a later tanglebank. Upgrade to open it.")
        method = method or next(iter(record["methods"]))
        require_known([method], record["methods"], f"{folder} holds no method")
        if record["format"] == 1:
            return _from_tables(folder, method, record)
        return _with_checks(read_archive(folder / "networks.npz")[method], folder, method, record)
    except (OSError, json.JSONDecodeError) as error:
        raise InputError(f"{folder} holds no finished analysis ({error}).") from None


def _with_checks(network: Network, folder: Path, method: str, record: Mapping[str, Any]) -> Network:
    """A run that stopped early may have left those of an earlier fit."""
    if not (path := folder / "checks.npz").exists():
        return network
    fits, checks = read_archive(path)
    return replace(network, checks=checks.get(method)) if fits == record.get("fits") else network


@dataclass(frozen=True, eq=False)
class _TabledNetwork(Network):
    """One of format 1, whose maps are known only as the tables that were made of them."""

    map_tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def boundaries(self) -> pd.DataFrame:
        return self.map_tables.get("boundaries", super().boundaries)

    def coefficients(self, regulator: str, target: str) -> pd.DataFrame:
        if (table := self.map_tables.get("coefficients")) is not None:
            rows = table[(table["regulator"] == regulator) & (table["target"] == target)]
            if len(rows):
                return rows.drop(columns=["regulator", "target"]).reset_index(drop=True)
        raise InputError(f"These results hold no map of {regulator!r} -> {target!r}.")


def _from_tables(folder: Path, variant: str, record: Mapping[str, Any]) -> Network:
    """Format 1 kept all else in pickles, which are never opened."""

    def table(name: str) -> Any:
        rows = pd.read_csv(
            folder / f"{name}.tsv",
            sep="\t",
            converters=dict.fromkeys(NAME_COLUMNS, str),
        )
        rows = rows.replace(dict.fromkeys(NAME_COLUMNS, f"^'(?={FORMULA})"), "", regex=True)
        return rows[rows.pop("method") == variant].reset_index(drop=True)

    edges, checks = table("edges"), table("convergence").set_index("target").to_dict("index")
    results = {}
    for target, rows in edges.groupby("target"):
        history = (Diagnostics(**checks[target]),) if target in checks else ()
        fit = Fit(rows["score"].to_numpy(float), rows["sign"].to_numpy(float), history)
        results[target] = TargetResult(tuple(rows["regulator"]), fit, float("nan"))
    maps = ("boundaries", "coefficients") if record["analysis"]["kind"] == "survey" else ()
    method = record["methods"][variant]["method"]
    return _TabledNetwork(
        method,
        tuple(sorted({*edges["regulator"], *results})),
        results,
        set_aside={},
        probabilities=method_class(method).gives_probabilities,
        paired=bool(maps),
        map_tables={name: table(name) for name in maps if (folder / f"{name}.tsv").exists()},
    )
