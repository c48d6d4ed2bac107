"""Production less decay, with regulators that act through latent proteins. See docs/kinetic.md."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Annotated

import numpy as np
from pydantic import Field

from tanglebank.data import Data, Series
from tanglebank.data.limits import MIN_VALUES
from tanglebank.errors import InputError
from tanglebank.fit import Fit
from tanglebank.mcmc.driver import sample
from tanglebank.mcmc.sampler import Budget, divide_effort
from tanglebank.methods import timings
from tanglebank.methods.knowledge import EdgeBeliefs
from tanglebank.methods.method import GenerativeMethod
from tanglebank.models.kinetic.dependence import co_expressed
from tanglebank.models.kinetic.loading import log_loading
from tanglebank.models.kinetic.priors import edge_probability, occupancies
from tanglebank.models.kinetic.steps import lay_out
from tanglebank.problems import Question
from tanglebank.problems.problem import standardised
lazy from tanglebank.models.kinetic.dynamics import Dynamics
lazy from tanglebank.models.kinetic.model import ModelMaker
lazy from tanglebank.models.kinetic.sampler import KineticSampler
lazy from tanglebank.models.kinetic.tallies import fits_of

# The default cap on iterations grows with the regulators, among which the chains must move. It is
# cut to what fits into about USUAL_SECONDS, but not below the fewest.
BASE_ITERATIONS, ITERATIONS_PER_REGULATOR, FEWEST_ITERATIONS = 2600, 300, 1000
# Fewer leave no room for a warm-up.
LEAST_ITERATIONS = 100
USUAL_SECONDS, MAX_SECONDS = 90, 3600
MAX_TABLE_BYTES = 500_000_000
# At one measurement, a regulator's gates and a target's causes; for one pair, a chain's tallies.
GATE_BYTES, CAUSE_BYTES, CHAIN_BYTES = 704, 320, 300


class Kinetic(GenerativeMethod[Series]):
    name = "kinetic"
    kinds = ("series",)
    gives_probabilities = True
    uses_steady_states = True
    costly = True

    fan_in: Annotated[int, Field(ge=1, le=20)] = 6
    light: bool = True
    priors: EdgeBeliefs = ()
    power: Annotated[float, Field(ge=0, le=1)] | None = None
    chains: Annotated[int, Field(ge=2, le=16)] = 6
    max_iterations: Annotated[int, Field(ge=LEAST_ITERATIONS)] | None = None

    @property
    def most_threads(self) -> int:
        return self.chains

    @property
    def edge_priors(self) -> EdgeBeliefs:
        return self.priors

    def notes(self, data: Data) -> tuple[str, ...]:
        assert isinstance(data, Series)
        effects = (
            "An effect is the share of its own range by which the target would settle higher if "
            "the regulator rose from its lowest level to its highest."
        )
        if (logs := log_loading(lay_out(data, light=False), data.inputs)) is None:
            return (effects,)
        return effects, (
            "Nearly all variables rise and fall together from sample to sample, by a factor of "
            f"about {math.exp(logs.std()):.2f}. kinetic took this for uneven loading, and divided "
            "it out."
        )

    def prior_probability(self, question: Question) -> float:
        free = np.isnan(question.priors).sum(axis=1)
        occupancy = occupancies(free, self.fan_in)
        expected = sum(own * edge_probability(own, self.fan_in, occupancy) for own in free if own)
        return float((np.nansum(question.priors) + expected) / question.candidates.sum())

    def unusable_targets(self, data: Series, targets: Sequence[str]) -> dict[str, str]:
        layout, reasons = lay_out(data, light=False), {}
        for target in targets:
            levels = layout.levels[target].to_numpy()[~layout.perturbs(target)]
            levels = levels[~np.isnan(levels)]
            if len(levels) < MIN_VALUES:
                reasons[target] = f"fewer than {MIN_VALUES} samples measure it intact"
            elif not standardised(levels).any():
                reasons[target] = "it is constant where it is intact"
        return reasons

    def check(self, data: Series, question: Question) -> None:
        targets, regulators = len(question.targets), len(question.regulators)
        if data.samples["series"].is_unique and not data.steady:
            raise InputError("kinetic follows levels through time, but no series has two samples.")
        samples, iterations = _measurements(data), self._iterations(data, question)
        seconds = iterations * self._iteration_seconds(data, question)
        tables = samples * (GATE_BYTES * regulators + CAUSE_BYTES * targets)
        if tables + CHAIN_BYTES * self.chains * targets * regulators > MAX_TABLE_BYTES:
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

    def fit_model(
        self, data: Series, question: Question, rng: np.random.Generator, effort: float = 1.0
    ) -> tuple[list[Fit], Dynamics]:
        chains, length = divide_effort(self.chains, effort)
        most = max(int(self._iterations(data, question) * length), LEAST_ITERATIONS)
        maker = ModelMaker(data, question, fan_in=self.fan_in, light=self._lit(question))
        sampler = KineticSampler(maker, self.power, chains, rng)
        warm_up = 10 * int(min(most / 4, 5 * math.sqrt(most)) / 10)
        sampled = sample(sampler, Budget(warm_up, 2 * warm_up, most))
        missed = co_expressed(maker.correlations(), np.isnan(question.priors), sampler.inflation)
        dynamics = maker.dynamics(sampler.draws, self.drivers(data, question))
        return fits_of(sampled, question, chains, missed), dynamics

    def drivers(self, data: Series, question: Question) -> list[str]:
        layout = lay_out(data, light=self._lit(question))
        acting = compress(question.regulators, question.candidates.any(axis=0))
        given = set(layout.levels.dropna(axis="columns", how="all")).difference(question.targets)
        return [name for name in acting if name in given] + ["light"] * bool(layout.light.any())

    def _lit(self, question: Question) -> bool:
        """Where the light is a regulator, slots of its own would take the credit for its edges."""
        return self.light and "light" not in question.regulators

    def _iterations(self, data: Series, question: Question) -> int:
        wanted = max(BASE_ITERATIONS, ITERATIONS_PER_REGULATOR * len(question.regulators))
        affordable = int(USUAL_SECONDS / self._iteration_seconds(data, question))
        return self.max_iterations or min(max(affordable, FEWEST_ITERATIONS), wanted)

    def _iteration_seconds(self, data: Series, question: Question) -> float:
        """The slot of a required edge, or of one with a stated prior, takes half the time."""
        targets = set(question.targets)
        stated = sum(prior > 0 for (_, name), prior in question.known.items() if name in targets)
        moves = self.chains * (len(targets) * self.fan_in + stated / 2)
        return moves * timings.kinetic_slot_move(_measurements(data), len(question.regulators))


def _measurements(data: Series) -> int:
    in_time = data.replicates.levels if data.replicates else data.levels
    return len(in_time) + (len(data.steady.levels) if data.steady else 0)
