"""Time series: the table of samples, and the table of measured rates that may go with it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, cast, get_args

import numpy as np
import pandas as pd

from tanglebank.data.numbers import MISSING, Decimal, read_numbers
from tanglebank.data.table import Source, Table, read_table
from tanglebank.data.variables import MIN_VALUES, uninformative, variable_names
from tanglebank.errors import InputError, listed, require_known
from tanglebank.settings import Names, Settings

RateKind = Literal["forward", "central", "gp", "next"]
RATE_KINDS = get_args(RateKind)

KEY = ["series", "time"]
RESERVED = ("series", "time", "replicate", "light", "knockout")
MIN_SAMPLES = MIN_VALUES + 1


class SeriesSettings(Settings):
    """The arguments of `read_series`; docs/inputs.md describes them."""

    inputs: Names = ()
    rates: str | Path | pd.DataFrame | None = None
    scale: Literal["linear", "log2", "ct"] = "linear"
    replicates: Literal["mean", "traces"] = "mean"
    decimal: Decimal | None = None


@dataclass(frozen=True, eq=False)
class Series:
    """Samples in time. Every frame has a row per sample, sorted by series and then by time."""

    kind: ClassVar[Literal["series"]] = "series"

    samples: pd.DataFrame
    """Columns `series`, `time`, `knockout` (a tuple of names) and, if given, `light`."""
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

    @property
    def variables(self) -> list[str]:
        return list(self.levels.columns)

    @property
    def regulators(self) -> list[str]:
        return self.variables

    @property
    def targets(self) -> list[str]:
        """Variables that are not inputs and, if rates were measured, have one."""
        with_rate = self.rates if isinstance(self.rates, pd.DataFrame) else self.levels
        return [name for name in self.variables if name in with_rate and name not in self.inputs]


def read_series(source: Source, **settings: Any) -> Series:
    """Read a table with a `time` column and a column per variable, from a path or a data frame.

    Settings: `inputs`, `rates`, `scale`, `replicates` and `decimal`.
    """
    return series_from(read_table(source, RESERVED), SeriesSettings.parse(settings, "read_series"))


def series_from(table: Table, settings: SeriesSettings) -> Series:
    table.require("time")
    names = variable_names(table, RESERVED)
    light = ["light"] if "light" in table else []
    inputs = ["light" if name.casefold() == "light" else name for name in settings.inputs]
    require_known(inputs, names + light, f"{table.name}: inputs names no column")

    rows = _keyed_numbers(table, names + light, settings)
    if settings.scale != "linear":
        measured = [name for name in names if name not in inputs]
        rows[measured] = _linear_levels(table, rows[measured], settings.scale)
    knockouts = _knockouts(table, rows.index, names)
    means = _average_replicates(rows)
    if len(means) < MIN_SAMPLES:
        raise table.fault(
            f"the data are too thin: {len(means)} time points, where a regression on even one "
            f"regulator needs {MIN_SAMPLES}."
        )

    samples = means[light].assign(knockout=knockouts).reset_index()
    levels = means[sorted({*names, *inputs})].reset_index(drop=True)
    set_aside = uninformative(levels)
    return Series(
        samples=samples,
        levels=levels.drop(columns=list(set_aside)),
        inputs=tuple(sorted(set(inputs) - set(set_aside))),
        rates=_rates(means, settings),
        set_aside=set_aside,
        given_order=tuple(rows.index.unique("series")),
    )


def _keyed_numbers(table: Table, columns: list[str], settings: SeriesSettings) -> pd.DataFrame:
    """The columns' numbers in the table's order, indexed by series and time."""
    numbers = read_numbers(table, ["time", *columns], settings.decimal, complete=["time"])
    series, time = table.filled_labels("series").to_numpy(), numbers["time"].to_numpy()
    if "replicate" in table:
        replicate = table.filled_labels("replicate").to_numpy()
        repeats = pd.MultiIndex.from_arrays([series, time, replicate]).duplicated()
        if repeats.any():
            message = "an earlier row has the same series, time and replicate."
            raise table.fault(message, int(repeats.argmax()))
        if settings.replicates == "traces":
            series = series + "/" + replicate
    elif settings.replicates == "traces":
        raise table.fault("replicates='traces' needs a column 'replicate'.")
    return numbers[columns].set_axis(pd.MultiIndex.from_arrays([series, time], names=KEY))


def _linear_levels(table: Table, values: pd.DataFrame, scale: str) -> pd.DataFrame:
    # No assay spans 2^200, and the squares of such levels would overflow.
    for row, column in np.argwhere(values.abs() > 200)[:1]:
        message = f"{values.iat[row, column]:g} cannot be on the scale {scale!r}. Check `scale`."
        raise table.fault(message, row, values.columns[column])
    return np.exp2(-values if scale == "ct" else values)


def _average_replicates(rows: pd.DataFrame) -> pd.DataFrame:
    if rows.index.is_unique:
        return rows.sort_index()
    # Sorted by value first, so that the order of the file's rows cannot change a sum's rounding.
    return rows.iloc[np.lexsort(rows.to_numpy().T)].groupby(level=KEY).mean()


def _knockouts(table: Table, key: pd.MultiIndex, names: list[str]) -> pd.Series:
    """The knocked-out variables of each sample."""

    def genes(label: str) -> tuple[str, ...]:
        if label in names:
            return (label,)
        if label.casefold() in MISSING:
            return ()
        return tuple(sorted({gene.strip() for gene in label.split("+")}))

    labels = table.labels("knockout")
    meaning = {label: genes(label) for label in labels.unique()}
    require_known(
        set().union(*meaning.values()),
        names,
        f"{table.name}: 'knockout' holds variables joined by '+' and is empty for the wild type, "
        "but there is no variable",
    )
    knockouts = pd.Series([meaning[label] for label in labels], index=key, dtype=object)
    firsts = knockouts[~key.duplicated()]
    conflicts = knockouts.to_numpy() != firsts.reindex(key).to_numpy()
    if conflicts.any():
        raise table.fault(
            "an earlier row of the same series and time has another knock-out. "
            "Give each experiment its own label in a column 'series'.",
            int(conflicts.argmax()),
        )
    return firsts


def _rates(levels: pd.DataFrame, settings: SeriesSettings) -> RateKind | pd.DataFrame | None:
    source = settings.rates
    if source is None or (isinstance(source, str) and source in RATE_KINDS):
        return cast(RateKind | None, source)
    if not isinstance(source, pd.DataFrame) and not Path(source).exists():
        raise InputError(
            f"rates={str(source)!r} is neither a file nor one of {listed(RATE_KINDS)}."
        )

    table = read_table(source, RESERVED)
    table.require("time")
    names = variable_names(table, RESERVED)
    require_known(names, list(levels.columns), f"{table.name}: the series has no variable")
    rows = _keyed_numbers(table, names, settings)
    # Either table may be a subset of the other; strays on both sides mean a mistyped key.
    strays = ~rows.index.isin(levels.index)
    if strays.any() and not levels.index.isin(rows.index).all():
        series, time = rows.index[strays.argmax()]
        message = (
            f"no sample has series {series!r} and time {time:g}, and some samples have no rate."
        )
        raise table.fault(message, int(strays.argmax()))
    return _average_replicates(rows).reindex(levels.index).reset_index(drop=True)
