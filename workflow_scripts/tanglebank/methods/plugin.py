"""A researcher's own method: a Python function, a command, or a finished list of scored edges."""

import inspect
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
from pydantic import Field, model_validator

from tanglebank.data import Data
from tanglebank.data.edges import read_scored_edges
from tanglebank.data.rows import split_sheet
from tanglebank.errors import InputError, require_known
from tanglebank.fit import Fit
from tanglebank.methods.knowledge import EdgeBeliefs
from tanglebank.methods.method import DataSetMethod, fits_from
from tanglebank.methods.plugin_files import files_used
from tanglebank.methods.plugin_tables import plugin_tables
from tanglebank.problems import Question, UnusableTarget, poser_of

SOURCES = ("function", "command", "edges")
PLACEHOLDER = re.compile(r"\{(data|rates|pairs|priors|seed|edges)\}")
LOG_LINES = 40


class Plugin(DataSetMethod[Data]):
    name = "plugin"
    uses_rates = True

    function: str | Callable[..., pd.DataFrame] | None = None
    command: str | None = None
    edges: str | Path | pd.DataFrame | None = None
    arguments: dict[str, Any] = Field(default_factory=dict)
    priors: EdgeBeliefs = ()
    steady_states: bool = False

    @property
    def uses_steady_states(self) -> bool:  # type: ignore[override]
        return self.steady_states

    @property
    def edge_priors(self) -> EdgeBeliefs:
        return self.priors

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

    def unusable_targets(self, data: Data, targets: Sequence[str]) -> dict[str, str]:
        """Those that the regressions set aside, unless steady states may tell of them."""
        if self.steady_states:
            return {}
        poser, unusable = poser_of(data, self.default_rates, self.autocorrelation), {}
        for target in targets:
            try:
                poser.problem(target, [])
            except UnusableTarget as reason:
                unusable[target] = str(reason)
        return unusable

    def check(self, data: Data, question: Question) -> None:
        if self.edges is not None:
            _fits(read_scored_edges(self.edges), data, question)

    def fit(self, data: Data, question: Question, rng: np.random.Generator) -> list[Fit]:
        if self.edges is not None:
            return _fits(read_scored_edges(self.edges), data, question)
        run = self._call if self.command is None else self._execute
        tables = plugin_tables(data, question, self.priors, self.default_rates)
        return _fits(run(tables, int(rng.integers(1, 2**31))), data, question)

    def _call(self, tables: dict[str, pd.DataFrame], seed: int) -> pd.DataFrame:
        try:
            function = self._function()
            if not (self.priors and "priors" in inspect.signature(function).parameters):
                del tables["priors"]
            edges = function(**tables | self.arguments, seed=seed)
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


def _fits(edges: pd.DataFrame, data: Data, question: Question) -> list[Fit]:
    """A pair that is not listed scores 0, or ranks last if scores are negative."""
    require_known(
        [*edges["regulator"], *edges["target"]],
        [*data.variables, *data.set_aside],
        "The plug-in's edges name no variable",
    )
    lowest = 0.0 if (edges["score"] >= 0).all() else edges["score"].min() - 1
    pairs = pd.MultiIndex.from_product([question.targets, question.regulators])
    listed = edges.set_index(["target", "regulator"]).reindex(pairs)
    scores, signs = (
        listed[column].fillna(unlisted).to_numpy(float).reshape(question.priors.shape)
        for column, unlisted in (("score", lowest), ("sign", 0.0))
    )
    return fits_from(scores, signs, question)


def _tail(log: str) -> str:
    return "\n".join(log.splitlines()[-LOG_LINES:])
