"""A data set by its rows: a Survey's sites, or a Series' time points and then its steady states."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.series import Replicates, Series, SteadyStates, perturbed
from tanglebank.data.survey import Survey


def descriptions(data: Series | Survey) -> pd.DataFrame:
    """What each row is: its coordinates, or its series, time and so on. NaN is a steady time."""
    if isinstance(data, Survey):
        return data.sites
    steady = [data.steady.samples] if data.steady else []
    return pd.concat([data.samples, *steady], ignore_index=True)


def measurements(data: Series | Survey) -> tuple[Integers, pd.DataFrame]:
    """The row of each single measurement, and its values."""
    if isinstance(data, Survey):
        return np.arange(len(data.observed)), data.observed
    count = len(data.levels)
    parts = [data.replicates or Replicates(np.arange(count), data.levels)]
    if data.steady:
        parts.append(Replicates(count + np.arange(len(data.steady.levels)), data.steady.levels))
    levels = pd.concat([part.levels for part in parts], ignore_index=True)
    return np.concatenate([part.row for part in parts]), levels


def own_perturbations(data: Series | Survey, names: list[str]) -> Mask:
    """(rows, names): where a variable was perturbed, and so says nothing of its regulators."""
    about, columns = descriptions(data), {name: index for index, name in enumerate(names)}
    mask = np.zeros((len(about), len(names)), bool)
    for row, genes in enumerate(perturbed(about)):
        mask[row, [columns[gene] for gene in genes if gene in columns]] = True
    return mask


def part_of(data: Series | Survey, rows: Integers) -> Series | Survey:
    """These rows, which are in order. Each unbroken stretch of a series becomes a series."""
    if isinstance(data, Survey):
        names = ("sites", "levels", "observed", "groups")
        frames = {name: _taken(getattr(data, name), rows) for name in names}
        return replace(data, effort=None if data.effort is None else data.effort[rows], **frames)

    count = len(data.samples)
    timed, states = rows[rows < count], rows[rows >= count] - count
    opening = ~data.samples["series"].duplicated().to_numpy()[timed]
    pieces = np.cumsum(opening | (np.diff(timed, prepend=-2) > 1))
    samples = _taken(data.samples, timed)
    shared = opening & samples["series"].isin(data.shared_start).to_numpy()
    samples["series"] = np.array([f"{piece:07}" for piece in pieces], object)

    replicates, steady = data.replicates, data.steady
    if replicates:
        own = np.flatnonzero(np.isin(replicates.row, timed))
        replicates = Replicates(
            np.searchsorted(timed, replicates.row[own]), *_part(replicates, own)
        )
    if steady:
        steady = SteadyStates(_taken(steady.samples, states), *_part(steady, states))
    return replace(
        data,
        samples=samples,
        levels=_taken(data.levels, timed),
        rates=None,
        given_order=tuple(samples["series"].unique()),
        replicates=replicates if len(timed) else None,
        steady=steady if len(states) else None,
        shared_start=tuple(samples["series"][shared]),
    )


def _part(part: Replicates | SteadyStates, rows: Integers) -> tuple[pd.DataFrame, Floats | None]:
    return _taken(part.levels, rows), None if part.depth is None else part.depth[rows]


def _taken(frame: pd.DataFrame, rows: Integers) -> pd.DataFrame:
    return frame.iloc[rows].reset_index(drop=True)
