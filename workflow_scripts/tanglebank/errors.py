"""The error that users can act on, and the wording that messages and reports share."""

import json
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and what to change."""


def listed(names: Iterable[object], most: int = 12) -> str:
    """Quote the first few names."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest if quoted else "none"


def counted(count: int, noun: str) -> str:
    """A noun that ends in s, such as 'species', is its own plural."""
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def setting(name: str, *values: str) -> str:
    """A setting that takes a list, spelt so that it works in Python and after `--config` alike.

    Snakemake reads a value as a number or as YAML if it can, which a list in JSON survives.
    """
    if all(re.fullmatch(r"(?i)(?!(inf|infinity|nan)$)[a-z][\w .()/-]*", each) for each in values):
        return f"{name}='{','.join(values)}'"
    if len(values) == 1 and re.fullmatch(r"-?[1-9][0-9]*", values[0]):
        return f"{name}={values[0]}"
    quoted = json.dumps(values, ensure_ascii=False).replace("'", r"\u0027")
    return f"{name}='{quoted}'"


def suggestion(name: str, known: Collection[str]) -> str:
    """Offer the known name that is nearest to a mistyped one, if any is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" (did you mean {by_folded[nearest[0]]!r}?)" if nearest else ""


def require_known(names: Iterable[str], known: Collection[str], what: str) -> None:
    """Refuse names that are not known, showing both sets and the nearest matches."""
    unknown = sorted(set(names).difference(known))
    if unknown:
        shown = ", ".join(f"{name!r}{suggestion(name, known)}" for name in unknown[:5])
        rest = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
        raise InputError(f"{what} {shown}{rest}. Known: {listed(sorted(known), most=30)}.")
