"""What the checks found out about a network. docs/checks.md says how they are made."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats

CHECKS = ("fitted", "held_out", "surrogate", "hidden_edges")
SIGNIFICANCE = 0.01


class HeldOut(NamedTuple):
    errors: pd.DataFrame
    """For each `target`: the number of held-out `values`; their mean squared `error` as a share of
    their variance; the `error_without_edges`; the `ratio` of the two; and the share of the values
    that the 90% intervals `covered`."""
    p_value: float
    """Of the hypothesis that the edges do not lessen the error."""
    blocks: int
    """The number of blocks of rows in that test."""
    units: str
    """What was held out, in words."""

    @property
    def ratio(self) -> float:
        """The geometric mean over the targets."""
        return float(np.exp(np.log(self.errors["ratio"].clip(1e-12)).mean()))

    @property
    def is_better(self) -> bool:
        return self.p_value < SIGNIFICANCE and self.ratio < 1


class Surrogate(NamedTuple):
    scores: Floats
    """From the highest down to 0.1: those of the edges or pairs in data that have none."""
    inputs: tuple[str, ...]
    """The surrogate keeps their effects, so their edges are left out."""
    required: tuple[tuple[str, str], ...]
    """These edges are left out too."""


class HiddenEdges(NamedTuple):
    """How well a fit finds the known edges into some targets, when it is not told of them."""

    targets: int
    hidden: int
    found: int
    """The edges into those targets that are more likely than not."""
    recovered: int
    """The hidden ones among them."""
    auprec: float
    auprec_without_data: float
    """That of ranking the regulators by their numbers of other known edges."""


@dataclass(frozen=True, eq=False)
class Checks:
    """A check is None if it did not run, or if the data were too few for it."""

    verdict: str = ""
    """The report's sentence on whether the network predicts better than no network."""
    evidence: bool | None = None
    """Whether there is evidence of a network, if that was tested."""
    fitted: pd.DataFrame | None = field(default=None, repr=False)
    """A row for each measurement of each `variable`: where or when it was `measured`, and the
    model's `mean` with a 90% band from `low` to `high`, in the file's units. The model says
    nothing of a gene where it is itself perturbed."""
    held_out: HeldOut | None = None
    surrogate: Surrogate | None = None
    hidden_edges: HiddenEdges | None = None
    ran: tuple[str, ...] = ()
