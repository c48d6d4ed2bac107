"""Inference from end to end: choose the method and the candidates, check, and fit."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tanglebank.candidates import Candidates
from tanglebank.checks.running import checks_for, chosen_checks, run_check
from tanglebank.checks.verdicts import with_checks
from tanglebank.data import Data, Series, Source, Survey, identifiers, spellings
from tanglebank.data.scenarios import read_scenario
from tanglebank.defaults import with_default_method
from tanglebank.errors import InputError, counted
from tanglebank.fitting import Fitting, GenerativeFitting, fitting_class
from tanglebank.mcmc.threads import using_threads
from tanglebank.methods import Method, StagedMethod, method_class
from tanglebank.network import Network
from tanglebank.predicting import Predictor


def infer(
    data: Data,
    method: str | None = None,
    *,
    threads: int | None = None,
    checks: bool | str | Sequence[str] = False,
    **options: Any,
) -> Network:
    """Score every candidate edge of a Series or a Survey.

    `method` is a name such as "hbr" or "lasso". By default it is "kinetic" for a series, "regulon"
    for a whole transcriptome and "field" for a survey.
    A sampler's chains run on up to `threads` threads, by default one for each core,
    and give the same numbers for any count. `checks=True` adds the report's checks of whether to
    believe the network, as its `checks`. Every method has these options:

    seed: fixes the random numbers.
    targets, regulators: the names to consider in each role, or a file of them.
    forbidden, required: (regulator, target) pairs, or a file of edges.

    docs/methods.md lists the methods and their own options, and docs/choosing.md the defaults.
    """
    if not isinstance(data, Series | Survey):
        raise InputError("infer takes what read_series or read_survey returns.")

    if threads is not None and not (isinstance(threads, int) and threads > 0):
        raise InputError(f"infer: threads={threads!r} is not a whole number above 0.")

    wanted = chosen_checks(checks)

    def checked(name: str) -> tuple[Inference, list[str]]:
        chosen = method_class(name).parse(options, name, spellings(data))
        common = {key: value for key, value in options.items() if key in Method.model_fields}
        members = [infer(data, other, threads=threads, **common) for other in chosen.needs()]
        inference = Inference(data, chosen, finished=members)
        return inference, inference.usable_targets()

    (inference, targets), reason = (
        (checked(method), None) if method else with_default_method(checked, data, options)
    )
    if wanted and not checks_for(inference.method, wanted):
        raise InputError(
            f"{inference.method.name} has none of these checks. `kinetic` and `field` have "
            "fitted, held_out and surrogate. `regulon` has surrogate, and with priors hidden_edges."
        )
    threads = threads or len(os.sched_getaffinity(0))
    names, network = checks_for(inference.method, wanted), inference.run(targets, threads)
    if names:
        parts = {name: inference.check(name, targets, threads, network) for name in names}
        network = with_checks(network, parts)
    return replace(network, notes=(reason, *network.notes)) if reason else network


def _usable_part(data: Data, method: Method) -> tuple[Data, list[str]]:
    """The data as the method takes them, and a note on any samples that it cannot use."""
    if not isinstance(data, Series):
        return data, []
    named = {*(method.regulators or ()), *(edge[0] for edge in method.edge_priors)}
    data = data.with_flat(named if method.infers_activities else ())
    if method.uses_steady_states:
        return data.with_unmeasured(), []
    if data.steady is None:
        return data, []
    if data.samples["series"].is_unique and not isinstance(data.rates, pd.DataFrame):
        raise InputError(
            f"{method.name} needs time courses, and these data are steady states. Use kinetic."
        )
    states = counted(len(data.steady.samples), "steady state")
    return data.without_steady_states(), [f"It uses time courses only, and left out {states}."]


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
        data, self._left_out = _usable_part(data, method)
        self._data, self.method = data, method.prepared(finished)
        self._candidates = Candidates(data, method)
        self.targets = self._candidates.targets
        self._fitting: Fitting[Method] = fitting_class(method)(
            data, self.method, self._candidates, (*stream, method.name)
        )

    def usable_targets(self) -> list[str]:
        """The targets that can be fitted. Raises whatever InputError a run would, but quickly."""
        if usable := self._fitting.checked(self.targets):
            return usable
        reasons = "".join(f" {name!r}: {why}." for name, why in list(self._set_aside().items())[:5])
        raise InputError(f"No target is left to fit.{reasons}")

    def candidate_pairs(self, targets: Iterable[str]) -> pd.DataFrame:
        """The edges that a run would score."""
        pairs = [
            (name, target)
            for target in targets
            for name in (*self._candidates.of(target), *self._candidates.required(target))
        ]
        edges = pd.DataFrame(pairs, columns=["regulator", "target"])
        edges.attrs["variables"] = self._candidates.variables
        edges.attrs["identifiers"] = identifiers(self._data)
        return edges

    def prior_probability(self, targets: Sequence[str]) -> float | None:
        """The mean over the edges into these targets, if the method has a prior."""
        return self._fitting.prior_probability(targets)

    def shared_stage(self) -> Any:
        """What all blocks of a StagedMethod's targets start from. Other methods have None."""
        return self._fitting.shared_stage()

    def check(
        self, name: str, targets: list[str], threads: int = 1, network: Network | None = None
    ) -> Any:
        """The field of `Checks` with this name. Only `fitted` needs the `network`."""
        with using_threads(threads):
            return run_check(name, self._fitting, targets, network)

    def require_predictable(self, table: Source, targets: Sequence[str]) -> None:
        """Raise, before the fit, what `predict` would for a fault in the table."""
        assert isinstance(self._fitting, GenerativeFitting)
        question = self._fitting.question(targets)
        needs = self._fitting.method.drivers(self._data, question)
        read_scenario(table, self._data, needs).wanted(question.targets)

    def run(
        self, targets: Sequence[str], threads: int = 1, shared: Any = None, predicts: bool = True
    ) -> Network:
        """The numbers are the same for any count of `threads`. `shared` spares that stage."""
        method, shared = self.method, shared or self.shared_stage()
        with using_threads(threads):
            fitted, model = self._fitting.results(targets, shared)
            predictor = Predictor.of(model, self._data, method.seed) if model and predicts else None
        results = {target: fitted[target] for target in targets if target in fitted}
        for target, result in results.items():
            if np.isnan(result.fit.scores).any() or np.isnan(result.fit.effects).any():
                raise InputError(
                    f"{self.method.name} broke down on the target {target!r}, and gave a score or "
                    "an effect that is not a number. Use another method, or leave that target out."
                )
        return Network(
            self.method.name,
            self._candidates.variables,
            results,
            self._set_aside(),
            self.method.gives_probabilities,
            (*self._left_out, *self._candidates.notes(), *method.notes(self._data)),
            method.regulons(shared) if isinstance(method, StagedMethod) else None,
            identifiers=identifiers(self._data),
            priors=self._candidates.favoured,
            paired=isinstance(self._data, Survey),
            predictor=predictor,
        )

    def _set_aside(self) -> dict[str, str]:
        unusable = self._fitting.unusable.items()
        return self._data.set_aside | {name: f"not a target, since {why}" for name, why in unusable}
