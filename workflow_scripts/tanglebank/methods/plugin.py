"""A researcher's own method: a Python function, a command, or a finished list of scored edges."""

import re
import runpy
import shlex
import subprocess
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, PrivateAttr, model_validator

from tanglebank.data import Data, Series
from tanglebank.data.edges import read_scored_edges
from tanglebank.data.rows import split_sheet
from tanglebank.data.series import PERTURBATIONS
from tanglebank.errors import InputError, require_known
from tanglebank.fit import Fit
from tanglebank.methods.method import JointRegression
from tanglebank.methods.plugin_files import files_used
from tanglebank.network import Network
from tanglebank.problems import Problem, SeriesProblems

SOURCES = ("function", "command", "edges")
PLACEHOLDER = re.compile(r"\{(data|rates|pairs|seed|edges)\}")
LOG_LINES = 40


class Plugin(JointRegression):
    name = "plugin"

    function: str | Callable[..., pd.DataFrame] | None = None
    command: str | None = None
    edges: str | Path | pd.DataFrame | None = None
    arguments: dict[str, Any] = Field(default_factory=dict)

    _data: Data = PrivateAttr()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(getattr(self, source) is not None for source in SOURCES) != 1:
            raise ValueError("give one of `function`, `command` and `edges`")
        if self.command is not None and "{edges}" not in self.command:
            raise ValueError("`command` must write its result to the file {edges}")
        if isinstance(self.function, str):
            module, _, name = self.function.rpartition(":")
            if not (module and name.isidentifier()):
                raise ValueError("write `function` as 'file.py:name' or 'package.module:name'")
            if module.endswith(".py") and not Path(module).is_file():
                raise ValueError(f"there is no file {module}")
        return self

    def files(self) -> list[str]:
        if self.edges is not None:
            return [split_sheet(self.edges)[0]] if isinstance(self.edges, str | Path) else []
        module = self.function.rpartition(":")[0] if isinstance(self.function, str) else ""
        words = [*shlex.split(self.command or ""), module, *map(str, self.arguments.values())]
        return files_used(words, [module] if module and not module.endswith(".py") else [])

    def prepared(self, data: Data, finished: Sequence[Network]) -> Self:
        plugin = self.model_copy()
        plugin._data = data
        return plugin

    def check_together(self, problems: Sequence[Problem]) -> None:
        if self.edges is not None:
            self._fits(read_scored_edges(self.edges), problems)

    def fit(self, problems: Sequence[Problem], rng: np.random.Generator) -> list[Fit]:
        if self.edges is not None:
            return self._fits(read_scored_edges(self.edges), problems)
        run = self._call if self.command is None else self._execute
        return self._fits(run(self._tables(problems), int(rng.integers(1, 2**31))), problems)

    def _tables(self, problems: Sequence[Problem]) -> dict[str, pd.DataFrame]:
        pairs = [(name, problem.target) for problem in problems for name in problem.regulators]
        if isinstance(data := self._data, Series):
            joined = data.samples.filter(PERTURBATIONS).map("+".join)
            keys = data.samples.assign(**joined)
            keys = keys.drop(columns=data.variables, errors="ignore")
            responses = SeriesProblems(data, self.default_rates).response
            rates = keys[["series", "time"]].join(
                pd.DataFrame({p.target: responses(p.target) for p in problems})
            )
        else:
            keys, rates = data.sites, pd.DataFrame()
        return {
            "data": keys.join(data.levels),
            "rates": rates,
            "pairs": pd.DataFrame(pairs, columns=["regulator", "target"]),
        }

    def _call(self, tables: dict[str, pd.DataFrame], seed: int) -> pd.DataFrame:
        try:
            edges = self._function()(**tables, seed=seed, **self.arguments)
        except Exception as error:
            log = traceback.format_exc()
            raise InputError(f"The plug-in {self.function} failed:\n{_tail(log)}") from error
        if not isinstance(edges, pd.DataFrame):
            raise InputError(
                f"The plug-in {self.function} must return a data frame of scored edges."
            )
        return read_scored_edges(edges)

    def _function(self) -> Any:
        if not isinstance(self.function, str):
            return self.function
        module, _, name = self.function.rpartition(":")
        return (
            runpy.run_path(module)[name] if module.endswith(".py") else resolve_name(self.function)
        )

    def _execute(self, tables: dict[str, pd.DataFrame], seed: int) -> pd.DataFrame:
        """No shell takes part, so a path stays one argument whatever it holds."""
        with TemporaryDirectory() as folder:
            values = {name: str(Path(folder, f"{name}.tsv")) for name in (*tables, "edges")}
            for name, table in tables.items():
                table.to_csv(values[name], sep="\t", index=False)
            values["seed"] = str(seed)
            words = [
                PLACEHOLDER.sub(lambda found: values[found[1]], word)
                for word in shlex.split(self.command or "")
            ]
            try:
                done = subprocess.run(
                    words,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    errors="replace",
                )
            except OSError as error:
                raise InputError(f"The plug-in `{self.command}` cannot start: {error}") from None
            if done.returncode or not Path(values["edges"]).is_file():
                fault = (
                    f"ended with status {done.returncode}" if done.returncode else "wrote no edges"
                )
                raise InputError(f"The plug-in `{self.command}` {fault}:\n{_tail(done.stdout)}")
            return read_scored_edges(values["edges"])

    def _fits(self, edges: pd.DataFrame, problems: Sequence[Problem]) -> list[Fit]:
        """A candidate pair that is not listed scores 0, or ranks last if scores are negative."""
        known = [*self._data.variables, *self._data.set_aside]
        require_known(
            [*edges["regulator"], *edges["target"]], known, "The plug-in's edges name no variable"
        )
        unlisted = {
            "score": 0.0 if (edges["score"] >= 0).all() else edges["score"].min() - 1,
            "sign": 0.0,
        }
        by_target = dict(iter(edges.set_index("regulator").groupby("target")))
        none = edges.set_index("regulator")[:0]
        tables = (
            by_target.get(p.target, none).reindex(p.regulators).fillna(unlisted) for p in problems
        )
        return [
            Fit(table["score"].to_numpy(float), table["sign"].to_numpy(float)) for table in tables
        ]


def _tail(log: str) -> str:
    return "\n".join(log.splitlines()[-LOG_LINES:])
