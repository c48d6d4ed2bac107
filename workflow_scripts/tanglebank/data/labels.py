"""A table of labels gives readable names to variables that go by identifiers."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from tanglebank.data.cells import NOT_AVAILABLE
from tanglebank.data.reader_settings import SeriesSettings
from tanglebank.data.repeats import JOINS, joined_repeats
from tanglebank.data.roles import Role
from tanglebank.data.samples import Samples
from tanglebank.data.sources import read_table
from tanglebank.data.table import Table
from tanglebank.errors import counted, listed

# In order of preference. In some tables a gene's 'name' is a description.
_LABELS = (Role("label", "labels"), Role("symbol", r"\w*symbols?"), Role("name", r"\w*names?"))
NO_LABEL = NOT_AVAILABLE | {"-", "---"}
# Ensembl's and RefSeq's. Elsewhere the number after a dot may tell two transcripts apart.
_VERSION = re.compile(r"^((?:ENS[A-Z]+|[NX][MRP]_)\d+)\.\d+$")


def labelled(
    samples: Samples, settings: SeriesSettings
) -> tuple[Samples, dict[str, str], SeriesSettings]:
    """With labels for names; the name that each identifier has now; and the settings in those."""
    if settings.labels is None:
        return samples, {}, settings
    table = read_table(settings.labels, samples.table.reading)
    labels = _labels(table, samples.names)
    names = [labels.get(name, name) for name in samples.names]
    if settings.repeats not in JOINS:
        uses = Counter([*names, *labels])
        names = [
            f"{name} ({own})" if uses[name] > 1 and own in labels else name
            for own, name in zip(samples.names, names, strict=True)
        ]
    table.note(
        f"Of {counted(len(names), 'variable')}, {len(labels):,} go by their labels in "
        f"{table.title}. The rest keep their identifiers."
    )
    identifiers = {own: name for own, name in zip(samples.names, names, strict=True) if own != name}
    codes, distinct = pd.factorize(np.array(names, object))
    values = samples.values
    if len(distinct) < len(names):
        values = joined_repeats(table, values.T, codes, str(settings.repeats), settings.scale).T
    lists = {key: getattr(settings, key) for key in ("inputs", "reference", "keep")}
    update = {key: tuple(identifiers.get(name, name) for name in lists[key]) for key in lists}
    samples = replace(samples, names=list(distinct), values=values)
    return samples, identifiers, settings.model_copy(update=update)


def _labels(table: Table, names: list[str]) -> dict[str, str]:
    """By name, for those to which the table gives one label, and one that is not the name."""
    keys = {name: _VERSION.sub(r"\1", name) for name in names}
    wanted = set(keys.values())
    # A table without headings has lost its first row to them.
    columns = {
        heading: [_VERSION.sub(r"\1", cell) for cell in (heading, *table.labels(heading))]
        for heading, same in table.positions.items()
        if len(same) == 1
    }
    own = max(columns, key=lambda heading: len(wanted.intersection(columns[heading])), default="")
    others = [heading for heading in columns if heading not in (own, *table.row_names)]
    if not others or wanted.isdisjoint(columns[own]):
        raise table.fault(
            f"`labels` needs a column of the data's identifiers, such as {listed(names, 3)}, and "
            f"one of labels. Its first row: {listed(table.cells[0], 5)}."
        )
    found = [name for each in _LABELS for name in table.headed(each) if name in others] or others
    if found is others and others[1:]:
        raise table.fault(f"{listed(others)} could each hold the labels. Head one of them 'label'.")
    table.use([own], "the identifiers")
    table.use(found[:1], "the labels")

    given: dict[str, set[str]] = {}
    for key, label in zip(columns[own], columns[found[0]], strict=True):
        if label.casefold() not in NO_LABEL:
            given.setdefault(key, set()).add(label)
    single = {name: min(given[key]) for name, key in keys.items() if len(given.get(key, ())) == 1}
    return {name: label for name, label in single.items() if label != name}
