"""The edges in question, for a method that is handed the whole data set."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tanglebank.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Question:
    """Its matrices are (targets, regulators). They are made on demand, so a run that is too large
    can be refused by the numbers of names."""

    targets: tuple[str, ...]
    regulators: tuple[str, ...]
    """Sorted, as the targets are."""
    known: Mapping[tuple[str, str], float]
    """What `priors` is for some (regulator, target) pairs."""
    believed_edges: frozenset[tuple[str, str]] = frozenset()
    """The priors that have no probability, including those into other targets than these."""

    @cached_property
    def priors(self) -> Floats:
        """0 for no candidate, 1 for a required edge, any stated probability, and otherwise NaN."""
        row = {name: index for index, name in enumerate(self.targets)}
        column = {name: index for index, name in enumerate(self.regulators)}
        priors = np.full((len(row), len(column)), np.nan)
        loops = {(name, name): 0.0 for name in self.targets}
        for (regulator, target), probability in {**self.known, **loops}.items():
            if target in row and regulator in column:
                priors[row[target], column[regulator]] = probability
        return priors

    @property
    def candidates(self) -> Mask:
        """The edges that get a score, the required ones among them."""
        return self.priors != 0

    @property
    def required(self) -> Mask:
        return self.priors == 1

    @cached_property
    def believed(self) -> Mask:
        """The `believed_edges` that are neither ruled out nor required; their `priors` are NaN."""
        listed = Question(self.targets, self.regulators, dict.fromkeys(self.believed_edges, 1.0))
        return listed.required & np.isnan(self.priors)

    @property
    def variables(self) -> list[str]:
        return sorted({*self.targets, *self.regulators})
