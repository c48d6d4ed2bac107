"""The arguments of `read_series`; docs/inputs.md describes them."""

from collections.abc import Callable
from typing import Literal, Self

from tanglebank.data.reading import FileSettings, SourceSetting
from tanglebank.data.table import Table
from tanglebank.data.times import AfterDot
from tanglebank.settings import Names


class SeriesSettings(FileSettings):
    inputs: Names = ()
    rates: SourceSetting | None = None
    scale: Literal["linear", "log2", "ct"] | None = None
    replicates: Literal["mean", "traces"] = "mean"
    samples: SourceSetting | None = None
    time: str | None = None
    series: Names = ()
    replicate: Names = ()
    variable: str | None = None
    repeats: Literal["replicates"] | None = None
    after_dot: AfterDot | None = None

    def within(self, table: Table) -> Self:
        """With only those columns of `series` and `replicate` that the table has."""
        return self._keeping(lambda name: table.spelling(name) is not None)

    def without(self, table: Table) -> Self:
        """With only those that it lacks."""
        return self._keeping(lambda name: table.spelling(name) is None)

    def _keeping(self, keep: Callable[[str], bool]) -> Self:
        series, replicate = (tuple(filter(keep, names)) for names in (self.series, self.replicate))
        return self.model_copy(update={"series": series, "replicate": replicate})
