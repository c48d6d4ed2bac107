"""What is known of each site, as numbers: its environment, its groups and the effort spent."""

from collections import Counter

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.cells import MISSING, NOT_AVAILABLE, is_number
from tanglebank.data.joins import keys
from tanglebank.data.numbers import read_numbers
from tanglebank.data.table import Table
from tanglebank.data.variables import refuse_slips
from tanglebank.errors import counted, listed


def read_environment(table: Table, heading: str) -> dict[str, Floats]:
    """The column, or an indicator such as 'Soil=peat' for each category but the commonest."""
    words = table.profile(heading).words
    if not words or any(map(is_number, words)):
        return {heading: read_numbers(table, [table.position(heading)])[:, 0]}

    labels, gaps = table.labels(heading), table.gaps - MISSING | NOT_AVAILABLE
    counts = Counter(labels)
    categories = sorted(label for label in counts if label.casefold() not in gaps)
    if 2 * len(categories) > len(table):
        raise table.fault(
            f"it is text with {len(categories)} categories ({listed(categories, 3)}), too many for "
            f"{len(table)} sites. Give plain numbers, or take it out of `environment`.",
            column=heading,
        )
    refuse_slips(table, heading)
    table.reading.form.categories[heading] = tuple(categories)
    reference = max(categories, key=counts.__getitem__)
    table.note(f"{heading!r} is text, and became an indicator for each category but {reference!r}.")
    unknown = np.where([label.casefold() in gaps for label in labels], np.nan, 0.0)
    # A lone category is kept, so that it is listed among the constant variables.
    return {
        f"{heading}={category}": (labels == category) + unknown
        for category in categories
        if category != reference or len(categories) == 1
    }


def read_group(table: Table, heading: str) -> Integers:
    """The group of each site, numbered in the order of the groups' names."""
    refuse_slips(table, heading)
    codes, names = pd.factorize(keys(table, [heading]), sort=True)
    if len(names) == len(table):
        message = "every site is a group of its own. Take the column out of `groups`."
        raise table.fault(message, column=heading)
    table.note(f"Only `field` allows for the {counted(len(names), 'group')} in {heading!r}.")
    table.reading.form.categories[heading] = tuple(names)
    return codes


def read_effort(table: Table, heading: str) -> Floats:
    effort = read_numbers(table, [table.position(heading)])[:, 0]
    table.refuse(~(effort > 0), "`effort` must be a number above 0 at every site.", heading)
    return effort
