"""Dynamic Bayesian networks with change-points in time (Grzegorczyk and Husmeier 2012)."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated, ClassVar, Literal, get_args

import numpy as np
from pydantic import BeforeValidator, Field, PositiveFloat

from tanglebank.errors import InputError, require_known
from tanglebank.fit import Fit
from tanglebank.methods.bayesian import MAX_TABLE_BYTES, BayesianMethod
from tanglebank.methods.hbr_cps import MAX_GAPS
from tanglebank.methods.knowledge import Probability
from tanglebank.methods.method import JointRegression
from tanglebank.models.regression.partitions import Partition, change_points, given_segments
from tanglebank.models.regression.posterior import timeline_fit
from tanglebank.models.regression.specification import (
    KNOWN_MEAN,
    PLAIN,
    Coupling,
    Family,
    Leaping,
    Sharing,
)
from tanglebank.problems import Problem
from tanglebank.problems.timeline import joined_order, locate, segment_labels, timing_of
from tanglebank.settings import Names, split_names
lazy from tanglebank.models.regression.sampler import sample_posteriors

Scheme = Literal["S1", "S2", "S3", "S4", "S5", "S6", "S7", "S8", "S9"]
# The coupling of the noise variances across (segments, targets).
SCHEMES = dict(zip(get_args(Scheme), product(get_args(Coupling), repeat=2), strict=True))

SHORT_SERIES = 64

Gamma = Annotated[tuple[PositiveFloat, PositiveFloat], BeforeValidator(split_names)]


class Nhdbn(BayesianMethod, JointRegression):
    name = "nhdbn"
    kinds = ("series",)
    default_rates = "next"
    costly = True
    form: ClassVar[int] = PLAIN

    change_points: Names | dict[str, Names] | None = None
    change_probability: Probability = 0.05
    change_successes: Annotated[int, Field(ge=1, le=20)] = 1
    scheme: Scheme = "S8"
    noise_shape: PositiveFloat = 0.005
    noise_scale_prior: Gamma = (1.0, 200.0)
    delta_shape: PositiveFloat = 2.0
    delta_scale_prior: Gamma = (200.0, 1000.0)

    @property
    def most_threads(self) -> int:
        return self.chains

    def check_together(self, problems: Sequence[Problem]) -> None:
        self._partitions(problems)

    def fit(self, problems: Sequence[Problem], rng: np.random.Generator) -> list[Fit]:
        pairs = zip(map(_without_own_past, problems), self._partitions(problems), strict=True)
        targets = [self.target(problem, partition) for problem, partition in pairs]
        cells = max(target.partition.cells[0] for target in targets)
        # Inferred change-points mix more slowly, and on a short series iterations are cheap.
        least = 4000 if self.change_points is None and cells < SHORT_SERIES else 1000
        most = min(200_000, 6_000_000 // cells)
        schedule = self.schedule(
            rungs=1,
            hottest=1.0,
            cut_moves=4,
            least=least,
            most=most,
            # The cost of leaping grows with the square of the cells.
            cheap=min((SHORT_SERIES / cells) ** 2, 1.0) if self.change_points is None else 1.0,
            leaping=Leaping(leap_rate(cells)),
        )
        return [
            timeline_fit(posterior, target, "time", timing_of(target.problem).times)
            for posterior, target in zip(
                sample_posteriors(targets, self._family(), schedule, rng), targets, strict=True
            )
        ]

    def _sharing(self) -> Sharing:
        segments, targets = SCHEMES[self.scheme]
        return Sharing(segments, targets, self.noise_scale_prior, self.delta_scale_prior)

    def _family(self) -> Family:
        """The two scales start, or stay, at their prior means."""
        sharing = self._sharing()
        return Family(
            noise_prior=(self.noise_shape, float(np.divide(*self.noise_scale_prior))),
            shared_noise=sharing.segments == "hard",
            form=self.form,
            delta_prior=(self.delta_shape, float(np.divide(*self.delta_scale_prior))),
            sharing=sharing,
        )

    def _partitions(self, problems: Sequence[Problem]) -> list[Partition]:
        given = self._given_points(problems)
        if self._sharing().needs_common_segments and (given is None or len(set(given)) > 1):
            raise InputError(
                f"scheme={self.scheme} needs the same segments for every target. Give one list of "
                "`change_points` for all, or choose S1, S4, S5, S7, S8 or S9."
            )
        cells = min(map(self.affordable_cells, problems)) * 2 // len(problems)
        if cells < (8 if given is None else max(map(len, given)) + 1):
            raise InputError(
                f"{len(problems):,} targets would take {self.name} past its limit of "
                f"{2 * MAX_TABLE_BYTES // 10**6} MB. Name fewer `targets` or `regulators`."
            )
        timings = map(timing_of, problems)
        if given is not None:
            return [
                given_segments(segment_labels(timing, points), len(points) + 1)
                for timing, points in zip(timings, given, strict=True)
            ]
        gaps, p, k = min(MAX_GAPS, cells - 1), self.change_probability, self.change_successes
        return [change_points(joined_order(timing), gaps, None, p, k) for timing in timings]

    def _given_points(
        self, problems: Sequence[Problem]
    ) -> list[tuple[tuple[int, float], ...]] | None:
        """Each target's change-points as (series, time), or None if they are to be inferred."""
        if self.change_points is None:
            return None
        timings, names = [timing_of(problem) for problem in problems], [p.target for p in problems]
        if isinstance(self.change_points, tuple):
            return [locate(self.change_points, timings)] * len(problems)
        require_known(names, self.change_points, "`change_points` needs a list, even if empty, for")
        return [locate(self.change_points[name], timings) for name in names]


class NhdbnCoupled(Nhdbn):
    """The coefficients of all segments are centred on one sampled mean."""

    name = "nhdbn_coupled"
    form = KNOWN_MEAN


def leap_rate(cells: int) -> float:
    """Long series hold many change-points, and need the costly moves that sum them out."""
    return min((cells / 200) ** 2, 0.3)


def _without_own_past(problem: Problem) -> Problem:
    """A DBN explains the next value by other genes alone; a rate still needs its decay term."""
    return (
        replace(problem, forced=problem.forced[:, 1:])
        if timing_of(problem).next_values
        else problem
    )
