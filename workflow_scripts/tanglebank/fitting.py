"""How a method meets the data: through a regression Problem for each target, or whole."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from tanglebank.candidates import Candidates
from tanglebank.data import Data
from tanglebank.digests import named_seed
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.generative import FittedModel
from tanglebank.mcmc.progress import Progress
from tanglebank.methods import (
    DataSetMethod,
    GenerativeMethod,
    JointRegression,
    Method,
    NetworkMethod,
    RegressionMethod,
    StagedMethod,
    TargetMethod,
    WholeDataMethod,
)
from tanglebank.network import TargetResult
from tanglebank.problems import Poser, Problem, Question, UnusableTarget, poser_of

# Checked problems wait for their fit up to this size in all. The rest are posed again.
MAX_KEPT_BYTES = 50_000_000
TARGETS_AT_A_TIME = 200
NO_CANDIDATE = "it has no candidate regulator"


class BeyondMethod(InputError):
    """The data and options are sound, but more than this method takes."""


class Results(NamedTuple):
    targets: dict[str, TargetResult]
    model: FittedModel[Any] | None = None


@dataclass(frozen=True, eq=False)
class Fitting[Fitted: Method](ABC):
    data: Data
    method: Fitted
    candidates: Candidates
    stream: tuple[str, ...]
    unusable: dict[str, str] = field(default_factory=dict)
    """The targets that have been found to be so, each with the reason."""

    @abstractmethod
    def checked(self, targets: Sequence[str]) -> list[str]:
        """The usable targets. Raises whatever InputError fitting them would, but quickly."""

    @abstractmethod
    def results(self, targets: Sequence[str], shared: Any) -> Results:
        """Of the usable targets, and of any others that are fitted along with them."""

    @abstractmethod
    def prior_probability(self, targets: Sequence[str]) -> float | None:
        """The mean over the candidate edges, if the method has a prior."""

    def shared_stage(self) -> Any:
        return None

    def _together(self, targets: Sequence[str]) -> Sequence[str]:
        whole = isinstance(self.method, NetworkMethod) and self.method.whole_network
        return self.data.targets if whole else targets

    def rng(self, *names: str) -> np.random.Generator:
        return np.random.default_rng(named_seed(self.method.seed, *self.stream, *names))


class WholeDataFitting[Whole: WholeDataMethod[Any]](Fitting[Whole]):
    def checked(self, targets: Sequence[str]) -> list[str]:
        if usable := self._usable(targets):
            _require_within(self.method.check, self.data, self.question(targets))
        return usable

    def prior_probability(self, targets: Sequence[str]) -> float | None:
        return self.method.prior_probability(self.candidates.question(targets))

    def question(self, targets: Sequence[str]) -> Question:
        return self.candidates.question(self._usable(self._together(targets)))

    def _usable(self, targets: Sequence[str]) -> list[str]:
        self.unusable.update(self.method.unusable_targets(self.data, targets))
        self.unusable.update(
            (target, NO_CANDIDATE) for target in targets if not self.candidates.has_any(target)
        )
        return [target for target in targets if target not in self.unusable]


class DataSetFitting(WholeDataFitting[DataSetMethod[Any]]):
    def results(self, targets: Sequence[str], shared: Any) -> Results:
        question, started = self.question(targets), _cpu_seconds()
        return Results(
            _answers(question, self.method.fit(self.data, question, self.rng()), started)
        )


@dataclass(frozen=True, eq=False)
class GenerativeFitting(WholeDataFitting[GenerativeMethod[Any]]):
    effort: float = 1.0

    def results(self, targets: Sequence[str], shared: Any) -> Results:
        question, started = self.question(targets), _cpu_seconds()
        fits, model = self.method.fit_model(self.data, question, self.rng(), self.effort)
        return Results(_answers(question, fits, started), model)


class StagedFitting(WholeDataFitting[StagedMethod[Any]]):
    def shared_stage(self) -> Any:
        return self.method.shared_stage(self.data, self.question(self.data.targets))

    def results(self, targets: Sequence[str], shared: Any) -> Results:
        usable = self._usable(targets)
        results: dict[str, TargetResult] = {}
        progress = Progress(f"{self.method.name} targets", len(usable))
        for start in range(0, len(usable), TARGETS_AT_A_TIME):
            question = self.candidates.question(usable[start : start + TARGETS_AT_A_TIME])
            started = _cpu_seconds()
            results |= _answers(question, self.method.fit_targets(shared, question), started)
            progress.step(len(question.targets))
        return Results(results)


def _answers(question: Question, fits: list[Fit], started: float) -> dict[str, TargetResult]:
    """Targets that have every regulator as a candidate share one tuple of their names."""
    seconds, every = (_cpu_seconds() - started) / len(fits), question.regulators
    return {
        target: TargetResult(every if own.all() else tuple(compress(every, own)), each, seconds)
        for target, own, each in zip(question.targets, question.candidates, fits, strict=True)
    }


@dataclass(frozen=True, eq=False)
class RegressionFitting(Fitting[RegressionMethod]):
    _kept: dict[str, Problem] = field(default_factory=dict)

    def checked(self, targets: Sequence[str]) -> list[str]:
        method, usable, size = self.method, [], 0
        for problem in self._problems(targets):
            _require_within(method.check, problem)
            usable.append(problem.target)
            size += problem.candidates.nbytes + problem.forced.nbytes + problem.response.nbytes
            if size <= MAX_KEPT_BYTES or isinstance(method, JointRegression):
                self._kept[problem.target] = problem
        if usable and isinstance(method, JointRegression):
            problems = list(self._problems(self._together(usable)))
            self._kept.update((problem.target, problem) for problem in problems)
            _require_within(method.check_together, problems)
        return usable

    def results(self, targets: Sequence[str], shared: Any) -> Results:
        method, results = self.method, {}
        if isinstance(method, JointRegression):
            problems, started = list(self._problems(self._together(targets))), _cpu_seconds()
            fits = method.fit(problems, self.rng())
            seconds = (_cpu_seconds() - started) / len(problems)
            for problem, fit in zip(problems, fits, strict=True):
                results[problem.target] = self._result(problem, fit, seconds)
        elif isinstance(method, TargetMethod):
            progress = Progress(f"{method.name} targets", len(targets))
            for problem in self._problems(targets):
                started = _cpu_seconds()
                fit = method.fit(problem, self.rng(problem.target))
                results[problem.target] = self._result(problem, fit, _cpu_seconds() - started)
                progress.step()
        return Results(results)

    def prior_probability(self, targets: Sequence[str]) -> float | None:
        priors = [
            (prior, len(problem.regulators))
            for problem in self._problems(targets)
            if (prior := self.method.prior_probability(problem)) is not None
        ]
        if not priors:
            return None
        levels, candidates = np.transpose(priors)
        return float(np.average(levels, weights=candidates))

    @cached_property
    def _poser(self) -> Poser:
        return poser_of(self.data, self.method.default_rates, self.method.autocorrelation)

    def _problems(self, targets: Iterable[str]) -> Iterator[Problem]:
        """The problem of each target that has one."""
        for target in targets:
            try:
                yield self._kept.get(target) or self._pose(target)
            except UnusableTarget as reason:
                self.unusable[target] = str(reason)

    def _pose(self, target: str) -> Problem:
        """A required regulator has prior 1 where the method takes priors, and else is forced."""
        free, required = self.candidates.of(target), self.candidates.required(target)
        if not free and not (required and self.method.takes_priors):
            raise UnusableTarget(NO_CANDIDATE)
        problem = self._poser.problem(target, [*free, *required])
        if self.method.takes_priors and (priors := self.candidates.priors(target)):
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
        required = self.candidates.required(problem.target)
        if self.method.takes_priors or not required:
            return TargetResult(problem.regulators, fit, seconds)
        design = np.column_stack([np.ones(len(problem.response)), problem.forced])
        effects = np.linalg.lstsq(design, problem.response)[0][-len(required) :]
        scores = np.full(len(required), fit.scores.max(initial=1))
        fit = replace(fit, scores=np.r_[fit.scores, scores], effects=np.r_[fit.effects, effects])
        return TargetResult((*problem.regulators, *required), fit, seconds)


def fitting_class(method: Method) -> type[Fitting[Any]]:
    if isinstance(method, StagedMethod):
        return StagedFitting
    if isinstance(method, GenerativeMethod):
        return GenerativeFitting
    return DataSetFitting if isinstance(method, DataSetMethod) else RegressionFitting


def _require_within(check: Callable[..., None], *posed: object) -> None:
    """Run one of a method's checks, telling its refusal from a fault of the input."""
    try:
        check(*posed)
    except InputError as refusal:
        raise BeyondMethod(refusal) from None


def _cpu_seconds() -> float:
    """Of all threads. Those of any command that a plug-in ran count too."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
