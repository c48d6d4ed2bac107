"""A table to predict, read as the fitted data were, and checked against them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.abundances import read_abundances
from tanglebank.data.accounts import Reading
from tanglebank.data.forms import Form
from tanglebank.data.groups import first_rows, group_codes, joined
from tanglebank.data.joins import keys
from tanglebank.data.numbers import complete_numbers, read_numbers
from tanglebank.data.observations import DESCRIPTIONS, MISFITS
from tanglebank.data.perturbations import genes_of, with_genes
from tanglebank.data.reader_settings import FileSettings, SeriesSettings, Source, SurveySettings
from tanglebank.data.roles import REMARK, ROW_NUMBER, SAMPLE, SITE
from tanglebank.data.samples import Samples, read_design, with_light
from tanglebank.data.scales import MAX_EXPONENT
from tanglebank.data.series import Series, SteadyStates
from tanglebank.data.sites import read_effort
from tanglebank.data.sources import read_table
from tanglebank.data.survey import Survey
from tanglebank.data.table import Table
from tanglebank.data.time_columns import time_columns
from tanglebank.errors import InputError, listed, require_known, suggestion

# The sign of the exponent that makes a linear level of a value on each logarithmic scale.
EXPONENTS = {"log2": 1, "ct": -1}
# Rows times variables. Each value takes a few hundred draws.
MAX_VALUES = 2_000_000


@dataclass(frozen=True, eq=False)
class Scenario:
    data: Series | Survey
    """With the fitted data's columns, and NaN for what is not known."""
    rows: Integers
    """(table's rows,): the row of `data` that each has become."""
    known: pd.DataFrame
    """A row for each of the table's: whether the model is told each variable's value."""
    divisors: Floats
    """(table's rows,): a linear value in the file is a level times this."""
    notes: tuple[str, ...] = ()

    def wanted(self, targets: Sequence[str]) -> tuple[Integers, Integers]:
        """The table's row, and the place among the `targets`, of each value to predict."""
        rows, columns = np.nonzero(~self.known[list(targets)].to_numpy())
        if not len(rows):
            raise InputError("The table leaves nothing to predict. Empty the cells that you want.")
        return rows, columns


