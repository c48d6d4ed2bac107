"""How a data set's files were read, so that no column or row is used or dropped in silence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tanglebank.data.forms import Form
from tanglebank.data.reader_settings import FileSettings
from tanglebank.data.roles import ROW_NAMES
from tanglebank.errors import listed

# Whoever misses a column looks for it among the unused, so those are listed at length.
MOST_USED, MOST_UNUSED = 6, 40
# The settings that are for the files that were read, and for no later one.
_OF_THESE_FILES = {"sheet", "header", "layout", "rates", "samples", "labels", "sites"}


class Fate(NamedTuple):
    is_used: bool
    words: str
    """As what, or why not."""


FREE = Fate(False, "no setting asks for it")


@dataclass
class Account:
    """What became of the parts of one file. The last word on each stands."""

    title: str = ""
    fates: dict[str, dict[Any, Fate]] = field(default_factory=lambda: defaultdict(dict))
    """By the kind of part ('column', 'row' or 'line'), and then by its name or number."""

    def enter(self, part: str, names: Iterable[str | int], fate: Fate) -> None:
        self.fates[part].update(dict.fromkeys(names, fate))

    def sentences(self) -> Iterator[str]:
        for part, fates in self.fates.items():
            groups = defaultdict(list)
            for name, fate in fates.items():
                # The headings of a table that was turned are none of its rows.
                if (part, name) != ("row", ROW_NAMES):
                    groups[fate].append(name)
            used, unused = [], []
            for (is_used, words), names in groups.items():
                if is_used:
                    used.append(f"{listed(names, MOST_USED)} as {words}")
                else:
                    unused.append(f"{listed(names, MOST_UNUSED)} ({words})")
            for verb, phrases in (("used", used), ("not used", unused)):
                if phrases:
                    yield f"In {self.title}, these {part}s were {verb}: {'; '.join(phrases)}."


@dataclass
class Reading:
    """What the files of one data set share."""

    settings: FileSettings
    notes: list[str] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    form: Form = field(default_factory=Form)

    def final_form(self, settings: FileSettings) -> Form:
        given = sorted(settings.model_fields_set - _OF_THESE_FILES)
        fates = (each for account in self.accounts for each in account.fates["column"].items())
        return replace(
            self.form,
            settings={name: getattr(settings, name) for name in given},
            unused=tuple(heading for heading, fate in fates if not fate.is_used),
        )
