"""Inference from end to end: choose the candidates, pose each target's Problem, and fit it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tanglebank.data import Data, Series, Survey, read_edges
from tanglebank.digests import named_seed
from tanglebank.errors import InputError, require_known
from tanglebank.methods import Method, NetworkMethod, TargetMethod, default_method, method_class
from tanglebank.network import Network, TargetResult
from tanglebank.problems import Problem, SeriesProblems, SurveyProblems, UnusableTarget
from tanglebank.progress import Progress


def infer(data: Data, method: str | None = None, **options: Any) -> Network:
    """Score every candidate edge of a Series or a Survey.

    docs/methods.md lists the methods and their options. The default is `hbr` for a series and
    `bramp` for a survey.
    """
    if not isinstance(data, Series | Survey):
        raise InputError("infer takes what read_series or read_survey returns.")
    name = method or default_method(data.kind)
    inference = Inference(data, method_class(name).parse(options, name))
    return inference.run(inference.usable_targets())


class Inference:
    """One method on one data set. `stream` names the data set among those of a study."""

    def __init__(self, data: Data, method: Method, stream: Sequence[str] = ()) -> None:
        if data.kind not in method.kinds:
            raise InputError(f"{method.name} is for a {method.kinds[0]}, not for a {data.kind}.")
        self._method, self._stream = method, (*stream, method.name)
        self._set_aside = dict(data.set_aside)
        self._variables = tuple(sorted([*data.variables, *data.set_aside]))
        self.targets = _chosen(method.targets, data.targets, data, "targets")
        self._regulators = _chosen(method.regulators, data.regulators, data, "regulators")
        self._forbidden = _forbidden_regulators(method.forbidden, self._variables)
        self._problems = (
            SeriesProblems(data, method.default_rates)
            if isinstance(data, Series)
            else SurveyProblems(data, method.autocorrelation)
        )

    def usable_targets(self) -> list[str]:
        """The targets that can be fitted. Raises whatever InputError a run would, but quickly."""
        usable = []
        for problem in self._pose(self.targets):
            self._method.check(problem)
            usable.append(problem.target)
        if not usable:
            reasons = "".join(
                f" {name!r}: {why}." for name, why in list(self._set_aside.items())[:5]
            )
            raise InputError(f"No target is left to fit.{reasons}")
        return usable

    def run(self, targets: Sequence[str]) -> Network:
        method, results = self._method, {}
        if isinstance(method, NetworkMethod):
            problems, started = list(self._pose(targets)), time.process_time()
            fits = method.fit(problems, self._rng())
            seconds = (time.process_time() - started) / len(problems)
            for problem, fit in zip(problems, fits, strict=True):
                results[problem.target] = TargetResult(problem.regulators, fit, seconds)
        elif isinstance(method, TargetMethod):
            progress = Progress(f"{method.name} targets", len(targets))
            for problem in self._pose(targets):
                started = time.process_time()
                fit = method.fit(problem, self._rng(problem.target))
                seconds = time.process_time() - started
                results[problem.target] = TargetResult(problem.regulators, fit, seconds)
                progress.step()
        return Network(method.name, self._variables, results, dict(self._set_aside))

    def candidate_pairs(self, targets: Iterable[str]) -> pd.DataFrame:
        """The edges that a run would score."""
        pairs = [(name, target) for target in targets for name in self._candidates(target)]
        edges = pd.DataFrame(pairs, columns=["regulator", "target"])
        edges.attrs["variables"] = self._variables
        return edges

    def _candidates(self, target: str) -> list[str]:
        barred = {target, *self._forbidden[target]}
        return [name for name in self._regulators if name not in barred]

    def _rng(self, *names: str) -> np.random.Generator:
        return np.random.default_rng(named_seed(self._method.seed, *self._stream, *names))

    def _pose(self, targets: Iterable[str]) -> Iterator[Problem]:
        for target in targets:
            regulators = self._candidates(target)
            try:
                if not regulators:
                    raise UnusableTarget("it has no candidate regulator")
                yield self._problems.problem(target, regulators)
            except UnusableTarget as reason:
                self._set_aside[target] = f"not a target, since {reason}"


def _chosen(names: Sequence[str] | None, eligible: list[str], data: Data, role: str) -> list[str]:
    if names is None:
        return eligible
    require_known(set(names) - set(data.set_aside), eligible, f"`{role}` cannot include")
    return sorted(set(names).intersection(eligible))


def _forbidden_regulators(pairs: Any, known: Sequence[str]) -> dict[str, set[str]]:
    by_target = defaultdict(set)
    if not (isinstance(pairs, tuple) and not pairs):
        edges = read_edges(pairs).to_numpy()
        require_known(edges.ravel(), known, "`forbidden` names no variable")
        for regulator, target in edges:
            by_target[target].add(regulator)
    return by_target
