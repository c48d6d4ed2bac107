"""What a sample's label says: 'CT18', '6h', '12-1', 'WT_ZT4_rep2'."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from tanglebank.data.cells import plain_number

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
_INNER = re.compile(rf"(?<![^ _-]){_NUMBER}(?![^ _.-])")
# '1:45', and as Python and pandas write longer ones: '1 day, 2:00:00', '-1 days +18:00:00'.
DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?|0")
STEADY_STATE = re.compile(r"(?i)steady([ _-]?state)?")


class TimeLabel(NamedTuple):
    number: str
    prefix: str = ""
    unit: str = ""
    replicate: str = ""
    series: str = ""

    @property
    def is_marked(self) -> bool:
        """Whether the label itself says that its number is a time. 'T4' may be a transect."""
        return len(self.prefix) > 1 or bool(self.unit and not self.prefix)

    def with_dotted_replicate(self) -> Self:
        whole, _, suffix = self.number.partition(".")
        return self._replace(number=whole, replicate=self.replicate or suffix or "0")


def parse_label(label: str) -> TimeLabel | None:
    """None unless the label holds exactly one time."""
    if plain_number(label) is not None:
        return TimeLabel(label)
    if re.search(r"\d:\d", label):
        return None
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
            return TimeLabel(bare["number"], replicate=replicate)
    # Beside a replicate that is called one, as in 'wt_4_r1', the only other number is the time.
    if not marked and (named := _NAMED_REPLICATE.search(label)):
        rest = label[: named.start()] + label[named.end() :]
        if len(numbers := _INNER.findall(rest)) == 1:
            _, series = _replicate_and_series(*_INNER.split(rest))
            return TimeLabel(numbers[0], replicate=named[1] or named[2], series=series)
    return None


def duration_hours(text: str) -> float:
    """NaN unless it is a duration."""
    if (match := DURATION.fullmatch(text)) is None:
        return float("nan")
    days, hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return (((24 * days + hours) * 60 + minutes) * 60 + seconds) / 3600


def is_marked_time(label: str) -> bool:
    """Whether it is a time whatever its heading."""
    if STEADY_STATE.fullmatch(label) or (DURATION.fullmatch(label) and "day" in label):
        return True
    return (parsed := parse_label(label)) is not None and parsed.is_marked


def mostly_times(labels: Sequence[str]) -> bool:
    forms = (parse_label, DURATION.fullmatch, STEADY_STATE.fullmatch)
    times = sum(any(form(label) for form in forms) for label in labels)
    return times >= 2 and 2 * times > sum(map(bool, labels))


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
