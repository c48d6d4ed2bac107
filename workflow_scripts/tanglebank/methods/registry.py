"""The methods by name."""

from pkgutil import resolve_name

from tanglebank.errors import require_known
from tanglebank.methods.method import Kind, Method

METHODS = {
    "hbr": "hbr:Hbr",
    "bram": "bram:Bram",
    "bramp": "bramp:Bramp",
}


def method_class(name: str) -> type[Method]:
    require_known([name], METHODS, "There is no method")
    return resolve_name(f"tanglebank.methods.{METHODS[name]}")


def default_method(kind: Kind) -> str:
    return "hbr" if kind == "series" else "bramp"
