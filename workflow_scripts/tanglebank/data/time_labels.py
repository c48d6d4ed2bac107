"""What a sample's label says: 'CT18', '6h', '12-1', 'WT_ZT4_rep2'."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# Spellings, by the symbol of the unit. A lone 'm' may be months.
_UNITS = {
    "s": "s|secs?|seconds?",
    "min": "mins?|minutes?",
    "m": "m",
    "h": "h|hrs?|hours?|hp[ift]",
    "d": "d|days?|dp[if]|da[gps]",
    "w": "w|wks?|weeks?",
}
_NUMBER = r"\d+(?:[.,]\d+)?"
_MARKED = re.compile(
    r"(?i)(?<![^\W_])"
    r"(?:(?P<prefix>zt|ct|tp|time|t|x|day|d|week|wk|hour|hr|h|min)[ _.]?)?"
    rf"(?P<number>(?(prefix)-?|(?:^-)?){_NUMBER})(?!\d)"
    rf"(?:[ _.]?(?P<unit>{'|'.join(_UNITS.values())})(?![^\W\d_])(?!\d)|(?(prefix)|(?!)))"
)
_BARE = re.compile(rf"(?P<number>-?{_NUMBER})(?P<rest>(?![\d.,]\d*$)\D.*|)")
_NAMED_REPLICATE = re.compile(
    r"(?i)(?<![^\W_])(?:(?:bio)?rep(?:licate)?[ _.-]?(\w+?)|r(\d+))(?![^\W_])"
)
_LAST_REPLICATE = re.compile(r"(?i)[ _.#(-]+(\d+)\)?$|^[ _.-]?([a-h])$")
_PUNCTUATION = " _.-()"
CLOCK = re.compile(r"\d+(:[0-5]\d){1,2}")


class TimeLabel(NamedTuple):
    number: str
    prefix: str
    unit: str
    replicate: str
    series: str

    @property
    def is_marked(self) -> bool:
        """Whether the label itself says that its number is a time. 'T4' may be a transect."""
        return len(self.prefix) > 1 or bool(self.unit and not self.prefix)


def parse_label(label: str) -> TimeLabel | None:
    """None unless the label holds exactly one time."""
    marked = list(_MARKED.finditer(label))
    if len(marked) == 1:
        (match,) = marked
        prefix = (match["prefix"] or "").casefold()
        replicate, series = _replicate_and_series(label[: match.start()], label[match.end() :])
        # In 'ZT4d' the letter is a replicate, as it is in 'ZT4a'.
        if prefix in ("zt", "ct") and _unit(match["unit"] or "") == "d":
            return TimeLabel(match["number"], prefix, "", match["unit"], series)
        return TimeLabel(match["number"], prefix, _unit(match["unit"] or prefix), replicate, series)
    if not marked and (bare := _BARE.fullmatch(label)):
        replicate, series = _replicate_and_series("", bare["rest"])
        if not series:
            return TimeLabel(bare["number"], "", "", replicate, "")
    return None


def mostly_times(labels: Sequence[str]) -> bool:
    filled = [label for label in labels if label]
    times = sum(bool(parse_label(label) or CLOCK.fullmatch(label)) for label in filled)
    return times >= 2 and 2 * times > len(filled)


def _unit(spelling: str) -> str:
    symbols = (unit for unit, pattern in _UNITS.items() if re.fullmatch(pattern, spelling.lower()))
    return next(symbols, "")


def _replicate_and_series(before: str, after: str) -> tuple[str, str]:
    replicate = ""
    if named := _NAMED_REPLICATE.search(rest := f"{before} {after}"):
        replicate, rest = named[1] or named[2], rest[: named.start()] + rest[named.end() :]
    elif last := _LAST_REPLICATE.search(after):
        replicate, rest = last[1] or last[2], f"{before} {after[: last.start()]}"
    return replicate, "_".join(filter(None, (part.strip(_PUNCTUATION) for part in rest.split())))
