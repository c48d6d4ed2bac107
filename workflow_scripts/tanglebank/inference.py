"""Inference from end to end: choose the candidates, pose each target's Problem, and fit it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from tanglebank.candidates import Candidates
from tanglebank.data import Data, Series, Survey
from tanglebank.digests import named_seed
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.mcmc.progress import Progress
from tanglebank.methods import Method, NetworkMethod, TargetMethod, method_class
from tanglebank.network import Network, TargetResult
from tanglebank.problems import Problem, SeriesProblems, SurveyProblems, UnusableTarget

Posed = TypeVar("Posed")
Result = TypeVar("Result")

# The most accurate method, and the thesis's, which takes more data and other options.
DEFAULTS = {"series": ("kinetic", "hbr"), "survey": ("field", "bramp")}
# Checked problems wait for their fit up to this size in all. The rest are posed again.
MAX_KEPT_BYTES = 50_000_000


class BeyondMethod(InputError):
    """The data and options are sound, but more than this method takes."""


def infer(data: Data, method: str | None = None, **options: Any) -> Network:
    """Score every candidate edge of a Series or a Survey.

    docs/methods.md lists the methods and their options, and docs/choosing.md the defaults.
    """
    if not isinstance(data, Series | Survey):
        raise InputError("infer takes what read_series or read_survey returns.")

    def checked(name: str) -> tuple[Inference, list[str]]:
        chosen = method_class(name).parse(options, name, data.variables)
        common = {key: value for key, value in options.items() if key in Method.model_fields}
        members = [infer(data, other, **common) for other in chosen.needs()]
        inference = Inference(data, chosen, finished=members)
        return inference, inference.usable_targets()

    inference, targets = checked(method) if method else with_default_method(checked, data, options)
    return inference.run(targets)


def with_default_method(
    check: Callable[[str], Result], data: Data, options: Mapping[str, Any]
) -> Result:
    """`check(name)` for the first default that has these options and takes these data."""
    # kinetic would ignore the rates that the user asked for.
    names = ("hbr",) if isinstance(data, Series) and data.rates is not None else DEFAULTS[data.kind]
    lacking = {name: len(options.keys() - method_class(name).model_fields) for name in names}
    *preferred, last = (name for name in names if lacking[name] == min(lacking.values()))
    for name in preferred:
        with suppress(BeyondMethod):
            return check(name)
    return check(last)


class Inference:
    """One method on one data set. `stream` names the data set among those of a study, and
    `finished` are the networks that the method `needs`."""

    def __init__(
        self,
        data: Data,
        method: Method,
        stream: Sequence[str] = (),
        finished: Sequence[Network] = (),
    ) -> None:
        if data.kind not in method.kinds:
            raise InputError(f"{method.name} is for a {method.kinds[0]}, not for a {data.kind}.")
        self._method, self._stream = method.prepared(data, finished), (*stream, method.name)
        self._set_aside = dict(data.set_aside)
        self._candidates = Candidates(data, method)
        self.targets, self._every_target = self._candidates.targets, data.targets
        self._problems = (
            SeriesProblems(data, method.default_rates)
            if isinstance(data, Series)
            else SurveyProblems(data, method.autocorrelation)
        )
        self._kept: dict[str, Problem] = {}

    def usable_targets(self) -> list[str]:
        """The targets that can be fitted. Raises whatever InputError a run would, but quickly."""
        method, usable, size = self._method, [], 0
        for problem in self.problems(self.targets):
            _require_within(method.check, problem)
            usable.append(problem.target)
            size += problem.candidates.nbytes + problem.forced.nbytes + problem.response.nbytes
            if size <= MAX_KEPT_BYTES or isinstance(method, NetworkMethod):
                self._kept[problem.target] = problem
        if not usable:
            reasons = "".join(
                f" {name!r}: {why}." for name, why in list(self._set_aside.items())[:5]
            )
            raise InputError(f"No target is left to fit.{reasons}")
        if isinstance(method, NetworkMethod):
            problems = self._together(method, usable)
            self._kept = {problem.target: problem for problem in problems}
            _require_within(method.check_together, problems)
        return usable

    def problems(self, targets: Iterable[str]) -> Iterator[Problem]:
        """The problem of each target that has one."""
        for target in targets:
            try:
                yield self._kept.get(target) or self._pose(target)
            except UnusableTarget as reason:
                self._set_aside[target] = f"not a target, since {reason}"

    def candidate_pairs(self, targets: Iterable[str]) -> pd.DataFrame:
        """The edges that a run would score."""
        pairs = [
            (name, target)
            for target in targets
            for name in (*self._candidates.of(target), *self._candidates.required(target))
        ]
        edges = pd.DataFrame(pairs, columns=["regulator", "target"])
        edges.attrs["variables"] = self._candidates.variables
        return edges

    def run(self, targets: Sequence[str]) -> Network:
        method, results = self._method, {}
        if isinstance(method, NetworkMethod):
            problems, started = self._together(method, targets), _cpu_seconds()
            fits = method.fit(problems, self._rng())
            seconds = (_cpu_seconds() - started) / len(problems)
            wanted = set(targets)
            for problem, fit in zip(problems, fits, strict=True):
                if problem.target in wanted:
                    results[problem.target] = self._result(problem, fit, seconds)
        elif isinstance(method, TargetMethod):
            progress = Progress(f"{method.name} targets", len(targets))
            for problem in self.problems(targets):
                started = _cpu_seconds()
                fit = method.fit(problem, self._rng(problem.target))
                results[problem.target] = self._result(problem, fit, _cpu_seconds() - started)
                progress.step()
        variables, set_aside = self._candidates.variables, dict(self._set_aside)
        return Network(method.name, variables, results, set_aside, method.gives_probabilities)

    def _together(self, method: NetworkMethod, targets: Sequence[str]) -> list[Problem]:
        return list(self.problems(self._every_target if method.whole_network else targets))

    def _rng(self, *names: str) -> np.random.Generator:
        return np.random.default_rng(named_seed(self._method.seed, *self._stream, *names))

    def _pose(self, target: str) -> Problem:
        """A required regulator has prior 1 where the method takes priors, and else is forced."""
        free, required = self._candidates.of(target), self._candidates.required(target)
        if not free and not (required and self._method.takes_priors):
            raise UnusableTarget("it has no candidate regulator")
        problem = self._problems.problem(target, [*free, *required])
        if self._method.takes_priors and (priors := self._candidates.priors(target)):
            return replace(
                problem, priors=np.array([priors.get(name, np.nan) for name in problem.regulators])
            )
        if not required:
            return problem
        candidates, forced = np.hsplit(problem.candidates, [len(free)])
        return replace(
            problem,
            regulators=tuple(free),
            candidates=candidates,
            forced=np.hstack([problem.forced, forced]),
        )

    def _result(self, problem: Problem, fit: Fit, seconds: float) -> TargetResult:
        """Forced regulators join the edges at the top, with their least-squares signs."""
        required = self._candidates.required(problem.target)
        if self._method.takes_priors or not required:
            return TargetResult(problem.regulators, fit, seconds)
        design = np.column_stack([np.ones(len(problem.response)), problem.forced])
        effects = np.linalg.lstsq(design, problem.response)[0][-len(required) :]
        scores = np.full(len(required), fit.scores.max(initial=1))
        fit = replace(fit, scores=np.r_[fit.scores, scores], effects=np.r_[fit.effects, effects])
        return TargetResult((*problem.regulators, *required), fit, seconds)


def _require_within(check: Callable[[Posed], None], posed: Posed) -> None:
    """Run one of a method's checks, telling its refusal from a fault of the input."""
    try:
        check(posed)
    except InputError as refusal:
        raise BeyondMethod(refusal) from None


def _cpu_seconds() -> float:
    """Those of any command that a plug-in ran count too."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
