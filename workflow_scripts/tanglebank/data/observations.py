"""Which kind of observation a survey's values are."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Mask
from tanglebank.data.abundances import Community
from tanglebank.data.roles import plain
from tanglebank.data.survey import Observation
from tanglebank.errors import counted, listed

DESCRIPTIONS: dict[Observation, str] = {
    "presence": "presence and absence (0 or 1)",
    "counts": "counts (whole numbers from 0)",
    "cover": "percent cover (0 to 100)",
    "classes": "classes of cover (a few ranks from 0)",
    "amounts": "continuous amounts (any number from 0)",
    "scores": "scores of either sign, such as logarithms",
}
# NaN fails every comparison, so a gap fits every kind.
MISFITS: dict[Observation, Callable[[Floats], Mask]] = {
    "presence": lambda values: (values < 0) | (values > 1) | _fractional(values),
    "counts": lambda values: (values < 0) | _fractional(values),
    "cover": lambda values: (values < 0) | (values > 100),
    "classes": lambda values: (values < 0) | _beyond_classes(values),
    "amounts": lambda values: values < 0,
    "scores": lambda values: np.zeros(values.shape, bool),
}
# Each of these takes all the values that the one before it takes.
NESTED: tuple[Observation, ...] = ("presence", "counts", "amounts")

# One cell, or this share of those that are not 0, may be unlike the rest without changing the kind.
ODD_CELLS = 0.005
# So may one column, or this share of them. A column is odd if this share of its values is.
ODD_COLUMNS, ODD_WITHIN = 0.2, 0.25
# Londo's scale, the finest in use, has 14 classes beside absence.
MOST_CLASSES = 16
HIGHEST_CLASS = 10
# Fewer values cannot show that they are rounded or fall in classes.
ENOUGH_VALUES = 20


def odd_columns(values: Floats, doubtful: Mask) -> tuple[Observation, Mask]:
    """The narrowest kind that fits all but a few columns, and which of the `doubtful` those are."""
    filled = np.count_nonzero((values > 0) | (values < 0), axis=0)
    most = max(len(filled) * ODD_COLUMNS, len(filled) > 2)
    for kind in NESTED:
        misfits = np.count_nonzero(MISFITS[kind](values), axis=0)
        odd = doubtful & (misfits > np.maximum(ODD_WITHIN * filled, 1))
        if odd.sum() <= most and _few(misfits[~odd].sum(), filled[~odd].sum()):
            return kind, odd
    return "scores", np.zeros(len(filled), bool)


def read_observations(
    community: Community, values: Floats, columns: list[int], given: Observation | None
) -> tuple[Observation, Floats]:
    """The kind of the species in `columns`, and their values with NaN for any that do not fit."""
    table = community.source
    values = values[:, columns] if len(columns) < values.shape[1] else values

    def places(cells: Mask) -> Iterator[tuple[float, int, str]]:
        for site, column in np.argwhere(cells)[:12].tolist():
            yield values[site, column], *community.cell(site, columns[column])

    def refuse(cells: Mask, message: str) -> None:
        for value, row, heading in places(cells):
            raise table.fault(f"{value:g} {message}", row, heading)

    if not given and (codes := gap_codes(values)):
        advice = f"Set {table.adding('missing', *codes)} if that marks a gap"
        refuse(values < 0, f"is negative, unlike most values. {advice}, or observation='scores'.")
    kind, others = (given, np.zeros(len(columns), bool)) if given else _told(values, community)
    odd = MISFITS[kind](values)
    if given:
        found = f"does not fit observation={kind!r}, which means {DESCRIPTIONS[kind]}."
        refuse(odd, f"{found} If the column is no species, name it in `environment` or `ignore`.")
    table.note(f"The observations are {DESCRIPTIONS[kind]}; see `observation`.")
    if kind == "presence":
        table.note("All methods but `field` are Gaussian: presence and absence count as amounts.")
    if (others := others & odd.any(axis=0)).any():
        names = [community.species[columns[index]] for index in np.flatnonzero(others).tolist()]
        how = "taken as present or absent" if kind == "presence" else "rounded up"
        table.note(f"{listed(names)} is of another kind than the rest. For `field` it is {how}.")
        most = {"presence": 1, "cover": 100}.get(kind, np.inf)
        values = np.where(odd & others, np.minimum(np.ceil(values), most), values)
        odd &= ~others
    if not odd.any():
        return kind, values
    shown = (f"{value:g} on {table.place(row)} ({name!r})" for value, row, name in places(odd))
    table.note(
        f"That kind does not fit {counted(int(odd.sum()), 'value')}: {', '.join(shown)}. "
        "`field` takes such a value as unsurveyed, and the other methods take it as it stands."
    )
    return kind, np.where(odd, np.nan, values)


def gap_codes(values: Floats) -> list[str]:
    """The negative values, if they are no more than two whole numbers, such as -1 and -99."""
    negative = pd.unique(values[values < 0])
    are_codes = len(negative) <= 2 and not _fractional(negative).any()
    return [f"{code:g}" for code in sorted(negative)] if are_codes else []


def _told(values: Floats, community: Community) -> tuple[Observation, Mask]:
    """The kind, and the few species that were measured in another way."""
    doubtful = np.logical_and(np.count_nonzero(values < 0, axis=0) == 0, not community.marked)
    kind, others = odd_columns(values, doubtful)
    return _refined(kind, values[:, ~others] if others.any() else values, community), others


def _refined(kind: Observation, values: Floats, community: Community) -> Observation:
    """Counts and amounts may be cover."""
    found = values[values > 0]
    if kind not in ("counts", "amounts") or not _few(int((found > 100).sum()), len(found)):
        return kind
    if community.marked and _few(int((found > HIGHEST_CLASS).sum()), len(found)):
        return "classes"
    if kind == "amounts":
        if community.marked:
            return "cover"
        # Such as the midpoints of classes.
        distinct = len(np.unique(found[: ENOUGH_VALUES**3]))
        if distinct <= min(HIGHEST_CLASS, len(found) / ENOUGH_VALUES):
            return "classes"
    # Cover is judged by eye, so above 10% it is given to the nearest 5%.
    high = found[found > 10]
    rounded = len(high) >= ENOUGH_VALUES and (high % 5 == 0).mean() > 0.75
    return "cover" if rounded or "cover" in plain(community.heading) else kind


def _few(odd: int, among: int) -> bool:
    return bool(odd <= max(1, ODD_CELLS * among))


def _fractional(values: Floats) -> Mask:
    return np.floor(values) < values


def _beyond_classes(values: Floats) -> Mask:
    """The values that are not among the commonest few."""
    distinct, counts = np.unique(values[values > 0], return_counts=True)
    return np.isin(values, distinct[np.argsort(-counts, kind="stable")[MOST_CLASSES:]])
