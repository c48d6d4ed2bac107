"""The `methods` of a config: named variants, each a method with its options."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from tanglebank.errors import InputError, require_known
from tanglebank.methods import Method, method_class
from tanglebank.settings import split_names


def _by_name(value: Any) -> Any:
    value = split_names(value)
    if isinstance(value, list):
        return {str(name): {} for name in value}
    if isinstance(value, Mapping):
        return {name: options or {} for name, options in value.items()}
    return value


# Names alone, or a mapping from names to settings.
Named = Annotated[dict[str, dict[str, Any]], BeforeValidator(_by_name)]


def require_folder_names(names: Iterable[str], what: str) -> None:
    for name in names:
        if not re.fullmatch(r"\w[\w-]*", name):
            raise InputError(f"The {what} {name!r} names a folder: use letters, digits, _ and -.")


def method_name(name: str, entry: Mapping[str, Any]) -> str:
    is_plugin = any(source in entry for source in ("function", "command", "edges"))
    return str(entry.get("method", "plugin" if is_plugin else name))


def make_variants(
    entries: Mapping[str, Mapping[str, Any]],
    shared: Mapping[str, Any],
    known: Iterable[str] = (),
    variables: Collection[str] = (),
) -> dict[str, Method]:
    """An entry's `method` defaults to its name. A `shared` option goes to each method that has it.

    `known` are the other keys that a mistyped option might have been meant for.
    """
    classes = {name: method_class(method_name(name, entry)) for name, entry in entries.items()}
    require_folder_names(entries, "method")
    if not classes:
        raise InputError("`methods` is empty.")
    options = {option for method in classes.values() for option in method.model_fields}
    require_known(shared, options.union(known), f"With {', '.join(entries)} there is no setting")

    variants = {}
    for name, method in classes.items():
        given = {key: value for key, value in shared.items() if key in method.model_fields}
        given |= {key: value for key, value in entries[name].items() if key != "method"}
        if "members" in method.model_fields:
            others = [other for other in classes if "members" not in classes[other].model_fields]
            given.setdefault("members", others)
            require_known(split_names(given["members"]), others, f"{name}: `methods` has no member")
        variants[name] = method.parse(given, name, variables)
    return variants
