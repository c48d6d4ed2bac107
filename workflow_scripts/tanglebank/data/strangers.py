"""Columns of numbers that stand among the species, but whose values show that they are none."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from tanglebank.arrays import Floats, Mask
from tanglebank.data import roles
from tanglebank.data.abundances import Community, is_common
from tanglebank.data.groups import first_repeat, group_codes
from tanglebank.data.observations import DESCRIPTIONS, gap_codes, odd_columns
from tanglebank.data.table import Table
from tanglebank.data.time_labels import mostly_times
from tanglebank.data.variables import uninformative
from tanglebank.errors import listed

# Amounts that are never 0 may differ this much between species.
WIDEST_RATIO = 1000
_NUMBERING = re.compile(r"(?i)(.*[\W_])?(id|no|nr|num|number|code)\.?|id[\W_].*")


def leave_strangers(table: Table, names: Sequence[str], values: Floats, by_kind: bool) -> Mask:
    """Claims the columns that are no species, and says which are.

    `by_kind` also finds the few columns that are another kind of observation than the rest.
    """

    def headed(test: Callable[[str], object]) -> Mask:
        return np.array([bool(test(name)) for name in names], bool)

    def leave(columns: Mask, why: str) -> None:
        columns = columns & doubtful & judged
        table.leave(np.array(names, object)[columns], why)
        judged[columns] = kept[columns] = False

    keep, constant = table.reading.settings.keep, uninformative(names, values)
    kept, doubtful = np.ones(len(names), bool), headed(lambda name: name not in keep)
    judged = is_common(values) & headed(lambda name: name not in constant)
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    numbering = headed(_NUMBERING.fullmatch) | (highest - lowest == len(values) - 1)
    numbering[numbering] = [len(set(c[c % 1 == 0])) == len(c) for c in values.T[numbering]]
    leave(numbering, "numbers of sites")
    leave(headed(roles.SITE_PROPERTY.fits) & _seldom_zero(values), "a property of the site")
    named = headed(roles.LATIN_NAME.match) | _numbered_alike(names)
    if by_kind and judged.any() and not gap_codes(values[:, judged]):
        odd = np.zeros(len(names), bool)
        kind, odd[judged] = odd_columns(values[:, judged], doubtful[judged])
        # A species may be measured in another way than the rest, but it is then absent somewhere.
        like_species = (named | ~_seldom_zero(values)) & (lowest >= 0)
        leave(odd & ~like_species, f"unlike the species, which are {DESCRIPTIONS[kind]}")
    sums = np.nansum(values, axis=0)
    total = np.isclose(2 * sums, sums[kept].sum()) & (kept.sum() > 3)
    total[total] = [np.allclose(2 * c, np.nansum(values[:, kept], 1)) for c in values.T[total]]
    leave(total, "the species' total")

    apart = ~named & (lowest > _reach(lowest[judged], highest[judged]))
    leave(apart & headed(roles.hints_at_axis), "perhaps coordinates")
    if above := list(np.array(names, object)[apart & judged & doubtful]):
        raise table.fault(
            f"at every site, {listed(above)} is above all that the species reach. Set "
            f"{table.adding('keep', *above)} for a dominant species. Otherwise name it "
            "in `environment`, `coordinates` or `ignore`."
        )
    if not kept.all():
        table.note(
            f"By their values, these are no species: {listed(np.array(names, object)[~kept], 40)}. "
            "Name one in `environment` to allow for it, or in `keep` if it is a species after all."
        )
    return kept


def _seldom_zero(values: Floats) -> Mask:
    """By column. 'ELEV' or 'Care_lat' may be short for a species, which is often absent."""
    return (values == 0).mean(axis=0) < 0.25


def _numbered_alike(names: Sequence[str]) -> Mask:
    """As most of the columns are, like 'sp01' and 'OTU_7'."""
    stems = [name.rstrip("0123456789") for name in names]
    counts = Counter(stems)
    return np.array([2 * counts[stem] > len(names) > 1 for stem in stems], bool)


def _reach(lowest: Floats, highest: Floats) -> float:
    """How high a species' lowest value can be. Most species are absent somewhere."""
    sometimes_absent = lowest <= 0
    if 2 * sometimes_absent.sum() > len(lowest) and highest[sometimes_absent].max() > 0:
        return float(highest[sometimes_absent].max())
    return float(WIDEST_RATIO * np.median(np.abs(highest))) if len(highest) else np.inf


def possible_coordinates(table: Table, community: Community) -> Iterator[str]:
    """In a survey that seems to have none, the columns that may be coordinates or times."""
    species = dict(zip(community.species, community.values.T, strict=True))
    rest = [name for name in table.positions if name in species or not table.fate(name).is_used]
    rest = [name for name in rest if name not in table.row_names]
    yield from (name for name in table.headed(roles.TIME, roles.TIME_UNIT) if name in rest)
    if table.is_turned:
        return
    if mostly_times(table.headings[1:]):
        yield from rest
    # By a word of the heading. R calls row names 'X'.
    for name in filter(roles.hints_at_axis, rest):
        if name != "X" and (name not in species or _seldom_zero(species[name])):
            yield name
    # Two columns of numbers side by side, of which nothing else is known.
    labels = roles.SITE, roles.VISIT, roles.BOOKKEEPING, roles.COUNTER, roles.SUMMARY
    known = {*species, *table.worded, *table.headed(roles.SITE_PROPERTY, *labels)}
    for pair in filter(known.isdisjoint, pairwise(rest)):
        yield from pair
    for x, y in pairwise(name for name in rest if name in species):
        if _fill_grid(species[x], species[y]):
            yield from (x, y)


def _fill_grid(x: Floats, y: Floats) -> bool:
    """Whether each site has a cell of its own, and hardly a cell is empty, unlike with counts."""
    # A look at the first sites passes over the species of a large survey.
    if any(first_repeat(group_codes(x[:most], y[:most])) for most in (100, None)):
        return False
    return len(np.unique(x)) * len(np.unique(y)) <= 1.25 * len(x)
