"""What every method takes and gives."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import NonNegativeInt

from tanglebank.arrays import Floats
from tanglebank.data import Data
from tanglebank.data.series import RateKind
from tanglebank.fit import Fit, Regulons
from tanglebank.generative import FittedModel
from tanglebank.methods.knowledge import EdgeList, NameList
from tanglebank.network import Network
from tanglebank.problems import Problem, Question
from tanglebank.settings import Settings

Kind = Literal["series", "survey"]


class Method(Settings):
    """A method is its options. Its module is imported to check them, so it imports numba and
    other heavy libraries only where it fits."""

    name: ClassVar[str]
    kinds: ClassVar[tuple[Kind, ...]] = ("series", "survey")
    default_rates: ClassVar[RateKind] = "forward"
    uses_rates: ClassVar[bool] = True
    gives_probabilities: ClassVar[bool] = False
    takes_priors: ClassVar[bool] = False
    uses_steady_states: ClassVar[bool] = False
    """If so, it also takes the genes that were perturbed but not measured as regulators."""
    infers_activities: ClassVar[bool] = False
    """If so, a gene with a flat mRNA can be a regulator too."""
    costly: ClassVar[bool] = False
    """Whether one target takes long enough to be worth a job of its own."""

    seed: NonNegativeInt = 1
    targets: NameList | None = None
    regulators: NameList | None = None
    forbidden: EdgeList = ()
    required: EdgeList = ()
    autocorrelation: bool = True

    @property
    def edge_priors(self) -> tuple[tuple[str, str, float | None], ...]:
        """(regulator, target, probability if stated), for a method that `takes_priors`."""
        return ()

    @property
    def most_threads(self) -> int:
        """How many threads a job should ask for. Targets that are fitted apart get jobs instead."""
        return 1

    def files(self) -> list[str]:
        """Files on which the result depends, beyond what the options hold."""
        return []

    def needs(self) -> tuple[str, ...]:
        """The names of the methods whose networks this one is made from."""
        return ()

    def prepared(self, finished: Sequence[Network]) -> Self:
        """Given those networks."""
        return self

    def notes(self, data: Data) -> tuple[str, ...]:
        """Sentences for the report, such as which of these samples the method cannot use."""
        return ()


class RegressionMethod(Method):
    """Sees each target as a regression Problem."""

    def check(self, problem: Problem) -> None:
        """Raise an InputError, before anything is fitted, if this problem is beyond the method."""

    def prior_probability(self, problem: Problem) -> float | None:
        """The mean prior probability of an edge into the target, if the method has a prior."""
        return None


class TargetMethod(RegressionMethod):
    """Fits each target on its own."""

    @abstractmethod
    def fit(self, problem: Problem, rng: np.random.Generator) -> Fit:
        """The problem has at least one candidate."""


class NetworkMethod(Method):
    """Fits all targets together."""

    whole_network: bool = False
    """Fit every target of the data, and let `targets` choose only which are reported."""

    def kept_whole(self) -> Self:
        """The method with `whole_network` on, unless the user has said otherwise."""
        decided = "whole_network" in self.model_fields_set or self.needs()
        return self if decided else self.model_copy(update={"whole_network": True})


class JointRegression(RegressionMethod, NetworkMethod):
    """Fits the Problems of all targets together."""

    def check_together(self, problems: Sequence[Problem]) -> None:
        """Like `check`, for what depends on more than one problem."""

    @abstractmethod
    def fit(self, problems: Sequence[Problem], rng: np.random.Generator) -> list[Fit]:
        """A Fit for each problem. Each has at least one candidate."""


class WholeDataMethod[Taken: Data](Method):
    """Models the whole Series or Survey, and is handed it with the edges in question."""

    uses_rates = False
    takes_priors = True

    def unusable_targets(self, data: Taken, targets: Sequence[str]) -> dict[str, str]:
        """Those of which the data say too little, each with the reason."""
        return {}

    def check(self, data: Taken, question: Question) -> None:
        """Raise an InputError, before anything is fitted, if this is beyond the method."""

    def prior_probability(self, question: Question) -> float | None:
        """The mean prior probability of the candidate edges, if the method has a prior."""
        return None


class DataSetMethod[Taken: Data](WholeDataMethod[Taken], NetworkMethod):
    """Fits all targets together, in one model of the data set."""

    @abstractmethod
    def fit(self, data: Taken, question: Question, rng: np.random.Generator) -> list[Fit]:
        """A Fit for each target, over its `question.candidates`, of which it has at least one."""


def fits_from(scores: Floats, effects: Floats, question: Question) -> list[Fit]:
    """From two arrays (targets, regulators). A required edge scores 1, or the best if more."""
    scores = np.where(question.required, scores[question.candidates].max(initial=1), scores)
    return [
        Fit(own[kept], signed[kept])
        for own, signed, kept in zip(scores, effects, question.candidates, strict=True)
    ]


class GenerativeMethod[Taken: Data](DataSetMethod[Taken]):
    """Also gives a model that predicts, by which its network is checked."""

    @abstractmethod
    def fit_model(
        self, data: Taken, question: Question, rng: np.random.Generator, effort: float = 1.0
    ) -> tuple[list[Fit], FittedModel[Taken]]:
        """As `fit`, in about the share `effort` of its time, warm-up and all.

        A check fits a part of the data, in which a variable may be constant. For the model without
        edges, it asks a question in which a target may have no candidate at all.
        """

    def drivers(self, data: Taken, question: Question) -> list[str]:
        """Those of the model's `needs` that are certain before it is fitted."""
        return []

    def fit(self, data: Taken, question: Question, rng: np.random.Generator) -> list[Fit]:
        return self.fit_model(data, question, rng)[0]


class StagedMethod[Taken: Data](WholeDataMethod[Taken]):
    """Works out what all targets share. Given that, any block of them can be fitted on its own."""

    @abstractmethod
    def shared_stage(self, data: Taken, question: Question) -> Any:
        """The question is about every target of the data, whichever are to be fitted."""

    @abstractmethod
    def fit_targets(self, shared: Any, question: Question) -> list[Fit]:
        """A Fit for each target, over its `question.candidates`."""

    def regulons(self, shared: Any) -> Regulons | None:
        return None
