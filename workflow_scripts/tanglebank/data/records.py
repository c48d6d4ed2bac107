"""Reads a survey with a row for each record of a species at a site."""

from itertools import islice

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.abundances import ABSENT, PRESENT, read_abundances
from tanglebank.data.community import Community, joined, site_level_columns
from tanglebank.data.coordinates import axis_columns
from tanglebank.data.headings import ABUNDANCE, BOOKKEEPING, GENUS, IDENTIFIER, SPECIES, STATUS
from tanglebank.data.joins import keys
from tanglebank.data.limits import require_size
from tanglebank.data.numbers import ANSWERS, read_numbers, word_columns
from tanglebank.data.site_tables import (
    ADVICE,
    NAMES,
    Link,
    describing_columns,
    site_key,
    was_surveyed,
)
from tanglebank.data.survey_settings import SurveySettings
from tanglebank.data.table import Table, first_repeat, first_rows, group_codes
from tanglebank.data.variables import refuse_slips
from tanglebank.errors import InputError, counted, listed, setting

# With more places than this share of the records, coordinates locate individuals, and not sites.
MOST_PLACES = 0.9


def from_records(table: Table, links: list[Link], settings: SurveySettings) -> Community:
    species = table.one(SPECIES, settings.species)
    if species is None:
        raise table.fault(f"set `species` to the column of names, of {listed(table.headings)}.")
    table.use([species], "the species' names")
    key, described = _key(table, links, settings), site_level_columns(table, settings)
    value = table.one(ABUNDANCE, settings.value)
    rest = [name for name in table.positions if name not in (*key, species, value, *described)]
    amounts, marked = _amounts(table, value, rest, [key, [species]])
    site, tables = _sites(table, links, key)
    count = len(tables[0]) if tables else int(site.max()) + 1
    if own := [name for name in described if not any(name in other for other in tables)]:
        tables.append(_site_rows(table, site, own, count, key))

    refuse_slips(table, species, site)
    for genus in filter(GENUS.fits, rest):
        if table.count(genus, species) > table.count(species) and all(table.labels(genus)):
            message = f"some of its names stand under several of {genus!r}. Join the two columns."
            raise table.fault(message, column=species)
    names = table.labels(species)
    for row in np.flatnonzero((names == "") & (amounts > 0))[:1]:
        raise table.fault("the cell is empty.", row, species)
    # A row without a species only says that the site was surveyed.
    named = names != ""
    records, site, amounts = table.take(named), site[named], amounts[named]
    column, distinct = pd.factorize(names[named], sort=True)
    require_size(table.name, count, len(distinct))
    if first_repeat(pairs := group_codes(site, column)):
        if settings.species is None:
            _refuse_broad_taxa(records, species, key, rest)
        if settings.repeats is None:
            raise _repeated(records, pairs, species, key, rest)
    values = joined(table, amounts, (site, column), (count, len(distinct)), marked, settings)
    table.reading.note(
        "A species without a record at a surveyed site was taken as absent. Of "
        f"{counted(count, 'site')}, {count - len(np.unique(site)):,} have no record at all."
    )

    def cell(at_site: int, at_species: int) -> tuple[int, str]:
        return int(((site == at_site) & (column == at_species)).argmax()), value or species

    unsurveyed = np.zeros(count, bool)
    return Community(list(distinct), values, marked, tables, cell, records, unsurveyed, value or "")


def _key(table: Table, links: list[Link], settings: SurveySettings) -> list[str]:
    """The columns that together name a site. Without `site`, their values must fit that role."""
    key = site_key(table, links, settings.site)
    if settings.site:
        return key
    axes = axis_columns(table, settings.axes)
    for heading in table.find(IDENTIFIER):
        # One that never repeats numbers the records.
        labels = set(table.labels(heading))
        if heading not in key and len(labels) < len(table) and not (axes and "" in labels):
            key.append(heading)
    if axes and not links:
        # A name such as a locality's covers several places, and the places are then the sites.
        names = table.count(*key) if key else 0
        if 2 * names <= table.count(*key, *axes) <= MOST_PLACES * len(table):
            key += axes
    if not key:
        raise table.fault(
            f"no column gathers the records into sites, of {listed(table.headings)}. {ADVICE}"
        )
    table.use(key, NAMES)
    table.reading.note(f"Records with the same {listed(key)} are of one site; see `site`.")
    return key


def _amounts(
    table: Table, value: str | None, rest: list[str], owners: list[list[str]]
) -> tuple[Floats, bool]:
    """The value of each record, and whether some were marks.

    `rest` are the columns to spare, and `owners` those that name the site and the species.
    """
    described = describing_columns(table, [name for name in table.positions if name not in rest])
    absent, statuses = _absences(table, rest)
    if value is None:
        # Where a species comes twice at a site, the records are of individuals, with a sex or age.
        is_checklist = not statuses and table.count(*owners[0], *owners[1]) == len(table)
        for heading in word_columns(table, (name for name in rest if name not in statuses)):
            words = {label.casefold() for label in set(table.labels(heading))}
            few = is_checklist and len(words) <= 3 and not BOOKKEEPING.fits(heading)
            # They belong neither to the site nor to the species.
            varies = (table.count(*own, heading) > table.count(*own) for own in owners)
            if (few or words & ABSENT.keys()) and all(varies):
                raise table.fault(
                    "it may say which species were absent. If so, have it read 'present' or "
                    f"'absent', and set value={heading!r}. If not, set "
                    f"{table.adding('ignore', heading)}.",
                    column=heading,
                )
        spare = (name for name in rest if name not in (*described, *statuses))
        if numeric := [name for name in spare if any(table.labels(name))]:
            raise table.fault(
                f"set `value` to the column of abundances, of {listed(numeric)}. If none of them "
                f"is, set {table.adding('ignore', *numeric)}."
            )
        table.reading.note(
            "No column holds abundances, so each record of a presence counts as one."
        )
        return np.where(absent, 0.0, 1.0), False
    table.use([value], "abundances")
    amounts, marked = read_abundances(table, [value])
    for row in np.flatnonzero(absent & (amounts[:, 0] > 0))[:1]:
        raise table.fault(
            f"{listed(statuses)} says that the species was absent. Correct one of the two, or name "
            "that column in `ignore`.",
            row,
            value,
        )
    return np.where(absent, 0.0, amounts[:, 0]), marked


