"""One chain over the whole network: each target in turn, then what they share."""

from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.kinetics.evidence import make_filter, refit
from tanglebank.kinetics.model import EMPTY, SOURCE, Shared, Target, initial_state
from tanglebank.kinetics.moves import make_offers, sweep
from tanglebank.kinetics.sparsity import POPULARITY_SHAPE


class Chain:
    def __init__(self, targets: Sequence[Target], rng: np.random.Generator) -> None:
        steps, sources = targets[0].steps, len(targets[0].gates)
        self._rng = rng
        self._work, self._offers = make_filter(len(steps.first)), make_offers(sources)
        # Perturbations end at the start of any step but the first, or never.
        self._releases = np.r_[np.unique(steps.elapsed)[1:], np.inf]
        self._allowed = np.array(
            [np.bincount(own.candidates, minlength=sources) for own in targets], float
        )
        self._open = np.concatenate([target.reserved == EMPTY for target in targets])
        self._owners = np.repeat(range(len(targets)), [len(target.reserved) for target in targets])
        self.members = [(target, initial_state(target)) for target in targets]
        self.shared = Shared(popularity=np.ones(sources), release=np.array([self._any_release()]))

    def advance(self, tallies: Floats, power: float) -> Floats:
        """One iteration, which adds to `tallies` (targets, 3, sources). Returns log evidences."""
        evidence = np.array(
            [
                sweep(*member, self.shared, self._work, self._offers, tally, power, self._rng)
                for member, tally in zip(self.members, tallies, strict=True)
            ]
        )
        self._draw_popularity()
        self._move_release(evidence.sum(), power)
        return evidence

    def _draw_popularity(self) -> None:
        """A target with n filled slots divides by its candidates' total popularity, n times over.

        A gamma(n, total) variable for each target takes that factor's place, and is conjugate.
        """
        popularity = self.shared.popularity
        sources = np.concatenate([state.slots[:, SOURCE] for _, state in self.members])
        filled = self._open & (sources != EMPTY)
        by_target = np.bincount(self._owners[filled], minlength=len(self.members))
        by_source = np.bincount(sources[filled], minlength=len(popularity))
        totals = np.where(by_target > 0, self._allowed @ popularity, 1)
        rates = 1 + self._rng.standard_gamma(by_target) / totals @ self._allowed
        popularity[:] = self._rng.standard_gamma(POPULARITY_SHAPE + by_source) / rates

    def _any_release(self) -> float:
        return self._releases[self._rng.integers(len(self._releases))]

    def _move_release(self, evidence: float, power: float) -> None:
        release = self._any_release()
        proposed = sum(refit(*member, self._work, release, power) for member in self.members)
        if -self._rng.exponential() < proposed - evidence:
            self.shared.release[0] = release
