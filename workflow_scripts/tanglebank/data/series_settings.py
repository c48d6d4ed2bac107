"""The arguments of `read_series`; docs/inputs.md describes them."""

from collections.abc import Callable, Mapping
from typing import Literal, Self

from tanglebank.data.reading import FileSettings, SourceSetting
from tanglebank.data.series import Scale
from tanglebank.data.table import Table
from tanglebank.data.times import AfterDot
from tanglebank.settings import Names


class SeriesSettings(FileSettings):
    inputs: Names = ()
    """Regulators that are never targets. `light` regulates only if it is listed."""
    rates: SourceSetting | None = None
    """'forward', 'central', 'gp', 'next', or a table of measured rates by series and time."""
    scale: Scale | None = None
    """The values are 'linear' (assumed) or 'log2' levels, 'ct' values or read 'counts'."""
    reference: Names = ()
    """Reference genes that each sample is divided by; or with counts, a column of library sizes."""
    replicates: Literal["mean", "traces"] | None = None
    """'mean' (assumed) averages those of a series and time; 'traces' makes each a series."""
    control: Names = ()
    """The series whose time 0 is also the start of those that have none."""
    unmeasured: Names = ()
    """Perturbed genes that were not measured, where their names could be slips."""
    samples: SourceSetting | None = None
    """A sample sheet: a table of `sample, time` and whatever else describes the samples."""
    time: str | None = None
    """The column of times."""
    series: Names = ()
    """The columns that tell the series apart."""
    replicate: Names = ()
    """The columns that tell the replicates apart."""
    variable: str | None = None
    """In a long table or a matrix, the column of names."""
    labels: SourceSetting | None = None
    """A table of `identifier, label`. The variables then go by their labels."""
    repeats: Literal["replicates", "highest", "varied", "mean", "sum"] | None = None
    """For probes or rows that share a name: keep the 'highest' or the most 'varied', or take their
    'mean' or 'sum'. 'replicates' accepts a name or a sample that comes twice as a replicate."""
    after_dot: AfterDot | None = None
    """'decimals' or 'replicate', for headings such as 4.1, 4.2, 8.1, 8.2."""

    def renamed(self, identifiers: Mapping[str, str]) -> Self:
        """With the variables that it names under the names that `labels` gave them."""
        lists = {key: getattr(self, key) for key in ("inputs", "reference", "keep")}
        update = {
            key: tuple(identifiers.get(name, name) for name in names)
            for key, names in lists.items()
        }
        return self.model_copy(update=update) if identifiers else self

    def within(self, table: Table) -> Self:
        """With only those columns of `series` and `replicate` that the table has."""
        return self._keeping(lambda name: table.spelling(name) is not None)

    def without(self, table: Table) -> Self:
        """With only those that it lacks."""
        return self._keeping(lambda name: table.spelling(name) is None)

    def _keeping(self, keep: Callable[[str], bool]) -> Self:
        series, replicate = (tuple(filter(keep, names)) for names in (self.series, self.replicate))
        return self.model_copy(update={"series": series, "replicate": replicate})
