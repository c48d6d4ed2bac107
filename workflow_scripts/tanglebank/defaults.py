"""Which method runs when the user names none, and why."""

from collections.abc import Callable, Mapping
from typing import Any

from tanglebank.data import Data, Series
from tanglebank.errors import listed
from tanglebank.fitting import BeyondMethod
from tanglebank.methods import Method, method_class
from tanglebank.methods.regulon import has_enough_data

# Past this many genes in question, what they share says more than their courses in time do.
MOST_KINETIC_GENES = 500


def with_default_method[Result](
    check: Callable[[str], Result], data: Data, options: Mapping[str, Any]
) -> tuple[Result, str | None]:
    """`check(name)` for the first default that has these options and takes these data.

    Also a sentence that says why, unless that is the usual default.
    """
    names, reason = _in_order(data, options)
    lacking = {name: options.keys() - method_class(name).model_fields for name in names}
    fewest = min(map(len, lacking.values()))
    *preferred, last = (name for name in names if len(lacking[name]) == fewest)
    if len(lacking[names[0]]) > fewest:
        unknown = sorted(lacking[names[0]] - lacking[[*preferred, last][0]])
        reason = f"{names[0]} has no option {listed(unknown)}."
    if "regulon" in preferred:
        # The others would take far longer over whatever is too large for it.
        preferred, last = preferred[: preferred.index("regulon")], "regulon"
    for name in preferred:
        try:
            return check(name), _sentence(name, reason)
        except BeyondMethod as refusal:
            reason = f"{name} refused: {refusal}"
    return check(last), _sentence(last, reason)


def _in_order(data: Data, options: Mapping[str, Any]) -> tuple[list[str], str | None]:
    """The most accurate first, and last the thesis's, which takes more data and other options."""
    if not isinstance(data, Series):
        return ["field", "bramp" if data.has_coordinates else "hbr"], None
    if data.rates is not None:
        return ["hbr"], "`rates` was given, which kinetic would ignore."
    if not has_enough_data(data):
        return ["kinetic", "hbr"], None
    lists = {key: options[key] for key in ("targets", "regulators") if key in options}
    chosen = Method.parse(lists, "infer", data.variables)
    genes = {*(chosen.targets or data.targets), *(chosen.regulators or data.regulators)}
    if (count := len(genes.intersection(data.variables))) <= MOST_KINETIC_GENES:
        return ["kinetic", "regulon", "hbr"], None
    reason = f"{count:,} genes are in question, and kinetic is for up to {MOST_KINETIC_GENES}."
    return ["regulon", "kinetic", "hbr"], reason


def _sentence(name: str, reason: str | None) -> str | None:
    return reason and f"{name} was chosen as the default, because {reason}"
