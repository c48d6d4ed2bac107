"""The clock's reactions as the tables and the compiled propensities that an SSA needs."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from tanglebank.arrays import Floats, Integers
from tanglebank.compiled.jit import inlined
from tanglebank.simulate.clock.parameters import HILL_EXPONENTS
from tanglebank.simulate.clock.reactions import NAME, REACTIONS, Reaction

Propensities = Callable[[int, Floats], tuple[float, float]]


class Wiring(NamedTuple):
    """What each reaction does. Short rows are filled up with -1."""

    consumed: Integers
    """(reactions, slots): a species for each molecule that is used up."""
    made: Integers
    """(reactions, slots): a species for each molecule that is made."""
    dependents: Integers
    """(reactions, slots): the reactions whose propensity it changes."""


def wiring_of(variables: list[str]) -> Wiring:
    """Species are numbered by their place in `variables`, and reactions by that in REACTIONS."""
    reactions = REACTIONS.values()
    reads = [set(NAME.findall(reaction.rate)) for reaction in reactions]

    def molecules(side: Iterable[str]) -> list[int]:
        return [variables.index(name) for name in side]

    def dependents(reaction: Reaction) -> list[int]:
        changed = {*reaction.consumed, *reaction.made}
        return [index for index, names in enumerate(reads) if names & changed]

    return Wiring(
        _padded([molecules(reaction.consumed) for reaction in reactions]),
        _padded([molecules(reaction.made) for reaction in reactions]),
        _padded([dependents(reaction) for reaction in reactions]),
    )


def _padded(rows: list[list[int]]) -> Integers:
    width = max(map(len, rows))
    return np.array([row + [-1] * (width - len(row)) for row in rows])


def compile_propensities(variables: list[str]) -> Propensities:
    """Compile `f(reaction, values)`, which gives a propensity in the dark and in full light.

    `values` holds the species and parameters named in `variables`. The Hill exponents become
    literals, which turns whole powers into multiplications.
    """
    terms = {name: f"{exponent:.17g}" for name, exponent in HILL_EXPONENTS.items()}
    terms |= {name: f"values[{index}]" for index, name in enumerate(variables)}

    def at_light(expression: str, light: str) -> str:
        known = terms | {"light": light}
        return NAME.sub(lambda name: known.get(name[0], name[0]), expression)

    body = "".join(
        f"    if reaction == {index}:\n"
        f"        return {at_light(reaction.propensity, '0.0')},"
        f" {at_light(reaction.propensity, '1.0')}\n"
        for index, reaction in enumerate(REACTIONS.values())
    )
    # numba caches only functions that come from a file, and tells those of one file apart by name
    # and bytecode, but not by their literals.
    name = f"propensities_{hashlib.sha256(body.encode()).hexdigest()[:16]}"
    source = f"def {name}(reaction, values):\n{body}    return 0.0, 0.0\n"
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, __file__, "exec"), namespace)
    return inlined(namespace[name])
