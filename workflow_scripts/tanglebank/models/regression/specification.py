"""What a Bayesian method asks of the kernels, in terms that need no compiler to import."""

from dataclasses import dataclass
from typing import Literal

from tanglebank.mcmc.sampler import Budget
from tanglebank.models.regression.partitions import Partition
from tanglebank.models.regression.set_prior import SetPrior
from tanglebank.problems import Problem

# The forms of regression, as codes, since numba caches no kernel that takes a function.
PLAIN = 0
NON_LINEAR = 1  # With the inverses and products of the parents.
SEQUENTIAL = 2  # A segment's prior mean is the posterior mean of the one before.
KNOWN_MEAN = 3  # All segments have one prior mean. It is given, and σ² is integrated out.
GLOBAL = 4  # The same model with σ² given, and the mean integrated out.

# δ ~ IG(shape, scale), unless a Sharing samples the scale.
DELTA_PRIOR = (2.0, 0.2)

Coupling = Literal["none", "weak", "hard"]
Gamma = tuple[float, float]


@dataclass(frozen=True)
class Sharing:
    """How targets share hyperparameters, and noise variances (the poster's schemes S1 to S9).

    Along each axis the variances are unrelated, have one sampled prior scale (weak), or are one
    and the same (hard). The priors of the two scales are Gamma(shape, rate).
    """

    segments: Coupling
    targets: Coupling
    noise_scale_prior: Gamma
    delta_scale_prior: Gamma

    @property
    def needs_common_segments(self) -> bool:
        """Whether a variance or scale belongs to one segment of several targets."""
        if self.targets == "hard":
            return self.segments != "hard"
        return self.targets == "weak" and self.segments == "none"


@dataclass(frozen=True)
class Family:
    """The regression that is fitted in each segment."""

    noise_prior: tuple[float, float]
    """σ² ~ IG(shape, scale)"""
    shared_noise: bool = True
    g_prior: bool = False
    form: int = PLAIN
    delta_prior: tuple[float, float] = DELTA_PRIOR
    sharing: Sharing | None = None


@dataclass(frozen=True, eq=False)
class Target:
    problem: Problem
    set_prior: SetPrior
    partition: Partition


@dataclass(frozen=True)
class Leaping:
    """Moves that sum over all change-points. They need a ridge prior, a plain or known prior mean,
    and a prior on the number of change-points that is flat up to its limit."""

    rate: float
    """The share of iterations that start with them."""
    proposals: int = 8
    full_after: int = 1
    """The rate grows from 0 over this many iterations, so that a short run pays little for it."""

    def rate_at(self, iteration: int) -> float:
        return self.rate * min(iteration / self.full_after, 1.0)


NO_LEAPING = Leaping(rate=0.0)


@dataclass(frozen=True)
class Schedule:
    chains: int
    powers: tuple[float, ...]
    """The tempering ladder to start from. Its inner rungs move between rounds."""
    cut_moves: int
    budget: Budget
    leaping: Leaping
