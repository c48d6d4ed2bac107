"""What became of each column of a table, so that none is used or dropped in silence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tanglebank.data.headings import ROW_NAMES
from tanglebank.errors import listed

# Whoever misses a column looks for it among the unused, so those are listed at length.
MOST_USED, MOST_UNUSED = 6, 40


@dataclass
class Account:
    """The last word on a column stands."""

    title: str = ""
    turned_from: Account | None = None
    """That of the file's columns, if this is one of its rows."""
    fates: dict[str, tuple[bool, str]] = field(default_factory=dict)
    """By heading: whether it is used, and as what or why not."""

    def enter(self, headings: Iterable[str], used: bool, words: str) -> None:
        self.fates.update(dict.fromkeys(headings, (used, words)))

    def sentences(self) -> Iterator[str]:
        groups: dict[tuple[bool, str], list[str]] = {}
        for heading, fate in self.fates.items():
            # The names of a turned table's rows are no row of the file.
            if not (self.turned_from and heading == ROW_NAMES):
                groups.setdefault(fate, []).append(heading)
        uses, reasons = [], []
        parts = "rows" if self.turned_from else "columns"
        for (used, words), headings in groups.items():
            if used:
                uses.append(f"{listed(headings, MOST_USED)} as {words}")
            else:
                reasons.append(f"{listed(headings, MOST_UNUSED)} ({words})")
        if uses:
            yield f"In {self.title}, these {parts} were used: {'; '.join(uses)}."
        if reasons:
            yield f"In {self.title}, these {parts} were not used: {'; '.join(reasons)}."
