"""Production less decay, with regulators that act through latent proteins. See docs/kinetic.md."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from tanglebank.data import Series
from tanglebank.data.limits import MIN_VALUES
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.mcmc.driver import sample
from tanglebank.mcmc.sampler import Budget
from tanglebank.methods import timings
from tanglebank.methods.method import DataSetMethod
from tanglebank.models.kinetic.sparsity import edge_probability
from tanglebank.problems import Question
from tanglebank.problems.courses import Courses
from tanglebank.problems.problem import standardised

# The default cap on iterations is what fits into about this many seconds, within these bounds.
USUAL_SECONDS = 140
FEWEST_ITERATIONS, MOST_ITERATIONS = 1000, 3200
MAX_SECONDS = 3600
MAX_TABLE_BYTES = 500_000_000
# A regulator's gates at one sample; and for one pair, a chain's tallies and proposals.
GATE_BYTES, CHAIN_BYTES = 640, 260


class Kinetic(DataSetMethod[Series]):
    name = "kinetic"
    kinds = ("series",)
    gives_probabilities = True
    costly = True

    fan_in: Annotated[int, Field(ge=1, le=20)] = 6
    light: bool = True
    power: Annotated[float, Field(ge=0, le=1)] | None = None
    chains: Annotated[int, Field(ge=2, le=16)] = 6
    max_iterations: Annotated[int, Field(ge=100)] | None = None

    @property
    def most_threads(self) -> int:
        return self.chains

    def prior_probability(self, question: Question) -> float:
        required = question.required.sum(axis=1)
        free = question.candidates.sum(axis=1) - required
        expected = sum(count * edge_probability(count, self.fan_in) for count in free if count)
        return float((required.sum() + expected) / question.candidates.sum())

    def unusable_targets(self, data: Series, targets: Sequence[str]) -> dict[str, str]:
        courses, reasons = Courses(data), {}
        for target in targets:
            levels = courses.levels[~courses.knocked_out(target), courses.column[target]]
            levels = levels[~np.isnan(levels)]
            if len(levels) < MIN_VALUES:
                reasons[target] = f"fewer than {MIN_VALUES} samples measure it intact"
            elif not standardised(levels).any():
                reasons[target] = "it is constant where it is intact"
        return reasons

    def check(self, data: Series, question: Question) -> None:
        targets, regulators, samples = (
            len(question.targets),
            len(question.regulators),
            len(data.levels),
        )
        if data.samples["series"].is_unique:
            raise InputError("kinetic follows levels through time, but no series has two samples.")
        iterations = self._iterations(data, question)
        seconds = iterations * self._iteration_seconds(data, question)
        pair_bytes = CHAIN_BYTES * self.chains
        if regulators * (GATE_BYTES * samples + pair_bytes * targets) > MAX_TABLE_BYTES:
            excess = f"more than {MAX_TABLE_BYTES // 10**6} MB"
        elif seconds > MAX_SECONDS:
            excess = (
                f"about {seconds / 60:,.0f} minutes for {iterations:,} iterations, "
                f"past its limit of {MAX_SECONDS // 60}"
            )
        else:
            return
        raise InputError(
            f"On {targets:,} targets, {regulators:,} regulators and {samples:,} samples, kinetic "
            f"would take {excess}. Name fewer `regulators` or `targets`, or use `hbr`."
        )

    def fit(self, data: Series, question: Question, rng: np.random.Generator) -> list[Fit]:
        from tanglebank.models.kinetic.model import make_model
        from tanglebank.models.kinetic.sampler import KineticSampler

        bridged = partial(make_model, Courses(data), question, fan_in=self.fan_in, light=self.light)
        sampler = KineticSampler(bridged, self.power, self.chains, rng)
        most = self._iterations(data, question)
        warm_up = 10 * int(min(most / 4, 5 * math.sqrt(most)) / 10)
        return sample(sampler, Budget(warm_up, 2 * warm_up, most)).fits()

    def _iterations(self, data: Series, question: Question) -> int:
        affordable = int(USUAL_SECONDS / self._iteration_seconds(data, question))
        return self.max_iterations or min(max(affordable, FEWEST_ITERATIONS), MOST_ITERATIONS)

    def _iteration_seconds(self, data: Series, question: Question) -> float:
        moves = self.chains * len(question.targets) * self.fan_in
        return moves * timings.kinetic_slot_move(len(data.levels), len(question.regulators))