def _absences(table: Table, rest: list[str]) -> tuple[Mask, list[str]]:
    """The records of a species that was looked for and not found, and the columns that say so."""
    absent, statuses = np.zeros(len(table), bool), []
    words = ANSWERS | PRESENT | ABSENT
    for heading in filter(STATUS.fits, rest):
        labels = {label.casefold() for label in set(table.labels(heading))} - {""}
        others = sorted(labels - {"0", "1", *words})
        if labels and (not others or "absent" in labels):
            if others:
                raise table.fault(
                    f"{listed(others)} says neither present nor absent. Correct or delete such "
                    "rows, or name the column in `ignore` if it is not about the species.",
                    column=heading,
                )
            absent |= read_numbers(table, [table.position(heading)], words)[:, 0] == 0
            statuses.append(heading)
    table.use(statuses, "whether the species was present")
    return absent, statuses


def _refuse_broad_taxa(table: Table, species: str, key: list[str], rest: list[str]) -> None:
    """A column such as 'taxon' may hold groups, within which another column names the species."""
    taxa = table.count(species)
    finer = [
        heading
        for heading in rest
        if taxa < (names := table.count(heading)) == table.count(heading, species)
        # Unlike the number of a record, a species recurs at other sites.
        and table.count(heading, *key) >= 2 * names
    ]
    if finer:
        raise table.fault(
            f"it holds {listed(pd.unique(table.labels(species)), 3)}, which {finer[0]!r} divides "
            f"into {listed(pd.unique(table.labels(finer[0])), 3)}. Set `species` to the column "
            f"that names the species, such as species={finer[0]!r}.",
            column=species,
        )


def _repeated(
    table: Table, pairs: Integers, species: str, key: list[str], rest: list[str]
) -> InputError:
    first, second = first_repeat(pairs) or (0, 0)
    telling = (
        heading
        for heading in rest
        if table.count(heading) <= len(table) / 2
        and not first_repeat(group_codes(pairs, table.labels(heading)))
    )
    apart = "".join(
        f" They differ in {heading!r}: if that makes them separate samples, set "
        f"{setting('site', *key, heading)}."
        for heading in islice(telling, 2)
    )
    return table.fault(
        f"{table.labels(species)[first]!r} is recorded for the same site on {table.place(first)}."
        f"{apart} If such records are parts of one sample, such as individuals or layers, set "
        "repeats='sum' or repeats='max'.",
        second,
    )


def _sites(table: Table, links: list[Link], key: list[str]) -> tuple[Integers, list[Table]]:
    """The site of each record, and each site table with a row per site."""
    if roster := next((each for each in links if set(key) <= set(each.columns)), None):
        return _listed_sites(table, links, roster)
    table.reading.note(
        "Only sites with a record are known. If others were surveyed and found empty, list all "
        f"the sites by {listed(key)} in a table named in `sites`."
    )
    site, tables = group_codes(keys(table, key)), []
    for each in links:
        rows = each.required_rows(table)
        _require_surveyed(table, was_surveyed(each.table)[rows])
        each.skip_all_but(rows, "it has no record")
        tables.append(each.table.take(rows[first_rows(site)]))
    return site, tables


def _listed_sites(table: Table, links: list[Link], roster: Link) -> tuple[Integers, list[Table]]:
    """The sites are those of the `roster` that every site table lists as surveyed."""
    kept, rows = np.ones(len(roster.table), bool), []
    for each in links:
        each.required_rows(table)
        rows.append(each.rows_for(roster.table, [roster.columns[name] for name in each.columns]))
        kept &= (rows[-1] >= 0) & was_surveyed(each.table)[rows[-1]]
    for each, found in zip(links, rows, strict=True):
        each.skip_all_but(found[kept], "not every site table lists it as surveyed")
    site = roster.required_rows(table)
    _require_surveyed(table, kept[site])
    tables = [each.table.take(found[kept]) for each, found in zip(links, rows, strict=True)]
    return (kept.cumsum() - 1)[site], tables


def _require_surveyed(table: Table, surveyed: Mask) -> None:
    for row in np.flatnonzero(~surveyed)[:1]:
        raise table.fault("the site has a record, but is listed as not surveyed.", row)


def _site_rows(
    table: Table, site: Integers, headings: list[str], count: int, key: list[str]
) -> Table:
    """A record for each site, from which to read the columns that describe the site."""
    firsts = first_rows(site)
    if len(firsts) < count:
        raise table.fault(
            "sites without a record have no value for it. Move it to a table in `sites`.",
            column=headings[0],
        )
    varying = {
        heading: rows
        for heading in headings
        if len(rows := np.flatnonzero((labels := table.labels(heading)) != labels[firsts[site]]))
    }
    for heading, rows in varying.items():
        row = int(rows[0])
        labels, other = table.labels(heading), firsts[site[row]]
        raise table.fault(
            f"{labels[row]!r} differs from {labels[other]!r} on {table.place(other)}, which is the "
            f"same site. Correct it, or set {setting('site', *key, *varying)} if they "
            "are separate samples.",
            row,
            heading,
        )
    return table.take(firsts)
