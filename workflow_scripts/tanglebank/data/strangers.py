"""Columns of numbers that stand among the species, but whose values show that they are none."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.data.community import is_common, seldom_zero
from tanglebank.data.headings import LATIN_NAME, SITE_PROPERTY, hints_at_axis
from tanglebank.data.observations import DESCRIPTIONS, gap_codes, odd_columns
from tanglebank.data.table import Table
from tanglebank.data.variables import uninformative
from tanglebank.errors import listed

# Amounts that are never 0 may differ this much between species.
WIDEST_RATIO = 1000
_NUMBERING = re.compile(r"(?i)(.*[\W_])?(id|no|nr|num|number|code)\.?|id[\W_].*")


def strangers(table: Table, names: Sequence[str], values: Floats, by_kind: bool) -> dict[str, str]:
    """The reason for each column that is no species.

    `by_kind` also finds the few columns that are another kind of observation than the rest.
    """
    found: dict[str, str] = {}
    keep, constant = set(table.reading.settings.keep), uninformative(names, values)
    doubtful = np.array([name not in keep for name in names])
    judged = is_common(values) & np.array([name not in constant for name in names])
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)

    def find(columns: Mask, reason: str) -> None:
        columns = columns & doubtful & judged
        found.update({names[index]: reason for index in np.flatnonzero(columns).tolist()})
        judged[columns] = False

    headed = np.array([_NUMBERING.fullmatch(name) is not None for name in names])
    find(_numbers_sites(values, headed | (highest - lowest == len(values) - 1)), "numbers of sites")
    headed = np.array(list(map(SITE_PROPERTY.fits, names)))
    find(headed & seldom_zero(values), "a property of the site")
    named = _named_like_species(names)
    if by_kind and judged.any() and not gap_codes(values[:, judged]):
        odd = np.zeros(len(names), bool)
        kind, odd[judged] = odd_columns(values[:, judged], doubtful[judged])
        # A species may be measured in another way than the rest, but it is then absent somewhere.
        like_species = (named | ~seldom_zero(values)) & (lowest >= 0)
        find(odd & ~like_species, f"unlike the species, which are {DESCRIPTIONS[kind]}")
    find(_is_total(values, np.array([name not in found for name in names])), "the species' total")

    reach = _reach(lowest[judged], highest[judged]) if judged.any() else np.inf
    apart = ~named & (lowest > reach)
    if apart.any():
        find(apart & np.array(list(map(hints_at_axis, names))), "perhaps coordinates")
    if above := [names[at] for at in np.flatnonzero(apart & judged & doubtful).tolist()]:
        raise table.fault(
            f"at every site, {listed(above)} is above all that the species reach. Set "
            f"{table.adding('keep', *above)} for a dominant species. Otherwise name it "
            "in `environment`, `coordinates` or `ignore`."
        )
    return found


def _named_like_species(names: Sequence[str]) -> Mask:
    """In Latin, or numbered as most of the columns are, like 'sp01' and 'OTU_7'."""
    stems = [name.rstrip("0123456789") for name in names]
    ((stem, count),) = Counter(stems).most_common(1)
    numbered = (np.array(stems) == stem) & (2 * count > len(names) > 1)
    return numbered | np.array([LATIN_NAME.match(name) is not None for name in names])


def _numbers_sites(values: Floats, suspects: Mask) -> Mask:
    """Which of the suspects hold a different whole number at every site."""
    found = suspects.copy()
    for index in np.flatnonzero(suspects):
        column = values[:, index]
        found[index] = (column % 1 == 0).all() and len(np.unique(column)) == len(column)
    return found


def _reach(lowest: Floats, highest: Floats) -> float:
    """How high a species' lowest value can be. Most species are absent somewhere."""
    sometimes_absent = lowest <= 0
    if sometimes_absent.mean() > 0.5 and highest[sometimes_absent].max() > 0:
        return float(highest[sometimes_absent].max())
    return float(WIDEST_RATIO * np.median(np.abs(highest)))


def _is_total(values: Floats, columns: Mask) -> Mask:
    """Which column is the sum of the other `columns` at every site."""
    sums = np.nansum(values, axis=0)
    found = columns & np.isclose(2 * sums, sums[columns].sum()) & (columns.sum() > 3)
    for index in np.flatnonzero(found):
        found[index] = np.allclose(2 * values[:, index], np.nansum(values[:, columns], axis=1))
    return found