def read_scenario(source: Source, like: Series | Survey, needs: Collection[str]) -> Scenario:
    """`like` is the fitted data set, and `needs` are the columns that must be filled in."""
    form = like.form
    shared = {key: form.settings[key] for key in FileSettings.model_fields.keys() & form.settings}
    reading = Reading(FileSettings.model_construct(**shared), form=Form(first_date=form.first_date))
    table = read_table(source, reading, every_row=True)
    if len(table) > (most := MAX_VALUES // len(like.variables)):
        raise table.fault(f"past the limit of {most:,} rows to predict at once. Split it.")
    return _series(table, like, needs) if isinstance(like, Series) else _survey(table, like)


def _series(table: Table, like: Series, needs: Collection[str]) -> Scenario:
    settings = SeriesSettings.model_construct(**like.form.settings).among(table.spelling)
    table = replace(table, headings=[like.identifiers.get(name, name) for name in table.headings])
    samples = _samples(table, like, settings)
    known = pd.DataFrame(samples.values, columns=samples.names)
    _require_filled(table, known, needs)

    divisors = _divisors(table, known, like, settings)
    measured = [name for name in like.variables if name in known and name not in like.inputs]
    known[measured] = _linear(table, known[measured], like.scale).div(divisors, axis="index")

    order = np.lexsort([samples.time, pd.factorize(samples.series)[0], samples.steady])
    rows = np.empty_like(order)
    rows[order] = group_codes(samples.points()[order])
    _require_one_course(table, known[list(needs)], rows)
    points = samples.take(first_rows(rows))
    levels = pd.DataFrame(joined(known.to_numpy(float), rows), columns=known.columns)
    about = pd.DataFrame({"series": points.series, "time": points.time, **points.perturbations})
    if "light" in like.samples:
        about["light"] = levels.get("light", np.nan)

    levels = levels.reindex(columns=like.variables)
    later = points.steady | about["series"].duplicated().to_numpy()
    free = levels.columns.difference([*needs, *like.inputs])
    unused = free[levels.loc[later, free].notna().any()]
    levels.loc[later, free] = np.nan
    note = (
        f"{table.name} has levels of {listed(unused)} beyond the first row of a series. They were "
        "not used, and are predicted like the rest."
    )
    notes = (note,) * len(unused[:1])
    data = _with_points(like, about, levels, int((~points.steady).sum()))
    return Scenario(data, rows, levels.notna().iloc[rows], divisors, notes)


def _samples(table: Table, like: Series, settings: SeriesSettings) -> Samples:
    """With the values as they were typed."""
    time = time_columns(table, table.spelling(settings.time or ""))
    samples = read_design(table, time, settings)
    if table.reading.form.time_unit not in (None, like.form.time_unit):
        message = "the times are not in the unit of the fitted data's. Write them as those were."
        raise table.fault(message, column=time[0])
    others = table.use(table.free(name for name in like.variables if name in table), "levels")
    values = np.hstack([samples.values, read_numbers(table, [*map(table.position, others)])])
    samples, _ = with_light(replace(samples, names=samples.names + others, values=values), settings)
    _refuse_strangers(table, like)

    genes = like.identifiers | {name: name for name in like.variables}
    for kind, labels in samples.perturbations.items():
        named = set().union(*genes_of(labels, genes))
        for name in sorted(named.intersection(like.set_aside))[:1]:
            raise table.fault(f"{name!r} was set aside: {like.set_aside[name]}.", column=kind)
        require_known(named, like.variables, f"{table.name}: {kind!r} names no variable")
    return with_genes(samples, genes, SeriesSettings())


def _divisors(table: Table, known: pd.DataFrame, like: Series, settings: SeriesSettings) -> Floats:
    """A row without its reference genes has their typical level, and counts the typical depth."""
    references = _linear(table, known.reindex(columns=list(settings.reference)), like.scale)
    logs = np.log(references.where(references > 0)).mean(axis="columns", skipna=False)
    return usual_divisor(like) * (np.exp(logs) / like.form.reference).fillna(1).to_numpy(float)


def usual_divisor(series: Series) -> float:
    """What the reader divided the linear values of a typical sample by."""
    return 1.0 if series.scale == "counts" else series.form.reference


def _linear(table: Table, values: pd.DataFrame, scale: str) -> pd.DataFrame:
    impossible = values.abs() > MAX_EXPONENT if scale in EXPONENTS else values < 0
    for row, column in np.argwhere(impossible & (scale != "linear"))[:1]:
        message = f"{values.iat[row, column]:g} does not fit the data's scale={scale!r}."
        raise table.fault(message, row, values.columns[column])
    return np.exp2(EXPONENTS[scale] * values) if scale in EXPONENTS else values


def _require_one_course(table: Table, drivers: pd.DataFrame, points: Integers) -> None:
    differs = drivers.to_numpy() != drivers.to_numpy()[first_rows(points)[points]]
    for row, column in np.argwhere(differs)[:1]:
        raise table.fault(
            "an earlier row of the same series and time has another value. Give each experiment "
            "its own label in a column 'series'.",
            row,
            drivers.columns[column],
        )


def _with_points(like: Series, about: pd.DataFrame, levels: pd.DataFrame, timed: int) -> Series:
    """The first `timed` rows are time points, and the rest steady states."""
    parts = (about[timed:].drop(columns="time"), levels[timed:])
    steady = SteadyStates(*(part.reset_index(drop=True) for part in parts))
    return replace(
        like,
        samples=about[:timed],
        levels=levels[:timed],
        steady=steady if timed < len(about) else None,
        given_order=tuple(about["series"][:timed].unique()),
        replicates=None,
        shared_start=(),
    )


def _survey(table: Table, like: Survey) -> Scenario:
    form, settings = like.form, SurveySettings.model_construct(**like.form.settings)
    places = np.zeros((len(table), like.sites.shape[1]))
    for axis, heading in enumerate(_required(table, form.axes)):
        places[:, axis] = complete_numbers(table, heading)
    if form.projection:
        places = form.projection.places(*np.radians(places).T)
    environment = _environment(table, like)
    groups = {name: _groups(table, name, form) for name in like.groups}
    effort = table.spelling(settings.effort or "")

    species = [name for name in like.observed if name in table]
    values = read_abundances(table, [*map(table.position, species)])[0]
    for row, column in np.argwhere(MISFITS[like.observation](values))[:1]:
        message = f"{values[row, column]:g} is unlike the data's {DESCRIPTIONS[like.observation]}."
        raise table.fault(message, row, species[column])
    table.use(filter(None, [*species, effort, *map(table.spelling, settings.site)]), "data")
    _refuse_strangers(table, like)

    rows = np.arange(len(table))
    observed = pd.DataFrame(values, rows, species).reindex(columns=like.observed.columns)
    data = replace(
        like,
        sites=pd.DataFrame(places, columns=like.sites.columns),
        levels=observed.assign(**environment)[like.variables],
        observed=observed,
        effort=read_effort(table, effort) if effort else None,
        groups=pd.DataFrame(groups, range(len(table))),
    )
    return Scenario(data, rows, observed.notna(), np.ones(len(table)))


def _environment(table: Table, like: Survey) -> dict[str, Floats]:
    columns: dict[str, Floats] = {}
    for name, words in like.form.categories.items():
        if indicators := [word for word in words if f"{name}={word}" in like.environment]:
            (heading,) = _required(table, [name])
            labels = table.filled_labels(heading)
            require_known(labels, words, f"{table.name}: the data's {name!r} is never")
            columns |= {f"{name}={word}": (labels == word).astype(float) for word in indicators}
    numeric = [name for name in like.environment if name not in columns]
    for name, heading in zip(numeric, _required(table, numeric), strict=True):
        columns[name] = complete_numbers(table, heading)
    return columns


def _groups(table: Table, name: str, form: Form) -> Integers:
    """-1 for a group that is new, or is not named."""
    codes = np.full(len(table), -1)
    if heading := table.spelling(name):
        table.use([heading], "groups")
        names = next(each for key, each in form.categories.items() if _alike(key, name))
        named = ~table.are_gaps(heading)
        codes[named] = pd.Index(names).get_indexer(keys(table.take(named), [heading]))
    return codes


def _alike(first: str, second: str) -> bool:
    return first.casefold() == second.casefold()


def _required(table: Table, names: Sequence[str]) -> list[str]:
    headings = [heading for name in names if (heading := table.spelling(name))]
    _refuse_lacking(table, (name for name in names if not table.spelling(name)))
    table.use(headings, "what the data have")
    return headings


def _require_filled(table: Table, known: pd.DataFrame, needs: Collection[str]) -> None:
    _refuse_lacking(table, (name for name in needs if name not in known))
    for name in needs:
        for row in np.flatnonzero(known[name].isna())[:1]:
            raise table.fault("the value is missing, and the model cannot predict it.", row, name)


def _refuse_lacking(table: Table, names: Iterable[str]) -> None:
    if lacking := list(names):
        raise table.fault(
            f"it lacks {listed(lacking)}, which the model needs in every row and cannot predict. "
            f"Its columns: {listed(table.headings)}."
        )


def _refuse_strangers(table: Table, like: Series | Survey) -> None:
    """A misspelt heading would leave out what the user asked for, and give another answer."""
    idle = {*like.form.unused, *like.set_aside, *table.row_names}
    idle.update(table.headed(SITE, SAMPLE, REMARK, ROW_NUMBER), like.form.categories)
    for name in (heading for heading in table.free() if heading not in idle):
        raise table.fault(
            f"the fitted data have no variable {name!r}{suggestion(name, like.variables)}. "
            f"Known: {listed(like.variables, 30)}."
        )
