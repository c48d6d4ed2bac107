"""Time series: the levels of each sample, and the steady states and rates that may go with them."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Self, get_args

import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.forms import Form

RateKind = Literal["forward", "central", "gp", "next"]
RATE_KINDS = get_args(RateKind)
Scale = Literal["linear", "log2", "ct", "counts"]
PERTURBATIONS = ("knockout", "knockdown", "overexpression")


@dataclass(frozen=True, eq=False)
class Replicates:
    """The single measurements whose means are a Series' `levels`, sorted by `row`."""

    row: Integers
    """(measurements,): the row of the Series that each belongs to."""
    levels: pd.DataFrame
    """With the columns of the Series' own."""
    depth: Floats | None = None
    """(measurements,): with `scale=counts`, a level times this is the number of reads."""


@dataclass(frozen=True, eq=False)
class SteadyStates:
    """Samples at equilibrium, a row each. None is averaged, and their order means nothing."""

    samples: pd.DataFrame
    """As the Series' own, without `time`. `series` is the label of the condition, or ''."""
    levels: pd.DataFrame
    """With the columns of the Series' own."""
    depth: Floats | None = None
    """(rows,): with `scale=counts`, a level times this is the number of reads."""


@dataclass(frozen=True, eq=False)
class Series:
    """Samples in time. Every frame has a row per time point, sorted by series and then by time.

    Steady states are kept apart, so a table that holds nothing else leaves the frames empty.
    """

    kind: ClassVar[Literal["series"]] = "series"

    samples: pd.DataFrame
    """Columns `series`, `time`, `knockout` and, if given, `light`, `knockdown` and
    `overexpression`. A perturbation is a tuple of names, which need not be variables."""
    levels: pd.DataFrame
    """A column per variable, sorted by name; linear levels, NaN where missing."""
    inputs: tuple[str, ...]
    rates: RateKind | pd.DataFrame | None
    """How to estimate rates, or measured ones; None leaves the choice to the method."""
    set_aside: dict[str, str]
    given_order: tuple[str, ...]
    """The series' labels as they first appear in the table."""
    notes: tuple[str, ...] = ()
    """How the file was read, in sentences for the report."""
    scale: Scale = "linear"
    """That of the file. `levels` are linear whatever it was."""
    replicates: Replicates | None = None
    """None if each row is one measurement, and no counts."""
    steady: SteadyStates | None = None
    shared_start: tuple[str, ...] = ()
    """The series whose first row is a copy of one control, which was measured only once."""
    identifiers: dict[str, str] = field(default_factory=dict)
    """With `labels`, the name of the variable that each of the file's identifiers has become."""
    form: Form = field(default_factory=Form, repr=False)
    unfiltered: Series | None = None
    """If genes were set aside as flat, the same samples with those among the variables too."""

    @property
    def variables(self) -> list[str]:
        return list(self.levels.columns)

    @property
    def regulators(self) -> list[str]:
        return self.variables

    @property
    def unmeasured(self) -> list[str]:
        """The genes that are perturbed somewhere, but are not among the variables."""
        frames = [self.samples, *([self.steady.samples] if self.steady else [])]
        genes = {gene for frame in frames for each in set(perturbed(frame)) for gene in each}
        return sorted(genes.difference(self.variables))

    @property
    def targets(self) -> list[str]:
        """Variables that are not inputs and, if rates were measured, have one."""
        with_rate = self.rates if isinstance(self.rates, pd.DataFrame) else self.levels
        return [name for name in self.variables if name in with_rate and name not in self.inputs]

    def with_unmeasured(self) -> Self:
        """With each of the `unmeasured` genes as an input that has no value."""
        return self._with_inputs(self.unmeasured, self)

    def with_flat(self, names: Collection[str]) -> Self:
        """With those of these genes that are flat as inputs, since their proteins may be active."""
        if self.unfiltered is None:
            return self
        genes = set(self.unfiltered.variables).intersection(names).difference(self.variables)
        return replace(self._with_inputs(genes, self.unfiltered), unfiltered=None)

    def _with_inputs(self, genes: Collection[str], source: Series) -> Self:
        wider = source.with_variables(sorted([*self.variables, *genes]))
        return replace(
            self,
            levels=wider.levels,
            replicates=wider.replicates,
            steady=wider.steady,
            inputs=tuple(sorted([*self.inputs, *genes])),
            set_aside={name: why for name, why in self.set_aside.items() if name not in genes},
        )

    def without_steady_states(self) -> Self:
        """The time courses alone. What varies only at steady state is set aside."""
        if self.steady is None:
            return self
        varies = self.levels.max() > self.levels.min()
        idle = dict.fromkeys(varies.index[~varies], "it varies only at steady state")
        return replace(
            self.with_variables(list(varies.index[varies])),
            inputs=tuple(name for name in self.inputs if name not in idle),
            set_aside=self.set_aside | idle,
            steady=None,
        )

    def with_variables(self, names: list[str]) -> Self:
        def fitted[Part: (Replicates | None, SteadyStates | None)](part: Part) -> Part:
            return part and replace(part, levels=part.levels.reindex(columns=names))

        return replace(
            self,
            levels=self.levels.reindex(columns=names),
            replicates=fitted(self.replicates),
            steady=fitted(self.steady),
        )


def perturbed(samples: pd.DataFrame, *kinds: str) -> list[tuple[str, ...]]:
    """The genes that each sample has perturbed in these ways, or by default in any."""
    columns = [samples[kind] for kind in kinds or PERTURBATIONS if kind in samples]
    return [sum(genes, ()) for genes in zip([()] * len(samples), *columns, strict=True)]
